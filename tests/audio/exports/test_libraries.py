"""The formats of the `exports` extra."""

import sys
from datetime import datetime, timedelta

import h5py
import numpy as np
import openpyxl
import pyarrow as pa
import pytest
import pyuff
from nptdms import ChannelObject, GroupObject, TdmsWriter
from numpy.testing import assert_allclose
from pyarrow import parquet

from tests.codes import codes

MIC, ACCEL = np.random.default_rng(0).normal(0, 0.2, (2, 1200)).round(5)
T = np.arange(1200) / 8000


def tdms(path, **more):
    with TdmsWriter(str(path)) as writer:
        for half in slice(600), slice(600, None):
            slow = ChannelObject("run", "accel", ACCEL[half][::4], {"wf_increment": 1 / 2000})
            mic = ChannelObject("run", "mic", MIC[half], {"wf_increment": 1 / 8000} | more)
            writer.write_segment([GroupObject("run", {"operator": "Ana"}), slow, mic])


def uff(path, *, binary=0, func_type=1):
    common = {"type": 58, "binary": binary, "func_type": func_type, "abscissa_spacing": 1, "x": T}
    common |= dict.fromkeys(["rsp_node", "rsp_dir", "ref_node", "ref_dir"], 1)
    common |= {"abscissa_spec_data_type": 17, "ordinate_spec_data_type": 12, "orddenom_spec_data_type": 0}
    functions = [common | {"id1": "accel", "data": ACCEL}, common | {"id1": "mic", "data": MIC}]
    pyuff.UFF(str(path)).write_sets(functions, "add")


def lvm(path, *, x_columns="One", segments=1, step="0.000125", unit="Pa"):
    lines = ["LabVIEW Measurement\t", "Separator\tTab", f"X_Columns\t{x_columns}", "***End_of_Header***\t"]
    gap, time = ("\t\t", "X_Value\t") if x_columns == "Multi" else ("\t", "")
    for part in np.split(np.arange(1200), segments):
        lines += [
            "\t",
            f"Channels\t2{gap}{gap}",
            f"Y_Unit_Label\tg{gap}{unit}",
            f"Delta_X\t{step}{gap}{step}",
        ]
        lines += ["***End_of_Header***", f"X_Value\taccel\t{time}mic\tComment"]
        for i in part:
            stamp = "" if x_columns == "No" else f"{T[i]:.6f}"
            lines.append(f"{stamp}\t{ACCEL[i]}\t{time and stamp + chr(9)}{MIC[i]}")
    path.write_text("\n".join(lines) + "\n", newline="\r\n")


def lvm_with_commas(path):
    lvm(path)
    path.write_bytes(path.read_bytes().replace(b".", b","))


def workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["Sample rate", 8000])
    remarks = book.create_sheet("Log")
    for _ in range(70):
        remarks.append(["Greased", "night shift"])
    book.create_chartsheet("Chart").add_chart(openpyxl.chart.LineChart())
    sheet = book.create_sheet("Data")
    for row in [["Bench 2"], [], ["accel", "mic"], *np.c_[ACCEL, MIC].tolist()]:
        sheet.append(row)
    book.save(path)


def parquet_file(path):
    stamps = np.datetime64("2024-05-01T23:59:59.9") + np.arange(1200) * np.timedelta64(125, "us")
    parquet.write_table(pa.table({"at": stamps, "rig": ["A"] * 1200, "accel": ACCEL, "mic": MIC}), path)


def hdf5(path):
    with h5py.File(path, "w") as file:
        file.attrs["Sample Rate"] = "8 kHz"
        file["remark"] = "greased"
        file.create_dataset("run/data", data=np.c_[ACCEL, MIC]).attrs["channel_names"] = ["accel", "mic"]


def hdf5_records(path):
    with h5py.File(path, "w") as file:
        file["log"] = np.rec.fromarrays([T, ACCEL, MIC], names="time,accel,mic")


def npz(path):
    with path.open("wb") as file:
        np.savez_compressed(file, data=[ACCEL, MIC], names=["accel", "mic"], sr=8000, extras={"rpm": 1500})


WRITERS = {
    "TDMS": tdms,
    "UFF": uff,
    "UFF, binary": lambda path: uff(path, binary=1),
    "LVM": lvm,
    "LVM, no times": lambda path: lvm(path, x_columns="No"),
    "LVM, times for each": lambda path: lvm(path, x_columns="Multi"),
    "LVM, segments": lambda path: lvm(path, segments=3),
    "LVM, decimal commas": lvm_with_commas,
    "workbook": workbook,
    "Parquet": parquet_file,
    "HDF5": hdf5,
    "HDF5, records": hdf5_records,
    "npz": npz,
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_channel_and_its_rate(path, hear, refusal, name):
    WRITERS[name](path)
    assert "unlike-channels" in codes(refusal(path))
    for channel in "mic", 2:
        samples, rate_hz, _ = hear(path, channel=channel)
        assert_allclose(samples, MIC, atol=1e-6)
        assert rate_hz == 8000
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["UFF", "workbook", "Parquet", "HDF5", "npz"])
def test_a_cut_file_is_refused(path, refusal, name):
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert codes(refusal(path, channel="mic")) & {"export-unread", "channels-cut-off", "is-an-archive"}


def test_a_workbooks_clock_passes_midnight(path, hear):
    book = openpyxl.Workbook()
    for number, value in enumerate(MIC.tolist()):
        book.active.append([datetime(2024, 5, 2) + timedelta(milliseconds=number - 700), value])
    book.save(path)
    samples, rate_hz, _ = hear(path)
    assert (len(samples), rate_hz) == (1200, 1000)


def test_a_cut_tdms_is_read_as_far_as_it_goes(path, hear):
    tdms(path)
    path.write_bytes(path.read_bytes()[:-800])
    samples, _, notes = hear(path, channel="mic")
    assert_allclose(samples, MIC[:1100], atol=1e-6)
    assert "cut-short" in codes(notes)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: tdms(path, unit_string="dB"), "is-in-decibels"),
        (lambda path: tdms(path, wf_xunit_string="Hz"), "is-a-spectrum"),
        (lambda path: uff(path, func_type=2), "is-a-spectrum"),
        (lambda path: lvm(path, unit="dB"), "is-in-decibels"),
        (lambda path: lvm(path, x_columns="No", step="0.000020"), "needs-rate"),
    ],
)
def test_what_a_header_says_is_heeded(path, refusal, write, cause):
    write(path)
    assert cause in codes(refusal(path, channel="mic"))


def test_a_missing_library_gives_the_install_line(path, refusal, monkeypatch):
    tdms(path)
    monkeypatch.setitem(sys.modules, "nptdms", None)
    assert 'pip install ".[exports]"' in refusal(path)
