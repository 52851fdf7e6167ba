"""Run a sensor: one thread for each source, one that sends, and the main one, which detects missing sound."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial

from enginear.errors import BadOption, UnreadableSound
from enginear.model.model import Model
from enginear.sensor import sources
from enginear.sensor.client import Away, Client, RefusedByService, Untrusted, sign_in
from enginear.sensor.config import Config, Source
from enginear.sensor.folder import MachineFolder
from enginear.sensor.listener import Listener
from enginear.sensor.protocol import Assignment
from enginear.sensor.sending import Backoff, Sender, fetch_model
from enginear.sensor.spool import Spool

_TICK_S = 0.5
_STEADY_S = 10.0  # after a source has worked this long, the backoff starts again
_log = logging.getLogger(__name__)


def run(config: Config, token: str) -> None:
    """Run until interrupted or rejected by the service, or until standard input ends and all is reported."""
    folders = {one.machine_id: MachineFolder(config.data / one.machine_id) for one in config.channels}
    client, owed, stop = Client(config, token), threading.Event(), threading.Event()
    with ExitStack() as stack:
        stack.callback(stop.set)
        for folder in folders.values():
            stack.enter_context(folder.locked())
        assigned = _assignments(client, config, token, folders)
        listeners, fed = {}, defaultdict(list)
        for channel in config.channels:
            folder = folders[channel.machine_id]
            spool, title = Spool(folder.path, owed), channel.source.title
            listeners[folder] = Listener(*assigned[channel.machine_id], spool, source=title)
            fed[channel.source].append((channel.number, listeners[folder]))

        failures: list[BaseException] = []
        sender = Sender(client, listeners)
        _start(partial(_send, sender, owed, stop), failures)
        readers = [_start(partial(follow_source, source, own, stop), failures) for source, own in fed.items()]
        while any(reader.is_alive() for reader in readers) and not failures:
            for listener in listeners.values():
                listener.tick()
            time.sleep(_TICK_S)
        for listener in listeners.values():
            listener.tick(is_last=True)
        while not failures and any(len(listener.spool) for listener in listeners.values()):
            if sender.refusal:
                raise sender.refusal
            time.sleep(0.05)
        if failures:  # exit, so that the service reports the sensor as silent
            raise failures[0]


def _assignments(
    client: Client, config: Config, token: str, folders: dict[str, MachineFolder]
) -> dict[str, tuple[Assignment, Model | None]]:
    """The service's assignments. If it is unreachable, use those of the last run, or else wait for it."""
    backoff, has_complained = Backoff(), False
    kept = {key: found for key, folder in folders.items() if (found := folder.assignment())}
    while True:
        try:
            given = {one.machine_id: one for one in sign_in(client, config, token)}
            # Keep listening to the other machines if one was deleted since the last run.
            if unknown := folders.keys() - given.keys() - kept.keys():
                raise BadOption(
                    f"This token is not for machine {min(unknown)}. Check the id on the app's Sensors page."
                )
            return {
                key: (given[key], fetch_model(client, folder, given[key]))
                if key in given
                else (kept[key], folder.model(kept[key]))
                for key, folder in folders.items()
            }
        except (Away, RefusedByService) as error:
            is_first = kept.keys() != folders.keys()
            is_refusal = (
                isinstance(error, RefusedByService) and error.status < 500 and (error.reason or is_first)
            )
            if is_refusal or (isinstance(error, Untrusted) and is_first):
                raise
            if not is_first:
                return {key: (one, folders[key].model(one)) for key, one in kept.items()}
            if not has_complained:
                _log.warning("%s Waiting for it.", error)
            has_complained = True
        time.sleep(backoff.next_s())


def _start(work: Callable[[], None], failures: list[BaseException]) -> threading.Thread:
    def guarded() -> None:
        try:
            work()
        except BaseException as error:
            failures.append(error)

    thread = threading.Thread(target=guarded, daemon=True)
    thread.start()
    return thread


def _send(sender: Sender, owed: threading.Event, stop: threading.Event) -> None:
    while not stop.is_set():
        owed.clear()
        if (wait_s := sender.step()) is None:
            owed.wait(1)
        else:
            stop.wait(wait_s)


def follow_source(source: Source, listeners: Sequence[tuple[int, Listener]], stop: threading.Event) -> None:
    """Feed each listener the channel of its number, and open the source again whenever it fails."""
    backoff, complaint = Backoff(), ""
    while not stop.is_set():
        heard_s = 0.0
        try:
            with closing(sources.blocks(source, n_channels=max(n for n, _ in listeners))) as blocks:
                for rate_hz, samples in blocks:
                    if not heard_s:
                        _tell_start(source, rate_hz, samples.shape[1], [n for n, _ in listeners])
                    heard_s, complaint = heard_s + len(samples) / rate_hz, ""
                    for number, listener in listeners:
                        if number <= samples.shape[1]:
                            listener.feed(samples[:, number - 1], rate_hz)
                    if stop.is_set():
                        break
            return
        except UnreadableSound as error:
            if source.stdin:
                raise
            if str(error) != complaint and not stop.is_set():
                _log.warning("No sound from %s: %s Trying again.", source.title, complaint := str(error))
        for _, listener in listeners:
            listener.interrupt()
        if heard_s >= _STEADY_S:
            backoff.reset()
        stop.wait(backoff.next_s())


def _tell_start(source: Source, rate_hz: float, n_channels: int, wanted: list[int]) -> None:
    _log.info("Listening to %s at %g Hz.", source.title, rate_hz)
    if max(wanted) > n_channels:
        _log.warning("%s has no channel %d, only %d.", source.title, max(wanted), n_channels)
