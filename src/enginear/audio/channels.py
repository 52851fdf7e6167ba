"""Pick one channel. Mixing would cancel opposite polarities and hide the flat tops of clipping."""

from collections.abc import Iterable
from functools import lru_cache
from heapq import nlargest
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from enginear.arrays import Floats, Samples
from enginear.audio.samples import full_scale
from enginear.audio.track import Numbers, Refusal, regroup
from enginear.messages import Message

Channel = int | str | None

_SIDES = {"left": 1, "right": 2}
_SURVEY_S = 30  # seconds of audible sound; leading silence is not counted
_AUDIBLE_POWER = 10 ** (-60 / 10)
_LIVE_POWER_SHARE = 10 ** (-10 / 10)
_POP_SECONDS = 2  # a channel's loudest seconds are skipped, since a recording may start or end with a pop
_MAINS_HZ = 50, 60
_BAND_BINS = 64
_HISS_WEIGHT = 10 ** (-20 / 10)  # not zero, because hiss can be real sound, as from a leak
_FAINTEST_SHARE = 10 ** (
    -50 / 10
)  # next to a hum, a channel fainter than this is the unused input, and the hum is the machine


def tidy_channel(channel: Channel) -> Channel:
    """Normalise a channel argument: a number becomes an int, and a name is stripped of spaces."""
    if channel is None:
        return None
    text = str(channel).strip()
    if not (len(text) < 10 and text.removeprefix("-").isdecimal()):
        return text or None
    if int(text) < 1:
        raise Refusal("channel-below-one", channel=text)
    return int(text)


def asked_channel(channel: Channel, n_channels: int, notes: list[str]) -> int | None:
    """The index that `channel` selects among unnamed channels, or None if it selects none.

    One --channel applies to a whole folder, so it is ignored for a file that it cannot refer to.
    """
    number = _SIDES.get(channel.casefold()) if isinstance(channel, str) else channel
    if n_channels == 1:
        if channel is not None and number != 1:
            notes.append(Message("only-one-channel", channel=channel))
        return 0
    if number is None:
        if channel is not None:
            notes.append(Message("channels-unnamed", channel=channel))
        return None
    if number > n_channels:
        raise Refusal("channel-beyond-last", n_channels=n_channels, number=number)
    return number - 1


def live_channel(blocks: Iterable[Numbers], rate_hz: float, n_channels: int, notes: list[str]) -> int:
    """The first channel that is about as loud as the loudest and holds microphone sound.

    Simply taking the loudest would switch between a phone's two microphones from one recording to the next.
    """
    powers, usual = _survey(blocks, rate_hz, n_channels)
    # So that a broken channel is chosen and refused, and hiss is not read in its place.
    powers[~np.isfinite(powers)] = np.inf
    index = _first_loud(powers)
    if n_channels > 1 and np.isfinite(powers).all():
        if _is_pulse_train(usual[index]):
            is_sound = [each.var() > _AUDIBLE_POWER and not _is_pulse_train(each) for each in usual]
            if any(is_sound):
                other = _first_loud(powers * is_sound)
                notes.append(Message("pulses-passed-over", pulses=index + 1, number=other + 1))
                return other
        heard = np.array([_heard_power(each, rate_hz) for each in usual])
        if heard.max() > max(heard[index] / _LIVE_POWER_SHARE, _FAINTEST_SHARE * powers[index]):
            other = _first_loud(heard)
            if not (_is_pulse_train(usual[other]) and powers[other] >= _LIVE_POWER_SHARE * powers.max()):
                notes.append(Message("dead-channel-passed-over", dead=index + 1, number=other + 1))
                return other
    if index:
        notes.append(Message("louder-channel-read", number=index + 1, n_channels=n_channels))
    elif n_channels > 2:
        notes.append(Message("first-channel-read", n_channels=n_channels))
    return index


def _survey(blocks: Iterable[Numbers], rate_hz: float, n_channels: int) -> tuple[Floats, list[Samples]]:
    """Each channel's mean power, and its loudest second apart from those that may hold a pop."""
    energy, n_frames, audible_s = np.zeros(n_channels), 0, 0
    loudest: list[list[tuple[float, Samples]]] = [[] for _ in range(n_channels)]
    length = min(round(rate_hz), 48_000)
    for second in regroup(blocks, length):
        with np.errstate(all="ignore"):
            rows = np.asarray(full_scale(second.T.copy()), np.result_type(second.dtype, np.float32))
            centred = [(row - row.mean()).astype(np.float32, copy=False) for row in rows]
            power = np.array([row @ row for row in centred], dtype=np.float64) / len(second)
        if len(second) == length or not n_frames:
            for kept, pair in zip(loudest, zip(power, centred, strict=True), strict=True):
                kept[:] = nlargest(_POP_SECONDS + 1, [*kept, pair], key=itemgetter(0))
        energy, n_frames = energy + power * len(second), n_frames + len(second)
        audible_s += bool((power > _AUDIBLE_POWER).any())
        if audible_s == _SURVEY_S:
            break
    return energy / max(1, n_frames), [kept[-1][1] if kept else np.zeros(1, np.float32) for kept in loudest]


def _first_loud(powers: Floats) -> int:
    return int(np.argmax(powers >= _LIVE_POWER_SHARE * powers.max()))


def _heard_power(samples: Samples, rate_hz: float) -> float:
    """The power without mains hum, and with hiss weighted down.

    A microphone near a machine always picks up more than those two.
    """
    taper, bins = _bands_without_hum(len(samples), rate_hz)
    bands = np.square(np.abs(np.fft.rfft(samples * taper, norm="forward")[bins]), dtype=np.float64).sum(
        axis=1
    )
    if len(bands) < 3 or not bands.all():
        return 0.0
    # Hiss is white or pink, so it is a straight line on logarithmic axes.
    log_hz = np.log(bins.mean(axis=1))
    hiss = np.exp(np.polyval(np.polyfit(log_hz, np.log(bands), 1), log_hz))
    return float(np.maximum(bands - 2 * hiss, 0).sum() + _HISS_WEIGHT * bands.sum())


@lru_cache(maxsize=4)
def _bands_without_hum(length: int, rate_hz: float) -> tuple[Samples, NDArray[np.intp]]:
    """A window function scaled so that the bins sum to the power, and the hum-free bins of each band."""
    hz = np.fft.rfftfreq(length, 1 / rate_hz)
    # A line is three bins wide on each side, and the mains are within 0.3% of their frequency.
    reach_hz = 3 * rate_hz / length + 0.003 * hz
    is_kept = hz < 7000  # above this, filters and codecs shape the hiss
    for mains_hz in _MAINS_HZ:
        is_kept &= np.abs(hz - mains_hz * np.round(hz / mains_hz)) > reach_hz
    bins = np.flatnonzero(is_kept)
    taper = (np.hanning(length) * np.sqrt(16 / 3)).astype(np.float32)
    return taper, bins[: len(bins) // _BAND_BINS * _BAND_BINS].reshape(-1, _BAND_BINS)


def _is_pulse_train(samples: Numbers) -> bool:
    """Whether it is a tachometer signal: it has two levels or, after a sound card's filter, only spikes."""
    values = samples.astype(np.float64)
    low, high = values.min(), values.max()
    is_at_a_level = np.minimum(values - low, high - values) < 0.15 * (high - low)
    changes = np.sort(np.diff(values) ** 2)
    return bool(
        is_at_a_level.mean() > 0.85 or changes[: len(changes) * 97 // 100].sum() < 0.02 * changes.sum()
    )
