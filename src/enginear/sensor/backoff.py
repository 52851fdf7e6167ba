"""Exponential backoff: the wait between tries grows, so that a failing peer is not flooded."""

import random

_FIRST_S, _LONGEST_S = 0.5, 30.0


class Backoff:
    def __init__(self) -> None:
        self._wait_s = _FIRST_S

    def reset(self) -> None:
        self._wait_s = _FIRST_S

    def next_s(self) -> float:
        """The next wait, with jitter so that a site's sensors do not all retry at the same instant."""
        wait_s, self._wait_s = self._wait_s, min(2 * self._wait_s, _LONGEST_S)
        return wait_s * random.uniform(0.5, 1)
