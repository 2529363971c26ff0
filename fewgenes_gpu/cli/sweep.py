"""The `sweep` command: each stage is shown and saved before the next begins."""

from pathlib import Path
from typing import Any

import numpy as np

from .. import wording
from ..api import sweep
from ..dataset import Dataset
from ..devices import open_device
from ..errors import InputError
from ..findings import Findings, describe_inputs
from ..result import Result
from ..results_folder import ResultsFolder
from ..validation import Estimate
from .terminal import Terminal

GENES_SHOWN = 30


def size_list(text: str | None) -> int | list[int] | None:
    if text is None:
        return None
    try:
        sizes = [int(part) for part in text.split(",") if part.strip()]
    except ValueError:
        raise InputError(f"--sizes takes whole numbers separated by commas, not {text!r}.") from None
    return sizes if "," in text or not sizes else sizes[0]


def gene_list(values: list[str] | None, data: Dataset) -> list[str]:
    names = []
    for value in values or ():
        if value in data.genes:
            names.append(value)
        elif value.startswith("@"):
            names += Path(value[1:]).read_text("utf-8-sig", "replace").splitlines()
        else:
            names += value.split(",")
    return [name.strip() for name in names if name.strip()]


def run_sweep(
    data: Dataset, inputs: list[Path], settings: dict[str, Any], *, validate: bool, permutations: int,
    out: Path | None, overwrite: bool, as_json: bool,
) -> None:  # fmt: skip
    terminal, device = Terminal(as_json), open_device(settings["device"])
    terminal.say(f"{inputs[0].name}: {len(data.samples):,} samples x {len(data.genes):,} genes", "bold")
    for note in data.notes:
        terminal.say(note)
    terminal.say(f"Device: {device.description}")
    with ResultsFolder(out, inputs[0].name, overwrite) as folder:
        with terminal.progress("Sweeping") as progress:
            result = sweep(data, **{**settings, "device": device}, progress=progress)
        findings = Findings(result, describe_inputs(inputs))
        folder.save(findings)
        _show_selection(terminal, result)
        _show_panel(terminal, result)
        if validate:
            with terminal.progress("Validating") as progress:
                findings.estimate = result.estimate(progress)
            folder.save(findings)
            _show_estimate(terminal, result, findings.estimate)
        else:
            terminal.say()
            terminal.say("Not validated: there is no estimate of the accuracy on new samples.")
        if permutations:
            with terminal.progress("Permuting") as progress:
                findings.permutation = result.permutation_test(permutations, progress)
            folder.save(findings)
            terminal.say(wording.permutation(findings.permutation))
    terminal.say()
    terminal.say(f"Results are in {folder.path}; start with report.html.")
    terminal.json({**findings.summary(), "out": str(folder.path)})


def _show_selection(terminal: Terminal, result: Result) -> None:
    study = result.experiment.study
    sizes = ", ".join(f"{name} {size}" for name, size in zip(study.classes, np.bincount(study.labels), strict=True))
    terminal.say(f"Classes: {sizes}")
    for note in result.notes:
        terminal.say(note)
    terminal.say()
    terminal.say(f"{len(result.configurations)} configurations on {len(result.experiment.splits)} holdouts", "bold")
    rows = [
        (name, f"{c.ranker} + {c.classifier}", f"{round(c.genes, 1):g}", f"{c.score:.1%}")
        for name, c in wording.paper_table(result)
    ]
    terminal.table(["", "Method", "Genes", "Selection score"], rows, right=(2, 3))
    terminal.say(wording.loss(result))
    terminal.say(wording.OPTIMISTIC)


def _show_panel(terminal: Terminal, result: Result) -> None:
    genes = result.panel_genes()
    terminal.say()
    terminal.say(f"Panel of {wording.gene_count(len(genes))}, stability {result.stability:.2f}", "bold")
    rows = [
        (g.name, g.high_in, f"{g.frequency:.0%}", ", ".join(g.stand_ins), g.description) for g in genes[:GENES_SHOWN]
    ]
    columns = 5 if any(gene.description for gene in genes) else 4
    terminal.table(
        ["Gene", "High in", "Selected", "Stand-ins", "Description"][:columns],
        [row[:columns] for row in rows],
        right=(2,),
    )
    if len(genes) > GENES_SHOWN:
        terminal.say(f"The other {len(genes) - GENES_SHOWN} are in panel.csv.")


def _show_estimate(terminal: Terminal, result: Result, estimate: Estimate) -> None:
    terminal.say()
    for place, line in enumerate(wording.verdict(result, estimate)):
        terminal.say(line, "" if place else "bold")
    recall = ", ".join(
        f"{name} untested" if np.isnan(share) else f"{name} {share:.0%}" for name, share in estimate.recall.items()
    )
    terminal.say(f"Recall: {recall}." + ("" if estimate.auc is None else f" AUC: {estimate.auc:.2f}."))
