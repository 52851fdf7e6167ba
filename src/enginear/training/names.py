"""Shorten the recording names that a model stores. Models are shared, so they should not reveal paths."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from enginear.training.extraction import ExampleFeatures


def with_short_names(examples: Sequence[ExampleFeatures]) -> list[ExampleFeatures]:
    """The file's name, with its folder if that is its label, and any that tell it from another file."""
    paths = {example.name: PurePath(example.name).parts for example in examples}
    n_sharing = Counter(parts[start:] for parts in set(paths.values()) for start in range(len(parts)))

    def short(example: ExampleFeatures) -> str:
        parts = paths[example.name]
        length = 2 if parts[-2:-1] == (example.label,) else 1
        while length < len(parts) and n_sharing[parts[-length:]] > 1:
            length += 1
        return "/".join(parts[-length:])

    return [replace(example, name=short(example)) for example in examples]
