"""The options that commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

GENES = "names separated by commas, or @FILE with one on each line. May be repeated."

Data = Annotated[Path, Argument(metavar="DATA", help="The expression matrix, in a file or a folder of files.")]
Labels = Annotated[Path | None, Option(metavar="FILE", help="A sample sheet or .cls file with the classes.")]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The column that holds the classes.")]
Orientation = Annotated[str | None, Option(metavar="samples-in-rows|genes-in-rows", help="Which way a table lies.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Of text files, if not UTF-8, UTF-16 or Windows-1252.")]
Layer = Annotated[str | None, Option(metavar="NAME|raw", help="The layer of an h5ad file to read instead of X.")]
Worksheet = Annotated[str | None, Option(metavar="NAME", help="The worksheet to read.  [default: the first large one]")]
ValueColumn = Annotated[str | None, Option(metavar="COLUMN", help="The quantity to read, where a sample has several.")]
Preset = Annotated[str | None, Option(metavar="paper", help="The methods, rule, metric and transform of the paper.")]
PanelSize = Annotated[int | None, Option(metavar="N", help="Give the most accurate panel of at most N genes.")]
Positive = Annotated[
    str | None, Option(metavar="CLASS", help="The class of interest.  [default: the one that is not the controls]")
]
Sensitivity = Annotated[
    float | None, Option(metavar="0.9", help="Set the threshold to find this share of the positive class.")
]
Groups = Annotated[
    str | None,
    Option(metavar="COLUMN|none", help="Keep these groups together too, beside the repeated individuals found."),
]
Batch = Annotated[
    str | None,
    Option(metavar="COLUMN|none", help="Ask for signal within these batches.  [default: a technical column]"),
]
Covariates = Annotated[
    list[str] | None, Option(metavar="COLUMNS", help="Clinical columns for the model, separated by commas.")
]
Compare = Annotated[list[str] | None, Option(metavar="GENES", help=f"A published list to compare with: {GENES}")]
Genes = Annotated[Path | None, Option(metavar="FILE", help="Search only the genes that this list or matrix has.")]
Symbols = Annotated[Path | None, Option(metavar="FILE", help="A table from probes to gene symbols.")]
Transform = Annotated[
    str,
    Option(
        metavar="auto|none|log2|log-cpm|asinh|ct",
        help="auto takes log-cpm of counts, and asinh of other heavy-tailed values. ct declares qPCR cycles.",
    ),
]
ReferenceGenes = Annotated[
    list[str] | None,
    Option(metavar="auto|GENES", help=f"Normalise each sample to a few steady genes: auto, or {GENES}"),
]
Rankers = Annotated[str | None, Option(metavar="NAMES|all", help="From `methods`, with commas.")]
Classifiers = Annotated[str | None, Option(metavar="NAMES|all", help="From `methods`, with commas.")]
Control = Annotated[
    str | None, Option(metavar="CLASS", help="The control class for the ranker bmi.  [default: not the positive]")
]
Sizes = Annotated[
    str | None,
    Option(metavar="N|N,N,...", help="A cap on the panel's size, or a list of sizes.  [default: 1 to 200]"),
]
Include = Annotated[list[str] | None, Option(metavar="GENES", help=f"Genes that every panel must hold: {GENES}")]
Exclude = Annotated[list[str] | None, Option(metavar="GENES", help=f"Genes that no panel may hold: {GENES}")]
Splits = Annotated[int | None, Option(metavar="N", help="How many 90/10 holdouts.  [default: 50, up to 1,000 samples]")]
Seed = Annotated[int, Option(metavar="N", help="Fixes every random choice.")]
Metric = Annotated[
    str | None,
    Option(
        metavar="accuracy|balanced-accuracy|auc", help="What is scored.  [default: balanced if classes are unequal]"
    ),
]
Rule = Annotated[str | None, Option(metavar="price|paper|one-se|within", help="How the panel's size is chosen.")]
Price = Annotated[
    float | None, Option(metavar="X", help="The percentage points that doubling the panel must gain.  [default: 1.6]")
]
Points = Annotated[float, Option(metavar="X", help="For --rule within: the percentage points that may be lost.")]
Validate = Annotated[bool, Option(help="Estimate the accuracy on new samples, by nested cross-validation.")]
Permutations = Annotated[int, Option(metavar="N", min=0, help="Repeat the sweep on shuffled labels, for a p-value.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="auto takes a GPU if there is one.")]
Out = Annotated[Path | None, Option(metavar="FOLDER", help="Where results go.  [default: a new one, named after DATA]")]
Memory = Annotated[
    str | None, Option(metavar="8GB", help="What the sweep may use beyond the data.  [default: what is free]")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Resume = Annotated[bool, Option("--resume", help="Go on with the stopped run in --out.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier results in --out.")]
Json = Annotated[
    bool, Option("--json", help="Print one JSON object on standard output, and the rest on standard error.")
]
