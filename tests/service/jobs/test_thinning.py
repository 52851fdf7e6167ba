from enginear.service.jobs.thinning import surplus
from enginear.service.store.recordings import Thinnable

DAY_S, NOW = 86_400, 86_400 * 7 * 3000 - 1


def kept(found, most_bytes):
    return set(found) - set(surplus(found, lambda _: 1, most_bytes=most_bytes, now=NOW))


def hourly(n_days, sensor="a", purpose="routine"):
    return [Thinnable(f"{sensor}{n}", "m", sensor, purpose, NOW - 3600 * n, "") for n in range(24 * n_days)]


def test_the_older_the_fewer():
    ages = [(NOW - one.recorded_at) / DAY_S for one in kept(hourly(1000), 10**9)]
    assert sum(age < 2 for age in ages) == 48
    assert sum(10 <= age < 20 for age in ages) == 10
    assert sum(70 <= age < 140 for age in ages) == 10
    assert 720 < max(ages) <= 730


def test_under_a_limit_the_oldest_go_but_each_sensors_latest():
    old = Thinnable("old", "m", "b", "routine", 1000, "")
    assert kept([*hourly(2), old], 10) == {*hourly(2)[:10], old}


def test_gathered_recordings_wait_a_month_for_a_person():
    assert len(kept(hourly(40, purpose="baseline"), 10**9)) == 30 * 24 + 1
