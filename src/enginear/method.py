"""The tuned numbers that decide a verdict and are no setting of a recipe, as one versioned value.

They are not options. The version enters every model's fingerprint, so raise it with any change here or in the
rules. The tracker's numbers are in diagnosis/tracker.py, and those inside a view belong to its id.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    version: int = 3

    # Training copies
    visit_speed: float = 0.03  # the most by which a copy runs faster or slower, as under another load
    echo_below_db: tuple[float, float] = 0.0, 15.0  # the range of a room's echo, under the direct sound

    # The detector
    segment_windows: int = 5  # ten seconds, whose median passes over a knock that spans two windows
    shrinkage: float = 0.25  # of each column's variance, toward that of its whole view
    other_direction: float = 0.15  # the weight of a one-sided cue's harmless direction
    emphasis: int = 4  # the power in the mean over the cues: between their average and their maximum
    single_weight: float = 0.45  # of one line or band, which passing noises move more than copies do
    window_margin: float = 1.75  # times the extra distance that single windows showed in training
    held_out_margin: float = 1.3  # the alarm limit is at least this many times a far held-out recording's
    fixed_microphone_limits: float = 1.3  # times the recipe's: with milder copies, the units are smaller
    new_tone_db: float = 18.0  # over any trained peak nearby, for an alarm
    new_tone_doubt: float = 1.5  # times a new tone's novelty: one that is 3.5 dB short of that is no match
    enough_units: int = 6  # good ones on a test bench; with fewer, the edge shrinks in proportion

    # The table
    clear_lines: float = 6.7  # times the usual correlation at a wrong speed, which chance seldom reaches
    same_speed: float = 0.05  # an induction motor slips this much from no load to full load
    covered: float = 1.5  # in units: tones that have sunk this far into the noise cannot vouch for OK
    explained_alarm: float = 2.0  # the most by which another speed or covering noise raises the alarm limit
    louder_db: float = 12.0  # four times closer than ever: more than a hand-held phone wanders
    fixed_level_db: float = 6.0  # louder or quieter, on a fixed microphone
    widest_margin: float = 3.0  # the most by which a clear lead widens a fault's limits
    usual_lead: float = 0.14  # over the runner-up: a lead like this leaves a fault's limits as they are

    # A sister's fault. benchmarks/sisters.py measures these two.
    sister_edge: float = 1.5  # times the fault's own edge, since another unit never sounds quite the same
    sister_share: float = 0.25  # of the change that the fault made to the sister's sound, at least

    # Talk. A wavering machine can pass for a faint voice, but not for a loud one.
    noise_voicing: float = 0.5  # above what steady noise and random rattles reach
    voicing_margin: float = 1.5  # times the machine's own
    loud_voicing: float = 1.0  # over the limit that those two set
    talk_alarm: float = (
        1.5  # times the alarm limit, in every window; talk 5 dB under a machine stays below it
    )


METHOD = Method()
