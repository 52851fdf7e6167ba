"""A model file's container: a NumPy .npz archive with no pickles, and a JSON `header` beside the arrays."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from enginear.errors import BadModel, BadRecipe
from enginear.messages import Message

Header = dict[str, Any]
Arrays = Mapping[str, Any]

_FORMAT = "enginear-model"
_HEAD_BYTES = 1024  # the header comes first, uncompressed, and starts with the format's name
_MOST_MB = 1000
# Models are written uncompressed, and their numbers hardly compress, so far more than this is padding.
_MOST_EXPANSION, _SMALL_MB = 4, 20


def pack(header: Header, arrays: Arrays) -> bytes:
    text = json.dumps({"format": _FORMAT, **header})
    content = io.BytesIO()
    np.savez(content, header=np.frombuffer(text.encode(), np.uint8), **arrays)
    return content.getvalue()


@contextmanager
def unpacked(path: Path, *, name: str) -> Iterator[tuple[Header, Arrays]]:
    """Raises BadModel, also where the caller finds a key missing or a value of the wrong kind."""
    foreign = BadModel(Message("not-a-model", name=name))
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise foreign
            with zipfile.ZipFile(file) as archive:
                if "header.npy" not in archive.namelist():
                    raise foreign
                limit_mb = min(_SMALL_MB + _MOST_EXPANSION * path.stat().st_size // 10**6, _MOST_MB)
                if sum(member.file_size for member in archive.infolist()) > limit_mb * 10**6:
                    raise BadModel(Message("model-too-large", name=name, limit_mb=limit_mb))
                arrays = {Path(x).stem: _read_array(archive.read(x)) for x in archive.namelist()}
        header = json.loads(arrays.pop("header").tobytes())
        if header["format"] != _FORMAT:
            raise foreign
        yield header, arrays
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise BadModel(Message("model-unopened", name=name, cause=error.strerror)) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise BadModel(Message("model-corrupt", name=name)) from error
    except (ValueError, LookupError, TypeError, ArithmeticError, MemoryError, BadRecipe) as error:
        raise BadModel(Message("model-malformed", name=name)) from error


def _read_array(content: bytes) -> Any:
    array = np.load(io.BytesIO(content), allow_pickle=False)
    if array.dtype not in (np.uint8, np.float32, np.float64):
        raise ValueError(array.dtype)
    return array


def may_be_replaced(path: Path) -> bool:
    """Only a model may be overwritten, so that a typing error cannot destroy a recording or a manifest."""
    if not os.path.exists(path):  # noqa: PTH110, as Path.exists raises on a name that is too long
        return True
    with suppress(OSError):
        return path.is_file() and (not path.stat().st_size or is_model_file(path))
    return False


def is_model_file(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
            return head.startswith(b"PK") and _FORMAT.encode() in head
    return False
