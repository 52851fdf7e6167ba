"""A view is one aspect of a sound: an id, the bands that it covers, and the function that measures it.

Models store the ids of their views. So a view's numbers never change once it is released: give the changed
view a new id, and mark the old one `retired`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from enginear.arrays import Floats

Band = tuple[float, float]  # from and to, in Hz
_Layout = TypeVar("_Layout")
_Batch = TypeVar("_Batch")


@dataclass(frozen=True)
class View:
    id: str
    name: str  # in an engineer's words
    bands: Callable[[Any], tuple[Band, ...]]  # the part of the spectrum behind each column
    measure: Callable[[Any], Floats]
    weight: float = 1.0  # under a shared covariance, how many ordinary columns each of these counts for
    more_of: str | None = None  # what a higher value is more of, if not `name`; empty if it cannot be heard
    # For a view of lines that move with the speed: their rising frequencies, which its columns go through
    # once or several times.
    lines_hz: Callable[[Any], Floats] | None = None
    events_only: bool = False
    retired: bool = False  # kept for the models that name it


class Views(dict[str, View], Generic[_Layout, _Batch]):
    """The views of one kind of features, by id, in the order of their columns."""

    def add(
        self, id: str, name: str, bands: Callable[[_Layout], tuple[Band, ...]], **traits: Any
    ) -> Callable[[Callable[[_Batch], Floats]], None]:
        def register(measure: Callable[[_Batch], Floats]) -> None:
            self[id] = View(id, name, bands, measure, **traits)

        return register
