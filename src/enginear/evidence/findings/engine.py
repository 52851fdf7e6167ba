"""What a mechanic listens for: a knock, a tick, uneven firing and a squeal.

These limits were chosen on half of a set of phone videos of cars. docs/internals/evidence.md has the results.
"""

import math
from collections.abc import Iterator

from enginear.evidence.cycle import Band, Cycle
from enginear.evidence.engine import EngineSound
from enginear.evidence.findings.finding import Finding, accusation, joined
from enginear.evidence.survey import Survey
from enginear.messages import Message

# No two cylinders are equally near the phone, so the more they all clatter, the more they may differ.
_LEAST_EXCESS_DB, _CLATTER_ALLOWANCE = 4.0, 0.5
_LEAST_GROWTH_DB = 2.0  # since the baseline
_SURE_MARGIN_DB = 3.0  # past the limit
_LEAST_CLATTER_DB = 3.5
_LEAST_SUDDENNESS = 0.65  # healthy engines reach 0.5
_LEAST_TICK_DB = 2.0  # the shape of a lower strike is mostly noise
_TICKING_SHARE = 0.5  # the least ratio of deep to sharp strikes for combustion noise
_LEAST_SHORTFALL_DB = 1.2
_SHORTEST_IDLE_S = 0.1  # a cycle at 1200 rpm
_LEAST_TIMED_LIKENESS = 0.55  # a less clear cycle cannot be timed
_LEAST_ROUGHNESS = 0.02
_LEAST_LOST_LIKENESS = 0.2
_SAME_SPEED_SHARE = 0.15
_LEAST_SQUEALING = 0.05  # of the time
_LEAST_NEW_SQUEALING = 0.02


def engine_noises(today: Survey, baseline: Survey | None) -> Iterator[Finding]:
    if today.engine is None:
        return
    before = baseline.engine if baseline else None
    if cycle := today.engine.cycle:
        earlier = before.cycle if before else None
        # Strikes stand out less at a higher speed, so compare only cycles of about the same length.
        if earlier and not math.isclose(
            cycle.duration_s / cycle.n_firings,
            earlier.duration_s / earlier.n_firings,
            rel_tol=_SAME_SPEED_SHARE,
        ):
            earlier = None
        firings_a_turn = cycle.n_firings * today.nameplate.cycle_order if today.engine.crankshaft_hz else None
        strikes = [
            *_odd_strikes(cycle, earlier, firings_a_turn),
            *_even_strikes(cycle, earlier),
            *_sudden_ticks(cycle),
        ]
        # They describe one noise, so only the first that accuses is told, or else the note.
        yield from sorted(strikes, key=lambda finding: finding.severity == "note")[:1]
        yield from _uneven_firing(cycle, earlier, is_steady=not today.is_a_sweep)
    yield from _squeal(today.engine, before)


def _odd_strikes(cycle: Cycle, earlier: Cycle | None, firings_a_turn: float | None) -> Iterator[Finding]:
    """One strike that stands out from those of the other firings."""
    bands = [(band, earlier.bands[name] if earlier else None) for name, band in cycle.bands.items()]
    deep_db, sharp_db = (_past_limit_db(band, before) for band, before in bands)
    if max(deep_db, sharp_db) < 0:
        return
    # A knock is heard in both bands, and a valve only in the sharp one.
    is_deep = deep_db >= 0 and cycle.deep.excess_db >= cycle.sharp.excess_db / 2
    band, before = bands[0 if is_deep else 1]
    n_strikes = 2 if band.comes_twice else 1
    n_firings = cycle.n_firings / n_strikes
    if firings_a_turn is None:
        rhythm = Message("once-in-firings", n=n_firings)
    else:
        rhythm = Message("once-a-turn") if n_firings <= firings_a_turn else Message("once-in-two-turns")
    is_knock = is_deep or n_firings <= (firings_a_turn or 2)  # a camshaft turns at half the speed
    detail = joined(
        Message(
            "odd-strike",
            noise=Message("a-deep-knock") if is_deep else Message("a-sharp-tick"),
            rhythm=rhythm,
            hz=n_strikes / cycle.duration_s,
            db=band.excess_db,
        ),
        _since(band.excess_db - before.excess_db) if before else None,
        Message("check-knock") if is_knock else Message("check-valves"),
    )
    is_new = before is None or band.excess_db - before.excess_db >= _LEAST_GROWTH_DB
    is_sure = is_new and max(deep_db, sharp_db) >= _SURE_MARGIN_DB
    yield accusation(Message("knock") if is_knock else Message("valve-train"), detail, is_sure=is_sure)


def _past_limit_db(band: Band, before: Band | None) -> float:
    limit_db = _LEAST_EXCESS_DB + _CLATTER_ALLOWANCE * max(0.0, band.clatter_db)
    return band.excess_db - (min(limit_db, before.excess_db + _LEAST_GROWTH_DB) if before else limit_db)


def _even_strikes(cycle: Cycle, earlier: Cycle | None) -> Iterator[Finding]:
    """Strikes of equal strength at every firing. Deep ones are normal for a diesel."""
    deep_db, sharp_db = cycle.deep.clatter_db, cycle.sharp.clatter_db
    is_ticking = deep_db < min(_LEAST_CLATTER_DB, _TICKING_SHARE * sharp_db)
    db = sharp_db if is_ticking else max(deep_db, sharp_db)
    growth_db = (
        max(deep_db - earlier.deep.clatter_db, sharp_db - earlier.sharp.clatter_db) if earlier else None
    )
    has_grown = growth_db is not None and growth_db >= _LEAST_GROWTH_DB
    # With one or two cylinders, every firing is heard by itself.
    if not (has_grown or (db >= _LEAST_CLATTER_DB and cycle.n_firings > 2)):
        return
    heard = Message("even-strikes", hz=cycle.n_firings / cycle.duration_s, db=db)
    measured = joined(heard, None if growth_db is None else _since(growth_db))
    if is_ticking:
        detail = joined(measured, Message("all-valves-tick"), Message("check-valves"))
        yield accusation(Message("valve-train"), detail, is_sure=False)
    elif has_grown:
        yield accusation(Message("knock"), joined(measured, Message("check-combustion")), is_sure=False)
    else:
        detail = joined(measured, Message("unless-a-diesel"), Message("check-combustion"))
        yield Finding("clatter", "note", Message("clatter"), detail)


def _sudden_ticks(cycle: Cycle) -> Iterator[Finding]:
    """Metal that hits metal is loud at once and then rings. So is a diesel, but it clatters deeply too."""
    db = float(cycle.sharp.strikes_db[0])
    burns_quietly = cycle.n_firings > 2 and cycle.deep.clatter_db < _LEAST_CLATTER_DB
    if burns_quietly and db >= _LEAST_TICK_DB and cycle.sharp.suddenness >= _LEAST_SUDDENNESS:
        detail = joined(Message("sudden-ticks", db=db), Message("check-valves"))
        yield accusation(Message("valve-train"), detail, is_sure=False)


def _uneven_firing(cycle: Cycle, earlier: Cycle | None, *, is_steady: bool) -> Iterator[Finding]:
    heard = []
    has_grown = earlier and cycle.shortfall_db >= earlier.shortfall_db + _LEAST_GROWTH_DB / 2
    if (
        has_grown
        or cycle.shortfall_db >= _LEAST_SHORTFALL_DB + _CLATTER_ALLOWANCE / 2 * cycle.deep.clatter_db
    ):
        heard.append(Message("weak-firing", n=cycle.n_firings, db=cycle.shortfall_db))
    is_timed = is_steady and cycle.duration_s >= _SHORTEST_IDLE_S and cycle.likeness >= _LEAST_TIMED_LIKENESS
    if is_timed and cycle.roughness >= _LEAST_ROUGHNESS:
        heard.append(Message("rough-idle", share=cycle.roughness))
    if earlier and is_steady and earlier.likeness - cycle.likeness >= _LEAST_LOST_LIKENESS:
        heard.append(Message("repeats-less", now=cycle.likeness, before=earlier.likeness))
    if heard:
        yield accusation(Message("misfire"), joined(*heard, Message("check-ignition")), is_sure=False)


def _squeal(engine: EngineSound, before: EngineSound | None) -> Iterator[Finding]:
    least = _LEAST_SQUEALING
    if before:
        least = min(least, _LEAST_NEW_SQUEALING + 2 * (before.squeal.share if before.squeal else 0))
    if (squeal := engine.squeal) and squeal.share >= least:
        detail = joined(Message("squeals", hz=squeal.hz, share=squeal.share), Message("check-belt"))
        yield accusation(Message("belt"), detail, is_sure=False)


def _since(growth_db: float) -> Message:
    return (
        Message("grown", db=growth_db)
        if growth_db >= _LEAST_GROWTH_DB
        else Message("not-grown", db=growth_db)
    )
