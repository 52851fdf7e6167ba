"""Open a file with the right decoder for its content."""

import os
import pkgutil
import stat
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from enginear.audio.chunks import without_leading_tag
from enginear.audio.exports.delimited import Watch, read_delimited
from enginear.audio.exports.table import MAX_VALUES, ExportTable
from enginear.audio.exports.workbooks import is_workbook
from enginear.audio.formats import HEAD_BYTES, Format, identify
from enginear.audio.track import Refusal, Track
from enginear.audio.uncompressed import open_uncompressed
from enginear.errors import MissingExtra

# What messages call each kind of export, and its reader's module and function.
_EXPORTS = {
    Format.NUMPY: (".npy", "numpy_files:read_npy"),
    Format.NUMPY_ZIP: (".npz", "numpy_files:read_npz"),
    Format.MATLAB: ("MATLAB", "matlab:read_matlab"),
    Format.HDF5: ("MATLAB v7.3 or HDF5", "libraries:read_hdf5"),
    Format.TDMS: ("TDMS", "libraries:read_tdms"),
    Format.PARQUET: ("Parquet", "libraries:read_parquet"),
    Format.UFF: ("UFF", "libraries:read_uff"),
    Format.LVM: ("LabVIEW", "libraries:read_lvm"),
    Format.ARCHIVE: ("spreadsheet", "libraries:read_workbook"),
}


def open_file(
    path: Path, notes: list[str], stack: ExitStack, watch: Watch | None = None
) -> Track | ExportTable:
    """`stack` closes what is opened. Decoders are imported on demand, as most are slow to load."""
    file = stack.enter_context(_open_regular(path))
    kind = identify(head := file.read(HEAD_BYTES))
    if not head:
        raise Refusal("empty-file")
    _refuse_other_kinds(kind, file)
    if untagged := without_leading_tag(file, head):
        kind, file = Format.UNCOMPRESSED, untagged
    file.seek(0)
    if kind is Format.UNCOMPRESSED and (track := open_uncompressed(file, notes, stack)):
        return track
    if kind is Format.TEXT:
        return read_delimited(file, notes, watch)
    if kind in _EXPORTS:
        return _read_export(file, notes, *_EXPORTS[kind])
    from enginear.audio.compressed import open_compressed

    return open_compressed(file, notes)


def _refuse_other_kinds(kind: Format, file: BinaryIO) -> None:
    if kind is Format.APPLE_SIDECAR:
        raise Refusal("is-a-sidecar")
    if kind is Format.ARCHIVE and not is_workbook(file, most_cells=MAX_VALUES):
        raise Refusal("is-an-archive")
    if kind is Format.MODEL:
        raise Refusal("is-a-model")
    if kind is Format.OTHER_EXPORT:
        raise Refusal("is-another-export")
    if kind is Format.JSON:
        raise Refusal("is-json")
    if kind is Format.LFS_POINTER:
        raise Refusal("is-an-lfs-pointer")
    if kind is Format.PICTURE:
        raise Refusal("is-a-picture")


def _read_export(file: BinaryIO, notes: list[str], kind: str, reader: str) -> ExportTable:
    try:
        table: ExportTable = pkgutil.resolve_name(f"enginear.audio.exports.{reader}")(file, notes)
    except ImportError as error:
        raise Refusal("reader-missing", kind=kind, remedy=str(MissingExtra("It", "exports"))) from error
    except Refusal:
        raise
    except Exception as error:  # the libraries raise any kind of error on a damaged file
        raise Refusal("export-unread", kind=kind) from error
    return table


def _open_regular(path: Path) -> BinaryIO:
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise Refusal("no-such-file") from error
    if stat.S_ISDIR(mode):
        os.scandir(path).close()  # raises the real cause if the folder cannot be listed
        raise Refusal("is-a-folder")
    if not stat.S_ISREG(mode):  # opening a pipe would wait for ever
        raise Refusal("is-a-pipe")
    return path.open("rb", buffering=0)
