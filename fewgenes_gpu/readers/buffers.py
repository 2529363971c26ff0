"""Steps on bytes and on Arrow's buffers that NumPy does several times faster than Python or Arrow."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

NO_SEPARATOR = "\x1f"  # has Arrow read text as a single column


def count(text: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))


def swapped(text: bytes | pa.Buffer, old: str, new: str) -> pa.Buffer:
    data = np.frombuffer(text, np.uint8)
    changes = (data == ord(old)).view(np.uint8)
    changes *= np.uint8((ord(new) - ord(old)) % 256)
    return pa.py_buffer(np.add(changes, data, out=changes))


def swapped_in(cells: pa.Array, old: str, new: str) -> pa.Array:
    *layout, text = cells.buffers()
    return pa.Array.from_buffers(cells.type, len(cells), [*layout, swapped(text, old, new)], offset=cells.offset)


def first_bytes(cells: pa.Array) -> NDArray[np.uint8]:
    """The first byte of each cell; 0 for an empty one."""
    _, offsets, text = cells.buffers()
    starts = np.frombuffer(offsets, np.int32)[cells.offset :][: len(cells) + 1]
    if not text:
        return np.zeros(len(cells), np.uint8)
    return np.frombuffer(text, np.uint8).take(starts[:-1], mode="clip") * (starts[1:] > starts[:-1])


def only(cells: pa.Array, kept: NDArray[np.bool_]) -> pa.Array:
    """The cells, with all others null. Nothing is copied."""
    valid = np.packbits(np.r_[np.zeros(cells.offset, bool), kept], bitorder="little")
    return pa.Array.from_buffers(
        cells.type, len(cells), [pa.py_buffer(valid), *cells.buffers()[1:]], offset=cells.offset
    )


def as_floats(numbers: pa.Array) -> NDArray[np.float64]:
    """With NaN for null. Arrow's own `to_numpy` imports pandas, which takes longer than reading most files."""
    valid, data = numbers.buffers()
    values = np.frombuffer(data, np.float64, len(numbers))
    if not numbers.null_count:
        return values
    known = np.unpackbits(np.frombuffer(valid, np.uint8), count=len(numbers), bitorder="little")
    return np.where(known.view(bool), values, np.nan)
