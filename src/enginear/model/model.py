"""A trained model: the path from a recording to its verdict starts at `Model.diagnose`."""

import hashlib
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from enginear.atomic import write_atomically
from enginear.audio.recording import Source, as_recording
from enginear.diagnosis import second_take
from enginear.diagnosis.analyser import Analysis, Inspection, WindowResult, analyse, inspect
from enginear.diagnosis.detector import recipe_limits
from enginear.diagnosis.rules import Rules
from enginear.diagnosis.scorer import Scorer
from enginear.diagnosis.table import Table
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadModel, BadOption, CannotWrite, EnginearError
from enginear.messages import Message
from enginear.method import METHOD
from enginear.model import version1, version2
from enginear.model.archive import may_be_replaced, pack, unpacked
from enginear.model.schema import VERSION, Trained
from enginear.recipe import LIMIT_RANGE


class Model(Trained):
    """A trained model, from `train` or `load`. It never changes, so threads may share one.

    Attributes:
        labels: The trained conditions.
        healthy_labels: The conditions that give an OK.
        recipe: The settings that it was trained with.
        summary: What training found, such as the held-out accuracy.
        features: Its feature extractor.

    >>> model = enginear.load("pump.enginear")
    >>> model.labels, model.healthy_labels
    (('bearing', 'healthy'), ('healthy',))
    """

    def __repr__(self) -> str:
        return f"Model(recipe={self.recipe.name!r}, labels={self.labels!r})"

    @cached_property
    def is_outdated(self) -> bool:
        """Whether it was trained by an earlier method, so that training again would improve it."""
        return self.method_version < METHOD.version

    @property
    def notes(self) -> tuple[Message, ...]:
        """Notes that are added to every verdict of this model."""
        return (Message("outdated-model"),) if self.is_outdated else ()

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the model and of the method's version."""
        return hashlib.sha256(b"%d %b" % (METHOD.version, self.to_bytes())).hexdigest()[:16]

    def diagnose(
        self, source: Source, *, rate: float | None = None, channel: int | str | None = None
    ) -> Verdict:
        """Judge one recording. Raises UnreadableSound if it cannot be read.

        Args:
            source: A path, an array or a Recording.
            rate: The sample rate in Hz of an array, or of a file that stores none.
            channel: A number from 1, or a name.

        >>> verdict = enginear.load("pump.enginear").diagnose("today.wav")
        >>> verdict.state, verdict.label
        ('alarm', 'bearing')
        """
        with as_recording(source, rate=rate, channel=channel).open() as sound:
            windows = self.score(analyse(sound, self.features))
        return self.judge(windows, [*sound.notes, *self.notes])

    def diagnose_each(
        self, sources: Iterable[Source], *, rate: float | None = None, channel: int | str | None = None
    ) -> Iterator[Verdict]:
        """Judge many recordings, in their order. The verdicts are those of `diagnose`, but it is quicker.

        A recording that cannot be read gets the status "error", with the cause as its `reason`.

        Args:
            sources: Each is as for `diagnose`. About 16 are read ahead of their verdicts.
            rate, channel: As for `diagnose`.

        >>> verdicts = enginear.load("pump.enginear").diagnose_each(["healthy.wav", "today.wav", "lost.wav"])
        >>> [verdict.status for verdict in verdicts]
        ['match', 'match', 'error']
        """
        outcomes: deque[list[str] | Message] = deque()  # a recording's notes, or why it could not be read

        def inspected(source: Source) -> Iterator[Inspection]:
            try:
                with as_recording(source, rate=rate, channel=channel).open() as sound:
                    yield from inspect(sound, self.features)
                outcomes.append([*sound.notes, *self.notes])
            except EnginearError as error:
                outcomes.append(error.message)

        for windows in self.scorer().score_recordings(map(inspected, sources)):
            outcome = outcomes.popleft()
            yield (
                self.judge(windows, outcome)
                if isinstance(outcome, list)
                else Verdict("error", reason=outcome)
            )

    def diagnose_together(self, sources: Sequence[Source], *, rate: float | None = None) -> Verdict:
        """Give one verdict on several takes from one visit. Use it after a `borderline` verdict.

        Args:
            sources: The takes, from spots a hand's width apart. Each is as for `diagnose`.
            rate: As for `diagnose`.

        >>> enginear.load("pump.enginear").diagnose_together(["healthy.wav", "today.wav"]).state
        'alarm'
        """
        takes, verdicts = [], []
        for source in sources:
            with as_recording(source, rate=rate, channel=None).open() as sound:
                takes.append([analysis._replace(samples=[]) for analysis in analyse(sound, self.features)])
            verdicts.append(self.judge(self.score(takes[-1]), [*sound.notes, *self.notes]))
        worst = second_take.worst(verdicts)
        # Only spans of steady sound can be averaged: frames and events do not line up.
        if not (second_take.can_be_averaged(verdicts) and self.features.signature_views):
            return worst
        together = self.judge(self.score([second_take.averaged(takes)]), worst.notes)
        # An average is always closer to healthy than its parts, so it gives OK only if one take does.
        return worst if together.state == "ok" and all(v.state != "ok" for v in verdicts) else together

    def score(self, analyses: Iterable[Analysis]) -> list[WindowResult]:
        """Score the windows of one whole recording. `analyses` comes from `diagnosis.analyser.analyse`."""
        [windows] = self.scorer().score_recordings([analyses])
        return windows

    def scorer(self) -> Scorer:
        """A new Scorer. Use one for each stream, because it remembers the recent windows."""
        return Scorer(
            self.features,
            self.classifier,
            self.detectors,
            voicing_limit=self.voicing_limit,
            sisters=self.sisters,
        )

    def judge(self, windows: Sequence[WindowResult], notes: Sequence[str] = ()) -> Verdict:
        """Give one verdict on scored `windows`, which are in order of time, and add `notes` to it."""
        return self.rules.judge(windows, notes)

    @cached_property
    def rules(self) -> Rules:
        """The rules that turn this model's scores into verdicts."""
        return Rules(Table(self.recipe, self.labels, self.healthy_labels, self.sharpness))

    def with_limit(self, limit: float) -> "Model":
        """Return a copy with one limit for healthy sound: it may match within it, and is an alarm past it.

        Args:
            limit: A distance from healthy, from 0.1 to 10, where 1 is the recipe's alarm limit. `evaluate`
                gives the escapes and false rejects at each limit.

        >>> enginear.load("pump.enginear").with_limit(0.8).summary.limit
        0.8
        """
        lowest, highest = LIMIT_RANGE
        if not lowest <= limit <= highest:
            raise BadOption(f"The limit is {limit:g}. Give one from {lowest:g} to {highest:g}.")
        if not self.healthy_labels:
            raise BadOption("A limit is a distance from healthy. Name the healthy label with --healthy.")
        at = limit * recipe_limits(self.recipe)[1]
        detectors = tuple(replace(one, edge=at, alarm=at) if one.healthy else one for one in self.detectors)
        summary = replace(self.summary, limit=float(limit))
        return replace(self, detectors=detectors, summary=summary, former_fingerprints=())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to `path`. Raises CannotWrite, also if a file that is not a model is there.

        >>> enginear.load("pump.enginear").save("copy.enginear")
        """
        if not may_be_replaced(Path(path)):
            raise CannotWrite(f"{path} exists and is not a model. Give the name of a new file.")
        write_atomically(Path(path), self.to_bytes())

    def to_bytes(self) -> bytes:
        """The content of the model's file."""
        return pack(*self.to_stored())


def load(path: str | os.PathLike[str], *, name: str | None = None) -> Model:
    """Open a model file.

    Nothing in the file is ever run. Raises BadModel if it is damaged or from a newer release.

    Args:
        path: A file from `Model.save` or `enginear train`.
        name: What messages call it, in place of the path.

    >>> enginear.load("pump.enginear")
    Model(recipe='default', labels=('bearing', 'healthy'))
    """
    name = name or str(path)
    with unpacked(Path(path), name=name) as (header, arrays):
        if header["version"] > VERSION:
            raise BadModel(Message("model-newer", name=name, version=header["version"], known=VERSION))
        if header["version"] == 1:
            header, arrays = version1.migrate(header, arrays)
        if header["version"] == 2:
            header, arrays = version2.migrate(header, arrays)
        if header["method_version"] > METHOD.version:
            raise BadModel(Message("model-needs-newer", name=name))
        return Model.from_stored(header, arrays)
