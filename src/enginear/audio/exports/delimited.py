"""CSV, TSV and other text exports."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from enginear.audio.encoding import text_encoding
from enginear.audio.exports.layout import (
    CLOCK_NAME,
    SPACES,
    Layout,
    cells_of,
    find_layout,
    is_indexed_header,
    number_in,
)
from enginear.audio.exports.rates import rates_in_titles
from enginear.audio.exports.table import Column, ExportTable, check_value_count
from enginear.audio.exports.timing import may_name_signal
from enginear.audio.track import MAX_CHANNELS, Numbers, Refusal
from enginear.messages import Message

MAX_TEXT_BYTES = 512_000_000
MAX_LINE_CHARS = 64_000_000
_HEAD_BYTES, _MIDDLE_BYTES, _HEAD_LINES, _BATCH_LINES = 2**16, 2**13, 600, 8192
_MAX_FOOTER_LINES, _MAX_SETTINGS, _MAX_NOTES = 100, 16, 3

# Called with the table's first rows and the number of rows read so far. It may raise an error to stop.
Watch = Callable[[ExportTable, int], None]


def check_text_size(file: BinaryIO) -> int:
    if (n_bytes := file.seek(0, io.SEEK_END)) > MAX_TEXT_BYTES:
        raise Refusal("text-too-large", limit_mb=MAX_TEXT_BYTES // 10**6)
    file.seek(0)
    return n_bytes


def read_delimited(file: BinaryIO, notes: list[str], watch: Watch | None = None) -> ExportTable:
    n_bytes, encoding = check_text_size(file), text_encoding(file.read(_HEAD_BYTES))
    file.seek(n_bytes * 3 // 8 * 2)  # even, for UTF-16
    later = file.read(_MIDDLE_BYTES).decode(encoding, "replace").splitlines()[1:-1]
    file.seek(0)
    with io.TextIOWrapper(file, encoding, errors="replace") as text:
        head = list(islice(lines := _lines(text), _HEAD_LINES))
        if (layout := find_layout(head, later=later)) is None:
            raise Refusal("is-other-text")
        titles, body = head[: layout.first_row], chain(head[layout.first_row :], lines)
        if len(layout.shape) > MAX_CHANNELS:
            return ExportTable(list(_read_across(body, layout)), titles)
        notes += _flawed_rows(titles, layout)
        parts, n_rows = [], 0
        for part in _read_down(body, layout, notes):
            parts.append(part)
            check_value_count((n_rows := n_rows + len(part)) * part.shape[1])
            if watch and len(parts) % 16 == 0:
                watch(ExportTable(_columns(parts[0], layout, []), titles), n_rows)
    columns = _columns(np.concatenate(parts), layout, notes)
    # Text cells serve only to detect a column of channel names, so a sample of the rows is enough.
    rows = [cells_of(line, layout.separator) for line in chain(head[layout.first_row :], later)]
    for at in (at for at, is_number in enumerate(layout.shape) if not is_number):
        columns.append(Column(layout.names[at], np.array([r[at][:40] for r in rows if len(r) > at], str)))
    return ExportTable(columns, titles)


def _flawed_rows(titles: list[str], layout: Layout) -> list[Message]:
    """Notes on lines just above the samples that look like them, but have a word in place of a number."""
    notes: list[Message] = []
    for line_number, line in reversed([each for each in enumerate(titles, 1) if each[1].strip()]):
        cells = cells_of(line[:_HEAD_BYTES], layout.separator)
        shape = [number_in(cell) is not None for cell in cells]
        is_alike = len(shape) == len(layout.shape) and sum(shape) == sum(layout.shape) - 1 > 0
        if not is_alike or line.startswith(("#", "%")) or is_indexed_header(cells) or rates_in_titles([line]):
            break
        notes.insert(0, Message("row-skipped", line_number=line_number, row=line.strip()[:60]))
    return notes[:_MAX_NOTES]


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    while line := text.readline(MAX_LINE_CHARS):
        if len(line) == MAX_LINE_CHARS:
            raise Refusal("line-too-long", limit=MAX_LINE_CHARS)
        yield line.lstrip("\ufeff")


def _parse_quickly(lines: list[str], separator: str, positions: list[int] | None) -> Numbers:
    """Raises ValueError on anything but plain rows of numbers."""
    lines = lines if separator == "," else [line.replace(",", ".") for line in lines]
    delimiter = None if separator == SPACES else separator
    return np.loadtxt(lines, delimiter=delimiter, usecols=positions, comments=None, quotechar='"', ndmin=2)


def _read_across(lines: Iterable[str], layout: Layout) -> Iterator[Column]:
    """Read a table in which each line is a channel, which may start with its name."""
    n_channels = n_values = 0
    for line_number, line in enumerate(lines, layout.first_row + 1):
        name, _, rest = (whole := line.strip().rstrip(layout.separator)).partition(layout.separator)
        name, rest = (name, rest.strip()) if number_in(name.strip('"')) is None else ("", whole)
        is_dead = name and may_name_signal(name) and line.count(layout.separator) > MAX_CHANNELS
        if not whole.startswith("#") and (rest or is_dead):
            try:
                values = _parse_quickly([rest], layout.separator, None)[0] if rest else np.full(2, np.nan)
            except ValueError as error:
                raise Refusal("not-a-number", line_number=line_number) from error
            yield Column(name.strip('" '), values, leads=not n_channels)
            if (n_channels := n_channels + 1) > MAX_CHANNELS:
                raise Refusal("too-many-columns", n_columns=len(values) + bool(name), limit=MAX_CHANNELS)
            check_value_count(n_values := n_values + len(values))


def _read_down(lines: Iterator[str], layout: Layout, notes: list[str]) -> Iterator[Numbers]:
    """Read a table in which each line is a frame. Irregular rows are a footer, unless samples follow them."""
    separator, positions = layout.separator, [at for at, is_number in enumerate(layout.shape) if is_number]
    odd: list[tuple[int, str]] = []
    n_lines = layout.first_row
    while batch := list(islice(lines, _BATCH_LINES)):
        n_lines, first, values = n_lines + len(batch), next(filter(str.strip, batch), ""), None
        if not odd and len(cells_of(first[:_HEAD_BYTES], separator)) == len(layout.shape):
            with suppress(ValueError):
                values = _parse_quickly(batch, separator, positions)
        # The fast parser ignores cells beyond the requested columns, so count the separators to detect them.
        n_marks = "".join(batch).count(separator)
        if values is None or (separator != SPACES and n_marks != len(values) * first.count(separator)):
            rows = _parse_carefully(enumerate(batch, n_lines - len(batch) + 1), layout, positions, odd)
            values = np.array(list(rows), np.float64).reshape(-1, len(positions))
        yield values
    notes += [Message("footer-skipped", line_number=line_number) for line_number, _ in odd[:1]]


def _parse_carefully(
    lines: Iterable[tuple[int, str]], layout: Layout, positions: list[int], odd: list[tuple[int, str]]
) -> Iterator[list[float | None]]:
    for line_number, line in lines:
        cells = cells_of(line[:_HEAD_BYTES], layout.separator)
        if not cells or (cells[0].startswith(("#", "%")) and not cells[0].endswith(("!", "N/A", "?"))):
            continue
        if line.endswith("\n") and layout.separator != SPACES:  # a last line may have been cut
            cells += [""] * (line.count(layout.separator, 0, _HEAD_BYTES) + 1 - len(cells))
        # An empty cell matters only if its column is the one that is read.
        row = [number_in(cells[at] or "nan") if at < len(cells) else None for at in positions]
        if is_odd := None in row or any(number_in(cell) is not None for cell in cells[len(layout.shape) :]):
            odd.append((line_number, line.strip()[:60]))
        else:
            yield row
        if odd and (not is_odd or len(odd) > _MAX_FOOTER_LINES):
            raise Refusal("irregular-row", row=odd[0][1], line_number=odd[0][0])


def _columns(values: Numbers, layout: Layout, notes: list[str]) -> list[Column]:
    if len(values) > _HEAD_LINES:  # skip rows of settings, such as a rate, which are far larger than samples
        peaks = np.maximum(values[_MAX_SETTINGS:].max(axis=0), -values[_MAX_SETTINGS:].min(axis=0))
        if len(far := np.flatnonzero(((abs(values[:_MAX_SETTINGS]) > 10 * peaks) & (peaks > 0)).any(axis=1))):
            notes.append(Message("settings-skipped", n=int(far[-1]) + 1, example=f"{values[far[0]].max():g}"))
            values = values[far[-1] + 1 :]
    columns = dict(zip(np.flatnonzero(layout.shape), values.T, strict=True))
    lead, names = min(columns), layout.names
    columns |= {at: np.unwrap(each, period=3600) for at, each in columns.items() if names[at] == CLOCK_NAME}
    # An empty column keeps its position, so that its channel number does not select another column.
    empty = {at: np.broadcast_to(np.nan, len(values)) for at in layout.empty if may_name_signal(names[at])}
    return [Column(names[at], each, leads=at == lead) for at, each in sorted((empty | columns).items())]
