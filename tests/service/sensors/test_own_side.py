"""A real sensor whose token ends, or whose microphone is poor. All sound is simulated."""

from contextlib import suppress

import numpy as np
import pytest

from enginear.datasets.simulated import RATE_HZ, simulate
from tests.audio.test_recorder_flaws import stored, suppressed, with_gaps
from tests.processes import PATIENCE_S
from tests.service.sentences import says

pytestmark = pytest.mark.slow


def motor(condition, duration_s, seed=1):
    samples = simulate(condition, seed=seed, duration_s=duration_s)
    return 0.03 * samples / samples.std()


@pytest.fixture
def listening(sensor_process):
    """A sensor on a pipe that stays open."""

    def listening(server, machine, token):
        options = "--server", server.url, "--machine", machine.id, "--stdin", "--rate", RATE_HZ
        return sensor_process(token, *options)

    return listening


@pytest.fixture
def play(as_pcm):
    def play(process, samples):
        with suppress(BrokenPipeError):
            process.stdin.write(as_pcm(samples))
            process.stdin.flush()

    return play


def ending(process):
    code, log = process.wait(PATIENCE_S), process.log.read_text()
    assert ("pairing code" in log, "Traceback" in log) == (False, False)
    return code, " ".join(log.split())


def sensors_of(server, machine):
    every = server.api.get("/sensors").json()
    return [one["id"] for one in every if machine.id in [point["machine_id"] for point in one["points"]]]


@pytest.mark.parametrize(
    ("method", "below"), [("DELETE", ""), ("POST", "/token")], ids=["removed", "replaced"]
)
@pytest.mark.parametrize("as_admin", [False, True], ids=["own token", "admin's token"])
def test_a_revoked_sensor_stops_for_good(
    server, judged, add_sensor, listening, play, until, method, below, as_admin
):
    token = server.token if as_admin else add_sensor(server, judged).token
    play(process := listening(server, judged, token), motor("healthy", 14))
    until(lambda: judged.get()["state"] == "ok")
    (sensor_id,) = sensors_of(server, judged)
    answer = server.api.request(method, f"/sensors/{sensor_id}{below}").raise_for_status()
    play(process, motor("bearing", 14))
    for code, log in (ending(process), ending(listening(server, judged, token))):
        assert (code, "This sensor was removed, or its token was replaced" in log) == (2, True)
    assert sensors_of(server, judged) == ([sensor_id] if below else [])
    if below:
        headers = {"Authorization": f"Bearer {answer.json()['token']}"}
        server.client(headers=headers).get("/sensor/machines").raise_for_status()


def test_a_sensor_that_added_itself_ends_with_the_admins_token(start, model_file, listening, play, until):
    server = start()
    (machine := server.add_machine()).use(model_file).raise_for_status()
    phone, admin = server.as_phone("Bo", "admin")
    body = {"name": "Added in the app", "machine_ids": [server.add_machine().id]}
    other = {"Authorization": f"Bearer {admin.post('/sensors', json=body).json()['token']}"}
    play(process := listening(server, machine, phone["token"]), motor("healthy", 14))
    until(lambda: machine.get()["state"] == "ok")
    server.kill()
    server = start(port=server.port)
    play(process, motor("bearing", 14))
    until(lambda: server.machine(machine.id).get()["state"] == "alarm")

    server.api.delete(f"/phones/{phone['id']}").raise_for_status()
    play(process, motor("healthy", 20))
    assert ending(process)[0] == ending(listening(server, machine, phone["token"]))[0] == 2
    assert server.machine(machine.id).get()["state"] == "alarm"
    assert server.client(headers=other).get("/sensor/machines").status_code == 200


def test_a_token_that_the_service_does_not_know_may_be_tried_again(server, machine, listening):
    code, log = ending(listening(server, machine, "of-another-site"))
    assert (code, "does not know this sensor's token" in log) == (1, True)


@pytest.mark.parametrize("has_model", [False, True])
@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda samples: with_gaps(stored(samples), RATE_HZ, 19, every_s=0.13), "sensor-gaps"),
        (lambda samples: suppressed(samples, RATE_HZ), "sensor-suppressed"),
    ],
    ids=["gaps", "suppressed"],
)
def test_a_recorders_flaw_is_the_microphones_trouble(
    server, machine, model_file, add_sensor, listening, play, until, spoil, code, has_model
):
    if has_model:
        machine.use(model_file).raise_for_status()
    process = listening(server, machine, (sensor := add_sensor(server, machine)).token)
    play(process, spoil(motor("healthy", 50)))
    until(lambda: sensor.point()["hearing"] == "deaf")
    assert (machine.get()["state"], says(sensor.point()["next_step"], code)) == ("unchecked", True)
    play(process, motor("healthy", 30))
    until(lambda: sensor.point()["hearing"] != "deaf")


@pytest.mark.parametrize("encoding", ["-c:a mp2 -b:a 32k", "-c:a aac -b:a 16k"])
def test_a_camera_at_a_low_bit_rate_learns_its_own_baseline(
    server, judged, camera, add_sensor, sensor_process, until, encoding
):
    healthy = np.concatenate([motor("healthy", 30, seed) for seed in range(1, 6)])
    sensor, stream = (
        add_sensor(server, judged),
        camera(healthy, RATE_HZ, pace=12, encoding=f"-ar 16000 {encoding}"),
    )
    sensor_process(sensor.token, "--server", server.url, "--machine", judged.id, "--stream", stream.url)
    until(lambda: len(server.api.get(sensor.gathered).json()) >= 4)
    assert sensor.point()["hearing"] == "learning"
    gathered = [one["id"] for one in server.api.get(sensor.gathered).json()]
    server.api.post(sensor.gathered, json={"healthy": gathered}).raise_for_status()
    until(lambda: judged.get()["state"] == "ok")
    stream.sound = motor("bearing", 30)
    until(lambda: judged.get()["state"] == "alarm")
