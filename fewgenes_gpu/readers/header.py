"""Finding where a table begins, and how wide it is."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from ..support.errors import InputError
from . import numbers, vocabulary
from .cells import Row
from .text import take_head


@dataclass(frozen=True)
class Header:
    """The first row of a table, which may turn out to be data.

    Attributes:
        cells: one for each column.
        titles: the first cell of each title and comment line above it.
        shifted: it had no cell above the row names, as R writes it.
        headings: each column's heading from a row above, where one heading spans several columns; or none.
    """

    cells: list[str]
    line: int
    titles: list[str]
    shifted: bool
    headings: list[str]


def split_header(rows: list[Row]) -> tuple[Header, list[list[str]]]:
    """The header of a table of text, and its other rows, each as long as the header."""
    rest = iter(rows)
    header, head = find_header(rest)
    table, width = [], len(header.cells)
    for line, cells in (*head, *rest):
        is_comment = cells and cells[0].startswith("#") and (len(cells) != width or not any(cells[1:]))  # #7 is an id
        if extent(cells) and not is_comment:
            if extent(cells) > width:
                advice = "Put quotes around cells that have the separator in them, and # before a note."
                raise InputError(f"line {line}: the row has more cells than the header's {width}. {advice}")
            table.append(evened(cells, width))
    return header, table


def evened(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def filled_forward(cells: list[str]) -> list[str]:
    """Each empty cell takes the text before it, as if the two were still merged."""
    return list(accumulate(cells, lambda before, own: own or before, initial=""))[1:]


def extent(cells: list[str]) -> int:
    """A row's length without its trailing empty cells."""
    return next((length for length in range(len(cells), 0, -1) if cells[length - 1]), 0)


def find_header(rows: Iterator[Row]) -> tuple[Header, list[Row]]:
    """The header, and the rows below it that were taken to find it, less the empty ones."""
    numbered = take_head((row for row in rows if extent(row[1])), lambda row: len(row[1]), enough=20_000)
    if not numbered:
        raise InputError("the table is empty.")
    head = [cells for _, cells in numbered]
    first = _count_titles(head)
    if first + 1 < len(head) and (_spans(*head[first : first + 2]) or _is_above_header(*head[first : first + 2])):
        first += 1
    cells, below = head[first][: extent(head[first])], head[first + 1 :]
    lengths = Counter(map(len, below))
    usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
    used = max((extent(row) for row in below if len(row) == usual), default=0)
    shifted = used == usual == len(head[first]) + 1 and bool(cells[0])
    cells = ["", *cells] if shifted else cells
    cells += [""] * (min(used, len(head[first]) + shifted) - len(cells))
    headings = []
    if first and _spans(head[first - 1], head[first]):
        headings = [head[first - 1][0], *filled_forward(evened(head[first - 1], len(cells))[1:])]
        cells[0] = cells[0] or headings[0]
    titles = [row[0] for row in head[:first]]
    return Header(cells, numbered[first][0], titles, shifted, headings), numbered[first + 1 :]


def _count_titles(head: list[list[str]]) -> int:
    """How many rows at the top are comments or titles, which are much shorter than the table."""
    extents = list(map(extent, head))
    comments = [row for row, cells in enumerate(head) if cells[0].startswith("#")]
    widths = sorted(length for row, length in enumerate(extents) if row not in comments) or extents
    width = widths[len(widths) * 3 // 4]
    full_comments = [row for row in comments if extents[row] == width]
    for row, length in enumerate(extents):
        is_comment = row in comments and (full_comments != [row] or width == 1)  # a lone full one is the header
        if not is_comment and (length > width // 2 or (width == 2 and _lacks_only_value(*head[row : row + 2]))):
            return row
    raise InputError("the table is empty: there are only comments.")


def _lacks_only_value(cells: list[str], below: list[str] | None = None) -> bool:
    """Whether a name with an empty cell beside it starts a list of genes and values that has no header."""
    if below is None or not len(cells) == len(below) == 2 or " " in cells[0]:
        return False
    return not numbers.parse_texts(below[1:])[1].any()


def _is_above_header(upper: list[str], lower: list[str]) -> bool:
    """Whether a row with gaps stands above a full one that has the usual headings."""
    known = vocabulary.GENE_IDS | vocabulary.SAMPLE_IDS
    has_gaps = not all(upper[1 : extent(lower)]) and all(lower[: extent(lower)])
    return has_gaps and known.isdisjoint(vocabulary.keys(upper)) and len(known.intersection(vocabulary.keys(lower))) > 1


def _spans(upper: list[str], lower: list[str]) -> bool:
    """Whether a row has a few headings, each over several of the names below it, as merged cells are saved."""
    width = extent(lower)
    starts = [column for column in range(1, extent(upper)) if upper[column]]
    spanning = [column for column in starts if not any(upper[column + 1 : column + 2])]
    if len(spanning) < 2 or len(starts) > width / 2 or starts[-1] >= width or upper[0].startswith("#"):
        return False
    return vocabulary.key(lower[0]) in {"", *vocabulary.GENE_IDS} or bool(numbers.parse_texts(lower[1:width])[1].all())
