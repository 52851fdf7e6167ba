"""An engine in the service. The sound is simulated."""

import pytest

from enginear.datasets.simulated import simulate_engine


def check(server, content, **fields):
    return server.api.post("/explain", files={"file": ("idle.wav", content)}, data=fields)


def test_it_needs_no_machine_and_keeps_nothing(server, encoded):
    machines = server.api.get("/machines").json()
    told = check(server, encoded(simulate_engine("valve-train", seed=1, duration_s=40)), cylinders=4).json()
    assert (told["findings"][0]["code"], round(60 * told["speed_hz"], -1)) == ("valve-train", 800)
    assert (told["pictures"][0]["kind"], told["pictures"][0]["band_hz"]) == ("cycle", [3000, 7000])
    assert server.api.get("/machines").json() == machines


@pytest.mark.parametrize(("is_sound", "fields"), [(False, {"engine": True}), (True, {"cylinders": 99})])
def test_bad_input_is_refused_with_a_reason(server, wav, is_sound, fields):
    response = check(server, wav() if is_sound else b"no sound", **fields)
    assert (response.status_code, bool(response.json()["code"])) == (422, True)


def test_a_machine_that_is_an_engine_gets_its_evidence(server, encoded):
    machine = server.add_machine(engine=True)
    recording = machine.send(encoded(simulate_engine("knock", seed=1))).json()
    evidence = machine.fetch(recording, "/evidence")
    assert (machine.get()["engine"], evidence["findings"][0]["code"]) == (True, "knock")
    assert server.add_machine(engine=False).get()["engine"] is None
