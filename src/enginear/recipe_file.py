"""Find a recipe by name, or read one from a TOML file that overrides some settings of another."""

import os
from functools import partial
from pathlib import Path

from enginear.errors import BadRecipe
from enginear.messages import Message
from enginear.recipe import RECIPES, Recipe
from enginear.values import from_plain, read_toml, to_plain

RecipeName = str | os.PathLike[str] | Recipe


def find_recipe(name: RecipeName, *, events: bool = False, fixed_microphone: bool = False) -> Recipe:
    """The recipe of this name or in this file, adapted to the two options. Raises BadRecipe."""
    if isinstance(name, Recipe):
        recipe = name
    elif isinstance(name, str) and name in RECIPES:
        recipe = RECIPES[name]
    elif os.path.lexists(path := Path(name)):
        recipe = read_toml(path, partial(_overridden, name=path.stem), BadRecipe)
    else:
        raise BadRecipe(Message("no-such-recipe", name=str(path), names=", ".join(RECIPES)))
    recipe = recipe.for_events() if events else recipe
    return recipe.for_fixed_microphone() if fixed_microphone else recipe


def _overridden(overrides: dict[str, object], *, name: str) -> Recipe:
    base = overrides.pop("base", "default")
    if not isinstance(base, str) or base not in RECIPES:
        raise BadRecipe(Message("not-a-choice", name="`base`", choices=tuple(RECIPES)))
    plain = {**to_plain(RECIPES[base]), "name": name}
    for section, settings in overrides.items():
        old = plain.get(section)
        # Features of another kind share no settings with the base's.
        if (
            isinstance(old, dict)
            and isinstance(settings, dict)
            and settings.get("kind") in (None, old.get("kind"))
        ):
            settings = {**old, **settings}
        plain[section] = settings
    return from_plain(plain, Recipe)
