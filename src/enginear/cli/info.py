"""enginear info"""

from dataclasses import asdict

import enginear
from enginear.cli.console import console, paragraph, say, say_json, table
from enginear.cli.options import Json, ModelFile
from enginear.datasets.labels import is_ambiguous
from enginear.messages import Message
from enginear.model.model import Model
from enginear.text import printable, quoted


def info(model_file: ModelFile, as_json: Json = False) -> None:
    """Show what a model knows, what it can be trusted for, and its recipe."""
    model = enginear.load(model_file)
    if as_json:
        say_json(
            {
                "labels": model.labels,
                "healthy_labels": model.healthy_labels,
                "sisters": [{"name": one.name, "faults": one.faults} for one in model.sisters],
                "recipe": asdict(model.recipe),
                **asdict(model.summary),
            }
        )
        return
    show_summary(model)
    settings = asdict(model.recipe)
    say(f"\nRecipe: {settings.pop('name')}", style="bold")
    for section, values in settings.items():
        paragraph(", ".join(f"{key} = {value}" for key, value in values.items()), bullet=f"  [{section}] ")


def _healthy_phrase(model: Model) -> str:
    if not model.healthy_labels:
        return "No label is marked as healthy, so no verdict will be OK. Name one with `train --healthy`."
    phrase = f"Treated as healthy: {quoted(model.healthy_labels)}."
    if unclear := [x for x in model.labels if x not in model.healthy_labels and is_ambiguous(x)]:
        phrase += f" Treated as a fault: {quoted(unclear)}. If that is wrong, use `train --healthy`."
    return phrase


def show_summary(model: Model) -> None:
    summary = model.summary
    naming = len(summary.conditions) > 1
    conditions = table("Condition", "Recordings", "Sound", *(["Held out, right", "Confused with"] * naming))
    for c in summary.conditions:
        confused = ", ".join(
            f"{x.taken_for} ({x.n_recordings})" for x in summary.confusions if x.label == c.label
        )
        tested = [f"{c.n_right} of {c.n_held_out}" if c.n_held_out else "untested", printable(confused)]
        conditions.add_row(printable(c.label), str(c.n_recordings), f"{c.sound_s:.0f} s", *(tested * naming))
    console().print(conditions)
    say()
    paragraph(_healthy_phrase(model))
    for sister in model.sisters:
        paragraph(Message("sister-faults", name=sister.name, faults=sister.faults))
    paragraph(summary.trust)
    if summary.limit:
        paragraph(Message("limit-chosen", limit=summary.limit))
    for heading, lines in (
        ("Check", (*model.notes, *summary.warnings)),
        ("What to record next", summary.advice),
    ):
        if lines:
            say(f"\n{heading}:", style="bold")
        for line in lines:
            paragraph(line, bullet="  - ")
