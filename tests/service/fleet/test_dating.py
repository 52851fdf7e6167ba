"""A doubtful time may raise a state, and never clears one. Nor does a repeated or very short recording."""

import io
from datetime import UTC, datetime, timedelta

import av
import pytest
import soundfile

from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.service.fleet.recordings.dating import Times
from tests.service.sentences import says

NOON = datetime(2025, 3, 1, 12, tzinfo=UTC).timestamp()


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


@pytest.fixture
def alarmed(judged):
    judged.record("healthy", 9, recorded_at=ago(days=1))
    judged.record("bearing", recorded_at=ago(seconds=20))
    return judged


def test_a_file_is_dated_by_its_own_tags(alarmed):
    with soundfile.SoundFile(content := io.BytesIO(), "w", RATE_HZ, 1, format="FLAC") as file:
        file.date = "2025-03-01T12:00:00Z"
        file.write(simulate("healthy", seed=1, duration_s=6))
    memo = alarmed.send(content.getvalue(), modified_at=ago()).json()
    assert (memo["recorded_at"], memo["time_source"]) == ("2025-03-01T12:00:00.000Z", "file")
    assert (memo["state"], alarmed.get()["state"]) == ("ok", "alarm")


def test_an_undated_file_clears_nothing_until_a_person_dates_it(alarmed):
    memo = alarmed.record("healthy", 1, modified_at=ago())
    assert (memo["state"], memo["time_source"], alarmed.get()["state"]) == ("ok", "unknown", "alarm")
    assert says(memo["caveat"], "undated-file")
    assert alarmed.correct(memo, recorded_at=ago(days=-9)).json()["code"] == "in-the-future"
    dated = alarmed.correct(memo, recorded_at=ago(), seen={"recorded_at": memo["recorded_at"]}).json()
    assert (dated["recorded_at"], dated["caveat"], alarmed.get()["state"]) == (
        memo["received_at"],
        None,
        "ok",
    )
    alarmed.correct(memo, recorded_at=ago(hours=1)).raise_for_status()
    assert alarmed.get()["state"] == "alarm"


def memo(condition, seed=1, **tags):
    """An m4a file, as a phone's recorder makes it."""
    with av.open(content := io.BytesIO(), "w", format="ipod") as file:
        file.metadata.update(tags)
        stream = file.add_stream("aac", rate=RATE_HZ, layout="mono")
        stream.bit_rate = 96_000
        frame = av.AudioFrame.from_ndarray(simulate(condition, seed=seed, duration_s=6)[None], "fltp", "mono")
        frame.sample_rate = RATE_HZ
        for packet in [*stream.encode(frame), *stream.encode()]:
            file.mux(packet)
    return content.getvalue()


def in_utc(**span):
    return ago(**span).replace("+00:00", "Z")


@pytest.mark.parametrize("way", ["tagged 2020", "two hours slow", "old file time"])
@pytest.mark.parametrize(("real_age_s", "state"), [(0, "alarm"), (7200, "ok")])
def test_a_fault_with_a_doubtful_time_is_a_check_until_a_person_dates_it(judged, wav, way, real_age_s, state):
    judged.record("healthy", 9, recorded_at=ago(hours=1))
    if way == "old file time":
        faulty = judged.send(wav("bearing"), modified_at=ago(days=400)).json()
    else:
        tag = "2020-06-01T10:00:00Z" if way == "tagged 2020" else in_utc(hours=2)
        faulty = judged.send(memo("bearing", creation_time=tag), name="memo.m4a").json()
    now = judged.get()
    assert (now["state"], now["deciding_recording_id"], now["wants_date"]) == ("check", faulty["id"], True)
    judged.correct(faulty, recorded_at=ago(seconds=real_age_s)).raise_for_status()
    assert judged.get()["state"] == state


def test_a_fault_with_a_doubtful_time_ends_with_a_recording_made_after_it_came(judged, wav):
    judged.api.post(f"{judged.path}/baseline").raise_for_status()
    judged.api.post(f"{judged.path}/models").raise_for_status()
    judged.send(wav("bearing"), modified_at=ago(days=400))
    judged.record("healthy", 1, recorded_at=ago(seconds=30))
    assert judged.get()["state"] == "check"
    judged.record("healthy", 2)
    assert judged.get()["state"] == "ok"


@pytest.mark.parametrize(
    ("tags", "source"),
    [
        ({"creation_time": {"hours": -2}}, "unknown"),
        ({"creation_time": {"days": -400}}, "unknown"),
        ({"creation_time": {}, "date": {"days": 30}}, "file"),
    ],
    ids=str,
)
def test_a_tag_in_the_future_or_beside_an_older_one_clears_nothing(alarmed, tags, source):
    content = memo("healthy", **{name: in_utc(**span) for name, span in tags.items()})
    assert (alarmed.send(content, name="a.m4a").json()["time_source"], alarmed.get()["state"]) == (
        source,
        "alarm",
    )


def test_an_old_day_without_its_hour_outweighs_the_time_of_an_export(alarmed):
    sent = alarmed.send(memo("healthy", creation_time=in_utc(), date=ago(days=30)[:10]), name="a.m4a").json()
    assert (sent["time_source"], sent["recorded_at"] < ago(days=28)) == ("unknown", True)
    assert alarmed.get()["state"] == "alarm"


@pytest.mark.parametrize("fields", [{}, {"label": "healthy"}], ids=str)
def test_a_time_in_the_future_is_unknown_and_clears_nothing(alarmed, fields):
    sent = alarmed.record("healthy", 1, recorded_at=ago(hours=-2), **fields)
    assert (sent["time_source"], alarmed.get()["state"]) == ("unknown", "alarm")


@pytest.mark.parametrize("fields", [{}, {"label": "healthy"}], ids=str)
def test_the_same_file_again_clears_nothing(alarmed, fields):
    again = alarmed.record("healthy", 9, **fields)
    assert (again["repeated"], says(again["caveat"], "repeated-file"), alarmed.get()["state"]) == (
        True,
        True,
        "alarm",
    )


@pytest.mark.parametrize("field", ["modified_at", "recorded_at"])
def test_an_undated_recording_does_not_renew_an_ok_that_has_lapsed(judged, field):
    judged.record("healthy", 1, recorded_at=ago(days=40))
    memo = judged.record("healthy", 2, **{field: ago(hours=-2 if field == "recorded_at" else 0)})
    assert (judged.get()["state"], judged.get()["due"]) == ("unchecked", True)
    judged.correct(memo, recorded_at=ago()).raise_for_status()
    assert (judged.get()["state"], judged.get()["due"]) == ("ok", False)


def test_a_very_short_clip_clears_nothing(alarmed, encoded):
    clip = alarmed.send(encoded(simulate("healthy", seed=1, duration_s=1.2))).json()
    assert (clip["verdict"]["status"] != "unusable", alarmed.get()["state"]) == (True, "alarm")


def test_a_slow_upload_does_not_overtake_a_colleagues_fault(alarmed):
    alarmed.record("healthy", 1, recorded_at=ago(seconds=50), sent_at=ago(seconds=40))
    assert alarmed.get()["state"] == "alarm"


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ({}, (0, "sender")),
        ({"recorded_at": -50, "sent_at": -40}, (-50, "sender")),
        ({"recorded_at": -3610, "sent_at": -3600}, (-10, "sender")),
        ({"recorded_at": 20, "sent_at": 30}, (-10, "sender")),
        ({"recorded_at": 5}, (0, "sender")),
        ({"recorded_at": 500}, (0, "unknown")),
        ({"modified_at": -9000}, (-9000, "unknown")),
        ({"modified_at": -NOON}, (0, "unknown")),
    ],
    ids=str,
)
def test_a_wrong_clock_is_corrected_and_the_time_of_sending_is_not(tmp_path, wav, claims, expected):
    (path := tmp_path / "a.wav").write_bytes(wav())
    at, source = Times(NOON, **{name: NOON + offset_s for name, offset_s in claims.items()}).date(path)
    assert (at - NOON, source) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mill 2025-03-01 11.30am UTC.wav", (-1800, "file")),
        ("PXL_20250301_113000123.wav", (-1800, "file")),
        ("2025-03-01T1500Z.wav", (0, "unknown")),
        ("pump 02.01.2025.wav", (0, "unknown")),
        ("pump 2025-02-14.wav", (datetime(2025, 2, 14).timestamp() - NOON, "unknown")),
        (f"pump {datetime.fromtimestamp(NOON):%Y-%m-%d}.wav", (0, "sender")),
        ("20010412.wav", (0, "sender")),
    ],
)
def test_a_name_dates_a_file_as_it_does_in_a_trend(tmp_path, wav, name, expected):
    (path := tmp_path / "a.wav").write_bytes(wav())
    at, source = Times(NOON).date(path, name)
    assert (at - NOON, source) == expected


def test_an_old_healthy_file_is_known_by_its_name_and_clears_nothing(alarmed, wav):
    sent = alarmed.send(wav("healthy"), name="REC_20240506_143015Z.wav").json()
    assert (sent["recorded_at"], alarmed.get()["state"]) == ("2024-05-06T14:30:15.000Z", "alarm")
