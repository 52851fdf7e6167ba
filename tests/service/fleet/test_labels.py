"""The names of faults."""

import uuid

import pytest

import enginear


@pytest.fixture
def fault():
    """A name that no other test's machine has."""
    return f"Iner race {uuid.uuid4().int}"


def rename(machine, name, new_name):
    return machine.api.post("/faults/rename", json={"name": name, "new_name": new_name})


@pytest.mark.parametrize(
    ("field", "name", "code"),
    [
        ("fault", "OK", "means-healthy"),
        ("fault", "healthy", "means-healthy"),
        ("fault", "no fault", "means-healthy"),
        ("fault", "normal wear", "ambiguous-label"),
        ("label", "no fault", "ambiguous-label"),
        ("label", "Healthy (after repair)", "ambiguous-label"),
    ],
)
def test_a_name_that_may_mean_healthy_is_asked_about(judged, field, name, code):
    answer = judged.correct(judged.record("bearing"), **{field: name})
    assert (answer.status_code, answer.json()["code"]) == (409, code)
    assert (judged.get()["state"], judged.get("/recordings")[0]["label"]) == ("alarm", None)


def test_an_ambiguous_name_is_a_fault_once_it_is_confirmed(judged, wav):
    assert judged.send(wav(), label="normal wear").json()["code"] == "ambiguous-label"
    assert judged.get("/recordings") == []
    assert judged.record(label="normal wear", confirm=True)["state"] == "alarm"
    assert judged.record(seed=1, label="Normal wear")["label"] == "normal wear"


@pytest.mark.slow
def test_a_fault_is_renamed_in_labels_verdicts_and_models(server, machine, fault, tmp_path):
    machine.teach()
    named, other = machine.record("bearing", 0, label=fault), server.add_machine()
    elsewhere = other.record("bearing", label=fault)
    version = machine.trained()["model"]["version"]
    heard = machine.record("bearing", 1)
    assert fault in heard["headline"]

    mended = fault.replace("Iner", "Inner")
    for new_name, renaming in [
        (mended, lambda: rename(machine, fault, mended)),
        (mended.upper(), lambda: machine.label(named, mended.upper())),
        (fault, lambda: rename(machine, mended, fault)),
    ]:
        renaming().raise_for_status()
        assert new_name in machine.get()["headline"]
        assert machine.fetch(heard)["verdict"]["probabilities"].keys() == {"healthy", new_name}
        assert machine.fetch(named)["label"] == other.fetch(elsewhere)["label"] == new_name
        assert machine.record("bearing", 1)["verdict"]["label"] == new_name
        (path := tmp_path / "m").write_bytes(machine.api.get(f"{machine.path}/models/{version}").content)
        assert set(enginear.load(path).labels) == {"healthy", new_name}

    machine.label(named, mended).raise_for_status()  # this machine's only recording of it
    assert (machine.fetch(heard)["verdict"]["label"], other.fetch(elsewhere)["label"]) == (mended, fault)
    assert machine.trained()["model"]["version"] == version


@pytest.mark.slow
def test_renaming_to_another_fault_joins_the_two(machine, fault):
    machine.teach()
    machine.record("bearing", 0, label=fault)
    machine.record("bearing", 1, label=f"{fault} b")
    machine.trained()
    rename(machine, f"{fault} b", fault.lower()).raise_for_status()
    conditions = machine.trained()["model"]["conditions"]
    assert {c["label"]: c["n_recordings"] for c in conditions} == {"healthy": 3, fault: 2}


def test_a_fault_cannot_be_renamed_to_healthy_nor_healthy_to_a_fault(judged, fault):
    judged.record("healthy", label="healthy")
    judged.record("bearing", label=fault)
    assert rename(judged, fault, "good").json()["code"] == "means-healthy"
    assert rename(judged, "healthy", "rub").json()["code"] == "no-such-fault"
