"""All that one recipe scored on a DCASE folder, and its submission files."""

import csv
import io
import os
from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from enginear.atomic import write_atomically
from enginear.datasets.dcase import Edition, Section
from enginear.evaluation.dcase.figures import DcaseFigures, Means, Scored, means, section_figures


@dataclass(frozen=True)
class DcaseEvaluation:
    """The result of `evaluate_dcase`.

    Attributes:
        recipe: The recipe's name.
        edition: The year whose rules apply. "2022" also stands for later years.
        sections: Each unit or section, with the scores of its test clips.
        notes: Which clips could not be used.

    >>> result = enginear.evaluate_dcase("dev_data", recipe="paper")
    >>> result.edition, [path.name for path in result.write_submission("my-team")]
    ('2020', ['anomaly_score_fan_id_00.csv'])
    """

    recipe: str
    edition: Edition
    sections: tuple[tuple[Section, tuple[Scored, ...]], ...]  # each with its test clips' scores
    notes: tuple[str, ...]

    @cached_property
    def figures(self) -> tuple[DcaseFigures, ...]:
        """The AUC and partial AUC of each unit, section or domain."""
        return tuple(one for section, scored in self.sections for one in section_figures(section, scored))

    @property
    def machines(self) -> dict[str, Means]:
        """The means for each machine type."""
        names = dict.fromkeys(one.machine for one in self.figures)
        return {name: means([x for x in self.figures if x.machine == name], self.edition) for name in names}

    @property
    def overall(self) -> Means:
        """The means of all, with the official `score`. For 2020, each machine type has equal weight."""
        if self.edition != "2020":
            return means(self.figures, self.edition)
        types = [
            DcaseFigures(name, "", None, 0, 0, x.auc, x.partial_auc) for name, x in self.machines.items()
        ]
        return means(types, self.edition)

    def write_submission(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the files for the organisers' evaluator into `folder`, replacing earlier ones."""
        tables: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for section, scored in self.sections:
            for clip, score, is_alarm in scored:
                ending = {"2020": "", "2021": f"_{clip.domain}_test", "2022": "_test"}[self.edition]
                name = f"{section.machine}_{section.name}{ending}.csv"
                tables[f"anomaly_score_{name}"].append((clip.path.name, score))
                if self.edition != "2020":
                    tables[f"decision_result_{name}"].append((clip.path.name, int(is_alarm)))
        for name, rows in tables.items():
            csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
            write_atomically(Path(folder, name), os.fsencode(text.getvalue()))
        return [Path(folder, name) for name in tables]

    def as_dict(self) -> dict[str, Any]:
        """What `enginear evaluate --json` prints."""
        return {
            "protocol": "dcase",
            "recipe": self.recipe,
            "edition": self.edition,
            "notes": list(self.notes),
            **asdict(self.overall),
            "machines": {name: asdict(found) for name, found in self.machines.items()},
            "figures": [asdict(one) for one in self.figures],
            "clips": [
                {"path": str(clip.path), "anomaly": clip.is_anomaly, "score": score, "alarm": is_alarm}
                for _, scored in self.sections
                for clip, score, is_alarm in scored
            ],
        }
