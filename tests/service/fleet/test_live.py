import numpy as np
import pytest

import enginear
from enginear.audio.recording import Recording
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.monitoring.monitor import watch
from enginear.service import limits
from enginear.service.errors import NotFound
from enginear.service.fleet.learning.models import install_imported
from enginear.service.fleet.recordings.intake import Upload
from enginear.service.fleet.site import Site
from enginear.service.fleet.verdicts.live import LiveSessions
from enginear.service.store import machines
from enginear.service.store.files import DataFolder


def begin(machine, **fields):
    return machine.api.post(f"{machine.path}/live", json={"rate_hz": RATE_HZ, **fields})


def feed(machine, session, content, **params):
    headers = {"Content-Type": "application/octet-stream"}
    return machine.api.post(f"/live/{session['id']}", content=content, headers=headers, params=params)


def test_live_readings_are_the_librarys_and_a_lasting_fault_raises_the_alarm(judged, model_file):
    sound = np.concatenate([simulate("healthy", seed=1), simulate("bearing", seed=1, duration_s=10)])
    session = begin(judged).json()
    heard = [r for part in np.array_split(sound, 23) for r in feed(judged, session, part.tobytes()).json()]
    judged.api.delete(f"/live/{session['id']}").raise_for_status()
    with Recording(sound, RATE_HZ).open() as opened:
        expected = list(watch(enginear.load(model_file), opened))
    assert [(r["end_s"], r["status"], r["alarm"]) for r in heard] == [
        (r.end_s, r.verdict.status, r.alarm is not None) for r in expected
    ]
    assert (heard[0]["state"], heard[2]["state"], heard[-1]["state"]) == ("ok", "check", "alarm")
    assert feed(judged, session, bytes(400)).status_code == 404


def test_cuts_keep_the_alarm_and_the_place_and_no_sound_is_heard_twice(judged):
    sound, half = simulate("bearing", seed=1, duration_s=13), 8 * RATE_HZ
    session = begin(judged, id="one-phones-own").json()
    before = feed(judged, session, sound[:half].tobytes(), offset=0).json()
    assert before[-1]["state"] == "alarm"
    for _ in range(limits.LIVE_SESSIONS + 1):
        assert begin(judged, id=session["id"]).json() == session
    assert feed(judged, session, sound[:half].tobytes(), offset=0).json() == before[-1:]
    after = feed(judged, session, sound[half // 2 :].tobytes(), offset=half // 2).json()
    judged.api.delete(f"/live/{session['id']}").raise_for_status()
    assert {window["state"] for window in after} == {"alarm"}
    assert before[-1]["end_s"] < after[0]["end_s"] <= after[-1]["end_s"] <= 13


def test_bad_samples_are_refused_and_the_session_goes_on(judged):
    session = begin(judged).json()
    for content in (b"abc", np.float32([0, np.nan]).tobytes()):
        assert feed(judged, session, content).status_code == 422
    assert feed(judged, session, bytes(400)).json() == []
    judged.api.delete(f"/live/{session['id']}")


def test_sessions_are_limited(judged):
    sessions = [begin(judged).json() for _ in range(limits.LIVE_SESSIONS)]
    assert begin(judged).status_code == 503
    for session in sessions:
        judged.api.delete(f"/live/{session['id']}").raise_for_status()


def test_a_phone_that_went_away_gives_its_place_up(tmp_path, model_file, monkeypatch):
    folder, live = DataFolder(tmp_path), LiveSessions()
    with folder.opened() as database, model_file.open("rb") as content:
        site = Site(folder, database)
        with database.transaction() as db:
            machine = machines.create(db, machines.Details("pump"))
        install_imported(site, machine.id, Upload(content=content, name="model"), healthy=())
        monkeypatch.setattr(limits, "LIVE_IDLE_S", -1)
        keys = [live.start(site, machine.id, rate_hz=RATE_HZ) for _ in range(limits.LIVE_SESSIONS + 1)]
    assert all(map(live.get, keys[1:]))  # silent ones can resume until their place is needed
    with pytest.raises(NotFound):
        live.get(keys[0])


def test_a_machine_that_is_learning_cannot_be_heard_live(machine):
    assert begin(machine).status_code == 409


@pytest.mark.slow
def test_a_corrected_label_reaches_a_phone_that_is_listening(machine):
    def states():
        return [window["state"] for window in feed(machine, session, fault.tobytes()).json()]

    machine.teach()
    mistaken, fault = machine.record("bearing", 0, label="healthy"), simulate("bearing", seed=0, duration_s=6)
    machine.trained()
    session = begin(machine).json()
    assert "ok" in states()
    machine.label(mistaken, None).raise_for_status()
    assert "ok" not in states()
    machine.trained()
    assert [*states(), *states()][-1] == "alarm"
    machine.api.delete(f"/live/{session['id']}").raise_for_status()
