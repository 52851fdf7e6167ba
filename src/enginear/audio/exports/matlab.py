"""MATLAB files of versions 4 to 7."""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from scipy.io import matlab

from enginear.audio.exports.table import ExportTable, check_value_count
from enginear.audio.exports.variables import arrays_in, table_of_variables
from enginear.audio.track import Numbers

_MATRIX, _COMPRESSED = 14, 15
_VALUES_PER_ARRAY = 640  # an array takes as long to unpack as this many values
_NUMBER_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18})


def read_matlab(file: BinaryIO, notes: list[str]) -> ExportTable:
    check_value_count(file.seek(0, io.SEEK_END) // 8)
    file.seek(0)
    content = file.read()
    if content[:6] == b"MATLAB":
        _check_claims(memoryview(content)[128:], "<" if content[126:128] == b"IM" else ">", 0)
    arrays = _load(file, as_declared=False)
    # MATLAB stores whole-numbered doubles as integers. Converting them back drops imaginary parts, so only
    # those arrays are converted.
    if packed := [name for name, array in arrays.items() if array.ndim and array.dtype.kind in "iu"]:
        declared = _load(file, as_declared=True)
        arrays |= {name: declared[name] for name in packed}
    return table_of_variables(arrays.items())


def _load(file: BinaryIO, *, as_declared: bool) -> dict[str, Numbers]:
    with warnings.catch_warnings(action="ignore"):
        variables = matlab.loadmat(file, mat_dtype=as_declared).items()
    return dict(each for name, value in variables if name[:2] != "__" for each in arrays_in(name, value))


def _check_claims(content: memoryview, order: str, n_values: int) -> int:
    """Check the sizes that the file's tags state, and return the running count of values.

    scipy allocates whatever a tag states, and a wrong size crashes the process.
    """
    for kind, body in _elements(content, order):
        if kind == _COMPRESSED:
            (n_bytes,) = struct.unpack_from(f"{order}I", zlib.decompressobj().decompress(body, 8), 4)
            check_value_count(n_values + n_bytes // 8)
            body = memoryview(zlib.decompressobj().decompress(body, n_bytes + 8))
            n_values = _check_claims(body, order, n_values)
        elif kind == _MATRIX and body:
            parts = list(_elements(body, order))
            (flags,), shape = struct.unpack_from(f"{order}I", parts[0][1]), parts[1][1]
            sort = flags & 0xFF  # 1 to 3 hold arrays, 4 is text, 5 is sparse, and 16 and 17 are objects
            size = 0 if sort in {5, 17} else math.prod(struct.unpack(f"{order}{len(shape) // 4}I", shape))
            n_values += max(size, len(body) // 8 * (4 <= sort < 16), _VALUES_PER_ARRAY)
            check_value_count(n_values)
            is_plain = [code in _NUMBER_TYPES for code, _ in parts]
            n_parts = 4 + 2 * (sort == 5) + bool(flags & 0x800)  # one more if it is complex
            is_whole = size <= len(parts) if sort < 4 else len(shape) >= 8 and is_plain == [True] * n_parts
            if sort < 16 and not is_whole:
                raise ValueError("an array's parts do not match its header")
            n_values = _check_claims(body, order, n_values)
    return n_values


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    while content:
        kind, n_bytes = struct.unpack_from(f"{order}II", content)
        start, kind, n_bytes = (4, kind & 0xFFFF, kind >> 16) if kind >> 16 else (8, kind, n_bytes)
        yield kind, content[start : start + n_bytes]
        content = content[start + n_bytes + (0 if kind == _COMPRESSED else -(start + n_bytes) % 8) :]
