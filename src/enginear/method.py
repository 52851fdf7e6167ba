"""The numbers that decide a verdict and are no setting of a recipe, as one versioned value.

They are not options. The version enters every model's fingerprint, so raise it with any change here or in the
rules. The numbers inside a view belong to its id instead: see features/view.py.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    version: int = 2

    # Confidence
    clear_lead: float = 12.0  # held-out mistakes show only that small leads mean little; a half is telling
    cautious_sharpness: float = 4.0  # a runner-up must fit a third worse before the best guess reaches 90%
    usual_sharpness: float = 40.0  # the centre of a prior on its logarithm
    sharpness_spread: float = 0.6  # and that prior's deviation
    noisy_say: float = 0.3  # of a recording's say, what its noisy copies share
    odd_recordings: float = 0.03  # the share that may be mislabelled; one must not flatten all confidence

    # Novelty
    n_neighbours: int = 8  # references compared in full; more would only find chance likenesses, and slowly
    emphasis: int = 4  # the power in the mean over metrics: between their average and their maximum
    misfit_weight: int = 3  # the HMM's misfit covers every view at once, and is the steadiest metric
    # Leeway forgives real changes too, so a window that needs it must come closer: far closer where there
    # is no sign of that background, and only a little where there plainly is.
    background_presence: tuple[float, float] = 0.4, 0.9
    leeway_cost: tuple[float, float] = 2.2, 1.1
    voices_benefit: float = 0.85  # while somebody talks, an alarm needs more evidence
    usual_lead: float = 0.14  # over the runner-up: a lead like this leaves the limits as they are
    most_stretch: float = 3.0
    background_lead: float = 3.0  # how far a lead over background alone counts, since its HMM is so broad
    widest_limits: float = 2.5  # in usual changes, however varied the recordings and however clear the lead

    # Limits, from held-out recordings
    leeway_quantiles: tuple[float, float] = 0.15, 0.85  # of the shifts that a background causes
    background_blur: float = 1.5  # real backgrounds are more varied than synthetic ones
    edge_caution: float = 0.2  # the edge comes in by this share over the number of recordings
    lone_caution: float = 0.08  # and by this much more where there is no rival condition to check a match
    outlier: float = 2.0  # times the median: one mislabelled recording must not widen the limits for good
    untested_alarm: float = 1.15  # where none can be held out, the band of "unsure" is wider on both sides
    untested_misfit: float = 1.5  # a new recording's misfit over a trained one's, where none can be held out
    least_misfit: float = 0.1  # copies of one sound fit perfectly, and must not make every other one strange
    enough_for_spread: int = 10  # fewer recordings cannot widen the limits, or one odd one would
    spread_quantiles: tuple[float, float] = 0.8, 0.95  # of held-out recordings: within the edge, the alarm
    spread_margin: float = 1.1  # a new recording may lie beyond all those seen

    # The baseline, which judges a segment as a whole
    blend_power: float = 3.0  # a reference's say falls with this power of its distance
    rise_weight: float = 2 / 3  # a fall counts twice as much as a rise, since background only ever adds
    spread_ranges: int = 24  # a few recordings show the spread of a range of columns, but not of each one
    least_usual_share: float = 0.15  # recordings of one sitting have almost no spread, however many they are
    baseline_edge: float = 0.9  # in held-out distances, which the usual change has widened already
    baseline_alarm: float = 1.15  # times the edge
    untested_baseline_alarm: float = 2.0  # one recording says nothing of the spread
    untested_healthy_alarm: float = 1.35  # likewise for a window, in place of untested_alarm
    scatter_margin: float = 4.0  # a short recording varies more than the windows within one recording do
    talk_cost: float = 0.6  # while somebody talks, little can be said of bursts and tones
    unheard_talk_cost: float = 1.6  # a voice may be too faint to be noticed, and still move the bursts
    unheard_noise_cost: float = 1.5
    colouring_curves: int = 12  # a response that bends about once an octave
    uncoloured_share: float = 0.7  # of a usual change, what such a response does not account for
    colouring_cost: float = 1.25  # a fault can tilt the spectrum too
    new_tone_db: tuple[float, float] = 13.0, 18.0  # over any peak trained on nearby: the edge, the alarm
    hiss_margin_db: float = 4.0  # background fills the top more readily than it makes a tone
    louder_db: float = 12.0  # four times closer than ever: more than a hand-held phone wanders
    cliff_db: float = 20.0  # within a sixth of an octave: a machine's or a stethoscope's own slope is gentler

    # Another speed or load
    least_tone: float = 0.4  # in nepers over its surroundings, which noise seldom reaches in a segment
    tonal_energy: float = 30.0  # about ten clear tones
    lost_tones_share: float = 0.35  # two recordings at one speed lose a tenth, or a quarter under noise
    kept_tones_share: float = 0.3  # a slow machine has weaker tones, but a room or a roar has none
    shifted_likeness: float = 0.5  # unrelated tones reach 0.4 at some ratio by chance
    shifted_tones_share: float = 0.1  # if fewer are lost, one stray line matches any new one
    most_slip: float = 0.05  # of an induction motor, from no load to full load
    # The least limits of a window's alarm, in usual changes: with the tones in place (for a codec), slipped,
    # lost and shifted.
    alarm_floors: tuple[float, ...] = 0.6, 0.8, 1.2, 1.6

    # Talk. A wavering machine can pass for a faint voice, but not for a loud one, nor for background alone.
    noise_voicing: float = 0.5  # above what steady noise and random rattles reach
    voicing_margin: float = 1.5  # times the machine's own
    loud_voicing: float = 2.0
    only_background: float = 0.65  # the background's misfit over the best condition's

    # A whole recording
    far_doubt: float = 1.5  # a segment this far out is a different part, whatever may excuse it

    # Training
    n_folds: int = 6  # the paper's six recordings are then held out one at a time
    segment_windows: int = 5  # ten seconds: long enough to average out a window's own noise
    most_segments: int = 360  # up to twice this, shared among long recordings: more only costs memory
    outlying_level_db: float = 30.0  # wider than stopped_db, since a run-up is quiet at first
    most_copy_rounds: int = 8  # more copies of one short recording teach nothing new
    copy_correlation: float = 0.98  # two recordings this alike are one sound, and cannot vouch for each other
    copy_variance_share: float = 0.01  # keeps a feature that only noise moves from being blown up
    least_shrinkage_share: float = 0.5  # of the recipe's, however many segments there are
    prior_count: float = 0.1  # imagined uses of every allowed transition and every Gaussian
    # Backgrounds vary far more than a machine does, and so get a broader HMM.
    background_mixtures: int = 4
    background_observations_per_gaussian: int = 20
    background_prior_observations: float = 2


METHOD = Method()
