"""What is in each file of a results folder."""

import logging
from collections.abc import Callable
from dataclasses import astuple, fields

from ..analysis.estimate import CurvePoint, Estimate
from ..analysis.selection import Configuration
from ..data.study import Study
from ..panel.file import panel_text
from ..support.errors import InputError
from ..support.files import as_csv, as_json, probability_headings
from . import charts
from .figures.chart import Chart, Picture
from .findings import Findings
from .page import report_page

TABLES = ("configurations.csv", "panel.json", "panel.csv", "predictions.csv", "curve.csv")
FIGURES = tuple(f"{name}.{kind}" for name in charts.NAMES for kind in ("svg", "pdf"))
FILES = (*TABLES, *FIGURES, "report.html", "summary.json")


def _predictions(study: Study, estimate: Estimate) -> str:
    header = ["sample", "class", "predicted", *probability_headings(study.classes)]
    columns = study.samples, study.labels, estimate.predicted, estimate.probabilities.round(6).tolist()
    rows = (
        [sample, study.classes[label], predicted, *probabilities]
        for sample, label, predicted, probabilities in zip(*columns, strict=True)
    )
    return as_csv(header, rows)


def tables(findings: Findings) -> dict[str, str]:
    """The files for programs, with summary.json last. Making them does all the engine's work that `pages` needs."""
    result = findings.result
    genes = [(g.name, g.description, g.high_in, g.frequency, "; ".join(g.stand_ins)) for g in result.panel_genes()]
    texts = {
        "configurations.csv": as_csv((f.name for f in fields(Configuration)), map(astuple, result.configurations)),
        "panel.csv": as_csv(["gene", "description", "high_in", "frequency", "stand_ins"], genes),
    }
    try:
        texts["panel.json"] = panel_text(findings.panel)
    except InputError as error:  # a user's own estimator: the other results are still worth having
        logging.getLogger("fewgenes_gpu").warning("panel.json is left out. %s", error)
    if findings.estimate:
        texts["predictions.csv"] = _predictions(result.experiment.study, findings.estimate)
        texts["curve.csv"] = as_csv(CurvePoint._fields, findings.curve)
    texts["summary.json"] = as_json(findings.summary()) + "\n"
    return texts


def pages(findings: Findings, pictures: dict[str, Picture], draw: Callable[[Chart], Picture]) -> dict[str, str | bytes]:
    """The figures and the report. `pictures` keeps what is drawn, so that no figure is drawn twice."""
    files: dict[str, str | bytes] = {}
    for name, chart in charts.charts_of(findings).items():
        if name not in pictures:
            pictures[name] = draw(chart)
        files |= pictures[name].files(name)
    files["report.html"] = report_page(findings, pictures)
    return files
