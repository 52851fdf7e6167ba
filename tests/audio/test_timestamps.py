from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from enginear.audio.timestamps import date_of_cell, dates_in


def read(cell):
    date = date_of_cell(cell)
    return date and sorted({stamp.time.isoformat() for stamp in date.readings.values()})


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-05-20T14:30:15.250Z", "14:30:15+00:00"),
        ("2024/05/20 2:30:00 PM GMT+2", "14:30:00+02:00"),
        ("2024/05/20 2:30:00 a.\u00a0m. GMT-3", "02:30:00-03:00"),
        ("2024-05-20 14:30 UTC+05:30", "14:30:00+05:30"),
        ("2024-05-20 14:30 (UTC\u22124)", "14:30:00-04:00"),
        ("2024-05-20 14:30:00-05", "14:30:00-05:00"),
        ("2024-05-20 14:30:00 -0500", "14:30:00-05:00"),
        ("2024-05-20 14:30:00+1245", "14:30:00+12:45"),
        ("2024-05-20 2:30 PM EDT", "14:30:00-04:00"),
        ("2024-05-20 2.30pm", "14:30:00"),
        ("2024-05-20 2pm", "14:00:00"),
        ("2024-05-20 12:05\u202fAM", "00:05:00"),
        ("2024-05-20 12:05 pm", "12:05:00"),
        ("2024-05-20 14h30", "14:30:00"),
        ("2024-05-20 9:05", "09:05:00"),
        ("2024. 5. 20 오후 2:30:00", "14:30:00"),
        ("2024年5月20日 14:30", "14:30:00"),
        ("Mo, 20. Mai 2024 um 14:30 Uhr", "14:30:00"),
        ("20 de mayo de 2024, 14:30", "14:30:00"),
        ("Monday, May 20th, 2024 at 2:30 PM", "14:30:00"),
        ("Mon May 20 14:30:00 UTC 2024", "14:30:00+00:00"),
        ("Mon May 20 2024 14:30:00 GMT+0200 (Central European Summer Time)", "14:30:00+02:00"),
        ("14:30 20/05/2024", "14:30:00"),
        ("20-May-24", "00:00:00"),
        ("20240520", "00:00:00"),
        ("20240520143000", "14:30:00"),
        ("1716215400000", "14:30:00+00:00"),
        ("45432,6041667", "14:30:00"),
    ],
)
def test_a_cell_gives_the_right_instant(cell, expected):
    assert read(cell) == [f"2024-05-20T{expected}"]


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "3",
        "14:30",
        "May 2024",
        "2024-02-30",
        "2024-05-20 25:00",
        "2024-05-20 10:00 CST",
        "2024-05-20 noon",
    ],
)
def test_what_is_less_or_more_than_a_date_is_none(cell):
    assert read(cell) is None


def test_every_reading_is_kept():
    assert [day[:10] for day in read("04/05/06")] == ["2004-05-06", "2006-04-05", "2006-05-04"]


@seed(0)
@settings(max_examples=150, deadline=None, database=None)
@given(
    st.datetimes(datetime(2011, 1, 1), datetime(2025, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%d", "%d.%m.%Y", "%m-%d-%y", "%Y%m%d", "%y%m%d", "%d%m%Y", "%d %b %Y", "%B %d, %Y"]
    ),
    st.sampled_from(["_%H%M%S", " %H.%M.%S", "T%H-%M-%S", " %I.%M.%S%p", " at %I:%M:%S %p"]),
    st.sampled_from([None, 0, 2, -5]),
)
def test_the_true_time_is_among_the_readings_of_a_name(time, day, clock, hours):
    name, time = f"pump 3_{time:{day}{clock}}", time.replace(microsecond=0)
    if hours is not None:
        name, time = f"{name} UTC{hours:+}", time.replace(tzinfo=UTC) - timedelta(hours=hours)
    assert time in [stamp.time for date in dates_in(f"{name}.wav") for stamp in date.readings.values()]
