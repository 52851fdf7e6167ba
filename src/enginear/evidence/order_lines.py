"""The lines of gears, blades and cylinders. All are orders of the shaft, so one table describes them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from enginear.evidence.lines import Line, out_of_reach
from enginear.evidence.nameplate import Nameplate
from enginear.evidence.spectrum import Spectrum, multiple_of
from enginear.evidence.speed import Speed
from enginear.messages import Message

# Each line that shows unevenness, with the main line of the same part.
UNEVEN_ROWS = {"mesh sidebands": "mesh", "blade sidebands": "blade pass", "uneven firing": "firing"}


@dataclass(frozen=True)
class _Row:
    name: str
    orders: tuple[float, ...]  # the table shows the first
    least_heard: int = 1


def order_lines(spectrum: Spectrum, speed: Speed, nameplate: Nameplate) -> list[Line]:
    return [_measure(row, spectrum, speed, nameplate) for row in _rows(nameplate)]


def _rows(nameplate: Nameplate) -> Iterator[_Row]:
    for name, order in nameplate.design_orders.items():
        yield _Row(name, (order, 2 * order, 3 * order))
        uneven = next(row for row, even in UNEVEN_ROWS.items() if even == name)
        if name == "firing":
            # One weak cylinder repeats once a cycle. Whole orders of a four-stroke have other causes too.
            cycles = [n * nameplate.cycle_order for n in range(1, 14)]
            orders = [each for each in cycles if each % order and (each % 1 or nameplate.cycle_order == 1)]
        else:
            # One bad tooth or blade comes round once a turn. 1x and 2x are the shaft's own.
            near = [n * order + side for n in (1, 2) for side in (1, -1, 2, -2)]
            orders = [each for each in dict.fromkeys(near) if each > 2 and each % order]
        if orders:
            yield _Row(uneven, tuple(orders), least_heard=2)


def _measure(row: _Row, spectrum: Spectrum, speed: Speed, nameplate: Nameplate) -> Line:
    """Measure a row: its clearest peak, with the total power of all its peaks."""
    expected_hz = row.orders[0] * speed.hz
    if not speed.confirmed:
        return Line(row.name, expected_hz, None, reason=Message("needs-true-speed"))
    places_hz = [order * speed.hz for order in row.orders if not out_of_reach(order * speed.hz, spectrum)]
    peaks = [spectrum.near(hz) for hz in places_hz]
    peaks = [
        peak
        for peak in peaks
        if not any(
            0 < multiple_of(peak.hz, hum_hz, bin_hz=spectrum.bin_hz) <= 6 for hum_hz in nameplate.hums_hz
        )
    ] or peaks
    if len(peaks) < row.least_heard:
        reason = out_of_reach(expected_hz, spectrum) or Message("line-too-high")
        return Line(row.name, expected_hz, None, reason=reason)
    heard = [peak for peak in peaks if peak.prominence_db >= spectrum.clear_db()]
    level_db = 10 * math.log10(sum(10 ** (peak.level_db / 10) for peak in peaks))
    peak = replace(next(iter(heard or peaks)), level_db=level_db)
    return Line(row.name, expected_hz, len(heard) >= row.least_heard, peak, repeats=max(0, len(heard) - 1))
