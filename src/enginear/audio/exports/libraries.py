"""Formats that need a library from the `exports` extra. Each library is imported only when it is needed."""

import io
import math
import re
from typing import Any, BinaryIO

import numpy as np

from enginear.audio.encoding import text_encoding
from enginear.audio.exports.delimited import check_text_size, read_delimited
from enginear.audio.exports.layout import find_layout
from enginear.audio.exports.rates import rates_in_titles
from enginear.audio.exports.table import MAX_VALUES, MIN_SIGNAL_FRAMES, Column, ExportTable, check_value_count
from enginear.audio.exports.variables import table_of_variables
from enginear.audio.exports.workbooks import sheets_of
from enginear.audio.track import Refusal
from enginear.messages import Message


def read_hdf5(file: BinaryIO, notes: list[str]) -> ExportTable:
    import h5py

    with h5py.File(file, "r") as root:
        items: dict[str, Any] = {"": root}
        root.visititems(lambda path, item: items.update({path.replace("/", "."): item}))  # follows no link
        items = {path: item for path, item in items.items() if path[:1] != "#" and not _is_no_number(item)}
        sets = {path: item for path, item in items.items() if isinstance(item, h5py.Dataset) and item.size}
        if any(each.external or each.is_virtual for each in sets.values()):
            raise Refusal("external-samples")
        sizes = (
            max(s.size, math.prod(s.chunks or ())) * math.ceil(s.dtype.itemsize / 8) for s in sets.values()
        )
        check_value_count(sum(sizes))
        facts = [(f"{path}.{key}", item.attrs[key]) for path, item in items.items() for key in item.attrs]
        short = [fact for fact in facts if np.size(fact[1]) == 1 or np.asarray(fact[1]).dtype.kind in "OSU"]
        return table_of_variables([*((path, each[...]) for path, each in sets.items()), *short])


def _is_no_number(item: Any) -> bool:
    """Whether a MATLAB dataset is text, flags, an object or empty. All are stored as integers."""
    is_marked = bool({"MATLAB_empty", "MATLAB_object_decode"} & set(item.attrs))
    return is_marked or item.attrs.get("MATLAB_class") in (b"char", b"logical")


def read_tdms(file: BinaryIO, notes: list[str]) -> ExportTable:
    from nptdms import TdmsFile

    tdms = TdmsFile.open(file)
    channels = {f"{group.name}.{each.name}": each for group in tdms.groups() for each in group.channels()}
    check_value_count(sum(map(len, channels.values())))
    if any(str(each.properties.get("wf_xunit_string")).endswith("Hz") for each in channels.values()):
        raise Refusal("is-a-spectrum", sign="wf_xunit_string")
    if tdms.file_status.incomplete_final_segment:
        notes.append(Message("cut-short"))
    owners = {"": tdms, **{group.name: group for group in tdms.groups()}, **channels}
    facts = [
        (f"{path}.{key}", fact) for path, each in owners.items() for key, fact in each.properties.items()
    ]
    return table_of_variables([*((path, each[:]) for path, each in channels.items()), *facts])


def read_parquet(file: BinaryIO, notes: list[str]) -> ExportTable:
    from pyarrow.parquet import ParquetFile

    parquet = ParquetFile(file)
    check_value_count(parquet.metadata.num_rows * parquet.metadata.num_columns)
    table = parquet.read(use_threads=False)
    columns = [
        (field.name, table[field.name].to_numpy()) for field in table.schema if not field.type.num_fields
    ]
    facts = [(key.decode(errors="replace"), fact) for key, fact in (table.schema.metadata or {}).items()]
    return table_of_variables([*facts, *columns])


def read_uff(file: BinaryIO, notes: list[str]) -> ExportTable:
    import pyuff

    file.seek(max(check_text_size(file) - 256, 0))
    if not file.read().rstrip(b" \r\n\0\x1a").endswith(b" -1"):  # pyuff would leave the last channel out
        raise Refusal("channels-cut-off")
    uff, columns = pyuff.UFF(file.name), []
    functions = [uff.read_sets(at) for at, kind in enumerate(uff.get_set_types()) if kind == 58]
    for each in functions:
        # Type 1 is a time response. Type 0, unknown, is accepted if its axis is time (17) or unstated (0).
        if each["func_type"] == 1 or (each["func_type"] == 0 and each["abscissa_spec_data_type"] in (0, 17)):
            n, unit = each["num_pts"], each["abscissa_axis_units_lab"].replace("NONE", "") or "s"
            notes += [Message("cut-short")] * (len(each["data"]) < n)
            name = f"{each['id1']} ({each['ordinate_axis_units_lab']})".replace(" (NONE)", "")
            columns += [Column(f"time ({unit})", each["x"][:n]), Column(name, each["data"][:n])]
    if not uff.get_n_sets():
        raise ValueError("no data set")
    if functions and not columns:
        raise Refusal("is-a-spectrum", sign=f"function type {functions[0]['func_type']}")
    return ExportTable(columns)


def read_lvm(file: BinaryIO, notes: list[str]) -> ExportTable:
    import lvm_read

    check_text_size(file)
    text = (content := file.read()).decode(text_encoding(content[: 2**16]), "replace").lstrip("\ufeff")
    text = re.sub(r" {0,80}(\r\n?|\n)", "\n", text.replace(",", ".") if "\t" in text[:30] else text)
    # `read` would unpickle a cache file beside this one.
    lvm = lvm_read.read_str(re.sub(r"\n[\s,]*\n", "\n\n", text))
    first, *others = (lvm[at] for at in range(lvm["Segments"]))
    names = [name for name in first["Channel names"] if name != "Comment"]
    if any(each["Channel names"] != first["Channel names"] for each in others):
        raise Refusal("header-not-understood", line="X_Value")
    if "Frequency" in first.get("X_Dimension", ()):
        raise Refusal("is-a-spectrum", sign="X_Dimension Frequency")
    notes += [Message("segments-joined", n=len(others) + 1)] if others else []
    values = np.concatenate([each["data"][:, : len(names)] for each in (first, *others)])
    # The step usually has six decimals, which rounds 51.2 kHz to 50 kHz.
    steps = (step for step in first.get("Delta_X", ()) if step >= 1e-4 or step != round(step, 6))
    rates = rates_in_titles([f"dt {step} s" for step in steps])
    units = iter(filter(None, first.get("Y_Unit_Label", ())))
    names = ["time (s)" if n == "X_Value" else f"{n} ({next(units, '')})".removesuffix(" ()") for n in names]
    return ExportTable([Column(name, each, rates=rates) for name, each in zip(names, values.T, strict=True)])


def read_workbook(file: BinaryIO, notes: list[str]) -> ExportTable:
    """Read each sheet as if it were saved as CSV. Small sheets and notes are treated as title rows."""
    tables, titles = {}, []
    for name, rows in sheets_of(file, most_cells=MAX_VALUES, hidden_too=True):
        lines = list(map("\t".join, rows))
        longer_side = max(len(lines), lines[0].count("\t") + 1) if lines else 0
        if longer_side < MIN_SIGNAL_FRAMES or not find_layout(lines[:600], later=()):
            titles += lines
        else:
            tables[name] = read_delimited(io.BytesIO("\n".join([*lines, ""]).encode("utf-8-sig")), notes)
    columns = [
        Column(
            f"{name}.{c.name}" if len(tables) > 1 else c.name, c.values, c.leads, rates_in_titles(t.titles)
        )
        for name, t in tables.items()
        for c in t.columns
    ]
    return ExportTable(columns, titles + [line for table in tables.values() for line in table.titles])
