"""NumPy's .npy and .npz files. Nothing in them is unpickled."""

import math
from typing import IO, BinaryIO
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from enginear.audio.exports.table import ExportTable, check_value_count
from enginear.audio.exports.variables import table_of_variables
from enginear.audio.track import Numbers, Refusal
from enginear.messages import Message


def read_npy(file: BinaryIO, notes: list[str]) -> ExportTable:
    if (array := _read_array(file, notes)).dtype.kind not in "fiuV":
        raise Refusal("npy-not-real", kind=array.dtype.name)
    return table_of_variables([("", array)])


def read_npz(file: BinaryIO, notes: list[str]) -> ExportTable:
    with ZipFile(file) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        check_value_count(sum(member.file_size for member in members) // 8)
        return table_of_variables((m.filename[:-4], _read_array(archive.open(m), notes)) for m in members)


def _read_array(file: IO[bytes], notes: list[str]) -> Numbers:
    """Read the header first, so that a huge stated size is refused and a truncated file can still be read."""
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, by_column, dtype = read_header(file)
    if dtype.hasobject:
        return np.empty(0, object)
    check_value_count((n_values := math.prod(shape)) * math.ceil(dtype.itemsize / 8))
    content = file.read(n_values * dtype.itemsize)
    values = np.frombuffer(content, dtype, len(content) // dtype.itemsize)
    if len(values) == n_values:
        return values.reshape(shape, order="F" if by_column else "C")
    lengths, width = [length for length in shape if length > 1], n_values // max(shape)
    if len(values) < width or lengths[-1 if by_column else 0] < max(shape):
        raise Refusal("channels-cut-off")
    notes.append(Message("cut-short-by", percent=len(values) * 100 // n_values))
    return values[: len(values) // width * width].reshape(-1, width)
