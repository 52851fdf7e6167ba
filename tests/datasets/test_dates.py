from datetime import date, datetime, timedelta

import pytest

from enginear.audio.timestamps import Stamp
from enginear.datasets.dates import times_of_files
from enginear.errors import BadDataset

ROUNDS = [date(2024, 4, 15) + timedelta(days=6 * n) for n in range(10)]


def times(*names, tag=None):
    tags = [tag and Stamp(datetime.fromisoformat(tag), has_hour=True)] * len(names)
    return [stamp and stamp.time.isoformat() for stamp in times_of_files(names, tags)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("2024-05-06T143015.flac", "14:30:15"),
        ("2024.05.06.14.30.15", "14:30:15"),
        ("REC_20240506_143015.wav", "14:30:15"),
        ("pump 3 20240506143015.wav", "14:30:15"),
        ("Audio 2024-05-06 at 2.30.15 PM.m4a", "14:30:15"),
        ("2024-05-06_14h30m15s.wav", "14:30:15"),
        ("mill 2024-05-06 2.30pm.wav", "14:30:00"),
        ("2024-05-06-10-30pm.wav", "22:30:00"),
        ("2024-05-06 230pm.wav", "14:30:00"),
        ("2.30pm 2024-05-06.wav", "14:30:00"),
        ("240506_1430.wav", "14:30:00"),
        ("Voice 240506_101512.m4a", "10:15:12"),
        ("20240506T143015Z.wav", "14:30:15+00:00"),
        ("20240506_143015_UTC.wav", "14:30:15+00:00"),
        ("2024-05-06 14.30 GMT+2.wav", "14:30:00+02:00"),
        ("2024-05-06T14-30-15+02-00.wav", "14:30:15+02:00"),
        ("2024-05-06-143015-0500-0a1b2c3d.wav", "14:30:15-05:00"),
        ("20240506-143015-0001.wav", "14:30:15"),
        ("20240506-143015-1200.wav", "14:30:15"),
        ("20240506_143015_Z.wav", "14:30:15"),
        ("P1 PM 2024-05-06.wav", "00:00:00"),
        ("20240506-143015-12.wav", "14:30:15"),
        ("20240506_143015 zone 2.wav", "14:30:15"),
        ("20240506_143015-20240506_143025.wav", "14:30:15"),
        ("PXL_20240506_143015123.mp4", "14:30:15+00:00"),
        ("1715005815.wav", "14:30:15+00:00"),
        ("pump-2024-05-06.m4a", "00:00:00"),
        ("2024-05-06_1500rpm.wav", "00:00:00"),
        ("2024-05-06_9999.wav", "00:00:00"),
        ("2024-05-06_0001.wav", "00:00:00"),
        ("2024-05-06 PM round.wav", "00:00:00"),
        ("2024-05-06 15 amps.wav", "00:00:00"),
        ("20010412_2024-05-06.wav", "00:00:00"),
        ("take-20249999.wav", None),
        ("00000017.flac", None),
        ("20010412.wav", None),
        ("20010412_0001.wav", None),
        ("15 April 14.30.wav", None),
    ],
)
def test_a_name_alone(name, expected):
    assert times(name) == [expected and f"2024-05-06T{expected}"]


@pytest.mark.parametrize(
    "form",
    [
        *(
            "%d.%m.%Y",
            "%m-%d-%Y",
            "%d_%m_%Y",
            "%d%m%Y",
            "%m%d%Y",
            "%d %b %Y",
            "%B %d, %Y",
            "%d%b%y",
            "%Y%m%d",
        ),
        *("%y-%m-%d", "%d.%m.%y", "%m-%d-%y", "%y%m%d", "%d%m%y", "%y%m%d_0001"),
        *(
            "20010412_%Y-%m-%d",
            "20010412_%Y%m%d",
            "%Y%m%d_20010412",
            "20190412_%d.%m.%y",
            "1500123456 %y%m%d",
        ),
        *("line-2-14-%Y-%m-%d", "10-12-05 %d.%m.%Y", "%Y-%m-%d exported 2024-07-01"),
    ],
)
def test_a_series_settles_which_digits_are_the_date_and_their_order(form):
    assert times(*(f"pump {day:{form}}.wav" for day in ROUNDS)) == [f"{day}T00:00:00" for day in ROUNDS]


@pytest.mark.parametrize(
    "form",
    ["%d-%m-%Y-10-12", "20010412_%Y%m%d 10.12am", "%d%m%y_1012", "%d.%m.%y 10.12", "%y-%m-%d_10-12-00"],
)
def test_a_clock_is_not_taken_for_part_of_the_date(form):
    assert times(*(f"{day:{form}}.wav" for day in ROUNDS)) == [f"{day}T10:12:00" for day in ROUNDS]


@pytest.mark.parametrize(
    "number", ["20010412", "12042001", "190412", "1500123456", "10-12-05", "20190412_1430"]
)
def test_a_number_that_every_name_has_is_no_date(number):
    assert times(*(f"{number}_take {n}.wav" for n in range(3))) == [None] * 3


@pytest.mark.parametrize(
    ("names", "code"),
    [
        (["05.06.2024", "07.06.2024", "01.07.2024"], "date-in-doubt"),
        (["15.11.23", "15.12.23", "15.01.24"], "date-in-doubt"),
        (["210119_1620", "200219_0850", "220319_1541", "210419_0900"], "date-in-doubt"),
        (["15-04-2024", "04-21-2024"], "dates-unlike"),
        (["2024-05-06 2024-07-01", "2024-05-13 2024-07-09"], "two-dates"),
    ],
)
def test_a_series_that_can_be_read_in_two_ways_is_refused(names, code):
    with pytest.raises(BadDataset) as refusal:
        times(*names)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("name", "tag", "expected"),
    [
        ("20240506_060000", "2024-05-06T06:00Z", "2024-05-06T06:00:00+00:00"),
        ("20240506_083000", "2024-05-06T12:30:20Z", "2024-05-06T08:30:00-04:00"),
        ("2024-05-06", "2024-05-06T12:30Z", "2024-05-06T12:30:00+00:00"),
        ("05.06.2024", "2024-06-05T12:30Z", "2024-06-05T12:30:00+00:00"),
        ("20010412", "2024-06-05T12:30Z", "2024-06-05T12:30:00+00:00"),
        ("20240506_083000", "2024-05-06T17:12Z", "2024-05-06T08:30:00"),
        ("2024-04-01", "2024-05-06T12:30Z", "2024-04-01T00:00:00"),
    ],
)
def test_a_tag_adds_what_a_name_lacks_and_overrules_none(name, tag, expected):
    assert times(name, tag=tag) == [expected]
