"""How long the list of machines takes on a large site.

    python benchmarks/service_list.py [--machines 400] [--recordings 100000]

One machine is taught and recorded through the API. Its rows are then copied to the others, at other times
and with a mix of verdicts and labels. The list is timed just after the start, at rest, and after each of
some changes.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import httpx
from service_load import add_machine, clip_of, serving

from enginear.service.fleet.changes import settle
from enginear.service.fleet.site import Site
from enginear.service.store import machines, models, points, recordings, signs
from enginear.service.store.files import DataFolder
from enginear.service.store.machines import Machine
from enginear.service.store.schema import Db

DAY_S = 24 * 3600
N_TIMED = 20
N_TAUGHT = 8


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
    """With the original's labelled recordings first, then mostly healthy ones. One in 50 has a label."""
    chance, point = random.Random(name), points.get(db, original.id)
    history, model = recordings.history(db, original.id)[::-1], models.in_use(db, point)
    measured = {one.id: one.signs for one in signs.series(db, point)}
    assert model
    taught, judged = history[:N_TAUGHT], history[N_TAUGHT:]
    healthy = [one for one in taught if one.label == "healthy"]
    usual = [one for one in judged if one.latest.verdict.state == "ok"]
    copy = machines.create(db, machines.Details(name, original.figures, f"Hall {chance.randrange(20)}"))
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


def add_copies(data: Path, sizes: Sequence[int], *, every_s: float) -> list[str]:
    """Of the one machine in a data folder, each with that many recordings. Gives their ids."""
    with (folder := DataFolder(data)).opened() as database, database.transaction() as db:
        (original,) = machines.every(db)
        ids = [add_copy(db, original, f"Motor {at}", n, every_s=every_s).id for at, n in enumerate(sizes)]
        for machine_id in ids:
            settle(Site(folder, database), db, machine_id)
    return ids


def timed_s(api: httpx.Client) -> float:
    start = time.monotonic()
    api.get("/machines").raise_for_status()
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--machines", type=int, default=400)
    parser.add_argument("--recordings", type=int, default=100_000)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f} at the start")

    with tempfile.TemporaryDirectory() as folder:
        with serving(Path(folder), https=False) as connect, connect() as api:
            teach(api)
        add_copies(
            Path(folder), [options.recordings // options.machines] * options.machines, every_s=7 * DAY_S
        )
        with serving(Path(folder), https=False) as connect, connect() as api:
            api.get("/site").raise_for_status()
            print(f"first list: {timed_s(api):.3f} s")
            runs = {"just after the start": [timed_s(api) for _ in range(N_TIMED)]}
            time.sleep(60)  # the start's upkeep goes through every machine
            runs["at rest"] = [timed_s(api) for _ in range(N_TIMED)]
            runs["after a change"] = []
            for machine in api.get("/machines").json()[:N_TIMED]:
                api.put(
                    f"/machines/{machine['id']}",
                    json={key: machine[key] for key in ("name", "rpm", "bearing")},
                )
                runs["after a change"].append(timed_s(api))
    for name, times_s in runs.items():
        print(f"{name}: median {statistics.median(times_s):.3f} s, worst {max(times_s):.3f} s")


if __name__ == "__main__":
    main()
