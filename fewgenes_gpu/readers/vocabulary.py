"""What programs and instruments call their rows and columns. Every set holds keys, as `key` makes them."""

import re
from collections.abc import Sequence

from ..data.vocabulary import IDS, LABELS, ROW_NUMBERS, SAMPLE_IDS, SUMMARIES, UNASSIGNED_READS, key, keys, words_of

__all__ = ["IDS", "LABELS", "ROW_NUMBERS", "SAMPLE_IDS", "SUMMARIES", "UNASSIGNED_READS", "key", "keys"]


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


GENE_IDS = _set(
    "gene genes geneid geneids genename genenames genesymbol symbol hugosymbol hgncsymbol entrez entrezid entrezgene "
    "entrezgeneid ensembl ensemblid ensemblgeneid probe probes probeid probeset probesetid idref feature featureid "
    "geneaccessionnumber transcript transcriptid targetid trackingid hybridizationref compositeelementref"
)
DESCRIPTIONS = _set("description genedescription desc genetitle definition")
# Numeric columns that describe a gene.
GENE_FACTS = SUMMARIES | _set(
    "genelength efflength effectivelength width start end stop genestart geneend startposition endposition "
    "position pos chr chrom seqnames strand gc gccontent gweight gorder logfc log2foldchange lfcse stat adjpval"
)

# Words within a heading, which tell what the column is about.
LEVEL_WORDS = _set("mean average avg median basemean aveexpr logcpm referenceintensity")
FACT_WORDS = LEVEL_WORDS | _set("length chromosome entrez pvalue pval padj fdr qvalue fold fc")
GENE_WORDS = _set(
    "gene genes symbol transcript probe probeset feature protein proteins peptide sequence uniprot olink assay analyte "
    "entrez ensembl metabolite compound lipid marker biomarker mirna detector target variable"
)
SAMPLE_WORDS = _set("sample samples specimen cell barcode library run patient subject donor participant individual")

# The column of a file that holds one sample, best first: counts suit the sweep's own normalisation.
COUNTS = re.compile(r"(est|estimated|expected|raw|read|num|umi)?(counts?|reads)|unstranded")
QUANTITIES = (COUNTS, re.compile("tpm"), re.compile("[fr]pkm|cpm"), re.compile("value|signal|expression|intensity"))
CYCLES = re.compile("c[tqp\N{CYRILLIC SMALL LETTER TE}]|crt")

DETECTION = re.compile(r"(^|[\W_])(call|detection([\W_]*p[\W_]*val(ue)?)?)([\W_]*\d+)?$", re.IGNORECASE)
SAMPLE_NAME = re.compile(
    r"(GSM|[SED]RR|TCGA.|GTEX.)\w|(sample|patient|subject|s)[\W_]?\d+$|.*\.(bam|sam|cel)(\.gz)?$", re.IGNORECASE
)
GENE_NAME = re.compile(r"ENS[A-Z]*[GT]\d|ILMN_|AFFX|[NX][MR]_\d|cg\d{8}|(gene|probe|g)[\W_]?\d+$|.*_at$", re.IGNORECASE)


def has_word(name: str, words: frozenset[str]) -> bool:
    """Whether a heading has one of these words, perhaps run together with `id` or `name`."""
    found = [key(name), *words_of(name)]
    return any(word in words or word.removesuffix("id").removesuffix("name") in words for word in found)


def mostly_match(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
    """Whether the pattern matches most of the first names."""
    first = [name for name in names[:200] if name]
    return sum(bool(pattern.match(name)) for name in first) > len(first) / 2
