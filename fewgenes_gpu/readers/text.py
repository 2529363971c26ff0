"""Opening a file as bytes or text, plain or gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from ..errors import InputError

_GZIP_MAGIC = b"\x1f\x8b"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_BYTES = 4 << 20
_NON_ASCII = bytes(range(128, 256))

# Lines of text, each with its number in the file.
Lines = Iterator[tuple[int, str]]


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """The file's content as a binary stream, unzipped if need be."""
    if path.exists() and not path.is_file() and not path.is_dir():  # a pipe would lose what each look takes from it
        raise InputError("this is a pipe or a device, which cannot be read twice. Save it as a file; gzip is fine.")
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip file is cut off or damaged ({error}).") from error
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror or error}).") from error


@contextmanager
def open_lines(path: Path) -> Iterator[Lines]:
    """The file's lines, streamed, with every kind of line end as a newline."""
    with open_bytes(path) as stream:
        buffered = io.BufferedReader(stream, _HEAD_BYTES)
        head = buffered.peek()
        # The head may end inside a character.
        head = head.rstrip(_NON_ASCII) if len(head) == _HEAD_BYTES else head
        # Tables are not prose, so with a chunk of one the library judges by validity, not by how the text looks.
        match = from_bytes(head, steps=1, chunk_size=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252, nor another known format.")
        try:
            yield enumerate(io.TextIOWrapper(buffered, match.encoding.replace("utf_8", "utf_8_sig")), 1)
        except UnicodeError as error:
            raise InputError(f"not all of the file is valid {match.encoding} text; save it as UTF-8.") from error


def peek(lines: Lines, count: int, most_characters: int = 100_000) -> tuple[list[str], Lines]:
    """The first lines that are not blank, and all the lines again."""
    seen, filled, characters = [], [], 0
    for number, line in lines:
        seen.append((number, line))
        if line.strip():
            filled.append(line)
            characters += len(line)
        if len(filled) == count or (characters > most_characters and len(filled) > 1):
            break
    return filled, chain(seen, lines)
