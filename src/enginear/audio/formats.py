"""Identify a file's format from its first bytes, because its extension may be wrong."""

import re
from enum import Enum, auto

HEAD_BYTES = 1024


class Format(Enum):
    UNCOMPRESSED = auto()
    COMPRESSED = auto()
    NUMPY = auto()
    NUMPY_ZIP = auto()
    MATLAB = auto()
    TDMS = auto()
    PARQUET = auto()
    UFF = auto()
    LVM = auto()
    JSON = auto()
    LFS_POINTER = auto()
    HDF5 = auto()
    TEXT = auto()
    APPLE_SIDECAR = auto()
    ARCHIVE = auto()
    MODEL = auto()
    OTHER_EXPORT = auto()
    PICTURE = auto()
    UNKNOWN = auto()


# The first match wins: a phone's HEIC photo starts like its videos, and UTF-16 text like an MP3 frame.
_SIGNATURES = (
    (Format.UNCOMPRESSED, rb"(RIFF|RIFX|RF64)....WAVE|riff\x2e\x91|FORM....AIF[FC]|caff\0|\.snd\0"),
    (Format.NUMPY, rb"\x93NUMPY"),
    (Format.HDF5, rb"(.{512})?\x89HDF\r\n"),
    (Format.MATLAB, rb"MATLAB.{118}(\0\x01IM|\x01\0MI)"),
    # Version 4 has no mark: it starts with a variable's type, rows, columns, complex flag and name.
    (Format.MATLAB, rb"[\0-\x34]\0{3}.{8}[\0\1]\0{3}[\2-\x40]\0{3}[A-Za-z]\w*\0"),
    (Format.MATLAB, rb"\0\0[\3\4].{9}\0{3}[\0\1]\0{3}[\2-\x40][A-Za-z]\w*\0"),
    (Format.TDMS, rb"TDSm"),
    (Format.PARQUET, rb"PAR1\x15"),
    (Format.UFF, rb"\s*    -1 *\r?\n  [ \d]{3}\d(b| *\r?\n(?![-\s\d]*\Z))"),
    (Format.LVM, rb"(\xef\xbb\xbf)?LabVIEW Measurement"),
    (Format.LFS_POINTER, rb"version https://git-lfs"),
    # But not a table with one line of JSON as its title.
    (Format.JSON, rb'(\xef\xbb\xbf)?\s*(?!\{[^\n]*\}\s*\n[^{\s])(\{\s*"|\[\s*([\[{]|-?\d[\d.e+-]*\s*,))'),
    (Format.APPLE_SIDECAR, rb"\0\x05\x16\x07"),
    (Format.MODEL, rb"PK\x03\x04.{26}header\.npy"),
    (Format.NUMPY_ZIP, rb"PK\x03\x04.{26}[^\0/]{1,80}\.npy"),
    (Format.OTHER_EXPORT, rb"ARROW1|MDF {5}|UnFinMF "),
    (Format.ARCHIVE, rb"PK\x03\x04|\x1f\x8b|\xd0\xcf\x11\xe0"),
    (Format.PICTURE, rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|....ftyp(hei[cx]|m[is]f1|avif|crx )"),
    (Format.TEXT, rb"\xff\xfe|\xfe\xff|[^\0-\x08\x0e-\x19]+\Z"),
    (
        Format.COMPRESSED,
        rb"fLaC|OggS|ID3|#!AMR|....(ftyp|moov|mdat|wide)|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75"
        rb"|RIFF....AVI |BW64|wvpk|\xff[\xe2\xe3\xf0-\xf3\xf8-\xfd]",
    ),
)


def identify(head: bytes) -> Format:
    """`head` is the file's first HEAD_BYTES."""
    return next((kind for kind, pattern in _SIGNATURES if re.match(pattern, head, re.DOTALL)), Format.UNKNOWN)
