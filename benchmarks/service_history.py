"""Whether a write slows with a machine's history, and whether `/healthz` waits for it.

    python benchmarks/service_history.py [--short 1000] [--long 10000]

One machine is taught and recorded through the API, with the simulated motor's sound. Its rows are then copied
to a machine with a short history and to one with a long one. The two take turns, so that a busy computer
slows both alike. Exits with 1 if a write to the long one takes over 1.5 times as long.
"""

import argparse
import statistics
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
from service_list import large_site
from service_load import clip_of

N_TIMED = 30
MOST_RATIO = 1.5
PAUSE_S = 0.2  # for the background work that a write leaves


def time_writes(api: httpx.Client, machine_ids: list[str]) -> dict[str, dict[str, list[float]]]:
    times_s: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    @contextmanager
    def timed(what: str, machine_id: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        times_s[what][machine_id].append(time.monotonic() - start)
        time.sleep(PAUSE_S)

    for seed in range(N_TIMED):
        clip = clip_of("healthy", 100 + seed)
        for machine_id in machine_ids:
            with timed("an upload", machine_id):
                answer = api.post(f"/machines/{machine_id}/recordings", files={"file": clip})
            path = f"/recordings/{answer.raise_for_status().json()['id']}"
            with timed("a note", machine_id):
                api.patch(path, json={"note": "Warm"}).raise_for_status()
            with timed("a label, and taking it back", machine_id):
                for label in ("healthy", None):
                    api.patch(path, json={"label": label}).raise_for_status()
            with timed("a deletion", machine_id):
                api.delete(path).raise_for_status()
    return times_s


def time_health(api: httpx.Client, done: threading.Event) -> list[float]:
    times_s = []
    while not done.wait(0.05):
        start = time.monotonic()
        api.get(api.base_url.copy_with(path="/healthz")).raise_for_status()
        times_s.append(time.monotonic() - start)
    return times_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--short", type=int, default=1000)
    parser.add_argument("--long", type=int, default=10_000)
    options = parser.parse_args()

    with (
        large_site([options.short, options.long], every_s=3600) as (connect, ids),
        connect() as api,
        connect() as watcher,
        ThreadPoolExecutor() as pool,
    ):
        health = pool.submit(time_health, watcher, done := threading.Event())
        try:
            times_s = time_writes(api, ids)
        finally:
            done.set()
    print(f"Medians with {options.short} and with {options.long} recordings:")
    ratios = []
    for what, by_machine in times_s.items():
        short_s, long_s = (statistics.median(by_machine[machine_id]) for machine_id in ids)
        ratios.append(long_s / short_s)
        print(f"{what}: {short_s:.3f} s and {long_s:.3f} s, {ratios[-1]:.2f} times")
    waits_s = health.result()
    print(f"/healthz meanwhile: median {statistics.median(waits_s):.3f} s, worst {max(waits_s):.3f} s")
    sys.exit(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    main()
