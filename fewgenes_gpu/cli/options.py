"""The options that commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

GENES = "names separated by commas, or @FILE with one on each line. May be repeated."

Data = Annotated[Path, Argument(metavar="DATA", help="The expression matrix: ARFF, CSV, GCT, xlsx, h5ad and others.")]
Labels = Annotated[Path | None, Option(metavar="FILE", help="A sample sheet or .cls file with the classes.")]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The column that holds the classes.")]
Orientation = Annotated[str | None, Option(metavar="samples-in-rows|genes-in-rows", help="Which way a table lies.")]
Groups = Annotated[
    str | None,
    Option(metavar="COLUMN|none", help="Keep these groups on one side of every split.  [default: a patient column]"),
]
Transform = Annotated[str, Option(metavar="auto|none|log2|log-cpm", help="auto takes log-cpm of raw counts only.")]
Rankers = Annotated[
    str | None, Option(metavar="NAMES|all", help="From `methods`, with commas.  [default: the paper's four]")
]
Classifiers = Annotated[
    str | None, Option(metavar="NAMES|all", help="From `methods`, with commas.  [default: the paper's three]")
]
Control = Annotated[
    str | None, Option(metavar="CLASS", help="The control class for the ranker bmi.  [default: the largest]")
]
Sizes = Annotated[
    str | None,
    Option(metavar="N|N,N,...", help="A cap on the panel's size, or a list of sizes.  [default: 28, up to 200]"),
]
Include = Annotated[list[str] | None, Option(metavar="GENES", help=f"Genes that every panel must hold: {GENES}")]
Exclude = Annotated[list[str] | None, Option(metavar="GENES", help=f"Genes that no panel may hold: {GENES}")]
Splits = Annotated[int, Option(metavar="N", help="How many 90/10 holdouts.")]
Seed = Annotated[int, Option(metavar="N", help="Fixes every random choice.")]
Metric = Annotated[str, Option(metavar="accuracy|balanced-accuracy", help="What selection and validation score.")]
Rule = Annotated[str, Option(metavar="paper|one-se|within", help="How a smaller panel than the best is chosen.")]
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
