"""Tell the recordings in a folder from the notes, pictures and system files around them."""

import re
from pathlib import Path

from enginear.audio.encoding import text_encoding
from enginear.audio.formats import HEAD_BYTES, Format, identify
from enginear.datasets.header import find_header

# A file with one of these extensions should be a recording. If it is not, the user must be told.
_RECORDING_SUFFIX = re.compile(
    r"\.(3g2|3ga|3gp|3gpp|aac|ac3|aif|aifc|aiff|amr|asf|au|avi|awb|bwf|caf|d7d|dat|dxd|flac|flv|h5|hdf5|lvm|m2ts"
    r"|m4a|m4v|mat|mf4|mka|mkv|mov|mp2|mp3|mp4|mpeg|mpg|mts|npy|npz|oga|ogg|opus|parquet|pcm|qta|raw|rf64"
    r"|tdms|uff|unv|w64|wav|wave|weba|webm|wfm|wma|wmv|wv)$",
    re.IGNORECASE,
)
_PACKED_SUFFIXES = frozenset({".7z", ".gz", ".ods", ".rar", ".xls", ".xlsb", ".xlsm", ".xlsx", ".zip"})
_TABLE_SUFFIXES = frozenset({".csv", ".tsv"})
# Documents, pictures, programs, and what editors and systems keep beside a recording.
_ASIDE_SUFFIX = re.compile(
    r"\.(asd|bmp|db|dll|doc|docx|dwg|enginear|exe|gif|gpx|heic|htm|html|ico|ini|ipynb|jpeg|jpg|lnk|md|msg|odt"
    r"|pdf|pk|pkf|png|ppt|pptx|py|pyc|reapeaks|rtf|sfk|svg|tdms_index|tif|tiff|webp)$",
    re.IGNORECASE,
)
_NEVER_RECORDINGS = frozenset({Format.APPLE_SIDECAR, Format.MODEL, Format.PICTURE})
_SYSTEM_NAMES = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"})
_TEXT_BYTES = 2**15
_MIN_BINARY_BYTES = 2**11
_MIN_PACKED_BYTES = 2**14  # a sheet of notes is smaller, and a second of samples is larger
_MIN_NUMBERS = 100


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _SYSTEM_NAMES


def claims_recording(name: str) -> bool:
    return bool(_RECORDING_SUFFIX.search(name))


def is_aside(name: str) -> bool:
    return bool(_ASIDE_SUFFIX.search(name))


def is_packed(name: str) -> bool:
    """Whether it is a workbook or an archive, which may hold samples, or only a list of them."""
    return Path(name).suffix.lower() in _PACKED_SUFFIXES


def holds_recording(path: Path) -> bool:
    """Decide by content. A file that cannot be opened counts as a recording, so that it is reported."""
    try:
        with path.open("rb") as file:
            head = file.read(_TEXT_BYTES)
    except OSError:
        return True
    kind, suffix = identify(head[:HEAD_BYTES]), path.suffix.lower()
    if kind in _NEVER_RECORDINGS:
        return suffix in _TABLE_SUFFIXES
    if kind in {Format.ARCHIVE, Format.UNKNOWN}:  # a logger's own format must be reported, not passed over
        least = _MIN_PACKED_BYTES if kind is Format.ARCHIVE or is_packed(path.name) else _MIN_BINARY_BYTES
        return suffix in _TABLE_SUFFIXES or (len(head) >= least and not is_aside(path.name))
    if kind not in {Format.TEXT, Format.JSON}:
        return kind is not Format.LFS_POINTER or not is_aside(path.name)
    if is_aside(path.name):
        return False
    lines = [line for line in head.decode(text_encoding(head), "replace").splitlines() if line.strip()]
    ending = "\n".join(lines[len(lines) // 2 :])  # past any titles
    n_numbers, n_words = len(re.findall(r"\d[\d.:eE+-]*", ending)), len(re.findall(r"[^\W\d_]{2,}", ending))
    if find_header(lines) and (n_words >= len(lines) // 4 or n_numbers < _MIN_NUMBERS):
        return False  # a manifest, or a table of results
    if suffix in _TABLE_SUFFIXES:  # only a short table with words all the way down is a note
        return len(head) == _TEXT_BYTES or len(lines) < 2 or n_words < len(lines) // 2
    # A long export may name each of its values, as JSON does.
    return n_numbers >= max(_MIN_NUMBERS, n_words * (0.75 if len(head) == _TEXT_BYTES else 2))
