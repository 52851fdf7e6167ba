"""Remake the generated tables in the docs from the code. tests/test_docs.py fails when one is stale.

python docs/tables.py
"""

import ast
import inspect
import json
import re
from collections import defaultdict
from dataclasses import fields
from itertools import pairwise
from pathlib import Path

from fastapi import FastAPI

import enginear
from enginear.recipe import DEFAULT, PAPER
from enginear.service.web.app import api_router

PAGES = sorted(Path(__file__).parent.rglob("*.md"))
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
Rows = list[list[str]]


def library() -> Rows:
    """Each public name, with the first line of its docstring."""
    names = sorted(enginear.__all__, key=str.lower)
    rows = [[f"`{name}`", inspect.getdoc(getattr(enginear, name)).splitlines()[0]] for name in names]
    return [["In `enginear`", "Purpose"], *rows]


def recipes() -> Rows:
    """Each setting, with the docstring below it in recipe.py and its value in both recipes."""
    rows = [["Setting", "Meaning", "`default`", "`paper`"]]
    for name in [field.name for field in fields(DEFAULT) if field.name != "name"]:
        sections = [getattr(recipe, name) for recipe in (DEFAULT, PAPER)]
        meanings = _field_docstrings(type(sections[1])) | _field_docstrings(type(sections[0]))
        for setting in dict.fromkeys(field.name for section in sections for field in fields(section)):
            values = [json.dumps(getattr(one, setting)) if hasattr(one, setting) else "" for one in sections]
            rows.append([f"`{name}.{setting}`", meanings[setting], *(x.removesuffix(".0") for x in values)])
    return rows


def _field_docstrings(section: type) -> dict[str, str]:
    body = ast.parse(inspect.getsource(section)).body[0].body
    return {
        field.target.id: " ".join(below.value.value.split())
        for field, below in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }


def routes() -> Rows:
    """Every path of the API with its methods, grouped by its tag."""
    app = FastAPI()
    app.include_router(api_router())
    groups = defaultdict(list)
    for path, methods in sorted(app.openapi()["paths"].items()):
        short = re.sub(r"{\w+_id}", "{id}", path.removeprefix("/api/v1"))
        group = next(iter(methods.values()))["tags"][0]
        groups[group.capitalize()].append(f"`{','.join(methods).upper()} {short}`")
    return [["Subject", "Routes"], *([group, "<br>".join(paths)] for group, paths in sorted(groups.items()))]


def refreshed(text: str) -> str:
    """A page's text, with each of its generated tables made again."""

    def table(found: re.Match[str]) -> str:
        head, *rows = {"library": library, "recipes": recipes, "routes": routes}[found[2]]()
        lines = [f"| {' | '.join(row)} |" for row in (head, *rows)]
        lines.insert(1, "|---" * len(head) + "|")
        return "\n".join([found[1], *lines, "", found[3]])

    return GENERATED.sub(table, text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
