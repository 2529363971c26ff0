"""Finished chunks on disk, so that an interrupted run can go on."""

import hashlib
import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ..files import write_atomically
from .evaluation import Detail, Outcome, Plan
from .splits import Splits


@dataclass(frozen=True)
class Pages:
    """The chunks of one batch of splits."""

    folder: Path
    key: str

    def read(self) -> dict[range, Outcome]:
        """In order, and without overlaps. A damaged page is passed over, and so computed again."""
        found: dict[range, Outcome] = {}
        reached = 0
        for path in sorted(self.folder.glob(f"{self.key}-*.npz")):
            with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file, np.load(file) as arrays:
                part = range(*map(int, path.stem.split("-")[1:]))
                if part.start >= reached:
                    found[part], reached = dict(arrays), part.stop
        return found

    def write(self, part: range, outcome: Outcome) -> None:
        content = io.BytesIO()
        np.savez(content, **outcome)  # type: ignore[arg-type]
        write_atomically({self.folder / f"{self.key}-{part.start:09}-{part.stop:09}.npz": content.getvalue()})


@dataclass(frozen=True)
class Journal:
    """Its owner sees to it that a folder serves one matrix and one set of settings."""

    folder: Path

    def pages(self, splits: Splits, plan: Plan, detail: Detail) -> Pages:
        digest = hashlib.sha256(repr((plan, detail)).encode())
        for array in (splits.labels, splits.train, splits.tests):
            digest.update(array.tobytes())
        return Pages(self.folder, digest.hexdigest()[:16])
