"""Writing files so that nothing is lost and users' text stays text."""

import csv
import io
import json
import math
import os
import re
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .text import printable

NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def as_bytes(content: str | bytes) -> bytes:
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


def write_atomically(contents: Mapping[Path, str | bytes]) -> None:
    """No file is replaced until all are safely on disk, so a crash or a full disk leaves the old ones whole."""
    drafts = {path: path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            with draft.open("xb") as file:
                file.write(as_bytes(contents[path]))
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_json(value: Any) -> str:
    """Strict JSON, with null for NaN."""
    return json.dumps(_plain(value), indent=2)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return float(round(value, 12)) if math.isfinite(value) else None
    if not isinstance(value, str):
        return _plain(value)
    text = printable(value)
    # Spreadsheets run text that starts like a formula, unless an apostrophe leads.
    if text.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def probability_headings(classes: Iterable[str]) -> list[str]:
    return [f"p({name})" for name in classes]


def as_csv(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_cell(value) for value in row] for row in [header, *rows])
    return text.getvalue()
