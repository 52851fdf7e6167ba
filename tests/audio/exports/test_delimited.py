import re
from datetime import datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_allclose

from enginear.audio.exports import delimited, table
from enginear.audio.recording import Recording
from enginear.errors import SoundTooLong
from tests.codes import codes

MIC, ACCEL = np.random.default_rng(0).normal(0, 0.2, (2, 9000)).round(6)


def rows(pattern, *, rate_hz=44_100, mic=MIC):
    return [
        pattern.format(i=i, t=i / rate_hz, ms=1e3 * i / rate_hz, us=1e6 * i / rate_hz, mic=m, accel=a)
        for i, (m, a) in enumerate(zip(mic, ACCEL, strict=True))
    ]


def european(lines):
    return [line.replace(".", ",") for line in lines]


@pytest.fixture
def save(path):
    def save(lines, encoding="utf-8", end="\n"):
        path.write_bytes((end.join(lines) + end).encode(encoding))
        return path

    return save


TIMED = {
    "header": ["time,amplitude", *rows("{t:.9f},{mic}")],
    "no header": rows("{t:.9f},{mic}"),
    "tabs": ["Time (s)\tMic (V)", *rows("{t:.9f}\t{mic}")],
    "spaces": ["# Time [ms]  Mic [Pa]", *rows("  {ms:e}   {mic:e}")],
    "decimal commas": ["Zeit [s];Schall [Pa]", *european(rows("{t:.9f};{mic}"))],
    "quoted decimal commas": ["t,p", *european(rows('"{t:.9f}","{mic}"'))],
    "trailing separators": ["time;mic;;", ";;;", *rows("{t:.9f};{mic};;"), ";;;"],
    "blank lines": "\n\n".join(["time,mic", *rows("{t:.9f},{mic}")]).split("\n"),
    "milliseconds": ["time_ms,mic", *rows("{ms:.3f},{mic}")],
    "microseconds": ["t (\N{MICRO SIGN}s),mic", *rows("{us:.0f},{mic}")],
    "row of units": ["Time,Mic", "(ms),(V)", *rows("{ms:.4f},{mic}")],
    "rounded stamps": ["time,mic", *rows("{t:.3f},{mic}")],
    "significant digits": ["time,mic", *rows("{t:.4g},{mic}")],
    "clock": ["Stamp,mic", *rows("2024-05-01 09:30:{t:09.6f},{mic}")],
    "index and time": [",time,mic", *rows("{i},{t:.9f},{mic}")],
    "time last": ["mic,seconds", *rows("{mic},{t:.9f}")],
    "text column": ["time,state,mic", *rows("{t:.9f},running,{mic}")],
    "rate column": ["fs,mic", *rows("44100,{mic}")],
    "titles": ["Bench 2, run 14", "Date,2024-05-01", "Sample rate,44100", "", "Mic", *rows("{mic}")],
    "title and unclear times": ["fs = 44.1 kHz", "time,mic", *rows("{ms:.3f},{mic}")],
    "rounded step and times": ["Delta_X\t0.000023", "X_Value\tMic\tComment", *rows("{t:.6f}\t{mic}")],
    "AM and PM": ["When,mic", *rows("5/1/2024 9:30:{t:09.6f} PM,{mic}")],
    "AM and PM between spaces": rows("09:30:{t:09.6f} AM {mic} {mic}"),
    "month's name": ["When\tmic", *rows("01-May-2024 09:30:{t:09.6f}\t{mic}")],
    "colon before the fraction": ["When;mic", *rows("09:30:00:{us:06.0f};{mic}")],
    "minutes and seconds": ["When,mic", *rows("30:{t:09.6f},{mic}")],
    "clock and an empty column": ["When,state,mic", *rows("2024-05-01 09:30:{t:09.6f},,{mic}")],
    "a unit with a full stop": ["mic,Time (msec.)", *rows("{mic},{ms:.4f}")],
    "some units": ["Time,State,Gain,Mic", "ms,,,Pa", *rows("{ms:.4f},run,x1,{mic}")],
    "date apart": ["Datum;Zeit;mic", *rows("01.05.2024;09:30:{t:09.6f};{mic}")],
    "value under its name": ["Model,Sample Rate,Points", "DS1054,44100,9000", "mic", *rows("{mic}")],
    "settings beside": ["Record Length,9000," + rows(",{t:.9f},{mic}")[0], *rows(",,,{t:.9f},{mic}")[1:]],
    "JSON title": ['{"fs": 44100}', *rows("{mic}")],
    "gain in decibels": [
        "fs: 44100",
        "Gain in dB: 20",
        "Peak: 0.5 (-6 dB)",
        "FFT size: 1024",
        *rows("{mic}"),
    ],
    "channels across": ["time," + ",".join(rows("{t:.9f}")), "mic," + ",".join(rows("{mic}"))],
}
UNTIMED = {
    "one column": rows("{mic}"),
    "one column of decimal commas": european(rows("{mic:.6f}")),
    "one line": [",".join(rows("{mic}"))],
    "one line of decimal commas": [";".join(european(rows("{mic}")))],
    "one line with spaces": [" ".join(rows("{mic}"))],
    "sample index": ["sample,mic", *rows("{i},{mic}")],
    "unnamed index": rows("{i} {mic}"),
    "time that is an index": ["time,mic", *rows("{i},{mic}")],
    "seconds that are an index": ["time (s),mic", *rows("{i},{mic}")],
    "milliseconds without a unit": ["time,mic", *rows("{ms:.4f},{mic}")],
    "angle": ["Angle [rad],mic", *rows("{t:.9f},{mic}")],
    "whole seconds": ["time,mic", *rows("{t:.0f},{mic}", rate_hz=4000)],
    "the same sound twice": ["0,1", *rows("{mic},{mic}")],
    "a dead channel": rows("0.0,{mic}"),
    "two rates": ["Sample rate: 8000", "time,mic", *rows("{t:.9f},{mic}")],
}


@pytest.mark.parametrize("name", TIMED)
def test_exports_that_give_their_rate(save, hear, name):
    samples, rate_hz, notes = hear(save(TIMED[name]))
    assert_allclose(samples, MIC, rtol=1e-6)
    assert (rate_hz, notes) == (44_100, "")


@pytest.mark.parametrize("name", UNTIMED)
def test_exports_that_need_a_rate(save, hear, refusal, name):
    path = save(UNTIMED[name])
    assert "needs-rate" in codes(refusal(path))
    samples, rate_hz, _ = hear(path, rate_hz=12_000)
    assert_allclose(samples, MIC, rtol=1e-6)
    assert rate_hz == 12_000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_encodings_and_line_ends(save, hear, encoding, end):
    lines = ["Zeit [\N{MICRO SIGN}s];Lüfter;Gehäuse", *rows("{us:.1f};{mic};{accel}")]
    samples, rate_hz, _ = hear(save(lines, encoding, end), channel="lüfter")
    assert_allclose(samples, MIC, rtol=1e-6)
    assert rate_hz == 44_100


@pytest.mark.parametrize(
    ("title", "rate_hz"),
    [
        ("Sampling Frequency (kHz);51,2", 51_200),
        ("Sample Rate: 48,000 Hz", 48_000),
        ("Abtastrate: 44.100", 44_100),
        ("# run 3, fs=25600, gain=2", 25_600),
        ('"SampleRate","2.5e4"', 25_000),
        ("Rate\t50 kS/s", 50_000),
        ("dt: 20 us", 50_000),
        ("Sample interval,1.953125E-5", 51_200),
    ],
)
def test_rates_in_titles(save, hear, title, rate_hz):
    assert hear(save([title, *rows("{mic}")])).rate_hz == rate_hz


@pytest.mark.parametrize(
    "title", ["Flow rate: 12000", "FS: 5000 mV", "fs: 48", "dt: 0.000023", "Speed: 1500 Hz", "Range FS: 2000"]
)
def test_titles_that_give_no_rate(save, refusal, title):
    assert "no-rate" in codes(refusal(save([title, *rows("{mic}")])))


def test_a_gap_in_time_is_located(save, refusal, hear):
    lines = rows("{t:.6f},{mic}", rate_hz=10_000)
    path = save(["time,mic", *lines[:4000], *lines[5000:]])
    assert "time goes from 0.3999 to 0.5 at sample 4000" in refusal(path)
    assert "uneven-steps" in codes(hear(path, rate_hz=10_000).notes)


def test_unlike_columns_are_listed(save, refusal):
    path = save(["time,Accel (g),Mic (Pa)", *rows("{t:.9f},{accel},{mic}")])
    for channel in (None, "3", "speed"):
        message = refusal(path, channel=channel)
        assert all(part in message for part in ("1 Accel (g)", "2 Mic (Pa)", "--channel"))


@pytest.mark.parametrize("channel", ["2", 2, "mic", "Mic (Pa)"])
def test_a_column_by_number_or_name(save, hear, channel):
    path = save(["time,Accel (g),Mic (Pa)", *rows("{t:.9f},{accel},{mic}")])
    assert_allclose(hear(path, channel=channel).samples, MIC, rtol=1e-6)


@pytest.mark.parametrize("pattern", ["0,{accel}", "{mic} V,{accel}"])
def test_another_sensor_never_stands_in_for_the_microphone(save, refusal, pattern):
    message = refusal(save(["mic,accel", *rows(pattern)]), rate_hz=8000)
    assert codes(message) & {"unlike-channels", "numbers-not-plain"}


EMPTY_MIC = {
    "in the middle": (["time,mic,accel", *rows("{t:.9f},,{accel}")], 1),
    "last": (["time,accel,mic", *rows("{t:.9f},{accel},")], 2),
    "last, with no separator": (["time,accel,mic", *rows("{t:.9f},{accel}")], 2),
    "first": (["mic,accel", *rows(",{accel}")], 1),
    "second of two": (["accel,mic", *rows("{accel},")], 2),
    "tabs": (["time\tmic\taccel", *rows("{t:.9f}\t\t{accel}")], 1),
    "above units": (["time;accel;mic", "s;g;Pa", *european(rows("{t:.9f};{accel};"))], 2),
    "not available": (["time,mic,accel", *rows("{t:.9f},#N/A,{accel}")], 1),
    "across": (["accel," + ",".join(rows("{accel}")), "mic" + "," * 9000], 2),
}


@pytest.mark.parametrize("name", EMPTY_MIC)
def test_an_empty_column_keeps_its_place(save, hear, refusal, name):
    lines, number = EMPTY_MIC[name]
    path = save(lines)
    assert re.search(rf"{number} mic( \(Pa\))? \(empty\)", refusal(path, rate_hz=44_100))
    for channel in (number, "mic"):
        assert "not-finite" in codes(refusal(path, rate_hz=44_100, channel=channel))
    assert_allclose(hear(path, rate_hz=44_100, channel=3 - number).samples, ACCEL, rtol=1e-6)


@pytest.mark.parametrize(
    "lines",
    [
        ["time,Marker,mic,Comments", *rows("{t:.9f},,{mic},")],
        ["time,mic", *rows(",{mic}")],
        ["time\t\tmic", *rows("{t:.9f}\t\t{mic}")],
        ["Bench 2, pump, drive end", *rows("{mic}")],
        ["X,CH1,Start,Increment,", "Sequence,Volt,0,2e-5", *rows("{i},{mic},")],
        ["rate,count", "44100,9000", "time,mic", *rows("{t:.9f},{mic}")],
        ["44100", "Mic", *rows("{mic}")],
        ["9000", *rows("{t:.9f},{mic}")],
        ["Gain,0.1", *rows("{t:.9f},{mic}")],
        [",0", *rows("{i},{mic}")],
    ],
    ids=lambda lines: lines[0],
)
def test_remarks_and_settings_are_neither_channels_nor_samples(save, hear, lines):
    assert_allclose(hear(save(lines), rate_hz=44_100).samples, MIC, rtol=1e-6)


@pytest.mark.parametrize("at", range(5))
@pytest.mark.parametrize("gap", ["{t:.9f},,{mic},{accel}", "{t:.9f},{accel},{mic},"])
def test_an_early_gap_in_another_column_loses_no_sample(save, hear, gap, at):
    lines = rows("{t:.9f},{accel},{mic},{accel}")
    lines[at] = rows(gap)[at]
    assert_allclose(hear(save(["time,x,mic,y", *lines]), channel="mic").samples, MIC, rtol=1e-6)


@pytest.mark.parametrize("header", [[], ["sample,mic"]])
@pytest.mark.parametrize("at", range(5))
@pytest.mark.parametrize("odd_row", ["{},overload", "{},#DIV/0!", "{},0,25", "#REF!,0.1"])
def test_an_early_bad_row_is_no_title(save, refusal, header, at, odd_row):
    lines = rows("{i},{mic}")
    lines[at] = odd_row.format(at)
    assert f"`{lines[at]}` on line {len(header) + at + 1}" in refusal(save(header + lines), rate_hz=8000)


@pytest.mark.parametrize("at", range(1, 5))
def test_a_word_among_the_first_samples_is_no_header(save, refusal, at):
    lines = rows("{mic}")
    lines[at] = "overload"
    assert f"`overload` on line {at + 1}" in refusal(save(lines), rate_hz=8000)


def test_two_columns_of_counts_are_not_decimals(save, hear):
    counts = np.random.default_rng(0).integers(1000, 4096, (500, 2))
    path = save([f"{left},{right}" for left, right in counts])
    assert_allclose(hear(path, rate_hz=8000, channel=2).samples, counts[:, 1])


@pytest.mark.parametrize(
    "values", [np.r_[np.zeros(1000), MIC], 2.5 + MIC / 10], ids=["silence first", "offset"]
)
def test_decimal_commas_that_look_like_two_columns(save, hear, values):
    path = save(european([f"{value:.7f}" if value else "0.0" for value in values]))
    assert_allclose(hear(path, rate_hz=8000).samples, values, rtol=1e-6)


def test_thousands_marks_are_not_taken_for_decimals(save, refusal):
    path = save([f"{index};{count:,}" for index, count in enumerate([900, 1200, -1500, 20] * 50)])
    assert "`1,200`" in refusal(path, rate_hz=8000)


@pytest.mark.parametrize("odd_row", ["8500,overload", "8500,#DIV/0!", "8500,0,25", "8500"])
def test_a_bad_row_is_located(save, refusal, odd_row):
    lines = rows("{i},{mic}")
    lines[8500] = odd_row
    assert f"`{odd_row}` on line 8501" in refusal(save(lines), rate_hz=8000)


def test_a_spreadsheet_error_is_no_comment(save, refusal):
    assert "`#NUM!` on line 9001" in refusal(save([*rows("{mic}"), "#NUM!", *rows("{mic}")]), rate_hz=8000)


@pytest.mark.parametrize("ending", ["Total,12.5", "0.2040"])
def test_a_footer_or_a_cut_row_is_left_out(save, hear, ending):
    samples, _, notes = hear(save([*rows("{t:.9f},{mic}"), ending]))
    assert_allclose(samples, MIC, rtol=1e-6)
    assert "line 9001" in notes


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (delimited, "MAX_TEXT_BYTES", "text-too-large"),
        (delimited, "MAX_LINE_CHARS", "line-too-long"),
        (table, "MAX_VALUES", "too-many-values"),
    ],
)
def test_limits(save, refusal, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 1000)
    assert cause in codes(refusal(save(UNTIMED["one line"]), rate_hz=8000))


def stamped(times, pattern=".6f"):
    return ["time (s),mic", *(f"{time:{pattern}},{mic}" for time, mic in zip(times, MIC, strict=False))]


@pytest.mark.parametrize("hour", [11, 12, 23])
@pytest.mark.parametrize("pattern", ["%Y-%m-%dT%H:%M:%S.%fZ", "%m/%d/%Y %I:%M:%S.%f %p", "%H:%M:%S:%f"])
def test_a_clock_passes_noon_and_midnight(save, hear, hour, pattern):
    start = datetime(2024, 12, 31, hour, 59, 59)
    samples, rate_hz, _ = hear(
        save(stamped([start + timedelta(seconds=i / 4000) for i in range(9000)], pattern))
    )
    assert (len(samples), rate_hz) == (9000, 4000)


@pytest.mark.parametrize(
    "error",
    [
        2 * np.sin(np.arange(9000) / 150),
        np.random.default_rng(0).uniform(-0.45, 0.45, 9000),
        np.arange(9000) % 1500 / 1000,
        np.where(np.arange(9000) % 100 == 50, 0.9, 0),
    ],
    ids=["wander", "jitter", "corrected now and then", "late stamps"],
)
def test_stamps_may_stray_where_no_sample_is_missing(save, hear, error):
    assert hear(save(stamped((np.arange(9000) + error) / 5000))).rate_hz == pytest.approx(5000, rel=2e-4)


@pytest.mark.parametrize("lost", [1, 2])
def test_jitter_hides_no_dropped_samples(save, refusal, lost):
    kept = np.flatnonzero(np.arange(9000) % 10 >= lost)
    assert "uneven-steps" in codes(refusal(save(stamped(np.random.default_rng(0).normal(kept, 0.08) / 4000))))


@pytest.mark.parametrize("rate_hz", [1000, 4000, 10_000, 12_800])
@pytest.mark.parametrize(("lost", "of"), [(1, 3), (1, 10), (2, 10), (1, 100), (6, 256), (1, 1000)])
def test_samples_that_are_dropped_at_intervals(save, refusal, rate_hz, lost, of):
    assert "uneven-steps" in codes(
        refusal(save(stamped([i / rate_hz for i in range(9000) if i % of >= lost])))
    )


@pytest.mark.parametrize(
    ("rate_hz", "pattern"), [(8000, ".4f"), (5120, ".4f"), (96_000, ".5f"), (4000, ".4f")]
)
def test_rounded_stamps_are_not_dropped_samples(save, hear, rate_hz, pattern):
    assert hear(save(stamped(np.arange(9000) / rate_hz, pattern))).rate_hz == rate_hz


@pytest.mark.parametrize("settings", [["8000"], ["1714555800.0", "8000.0"], ["8000", "9000", "1", "16000"]])
def test_settings_above_the_samples_are_no_samples(save, hear, settings):
    samples, _, notes = hear(save([*settings, *rows("{mic}")]), rate_hz=8000)
    assert_allclose(samples, MIC, rtol=1e-6)
    assert "settings-skipped" in codes(notes)


@pytest.mark.parametrize(("word", "wanted"), [("x", MIC), ("Y", ACCEL), ("acc y", ACCEL)])
def test_any_word_that_picks_one_column(save, hear, refusal, word, wanted):
    path = save(["time,AccX (g),Acc_Y (g)", *rows("{t:.9f},{mic},{accel}")])
    assert_allclose(hear(path, channel=word).samples, wanted, rtol=1e-6)
    assert "no-column-named" in codes(refusal(path, channel="acc"))


@pytest.mark.parametrize("limit", [{"longest_s": 0.1}, {"most_samples": 500}])
def test_parsing_stops_at_a_recordings_limit(save, monkeypatch, limit):
    monkeypatch.setattr(delimited, "_BATCH_LINES", 100)
    lines = ["time (s),mic", *rows("{t:.3f},{mic}", rate_hz=1000)]
    path = save([*lines[:8000], "never reached", *lines[8000:]])
    with pytest.raises(SoundTooLong):
        Recording(path, **limit).read(first_s=1)
    assert len(Recording(save(lines), start_s=8, end_s=8.4, **limit).read(first_s=1)[0]) == 400


@pytest.mark.parametrize("time", ["0 s", "start", "'0"])
def test_a_first_row_without_a_plain_time_is_said_to_be_left_out(save, hear, time):
    samples, _, notes = hear(save(["time,mic", f"{time},0.1", *rows("{t:.9f},{mic}")]))
    assert (len(samples), codes(notes)) == (len(MIC), {"sentences", "row-skipped"})
    assert notes.values["sentences"][0].values["line_number"] == 2


def test_too_many_columns_are_counted(save, refusal):
    assert "1,200 columns" in refusal(save([",".join(["0.5"] * 1200)] * 300))
