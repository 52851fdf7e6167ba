"""The kinds of array that the package passes around, quick statistics of small ones, and their memory."""

from functools import cache, lru_cache
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]  # mono sound; full scale is 1.0, though physical units may pass it
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
_Float = TypeVar("_Float", bound=np.floating[Any])


def mean(values: NDArray[_Float], axis: Literal[-1, -2] = -1) -> NDArray[_Float]:
    """Like `values.mean(axis)`. As a product it is several times quicker on short axes and small arrays."""
    shares = _shares(values.shape[axis], values.dtype)
    means: NDArray[_Float] = np.vecdot(values, shares) if axis == -1 else shares @ values
    return means


def centred(values: NDArray[_Float], axis: Literal[-1, -2] = -1) -> NDArray[_Float]:
    """The values minus their mean along the axis."""
    means = mean(values, axis)
    return values - (means[..., None] if axis == -1 else means[..., None, :])


def deviation(values: NDArray[_Float], axis: Literal[-1, -2] = -1) -> NDArray[_Float]:
    """Like `values.std(axis)`."""
    return np.asarray(np.sqrt(mean(np.square(centred(values, axis)), axis)))


@lru_cache(maxsize=64)
def _shares(count: int, dtype: np.dtype[_Float]) -> NDArray[_Float]:
    return np.full(count, 1 / count, dtype)


@cache
def keep_scratch_memory() -> None:
    """Allocate and free one large block, which raises glibc's threshold so that it reuses smaller blocks."""
    np.empty(24 << 20, np.uint8)
