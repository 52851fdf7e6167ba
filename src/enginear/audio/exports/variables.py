"""Make a table of named arrays: long ones are signals, and the others may give their rates and names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from enginear.audio.exports.rates import StatedRate, rate_of_setting, words
from enginear.audio.exports.table import MIN_SIGNAL_FRAMES, Column, ExportTable
from enginear.audio.memory import as_frames
from enginear.audio.track import MAX_CHANNELS, Numbers, check_channel_count

_NAME = r"((chan\w*|col\w*) )?(names?|labels?)|channels|columns"


def arrays_in(name: str, value: Any) -> Iterator[tuple[str, Numbers]]:
    """Each array with its path, through fields, structures and cells."""
    array = np.asarray(value)
    if not array.dtype.hasobject and array.dtype.names:
        for field in array.dtype.names:
            yield from arrays_in(f"{name}.{field}".lstrip("."), array[field])
    elif not array.dtype.hasobject:
        yield name, (np.char.decode(array, errors="replace") if array.dtype.kind == "S" else array).squeeze()
    elif all(np.asarray(item).dtype.kind in "SU" and np.size(item) == 1 for item in array.flat):
        yield from arrays_in(name, [np.asarray(item).item() for item in array.flat])
    elif type(value) is np.ndarray:  # not an object or a sparse matrix
        for number, item in enumerate(array.flat, 1):
            path = f"{name}({number})" if array.size > 1 else name
            parts = {f"{path}.{field}": item[field] for field in array.dtype.names or ()} or {path: item}
            yield from (each for part in parts.items() for each in arrays_in(*part))


def table_of_variables(variables: Iterable[tuple[str, Any]]) -> ExportTable:
    found = {path: array for each in variables for path, array in arrays_in(*each) if array.size}
    arrays = {path: array for path, array in found.items() if array.ndim and array.dtype.kind in "fiumM"}
    arrays = {path: a for path, a in arrays.items() if max(a.shape) >= MIN_SIGNAL_FRAMES} or arrays
    check_channel_count(len(arrays))
    texts = {path: array.ravel() for path, array in found.items() if array.dtype.kind == "U"}
    settings = {path: str(array) for path, array in found.items() if not array.ndim}
    columns = [Column(path, text) for path, text in texts.items() if len(text) > MAX_CHANNELS]
    for path, array in arrays.items():
        if array.dtype.kind in "mM":
            columns.append(Column("time (s)", (array - array[0]) / np.timedelta64(1, "s")))
        elif len(arrays) == 1 or array.ndim == 1 or (array.ndim == 2 and min(array.shape) <= MAX_CHANNELS):
            channels, rates = as_frames(array).T, _rates(path, arrays, settings)
            for index, name in enumerate(_names(path, len(channels), texts)):
                columns.append(Column(name, channels[index], len(channels) > 1 and not index, rates))
    return ExportTable(columns)


def _names(path: str, n: int, texts: Mapping[str, Numbers]) -> list[str]:
    """The path, with the name and the unit that a field or an attribute keeps for each of `n` channels."""
    names = [f"{path}(:,{number})" if n > 1 and path else path for number in range(1, n + 1)]
    for key, form in (_NAME, "{}: {}"), ("units?( string)?", "{} ({})"):
        for place, text in texts.items():
            owner, _, leaf = place.rpartition(".")
            is_near = owner in (path, path.rpartition(".")[0]) and (owner or n > 1)
            if is_near and len(text) == n and re.fullmatch(key, words(leaf)):
                names = [form.format(a, b) if b else a for a, b in zip(names, text, strict=True)]
    return names


def _rates(path: str, signals: Iterable[str], settings: Mapping[str, str]) -> list[StatedRate]:
    """The most specific rates: `fs_mic` or `mic.fs` before `fs`, and never another signal's."""
    by_nearness: dict[int, list[StatedRate]] = {}
    for place, value in settings.items():
        owner, _, leaf = place.rpartition(".")
        if rate := rate_of_setting(leaf, value):
            owned = [signal for signal in signals if f"{signal}.".startswith(f"{owner}.")]
            if path in owned or not owned:
                by_nearness.setdefault(len(owner) if owned else 0, []).append(rate)
        elif rate := rate_of_setting(
            re.sub(rf"\b({words(path).replace(' ', '|')})\b", "", words(leaf)), value
        ):
            by_nearness.setdefault(len(path) + 1, []).append(rate)
    return by_nearness[max(by_nearness)] if by_nearness else []
