"""How long the app takes to show a list of 40 machines: at the first visit, and when it is opened again.

    python benchmarks/app_load.py [--runs 5]

Chromium reaches a server of this script's own through a relay on loopback. The relay counts the requests and
the bytes until the list shows, and it can slow them down. Needs Chromium on the PATH.
"""

import argparse
import asyncio
import re
import shutil
import statistics
import tempfile
import threading
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from service_load import add_machine, serving

N_MACHINES = 40
NETWORKS = {
    "loopback": (0.0, float("inf")),
    "150 ms, 1.6 Mbit/s": (0.15, 200_000.0),
}  # seconds, bytes a second
REQUEST_LINE = re.compile(rb"(GET|POST) /")


class Relay:
    """All connections share one link, as they do over Wi-Fi."""

    def __init__(self, server_port: int, round_trip_s: float, bytes_per_s: float) -> None:
        self._server_port, self._round_trip_s, self._bytes_per_s = server_port, round_trip_s, bytes_per_s
        self.n_requests = self.n_bytes = 0
        self._busy_until = 0.0
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        listening = asyncio.start_server(self._connect, "127.0.0.1", 0)
        self._listener = asyncio.run_coroutine_threadsafe(listening, loop).result()
        self.url = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"

    async def _connect(self, from_phone: asyncio.StreamReader, to_phone: asyncio.StreamWriter) -> None:
        await asyncio.sleep(self._round_trip_s)  # the TCP handshake
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._server_port)

        async def upward() -> None:
            while piece := await from_phone.read(65_536):
                if REQUEST_LINE.match(piece):
                    self.n_requests += 1
                    await asyncio.sleep(self._round_trip_s)
                to_server.write(piece)
            to_server.close()

        async def downward() -> None:
            while piece := await from_server.read(4096):
                self._busy_until = max(self._busy_until, time.monotonic()) + len(piece) / self._bytes_per_s
                await asyncio.sleep(self._busy_until - time.monotonic())
                self.n_bytes += len(piece)
                to_phone.write(piece)
            to_phone.close()

        await asyncio.gather(upward(), downward(), return_exceptions=True)


def visits(browser: Browser, relay: Relay, token: str) -> list[tuple[int, int, float]]:
    """The requests, bytes and seconds of a new phone's first visit, and of its second."""
    measured = []
    with browser.new_context(viewport={"width": 390, "height": 844}, locale="de-DE") as phone:
        for address in (f"{relay.url}/#token={token}", relay.url):
            with phone.new_page() as page:
                relay.n_requests = relay.n_bytes = 0
                start = time.monotonic()
                page.goto(address, wait_until="commit")
                page.wait_for_function("() => document.querySelector('main .row')")
                measured.append((relay.n_requests, relay.n_bytes, time.monotonic() - start))
                page.wait_for_function("() => navigator.serviceWorker.controller")
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=5)
    n_runs = parser.parse_args().runs
    with (
        tempfile.TemporaryDirectory() as data,
        serving(Path(data), https=False) as connect,
        connect() as api,
        sync_playwright() as driver,
    ):
        for number in range(N_MACHINES):
            add_machine(api, f"Pump {number}")
        token = api.post("/phones", json={"person": "Technician"}).json()["token"]
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for network, link in NETWORKS.items():
            relay = Relay(api.base_url.port or 0, *link)
            runs = [visits(browser, relay, token) for _ in range(n_runs)]
            for visit, each in zip(("first", "again"), zip(*runs, strict=True), strict=True):
                n_requests, n_bytes, seconds = map(statistics.median, zip(*each, strict=True))
                print(f"{network}, {visit}: {n_requests} requests, {n_bytes / 1000:.0f} kB, {seconds:.2f} s")


if __name__ == "__main__":
    main()
