"""One labelled recording."""

from dataclasses import dataclass

from enginear.audio.recording import Recording


@dataclass(frozen=True, eq=False)
class Example:
    """One labelled recording, for `train` and `evaluate`.

    Args:
        recording: The sound.
        label: The name of its condition.
        group: Examples of one group are never split between training and testing. Name the machine or the
            day, or else the file.

    >>> example = enginear.Example(enginear.Recording("healthy.wav"), "healthy", group="pump-1")
    >>> enginear.train([example]).labels
    ('healthy',)
    """

    recording: Recording
    label: str
    group: str
