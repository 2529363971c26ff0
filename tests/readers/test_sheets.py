"""Sample sheets and CLS files."""

import numpy as np
import pandas as pd
import pytest

from fewgenes_gpu import InputError

from .study import CLASSES, COUNTS, SAMPLES, SHEET, assert_is, csv


@pytest.mark.parametrize(
    "form",
    [
        "/data/run7/{}Aligned.out.bam",
        "results.hisat2.{}.markdup.sorted.bam",
        "salmon/{}/quant.sf",
        "{}_S1_L001_R1_001",
        "GSM123_{}.CEL.gz",
        "C:\\raw\\{}.raw",
    ],
)
def test_ids_match_through_paths_and_endings(read, form):
    assert_is(read(csv(COUNTS.rename(columns=form.format)), csv(SHEET[::-1])), COUNTS)
    assert_is(read(csv(COUNTS), csv(SHEET.assign(sample=list(map(form.format, SAMPLES))))), COUNTS)


@pytest.mark.parametrize(("matrix", "sheet"), [(28, 12), (28, 15), (16, 15), (15, 28), (12, 16)])
def test_levels_of_tcga_barcodes(read, matrix, sheet):
    barcodes = [f"TCGA-A2-A0T{n}-01A-11R-A084-07" for n in range(8)]
    table = COUNTS.set_axis([code[:matrix].replace("-", ".") for code in barcodes], axis=1)
    assert_is(read(csv(table), csv(SHEET.assign(sample=[code[:sheet] for code in barcodes]))), COUNTS)


def test_a_patients_label_goes_to_neither_of_two_samples(read):
    barcodes = [f"TCGA-A2-A0T{n}-01" for n in range(7)] + ["TCGA-A2-A0T0-11"]
    sheet = SHEET.assign(sample=[code[:12] for code in barcodes])[:7]
    assert read(csv(COUNTS.set_axis(barcodes, axis=1)), csv(sheet)).y.tolist() == [None, *CLASSES[1:7], None]


def test_a_longer_name_is_another_sample_where_the_others_match_plainly(read):
    assert read(csv(COUNTS.rename(columns={"ko-4": "ko-4-2"})), csv(SHEET)).y[-1] is None


def test_numbers_within_names_are_no_ids(read):
    table = COUNTS.set_axis([f"lib_{n}" for n in range(1, 9)], axis=1)
    with pytest.raises(InputError, match="never by position"):
        read(csv(table), csv(SHEET.assign(sample=list("abcdefgh"), order=range(8, 0, -1))))


def test_a_transposed_sheet(read):
    assert_is(read(csv(COUNTS), SHEET[::-1].T.to_csv(header=False, sep="\t")), COUNTS)


def runs(**columns):
    twice = pd.concat([SHEET, SHEET[:3]], ignore_index=True)
    return csv(twice.assign(Run=[f"SRR{n}" for n in range(11)], lane=[1] * 8 + [2] * 3, **columns))


def test_a_row_for_each_run(read):
    data = read(csv(COUNTS), runs())
    assert_is(data, COUNTS)
    assert "Run" not in data.annotations


@pytest.mark.parametrize("label", [None, "genotype"])
def test_runs_must_agree_on_what_may_be_the_label(read, label):
    with pytest.raises(InputError, match=r"'wt-3'.*disagree on 'genotype'"):
        read(csv(COUNTS), runs(genotype=[*CLASSES, "wt", "wt", "ko"], diet=list("uvuvuvuvuvu")), label=label)


def test_a_series_matrix_as_the_sheet(read):
    accessions = [f"GSM{n}" for n in range(8)]
    lines = [["!Series_title", "x"], ["!Sample_geo_accession", *accessions]]
    lines += [["!Sample_characteristics_ch1", *(f'"genotype: {name}"' for name in CLASSES)]]
    table = COUNTS.set_axis([f"{name}_counts.txt" for name in accessions], axis=1)
    assert_is(read(csv(table), "\n".join(map("\t".join, lines))), COUNTS)


def test_two_columns_of_ids_that_disagree(read):
    sheet = SHEET.rename(columns={"sample": "old"}).assign(new=SAMPLES[::-1])
    with pytest.raises(InputError, match="different ways"):
        read(csv(COUNTS), csv(sheet))
    assert_is(read(csv(COUNTS), csv(SHEET.assign(paired_with=SAMPLES[::-1]))), COUNTS)


@pytest.mark.parametrize("labels", ["0 0 0 0 1 1 1 1", "1 1 1 1 2 2 2 2", "wt wt wt wt ko ko ko ko", "a a a a b b b b"])
def test_cls(read, labels):
    assert_is(read(csv(COUNTS), f"8 2 1\n# wt ko\n{labels}\n", sheet_name="s.cls"), COUNTS)


@pytest.mark.parametrize("labels", ["1 1 1 1 0 0 0 0", "2 2 2 2 1 1 1 1"])
def test_cls_numbers_that_programs_read_differently(read, labels):
    with pytest.raises(InputError, match="'WT' to GenePattern, but 'MUT' to GSEA"):
        read(csv(COUNTS), f"8 2 1\n# MUT WT\n{labels}\n", sheet_name="s.cls")


def test_a_sequencers_number_is_not_the_id(read):
    ids = [f"S{8 - n}" for n in range(8)]
    matrix = COUNTS.set_axis([f"{name}_S{n}_L001" for n, name in enumerate(ids, 1)], axis=1)
    assert_is(read(csv(matrix), csv(SHEET.assign(sample=ids))), COUNTS)


def test_a_transposed_sheet_may_have_its_ids_in_any_row(read):
    assert_is(read(csv(COUNTS), SHEET[["genotype", "sample"]].T.to_csv(header=False)), COUNTS)


@pytest.mark.parametrize("form", ["{}_L00{}", "fastq/{}_S3_L00{}_R1_001.fastq.gz", "{}_R{}.fq"])
def test_each_lane_may_have_an_id_of_its_own(read, form):
    lanes = pd.concat(SHEET.assign(sample=[form.format(name, lane) for name in SAMPLES]) for lane in (1, 2))
    assert_is(read(csv(COUNTS.add_suffix(".sorted.bam")), csv(lanes)), COUNTS)


def test_many_lanes_still_show_the_orientation(read):
    lanes = pd.concat(SHEET.assign(lane=lane) for lane in range(4))
    assert_is(read(COUNTS.T.to_csv(), csv(lanes)), COUNTS)


def test_lanes_agree_however_a_number_is_written(read):
    lanes = pd.concat(SHEET.assign(genotype=[f"{n // 4}{end}" for n in range(8)]) for end in ("", ".0"))
    assert read(csv(COUNTS), csv(lanes)).y.tolist() == list("00001111")


def test_other_aliquots_of_the_same_tcga_samples(read):
    matrix = COUNTS.set_axis([f"TCGA-A2-A0T{n}-01A-11R-A084-07" for n in range(8)], axis=1)
    sheet = SHEET.assign(sample=[f"TCGA-A2-A0T{n}-01A-21D-A111-01" for n in range(8)])
    assert_is(read(csv(matrix), csv(sheet)), COUNTS)


def test_ids_that_differ_only_in_a_sign(read):
    ids = [f"CD4{sign}_{n}" for sign in "+-" for n in range(4)]
    assert_is(read(csv(COUNTS.set_axis(ids, axis=1).add_suffix(".sorted.bam")), csv(SHEET.assign(sample=ids))), COUNTS)


def test_a_transposed_sheet_under_other_ids(read):
    sheet = SHEET.assign(tube=list("abcdefgh"))[["tube", "sample", "genotype"]]
    assert_is(read(csv(COUNTS), sheet.T.to_csv(header=False)), COUNTS)


@pytest.mark.parametrize("separator", "\t,")
def test_a_series_matrix_with_ids_in_a_description_and_listed_characteristics(read, separator):
    lines = [["!Sample_geo_accession", *(f"GSM{n}" for n in range(8))], ["!Sample_description", *["liver"] * 8]]
    lines += [["!Sample_description", *(f"Library name: {name}" for name in SAMPLES)]]
    lines += [["!Sample_characteristics_ch1", *(f'"age: {n}; genotype: {name}"' for n, name in enumerate(CLASSES))]]
    lines += [["!Sample_characteristics_ch1", *['"event (no: 0, yes: 1): 1"'] * 8]]
    data = read(csv(COUNTS), "\n".join(map(separator.join, lines)), label="genotype")
    assert_is(data, COUNTS)
    assert "yes" not in data.annotations


def test_ids_may_start_with_a_hash(read):
    data = read("gene,#1,#2,#3,#4\nA,1,2,3,4\nB,5,6,7,9\n", "sample,status\n# by hand\n#2,b\n#1,a\n#3,a\n#4,b\n")
    assert data.y.tolist() == list("abab")


def test_plus_is_never_taken_for_minus(read):
    sheet = "sample,status\ns1,a\ns2,b\ns3,a\ns4,b\nCD4-_5,a\n"
    assert read("gene,s1,s2,s3,s4,CD4+_5\nA,1,2,3,4,5\nB,5,6,7,9,8\n", sheet).y.tolist() == [*"abab", None]


@pytest.mark.parametrize(
    ("above", "below", "label"),
    [
        ("Sample information,,Clinical\n", "", None),
        ("Identifier,Mouse line,Age at death\n", "", "genotype"),
        ("[Header],,\nDate,2020,\nWorkflow,RNA,\n,,\n[Data],,\n", "", None),
        ("", "barcode,strain,weeks\nCDE_ID:1,CDE_ID:2,CDE_ID:3\n", None),
        ("", "Patient 12,ko,7\n", None),
    ],
)
def test_the_header_among_several_rows_above_the_samples(read, above, below, label):
    header, rows = csv(SHEET.assign(age=np.arange(8) + 20.5)).split("\n", 1)
    data = read(csv(COUNTS), f"{above}{header}\n{below}{rows}", label=label)
    assert_is(data, COUNTS)
    assert (data.label, list(data.annotations)) == ("genotype", ["sample", "age"])


def test_a_geo_family_file_is_no_sheet(read):
    with pytest.raises(InputError, match="Give the series matrix"):
        read(csv(COUNTS), "^DATABASE = GeoMiame\n^SAMPLE = wt-1\n!Sample_title = wt-1\n")
