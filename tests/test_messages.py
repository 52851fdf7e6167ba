"""The source is read, so that a rare message is checked without being caused."""

import ast
import json
import pickle
import re
from collections import Counter
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from string import Formatter

import pytest

import enginear
from enginear import messages
from enginear.errors import UnreadableSound
from enginear.messages import CATALOGUE, Message, from_stored, in_app_words, to_stored
from enginear.messages.reading import REFUSALS

SOURCE = Path(enginear.__file__).parent


def calls():
    """The place, code and keywords of each Message or Refusal that is made from a literal code."""
    for path in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(ast.Name("Message" | "Refusal" as maker), [ast.Constant(code)], keywords):
                    place = f"{path.relative_to(SOURCE)}:{node.lineno}"
                    yield place, maker, code, {keyword.arg for keyword in keywords}


CALLS = list(calls())


def fields(code, *, in_app=False):
    return {name for _, name, _, _ in Formatter().parse(CATALOGUE[code].template(in_app=in_app)) if name}


def test_every_message_has_an_entry_with_its_fields():
    wrong = [
        (place, code) for place, _, code, given in CALLS if code not in CATALOGUE or fields(code) != given
    ]
    assert wrong == []


def test_every_refusal_is_of_one_kind():
    refused = {code for _, maker, code, _ in CALLS if maker == "Refusal"}
    assert sorted(refused) == sorted(code for refusals in REFUSALS.values() for code in refusals)


def test_no_entry_is_unused():
    migrations = "".join(path.read_text() for path in (SOURCE / "service/store/migrations").glob("*.py"))
    stored = set(re.findall(r'"code": "([a-z-]+)"', migrations))  # which they write as plain data
    stored.add("vouches-for")  # in the summaries of models that 0.2 trained
    assert CATALOGUE.keys() - {code for _, _, code, _ in CALLS} - REFUSALS.keys() - stored == set()


def test_no_code_is_defined_twice():
    codes = Counter(["text", *REFUSALS])
    for module in iter_modules(messages.__path__):
        # A dictionary would silently keep the last of two equal keys.
        tree = ast.parse(Path(import_module(f"{messages.__name__}.{module.name}").__file__).read_bytes())
        for table in (node for node in ast.walk(tree) if isinstance(node, ast.Dict)):
            pairs = zip(table.keys, table.values, strict=True)
            codes.update(key.value for key, value in pairs if key and isinstance(value, ast.Call))
    assert codes == Counter(CATALOGUE.keys())


def test_codes_are_plain_words():
    assert [code for code in CATALOGUE if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", code)] == []


def test_the_app_needs_no_value_that_the_terminal_lacks():
    assert [code for code in CATALOGUE if not fields(code, in_app=True) <= fields(code)] == []


def test_the_app_names_no_option_and_no_command():
    commands = "|".join(path.stem for path in (SOURCE / "cli").glob("[a-z]*.py"))
    option = re.compile(rf"--[a-z]|`enginear\b|\benginear ({commands})\b")
    shown = CATALOGUE.keys() - messages.bench.WORDINGS.keys() - messages.terminal.WORDINGS.keys()
    assert [code for code in shown if option.search(CATALOGUE[code].template(in_app=True))] == []


def stored(message):
    return from_stored(json.loads(json.dumps(to_stored(message), allow_nan=False)))


def pickled(message):
    return pickle.loads(pickle.dumps(UnreadableSound(message))).message


@pytest.mark.parametrize("copied", [stored, pickled])
def test_a_message_survives_with_those_inside_it(copied):
    doubt = Message("rates-disagree", low_hz=8000.0, high_hz=44_100.0)
    refused = Message("needs-rate", name="{rig}.csv", refusal=Message("rate-in-doubt", doubt=doubt))
    message = Message("sentences", sentences=(refused, Message("packets-skipped", n=2)))
    copy = copied(message)
    assert (copy, copy.code, to_stored(copy)) == (message, message.code, to_stored(message))
    assert "pass --rate" in copy
    assert in_app_words(copy) == (
        "{rig}.csv gives different sample rates, 8000 and 44100 Hz. Export the sound as WAV. "
        "Skipped 2 damaged packets of sound."
    )
