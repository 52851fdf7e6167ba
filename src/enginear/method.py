"""The tuned numbers that decide a verdict and are not recipe settings, as one versioned value.

They are not options. The version is part of every model's fingerprint, so raise it after any change here or
in the rules. The tracker's numbers are in diagnosis/tracker.py. A view's numbers are fixed by its id.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    version: int = 3

    # Training copies
    visit_speed: float = 0.03  # the most by which a copy runs faster or slower, as under another load
    echo_below_db: tuple[float, float] = 0.0, 15.0  # the range of a room's echo, under the direct sound

    # The detector
    segment_windows: int = 5  # ten seconds; their median ignores a knock that spans two windows
    shrinkage: float = 0.25  # of each column's variance, toward that of its whole view
    other_direction: float = 0.15  # the weight of a one-sided cue's harmless direction
    emphasis: int = 4  # the power in the mean over the cues: between their average and their maximum
    # Weight of a single line or band, which real noise moves more than the copies do.
    single_weight: float = 0.45
    window_margin: float = 1.75  # times the extra distance that single windows showed in training
    held_out_margin: float = 1.3  # the alarm limit is at least this many times a far held-out recording's
    fixed_microphone_limits: float = 1.3  # times the recipe's: with milder copies, the units are smaller
    new_tone_db: float = 18.0  # over any trained peak nearby, for an alarm
    new_tone_doubt: float = 1.5  # times a new tone's novelty, so a tone 3.5 dB below the alarm does not match
    enough_units: int = 6  # good units on a test bench; with fewer, the match limit shrinks in proportion

    # The table
    clear_lines: float = 6.7  # times the usual correlation at a wrong speed, which chance seldom reaches
    same_speed: float = 0.05  # an induction motor slips this much from no load to full load
    covered: float = 1.5  # in detector units: tones that noise masks by this much cannot give an OK
    # The largest factor by which another speed or masking noise raises the alarm limit.
    explained_alarm: float = 2.0
    louder_db: float = 12.0  # a quarter of the usual distance, which is more than a hand-held phone varies
    fixed_level_db: float = 6.0  # louder or quieter, on a fixed microphone
    widest_margin: float = 3.0  # the largest factor by which a margin raises a fault's limits
    usual_lead: float = 0.14  # the margin over the second best at which a fault's limits stay unchanged

    # A sister's fault. benchmarks/sisters.py measures these two.
    sister_edge: float = 1.5  # times the fault's own match limit, since another unit never sounds the same
    sister_share: float = 0.25  # of the change that the fault made to the sister's sound, at least

    # Speech. A machine whose pitch wavers can be mistaken for a faint voice, but not for a loud one.
    noise_voicing: float = 0.5  # above what steady noise and random rattles reach
    voicing_margin: float = 1.5  # times the machine's own
    loud_voicing: float = 1.0  # over the limit that those two set
    talk_alarm: float = (
        1.5  # times the alarm limit, in every window; talk 5 dB under a machine stays below it
    )


METHOD = Method()
