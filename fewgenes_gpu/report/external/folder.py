"""The folder that a validation writes."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from ...panel.validation import Validation
from ...support.errors import InputError, listing
from ...support.files import as_bytes, as_csv, as_json, probability_headings, write_atomically
from ..figures.chart import Picture
from ..folder import new_folder
from ..manifest import Manifest
from .charts import NAMES, charts_of
from .page import Comparison, validation_page

FORMAT, VERSION = "fewgenes-gpu validation", 1
SUMMARY = "validation.json"
FORMS = ("plain", "adapted")
FILES = (
    "report.html",
    *(f"{form}-predictions.csv" for form in FORMS),
    *(f"{form}-{name}.{kind}" for form in FORMS for name in NAMES for kind in ("svg", "pdf")),
)


def save_validation(validation: Validation, folder: str | os.PathLike[str], overwrite: bool = False) -> Path:
    """Write the report that the command `validate` writes, and return the folder.

    Args:
        validation: what `Panel.validate` returned.
        folder: where the files go.
        overwrite: replace an earlier validation there.

    Example:
        >>> save_validation(panel.validate(other_cohort), "other-cohort-validation")
    """
    return ValidationFolder(Path(folder), "", overwrite).save(Comparison.of(validation), "")


class ValidationFolder:
    """Only an earlier validation's files are ever replaced, and only as that wrote them: its summary has their sums."""

    def __init__(self, path: Path | None, input_name: str, overwrite: bool) -> None:
        self._path, self._stem, self._overwrite = path, input_name.partition(".")[0], overwrite
        if path is not None:
            self._replaceable(path)

    def save(self, comparison: Comparison, name: str) -> Path:
        """Write the report of the cohort called `name`, and return the folder."""
        files = {file: as_bytes(content) for file, content in _contents(comparison, name).items()}
        sums = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
        summary = {"format": FORMAT, "format_version": VERSION, **comparison.summary(), "files": sums}
        files[SUMMARY] = as_bytes(as_json(summary) + "\n")
        path = self._path or new_folder(Path(f"{self._stem}-validation"))
        earlier = self._replaceable(path)
        path.mkdir(parents=True, exist_ok=True)
        write_atomically({path / file: content for file, content in files.items()})
        for file in earlier - files.keys():
            (path / file).unlink()
        return path

    def _replaceable(self, path: Path) -> set[str]:
        """The earlier validation's files. It is an error if other files have the names of ours."""
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file; a validation needs a folder.")
        own: set[str] = set()
        with suppress(OSError, ValueError, KeyError, TypeError):
            summary = json.loads((path / SUMMARY).read_bytes())
            if summary["format"] == FORMAT:
                own = {SUMMARY, *Manifest("", summary["files"]).unchanged(path, FILES)}
        if others := [name for name in (*FILES, SUMMARY) if os.path.lexists(path / name) and name not in own]:
            raise InputError(
                f"The report would replace files in {path} that no validation wrote, or that were changed since: "
                f"{listing(others)}. Move them, or choose another folder."
            )
        if own and not self._overwrite:
            raise InputError(f"{path} already holds a validation. Choose another folder, or pass --overwrite.")
        return own


def _contents(comparison: Comparison, name: str) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    pictures: dict[str, Picture] = {}
    for form, validation in comparison.columns.items():
        files[f"{form}-predictions.csv"] = _predictions(validation)
        pictures |= {f"{form}-{kind}": chart.picture() for kind, chart in charts_of(validation).items()}
    for title, picture in pictures.items():
        files |= picture.files(title)
    return files | {"report.html": validation_page(comparison, name, pictures)}


def _predictions(validation: Validation) -> str:
    classes = validation.classes
    rows = zip(
        validation.samples, validation.truth, validation.predicted, validation.probabilities.tolist(), strict=True
    )
    return as_csv(
        ["sample", "class", "predicted", *probability_headings(classes)],
        ([sample, classes[true], classes[called], *shares] for sample, true, called, shares in rows),
    )
