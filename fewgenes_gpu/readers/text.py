"""Opening a file as bytes or text, plain or gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from ..errors import InputError

_GZIP_MAGIC = b"\x1f\x8b"
_HEAD_BYTES = 4 << 20
_NON_ASCII = bytes(range(128, 256))


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """The file's content as a binary stream, unzipped if need be."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip file is cut off or damaged ({error}).") from error
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror or error}).") from error


@contextmanager
def open_text(path: Path) -> Iterator[io.TextIOWrapper]:
    """The file's content as a stream of text, with every kind of line end as a newline."""
    with open_bytes(path) as stream:
        buffered = io.BufferedReader(stream, _HEAD_BYTES)
        head = buffered.peek()
        # The head may end inside a character.
        head = head.rstrip(_NON_ASCII) if len(head) == _HEAD_BYTES else head
        match = from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, steps=1).best()
        if match is None:
            raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252, nor another known format.")
        try:
            yield io.TextIOWrapper(buffered, match.encoding.replace("utf_8", "utf_8_sig"))
        except UnicodeError as error:
            raise InputError(f"not all of the file is valid {match.encoding} text; save it as UTF-8.") from error
