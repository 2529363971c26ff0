"""Opening a file, packed or not, as bytes or lines."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, TypeVar

from charset_normalizer import from_bytes

from ..support.errors import InputError, listing

Item = TypeVar("Item")

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
# The longest real rows are those of a methylation array: a million values of up to 20 characters.
LONGEST_LINE = 40_000_000
MOST_COLUMNS = 3_000_000
_MOST_EMPTY_LINES = 2**20  # beyond one for each other line; a worksheet that is saved as text may have so many
_BLOCK_CHARACTERS = 100_000
_HEAD_BYTES = 4 << 20
_HEAD_ROWS = 200  # qPCR machines write some 50 lines of settings above their table
_PACKED_ENDING = re.compile(r"\.(gz|bz2|xz|zip)$", re.IGNORECASE)


def unpacked_name(path: Path) -> str:
    return _PACKED_ENDING.sub("", path.name)


def _unzip(path: Path) -> Any:
    archive = zipfile.ZipFile(path)
    names = [name for name in archive.namelist() if not re.search(r"(^|/)(\.|__MACOSX|$)", name)]
    if any(name.startswith(("xl/workbook.", "mimetype")) for name in names):  # of Excel or LibreOffice
        return path.open("rb")
    if len(names) != 1:
        raise InputError(f"this zip archive has {listing(names, 3)}. Unpack it, and give the table or the folder.")
    return archive.open(names[0])


_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"PK\x03\x04": _unzip,
}


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """The file's content as a binary stream."""
    if path.exists() and not path.is_file() and not path.is_dir():  # a pipe would lose what each look takes from it
        raise InputError("this is a pipe or a device, which cannot be read twice. Save it as a file; gzip is fine.")
    try:
        with path.open("rb") as file:
            unpack = next((unpack for magic, unpack in _UNPACKERS.items() if re.match(magic, file.peek())), None)
            with unpack(path) if unpack else file as stream:
                yield stream
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError(f"the compressed file is cut off or damaged ({error}).") from error
    except (OSError, RuntimeError) as error:  # a zip's password or unknown method is a RuntimeError
        raise InputError(f"cannot be read ({getattr(error, 'strerror', None) or error}).") from error


@contextmanager
def open_lines(path: Path, encoding: str | None) -> Iterator[Iterator[str]]:
    """The file's lines, streamed, each with a newline at its end."""
    encoding = encoding or _encoding(path)
    with open_bytes(path) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding)
        except LookupError:
            raise InputError(f"--encoding {encoding} is unknown; use a name such as utf-8 or shift_jis.") from None
        try:
            yield chain.from_iterable(_blocks_of_lines(text))
        except UnicodeError as error:
            raise InputError(f"not all of the file is {encoding} text. Name its encoding with --encoding.") from error


def _encoding(path: Path) -> str:
    with open_bytes(path) as stream:
        head = stream.read(_HEAD_BYTES)
    whole_characters = head.rstrip(bytes(range(128, 256))) if len(head) == _HEAD_BYTES else head
    # Tables are not prose, so with a chunk of one the library judges by validity, not by how the text looks.
    match = from_bytes(
        whole_characters, steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError("this is no known format, nor text in UTF-8, UTF-16 or Windows-1252. Try --encoding.")
    return match.encoding


def _blocks_of_lines(text: io.TextIOWrapper) -> Iterator[list[str]]:
    count = empty = 0
    while block := text.read(_BLOCK_CHARACTERS) + text.readline(LONGEST_LINE):
        block = block if count else block.removeprefix("\N{BYTE ORDER MARK}")
        if "\0" in block:
            line = count + block.count("\n", 0, block.index("\0")) + 1
            raise InputError(f"line {line} is binary data, or text in an encoding that --encoding must name.")
        lines = [line + "\n" for line in block.removesuffix("\n").split("\n")]
        count, last = count + len(lines), lines[-1]  # only it can be longer than a block
        if len(last) > MOST_COLUMNS and (len(last) >= LONGEST_LINE or max(map(last.count, SEPARATORS)) > MOST_COLUMNS):
            limit = f"{LONGEST_LINE:,} characters and {MOST_COLUMNS:,} cells"
            raise InputError(f"line {count} is too long: the limit is {limit}.")
        empty += list(map(str.lstrip, lines, repeat("".join(SEPARATORS) + '"\n'))).count("")
        if empty > _MOST_EMPTY_LINES + count - empty:
            raise InputError(f"there are over {_MOST_EMPTY_LINES:,} empty lines. Delete them.")
        yield lines


def take_head(items: Iterator[Item], size: Callable[[Item], int], enough: int) -> list[Item]:
    """The first lines or rows. Once their sizes add up to `enough`, only two more are taken."""
    head = []
    for item in islice(items, _HEAD_ROWS):
        head.append(item)
        enough -= size(item)
        if enough < 0:
            return [*head, *islice(items, 2)]
    return head


def peek_lines(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """The first lines that are not blank, and all lines."""
    head = take_head(lines, len, enough=100_000)
    return [line for line in head if line.strip()], chain(head, lines)


def find_separator(head: list[str]) -> str:
    """Of the marks that most lines have outside quotes, the tab, or else the one that they have most evenly."""
    lines = re.sub(r'"[^"\t]*"', "_", "".join(line for line in head if line[0] != "#")).strip(" \n").split("\n")
    fitness = {}
    for mark in SEPARATORS:
        counts = Counter(filter(None, (line.count(mark) for line in lines)))
        if counts.total() >= len(lines) / 2:
            usual, frequency = counts.most_common(1)[0]
            fitness[mark] = (mark == "\t", mark != " ", frequency, usual)
    # Spaces also stand within the names of a list, so they separate only where they are even or lead to numbers.
    even = " " in fitness and fitness[" "][2] >= max(len(lines) - 1, len(lines) * 0.9)
    if not even and sum(bool(re.search(r" [-_\d]", line)) for line in lines) < len(lines) / 2:
        fitness.pop(" ", None)
    return max(fitness, key=fitness.__getitem__, default="\t")


def one_line(cell: str) -> str:
    """Cells have no line breaks, so that one can stand between them."""
    return cell.replace("\n", " ").replace("\r", " ")
