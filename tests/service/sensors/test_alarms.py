"""A sensor's alarm from its start to its end, with real sensor processes on simulated sound."""

import io
import zipfile

import numpy as np
import pytest

from enginear.datasets.simulated import RATE_HZ, simulate
from tests.sensor.test_listener import with_talk
from tests.service.sentences import says, titles, words

pytestmark = pytest.mark.slow


def sound(condition, seconds, *, seed=1, level=0.03):
    take = simulate(condition, seed=seed, duration_s=seconds)
    return level * take / take.std()


@pytest.fixture
def play(sensor_process, as_pcm):
    def play(server, sensor, *parts):
        options = "--server", server.url, "--machine", sensor.machine_id, "--stdin", "--rate", RATE_HZ
        process = sensor_process(sensor.token, *options, data=sensor.id)
        process.communicate(as_pcm(np.concatenate(parts)), timeout=180)
        assert process.returncode == 0, process.log.read_text()

    return play


@pytest.fixture
def taught(add_sensor, play, until):
    def taught(server, machine):
        """A sensor with a baseline of its own."""
        sensor = add_sensor(server, machine)
        play(server, sensor, *(sound("healthy", 30, seed=seed) for seed in range(5)))
        healthy = [one["id"] for one in server.api.get(sensor.gathered).json()]
        server.api.post(sensor.gathered, json={"healthy": healthy}).raise_for_status()
        until(lambda: sensor.assignment().model and not sensor.point()["training"])
        return sensor

    return taught


def decider(machine):
    return {"id": machine.get()["deciding_recording_id"]}


def test_a_named_alarm_asks_for_the_repair_and_each_return_is_told_by_name(
    start, receiver, taught, play, until
):
    server = start("--notify", receiver.apprise, "--notify-settle", "0")
    machine = server.add_machine("Pump")
    sensor = taught(server, machine)
    play(server, sensor, sound("healthy", 12), sound("bearing", 20))
    machine.label(decider(machine), "Worn bearing").raise_for_status()
    conditions = server.machine(sensor.point()["id"]).trained()["model"]["conditions"]
    assert {c["label"]: c["n_recordings"] for c in conditions}["Worn bearing"] == 2  # the whole alarm

    for n in (1, 2):
        play(server, sensor, sound("healthy", 24, seed=10 + n))
        now = machine.get()
        assert (now["state"], says(now["headline"], "heard-healthy-since")) == ("check", True)
        until(lambda n=n: receiver.titles().count("Check: Pump") == n)
        play(server, sensor, sound("bearing", 20))
        assert (machine.get()["state"], machine.get()["headline"]) == (
            "alarm",
            words("sounds-like", label="Worn bearing"),
        )
        until(
            lambda n=n: (
                sum(words("sounds-like", label="Worn bearing") in c["message"] for c in receiver.taken()) == n
            )
        )

    play(server, sensor, sound("healthy", 24, seed=3))
    machine.label(decider(machine), "healthy").raise_for_status()
    assert machine.get()["state"] == "ok"


def test_an_alarm_that_gets_its_name_later_is_told_again_once(start, receiver, add_sensor, model_file, until):
    server = start("--notify", receiver.apprise, "--notify-settle", "0")
    (machine := server.add_machine("Pump")).use(model_file)
    sensor = add_sensor(server, machine)
    for state, label in (
        ("ok", None),
        *(("alarm", label) for label in (None, "rub", None, "rub")),
        ("ok", None),
    ):
        sensor.report(state, label=label).raise_for_status()
    until(lambda: words("title-ok", name="Pump") in receiver.titles())
    assert receiver.titles() == titles("Pump", "alarm", "alarm", "ok")
    assert words("sounds-like", label="rub") in receiver.taken()[1]["message"]


def test_a_removed_sensors_alarm_is_cleared_through_its_replacement(server, judged, add_sensor, wav):
    old = add_sensor(server, judged)
    old.report("alarm", purpose="alarm", sound=wav("bearing"))
    server.api.delete(old.path).raise_for_status()
    assert says(judged.get()["next_step"], "next-confirm-removed")
    new = add_sensor(server, judged)
    (own := server.machine(new.point()["id"])).api.post(f"{own.path}/baseline").raise_for_status()
    own.api.post(f"{own.path}/models").raise_for_status()
    new.report("ok", purpose="routine", sound=wav("healthy", 1))
    assert (judged.get()["state"], says(judged.get()["headline"], "heard-healthy-since")) == ("check", True)
    judged.label(decider(judged), "healthy").raise_for_status()
    assert judged.get()["state"] == "ok"


def test_it_stood_still_ends_the_alarm_at_once_and_hides_no_later_fault(server, machine, taught, play):
    sensor = taught(server, machine)
    room = 0.008 * np.random.default_rng(0).standard_normal(50 * RATE_HZ)
    play(server, sensor, sound("healthy", 12), room)
    assert machine.get()["state"] == "alarm"
    machine.label(decider(machine), "stopped").raise_for_status()
    assert machine.get()["state"] == "unchecked"
    play(server, sensor, room[: 12 * RATE_HZ])
    assert (machine.get()["state"], sensor.assignment().last.state) == ("unchecked", None)
    play(server, sensor, sound("bearing", 12))
    assert machine.get()["state"] == "alarm"


def test_a_viewer_cannot_hear_an_alarm_with_talk_in_it(server, judged, add_sensor, play, wav):
    sensor, (_, viewer), (_, technician) = (
        add_sensor(server, judged),
        *(server.as_phone("Ann", role) for role in ("viewer", "technician")),
    )
    healthy, fault = sound("healthy", 12), sound("bearing", 12)
    interrupted = fault[: 2 * RATE_HZ], with_talk(sound("healthy", 2)), fault
    play(server, sensor, healthy, fault, healthy, *interrupted)
    sensor.report("alarm", purpose="alarm", sound=wav("bearing", 7), sequence=2**52)  # one that does not say
    unsaid, talk, quiet = (one for one in judged.get("/recordings") if one["purpose"] == "alarm")
    for clip, status in ((talk, 403), (quiet, 200), (unsaid, 403)):
        for route in ("sound", "original", "report"):
            path = f"/recordings/{clip['id']}/{route}"
            assert (viewer.get(path).status_code, technician.get(path).status_code) == (status, 200)
        judged.label(clip, "bearing").raise_for_status()
    archives = (
        zipfile.ZipFile(io.BytesIO(one.get(f"{judged.path}/labelled.zip").content))
        for one in (viewer, technician)
    )
    seen, every = (len(archive.namelist()) for archive in archives)
    assert every - seen == 2


def test_a_sensor_on_the_phones_model_can_confirm_a_baseline_of_its_own(
    server, judged, add_sensor, wav, until
):
    sensor = add_sensor(server, judged)
    for seed, condition in enumerate(("healthy", "healthy", "bearing", "healthy")):
        sensor.report("ok", purpose="routine", sound=wav(condition, seed))
    healthy = [one["id"] for one in server.api.get(sensor.gathered).json()]
    assert len(healthy) == 3
    server.api.post(sensor.gathered, json={"healthy": healthy}).raise_for_status()
    until(lambda: sensor.point()["uses_own_baseline"])
    now = judged.get()
    assert (now["n_healthy"], now["sensors"][0]["model"]["conditions"][0]["n_recordings"]) == (0, 3)
