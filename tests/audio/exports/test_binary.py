import struct
import sys
import zlib

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from tests.codes import codes


def save_npy(path, array):
    with path.open("wb") as file:
        np.save(file, array)
    return path


def save_v73(path, variables):
    def fill(group, variables):
        for name, value in variables.items():
            if isinstance(value, dict):
                fill(group.create_group(name), value)
            elif isinstance(value, str):
                group[name] = np.array([[ord(char)] for char in value], np.uint16)
                group[name].attrs["MATLAB_class"] = np.bytes_("char")
            else:
                group[name] = np.atleast_2d(value).T

    with h5py.File(path, "w", userblock_size=512) as file:
        fill(file, variables)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.fixture(params=["v5", "v7", "v7.3"])
def save_mat(request, path):
    def save(**variables):
        if request.param == "v7.3":
            save_v73(path, variables)
        else:
            savemat(path, variables, appendmat=False, do_compression=request.param == "v7")
        return path

    return save


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        lambda sound: (sound * 2**15).astype(">i2"),
        lambda sound: np.array([sound, -sound]),
        lambda sound: np.asfortranarray(np.c_[0 * sound, sound]),
    ],
    ids=["floats", "big-endian int16", "channels first", "dead channel"],
)
def test_npy(path, sound, hear, refusal, form):
    save_npy(path, form(sound))
    assert_array_equal(hear(path, rate_hz=16_000).samples, sound)
    assert "needs-rate" in codes(refusal(path))


def test_npy_with_named_fields(path, sound, hear):
    save_npy(path, np.rec.fromarrays([np.arange(32_000) * 50, sound[::-1], sound], names="time_us,accel,mic"))
    samples, rate_hz, _ = hear(path, channel="mic")
    assert_array_equal(samples, sound)
    assert rate_hz == 20_000


def test_npy_cut_short(path, sound, hear, refusal):
    path.write_bytes(save_npy(path, np.c_[sound, sound].copy()).read_bytes()[: -16 * 12_000 + 3])
    samples, _, notes = hear(path, rate_hz=16_000)
    assert_array_equal(samples, sound[:20_000])
    assert "cut-short-by" in codes(notes)
    path.write_bytes(save_npy(path, np.array([sound, sound])).read_bytes()[:1000])
    assert "channels-cut-off" in codes(refusal(path, rate_hz=16_000))


def test_npy_is_never_unpickled(path, refusal):
    assert "npy-not-real" in codes(refusal(save_npy(path, np.array([{}, {}])), rate_hz=16_000))


def test_npy_that_claims_a_huge_shape(path, refusal):
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
        )
    assert "too-many-values" in codes(refusal(path, rate_hz=16_000))


@pytest.mark.parametrize(
    "timing",
    [{"Fs": 16_000}, {"dt": 1 / 16_000}, {"t": np.arange(32_000) / 16_000}, {"setup": {"SampleRate": 16e3}}],
    ids=["rate", "step", "times", "structure"],
)
def test_mat_with_its_rate(save_mat, sound, hear, timing):
    path = save_mat(s=sound, gains=np.array([1.0, 5.0, 2.0]), rpm=1500, remark="pump " * 40, **timing)
    samples, rate_hz, _ = hear(path, rate_hz=999)
    assert_array_equal(samples, sound)
    assert rate_hz == 16_000


def test_mat_with_unlike_variables(save_mat, sound, hear, refusal):
    path = save_mat(accel=np.roll(sound, 9), rig={"mic": sound})
    message = refusal(path)
    assert all(part in message for part in ("1 accel", "2 rig.mic", "--channel", "--rate"))
    for channel in ("mic", "rig.mic", "2"):
        assert_array_equal(hear(path, channel=channel, rate_hz=16_000).samples, sound)


def test_mat_with_unlike_columns(save_mat, sound, hear, refusal):
    path = save_mat(data=np.c_[np.roll(sound, 9), sound], fs=16_000)
    assert "unlike-channels" in codes(refusal(path))
    assert_array_equal(hear(path, channel=2).samples, sound)


def test_mat_without_samples(save_mat, refusal):
    assert "no-signal-column" in codes(refusal(save_mat(fs=16_000, remark="pump")))


def test_mat_cut_short(save_mat, sound, refusal):
    path = save_mat(mic=sound)
    path.write_bytes(path.read_bytes()[:20_000])
    assert "export-unread" in codes(refusal(path, rate_hz=16_000))


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    ("field", "wrong", "cause"),
    [
        (struct.pack("<4I", 5, 8, 1, 77), struct.pack("<4I", 5, 8, 10**5, 10**5), "too-many-values"),
        (struct.pack("<4I", 5, 8, 1, 2), struct.pack("<4I", 5, 8, 10**5, 10**5), "too-many-values"),
        (struct.pack("<2I", 9, 8 * 77), struct.pack("<2I", 14, 8 * 77), "export-unread"),
        (struct.pack("<4I", 5, 8, 1, 3), struct.pack("<4I", 5, 0, 1, 0), "export-unread"),
    ],
    ids=["huge array", "huge cell", "wrong type", "text without a shape"],
)
def test_mat_with_a_false_inner_header(path, refusal, compressed, field, wrong, cause):
    savemat(path, {"rig": {"mic": np.ones(77), "notes": np.array(["abc", 1], object)}}, appendmat=False)
    header, body = path.read_bytes()[:128], path.read_bytes()[128:].replace(field, wrong)
    packed = zlib.compress(body)
    path.write_bytes(header + (struct.pack("<II", 15, len(packed)) + packed if compressed else body))
    assert cause in codes(refusal(path, rate_hz=16_000))


def test_hdf5_that_claims_a_huge_shape(path, refusal):
    with h5py.File(path, "w") as file:
        file.create_dataset("mic", (10**12,), "f8", chunks=(1024,))
    assert "too-many-values" in codes(refusal(path, rate_hz=16_000))


@pytest.mark.parametrize("way", ["link", "storage", "virtual"])
def test_hdf5_never_reads_another_file(path, sound, refusal, way):
    other = str(path.with_name("other.h5"))
    with h5py.File(other, "w") as file:
        file["mic"] = sound
    with h5py.File(path, "w") as file:
        if way == "link":
            file["mic"] = h5py.ExternalLink(other, "mic")
        elif way == "storage":
            file.create_dataset("mic", (1000,), "i2", external=[(other, 0, 2000)])
        else:
            layout = h5py.VirtualLayout(sound.shape, "f8")
            layout[:] = h5py.VirtualSource(other, "mic", sound.shape)
            file.create_virtual_dataset("mic", layout)
    assert ("no-signal-column" if way == "link" else "external-samples") in codes(
        refusal(path, rate_hz=16_000)
    )


def test_v73_without_h5py_gives_the_install_line(path, sound, refusal, monkeypatch):
    save_v73(path, {"mic": sound})
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert 'pip install ".[exports]"' in refusal(path)


@pytest.mark.parametrize(
    "variables",
    [
        lambda mic, slow: {"mic": mic, "fs_mic": 16_000, "slow": slow, "fs": 4000},
        lambda mic, slow: {"mic": mic, "fs": 16_000, "slow": slow, "slowSampleRate": 4000},
        lambda mic, slow: {"mic": {"data": mic, "fs": 16_000}, "slow": {"data": slow, "fs": 4000}},
    ],
)
def test_each_variable_has_its_own_rate(save_mat, sound, hear, variables):
    path = save_mat(**variables(sound, sound[::4]))
    assert [hear(path, channel=name)[1:] for name in ("mic", "slow")] == [(16_000, ""), (4000, "")]


def test_one_rate_for_unlike_lengths_gets_a_note(save_mat, sound, hear):
    assert "rate-shared" in codes(hear(save_mat(mic=sound, slow=sound[::4], fs=4000), channel="mic").notes)


def test_names_in_a_field_or_a_cell(path, sound, hear):
    fields = [("Name", "O"), ("Data", "O")]
    times = np.array([[("", np.arange(32_000) / 16_000)]], fields)
    signals = np.array([[("mic_rms", sound[::-1]), ("mic", sound)]], fields)
    cell = np.array(["accel", "mic"], object)
    for variables in (
        {"run": {"X": times, "Y": signals}},
        {"data": np.c_[sound[::-1], sound], "names": cell, "fs": 16e3},
    ):
        savemat(path, variables, appendmat=False)
        samples, rate_hz, _ = hear(path, channel="mic")
        assert_array_equal(samples, sound)
        assert rate_hz == 16_000


def test_mat_v4(path, sound, hear):
    savemat(path, {"Tinterval": 1 / 16_000, "A": sound}, appendmat=False, format="4")
    samples, rate_hz, _ = hear(path)
    assert_array_equal(samples, sound)
    assert rate_hz == 16_000


def test_mat_with_an_object_a_spectrum_and_packed_doubles(path, hear):
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    counts = np.random.default_rng(0).integers(-999, 999, 500).astype(np.int16)
    savemat(path, {"x": counts, "X": np.fft.fft(counts)}, appendmat=False)
    as_double = path.read_bytes().replace(struct.pack("<3I", 6, 8, 10), struct.pack("<3I", 6, 8, 6))
    header = element(6, struct.pack("<II", 13, 0)) + element(5, struct.pack("<ii", 1, 1)) + element(1, b"")
    names = b"".join(element(1, name) for name in (b"remark", b"MCOS", b"string"))
    text = element(
        14, element(6, struct.pack("<II", 17, 0)) + names + element(14, header + element(6, bytes(4)))
    )
    path.write_bytes(as_double + text)
    assert_array_equal(hear(path, rate_hz=8000).samples, counts)
