"""How long the list of machines and the list of actions take on a large site.

    python benchmarks/service_list.py [--machines 2000] [--recordings 100000]

One machine is taught and recorded through the API. Its rows are then copied to the others, at other times
and with a mix of verdicts and labels. Each type has 200 machines. The lists are timed just after the start,
at rest, and after each of some changes. Last, a new fault is taught on one machine, and its sisters get it.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import httpx
from service_load import Connect, add_machine, clip_of, serving

from enginear.service.fleet.changes import settle
from enginear.service.fleet.site import Site
from enginear.service.store import machines, models, points, recordings, signs
from enginear.service.store.files import DataFolder
from enginear.service.store.machines import Machine
from enginear.service.store.rows import Db

DAY_S = 24 * 3600
N_TIMED = 20
N_TAUGHT = 8
N_SISTERS = 200


def teach(api: httpx.Client) -> None:
    machine = add_machine(api, "original", nameplate=True)
    taught = [("healthy", "healthy")] * 6 + [("bearing", "Worn bearing")] * 2
    judged = [("healthy", None)] * 6 + [("bearing", None), ("phase-unbalance", None)]
    for seed, (condition, label) in enumerate(taught + judged):
        while label is None and api.get(machine).json()["training"]:
            time.sleep(0.2)
        fields = {"label": label} if label else {}
        api.post(
            f"{machine}/recordings", files={"file": clip_of(condition, seed)}, data=fields
        ).raise_for_status()
    while None in [point["stage"] for point in api.get(f"{machine}/trend").json()["points"]]:
        time.sleep(0.2)


def add_copy(db: Db, original: Machine, name: str, n_recordings: int, *, every_s: float) -> Machine:
    """Copy a machine: first its labelled recordings, then mostly healthy ones, of which 2% have a label."""
    chance, point = random.Random(name), points.get(db, original.id)
    history, model = recordings.history(db, original.id)[::-1], models.in_use(db, point)
    measured = {one.id: one.signs for one in signs.series(db, point)}
    assert model
    taught, judged = history[:N_TAUGHT], history[N_TAUGHT:]
    healthy = [one for one in taught if one.label == "healthy"]
    usual = [one for one in judged if one.latest.verdict.state == "ok"]
    place, kind = f"Hall {chance.randrange(20)}", f"Type {int(name.split()[-1]) // N_SISTERS}"
    copy = machines.create(db, machines.Details(name, original.figures, place, type=kind, asset_id=name))
    trained_on = {}
    for index in range(n_recordings):
        pools = chance.choices([usual, judged, healthy], [0.85, 0.13, 0.02])
        source = taught[index] if index < N_TAUGHT else chance.choice(pools[0])
        at, new_id = time.time() - (n_recordings - index) * every_s, uuid.uuid4().hex
        owners = {"id": new_id, "machine_id": copy.id, "point_id": copy.id}
        first = replace(source.first, excused_by=None)
        recordings.add(db, replace(source, **owners, recorded_at=at, received_at=at, first=first, again=None))
        signs.keep(db, new_id, copy.figures, measured[source.id])
        if index < N_TAUGHT:
            trained_on[new_id] = str(recordings.get(db, new_id).condition)
    models.add(db, replace(model, point_id=copy.id, trained_on=trained_on, doubts={}))
    points.change(db, copy.id, model_version=model.version, last_version=model.version)
    return copy


def _add_copies(data: Path, sizes: Sequence[int], *, every_s: float) -> list[str]:
    """Copy the only machine in a data folder once for each number of recordings, and return the new ids."""
    with (folder := DataFolder(data)).opened() as database, database.transaction() as db:
        (original,) = machines.every(db)
        ids = [add_copy(db, original, f"Motor {at}", n, every_s=every_s).id for at, n in enumerate(sizes)]
        for machine_id in ids:
            settle(Site(folder, database), db, machine_id)
    return ids


@contextmanager
def large_site(sizes: Sequence[int], *, every_s: float) -> Iterator[tuple[Connect, list[str]]]:
    """A running server with a machine for each size, and their ids."""
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f} at the start")
    with tempfile.TemporaryDirectory() as folder:
        with serving(Path(folder), https=False) as connect, connect() as api:
            teach(api)
        ids = _add_copies(Path(folder), sizes, every_s=every_s)
        with serving(Path(folder), https=False) as connect:
            yield connect, ids


def spread_a_fault(api: httpx.Client, teacher: str) -> None:
    """Teach one machine a new fault, and time how soon the sisters that last heard it get its name."""
    versions = {one["id"]: one["model"]["version"] for one in api.get("/machines").json()}
    for seed in range(100, 103):
        sent = api.post(
            f"{teacher}/recordings", files={"file": clip_of("phase-unbalance", seed)}, data={"fault": "Phase"}
        )
        sent.raise_for_status()
    start, named, named_s = time.monotonic(), 0, 0.0
    while time.monotonic() - start < named_s + 30:
        time.sleep(0.5)
        if (n := sum(one["headline"] == "Sounds like Phase" for one in api.get("/actions").json())) > named:
            named, named_s = n, time.monotonic() - start
    n_trained = sum(one["model"]["version"] != versions[one["id"]] for one in api.get("/machines").json())
    print(
        f"a new fault: named on {named} sisters within {named_s:.0f} s; {n_trained} machine was trained again"
    )


def timed_s(api: httpx.Client, path: str) -> float:
    start = time.monotonic()
    api.get(path).raise_for_status()
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--machines", type=int, default=2000)
    parser.add_argument("--recordings", type=int, default=100_000)
    options = parser.parse_args()
    sizes, runs = [options.recordings // options.machines] * options.machines, dict[str, list[float]]()
    with large_site(sizes, every_s=7 * DAY_S) as (connect, ids), connect() as api:

        def time_both(when: str) -> None:
            for path in ("/machines", "/actions"):
                runs.setdefault(f"{path} {when}", []).append(timed_s(api, path))

        for _ in range(N_TIMED):
            time_both("just after the start")
        time.sleep(options.machines / 20)  # the start's upkeep goes through every machine
        for _ in range(N_TIMED):
            time_both("at rest")
        for machine in api.get("/machines").json()[:N_TIMED]:
            changed = {key: machine[key] for key in ("name", "rpm", "bearing")} | {"criticality": "high"}
            api.put(f"/machines/{machine['id']}", json=changed).raise_for_status()
            time_both("after a change")
        print(f"{len(api.get('/actions').json())} actions are open")
        spread_a_fault(api, f"/machines/{ids[0]}")
    for name, times_s in runs.items():
        print(f"{name}: median {statistics.median(times_s):.3f} s, worst {max(times_s):.3f} s")


if __name__ == "__main__":
    main()
