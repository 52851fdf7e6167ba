"""A real sensor and a real server."""

import json
import shutil

import numpy as np
import pytest
import soxr

import enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from tests.service.sentences import titles, words

pytestmark = pytest.mark.slow


def heard(*parts):
    """Of the simulated motor, as (condition, seconds)."""
    takes = [simulate(condition, seed=n + 1, duration_s=s) for n, (condition, s) in enumerate(parts)]
    return np.concatenate([0.03 * take / take.std() for take in takes])


@pytest.fixture
def pipe(sensor_process, as_pcm):
    """Runs a sensor on some sound, to its end."""

    def pipe(server, machine, token, samples, *options, **settings):
        usual = "--server", server.url, "--machine", machine.id, "--stdin", "--rate", RATE_HZ
        process = sensor_process(token, *usual, *options, **settings)
        process.communicate(as_pcm(samples), timeout=180)
        return process.returncode, process.log.read_text()

    return pipe


def test_a_pipe_with_an_admins_token_ends_once_all_is_reported(server, judged, pipe, tmp_path):
    code, log = pipe(server, judged, server.token, heard(("healthy", 14), ("bearing", 20)))
    now = judged.get()
    assert (code, now["state"], now["headline"]) == (0, "alarm", words("sounds-like", label="bearing")), log
    assert judged.fetch({"id": now["deciding_recording_id"]})["verdict"]["label"] == "bearing"
    assert [one["purpose"] for one in judged.get("/recordings")] == ["routine", "alarm", "routine", "change"]

    shutil.rmtree(tmp_path / "sensor")
    pipe(server, judged, server.token, np.zeros(4 * RATE_HZ))
    assert judged.get()["state"] == "alarm"  # the service remembers what the sensor has lost
    pipe(server, judged, server.token, heard(("healthy", 14)))
    assert judged.get()["state"] == "ok"
    points = [point for one in server.api.get("/sensors").json() for point in one["points"]]
    assert [point["machine_id"] for point in points].count(judged.id) == 1
    assert server.token not in log


def test_a_machine_without_a_model_is_gathered_confirmed_and_judged(server, machine, add_sensor, pipe, until):
    sensor = add_sensor(server, machine)
    pipe(server, machine, sensor.token, heard(*[("healthy", 30)] * 5))
    assert (machine.get()["state"], sensor.assignment().model) == ("learning", None)
    healthy = [one["id"] for one in server.api.get(sensor.gathered).json()]
    server.api.post(sensor.gathered, json={"healthy": healthy}).raise_for_status()
    until(lambda: sensor.assignment().model)
    for condition, state in (("healthy", "ok"), ("bearing", "alarm")):
        code, log = pipe(server, machine, sensor.token, heard((condition, 20)))
        assert (code, machine.get()["state"]) == (0, state), log


def test_what_cannot_work_ends_with_the_cause(server, judged, add_sensor, pipe):
    stranger = add_sensor(server, server.add_machine())
    for token, cause in (("wrong", "token"), (stranger.token, f"not for machine {judged.id}")):
        code, log = pipe(server, judged, token, np.zeros(10))
        assert code != 0
        assert cause in log
        assert "Traceback" not in log


def test_a_new_model_is_followed_while_it_runs(
    server, judged, add_sensor, sensor_process, as_pcm, until, tmp_path
):
    sensor = add_sensor(server, judged)
    options = "--server", server.url, "--machine", judged.id, "--stdin", "--rate", RATE_HZ
    process = sensor_process(sensor.token, *options)
    process.stdin.write(as_pcm(heard(("healthy", 8))))
    process.stdin.flush()
    until(lambda: judged.get()["state"] == "ok")
    takes = {"healthy": "healthy", "worn": "bearing"}
    sounds = {label: [simulate(c, seed=seed) for seed in range(100, 106)] for label, c in takes.items()}
    enginear.train(sounds, rate=RATE_HZ).save(tmp_path / "new.enginear")
    judged.use(tmp_path / "new.enginear").raise_for_status()
    assert judged.get()["state"] == "ok"

    def is_known_anew():
        process.stdin.write(as_pcm(heard(("bearing", 8))))
        return judged.get()["headline"] == words("sounds-like", label="worn")

    until(is_known_anew)


def test_a_real_fault_over_rtsp_survives_every_kill(
    start, broker, receiver, camera, add_sensor, sensor_process, real_data, until, tmp_path
):
    def read(label):
        samples, rate_hz = enginear.Recording(real_data / "fstf" / label / "air-1200rpm.flac").read(
            first_s=30
        )
        return soxr.resample(samples, rate_hz, 44_100)

    sounds, n_trained = {label: read(label) for label in ("healthy", "inner-race")}, 4 * 44_100
    enginear.train({label: [s[:n_trained]] for label, s in sounds.items()}, rate=44_100).save(tmp_path / "m")
    healthy, faulty = (sound[n_trained:] for sound in sounds.values())

    watcher = broker.watch()
    options = "--notify", receiver.apprise, "--notify-settle", "0"
    server = start(*options, env=broker.env)
    (machine := server.add_machine("Pump")).use(tmp_path / "m").raise_for_status()
    sensor, stream = add_sensor(server, machine), camera(healthy, 44_100, pace=2)
    (config := tmp_path / "sensor.toml").write_text(
        f'server = "{server.url}"\n[[source]]\nmachine = "{machine.id}"\nstream = "{stream.url}"\n'
    )
    processes = [sensor_process(sensor.token, "--config", config)]

    def restart_sensor():
        processes[-1].kill()
        processes[-1].wait()
        processes.append(sensor_process(sensor.token, "--config", config))
        until(lambda: "Listening" in processes[-1].log.read_text())

    def owed():
        reports = [json.loads(file.read_text()) for file in sorted(tmp_path.glob("sensor/*/[0-9]*.json"))]
        return [report["state"] for report in reports if report["purpose"] in ("alarm", "change")]

    def changes():
        return watcher.states(machine.id)[1:]

    def is_settled(n_changes):
        return len(changes()) >= n_changes and not any(o["n_owed"] for o in server.api.get("/outputs").json())

    until(lambda: changes() == ["ok"])
    stream.sound = faulty
    until(lambda: changes() == ["ok", "alarm"] and receiver.titles() == ["Alarm: Pump"])
    assert machine.get()["headline"] == words("sounds-like", label="inner-race")

    restart_sensor()
    stream.kill()
    until(lambda: "No sound from rtsp://127.0.0.1" in processes[-1].log.read_text())
    stream.sound = healthy
    stream.start()
    until(lambda: is_settled(3) and not list(tmp_path.glob("sensor/*/[0-9]*.flac")))

    server.kill()
    broker.kill()
    stream.sound = faulty
    until(lambda: "alarm" in owed())
    restart_sensor()  # with no server to ask
    stream.sound = healthy
    until(lambda: owed()[-1] == "ok")
    server = start(*options, env=broker.env, port=server.port)
    broker.start()
    until(lambda: is_settled(5))

    assert changes() == ["ok", "alarm", "ok", "alarm", "ok"]
    assert receiver.titles() == titles("Pump", "alarm", "ok") * 2
    history = server.machine(machine.id).get("/recordings")
    assert sum(one["purpose"] == "alarm" for one in history) == 2
    shown = [server.api.get("/sensors").text, server.log.read_text(), *(p.log.read_text() for p in processes)]
    assert not any(stream.password in text for text in shown)
