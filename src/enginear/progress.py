"""The callback by which a long task reports its progress, since the library never prints."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # the step's name, parts done, parts in all


def quiet(step: str, done: int, total: int) -> None:
    """The default callback, which does nothing."""
