"""A background thread that does pending work, and keeps running after a failure."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_AFTER_FAILURE_S = 10
_FAREWELL_S = 3
_log = logging.getLogger(__name__)


@contextmanager
def working(
    step: Callable[[], float | None], *, wake: threading.Event, stop: threading.Event
) -> Iterator[None]:
    """Run `step` repeatedly. It returns the seconds until its next run, or None to wait for `wake`."""

    def loop() -> None:
        while True:
            wake.clear()
            if stop.is_set():
                return
            try:
                wait_s = step()
            except Exception:
                if stop.is_set():
                    return
                _log.exception("Background work failed, and will be tried again.")
                wait_s = _AFTER_FAILURE_S
            wake.wait(wait_s)

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        wake.set()
        thread.join(_FAREWELL_S)  # interrupted work is still pending at the next start
