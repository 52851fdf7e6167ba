"""Fill a template that extends base.html, and save it as one file."""

import base64
import io
from pathlib import Path

import jinja2
from markupsafe import Markup

from enginear.atomic import write_atomically
from enginear.errors import CannotWrite
from enginear.messages import reader_language, term, tr
from enginear.text import counted, printable

_TITLE_END = " · enginear</title>".encode()  # from base.html
_HEAD_BYTES = 16_384


def _shown(value: object) -> object:
    """Replace control characters and a file name's undecodable bytes, which HTML escaping lets through."""
    return printable(str(value)) if isinstance(value, str | Path) and not isinstance(value, Markup) else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("enginear.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["counted"] = counted
_TEMPLATES.globals |= {"tr": tr, "term": term}


def render(template: str, /, **context: object) -> str:
    """Return the page that a file in templates/ makes from the context."""
    return _TEMPLATES.get_template(template).render(
        context, language=reader_language.get().code.replace("_", "-")
    )


def check_replaceable(path: Path) -> None:
    """Raises CannotWrite if there is a file at the path, and it is not one of our reports."""
    try:
        is_regular = path.is_file()
        if not (is_regular or path.exists()):
            return
        with path.open("rb") if is_regular else io.BytesIO() as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise CannotWrite(f"{path} could not be checked: {error.strerror}. Choose another name.") from error
    if not is_regular or (head and _TITLE_END not in head):
        raise CannotWrite(f"{path} exists, and is not a report by enginear. Choose another name.")


def write_page(path: Path, html: str) -> None:
    check_replaceable(path)
    write_atomically(path, html.encode())


def data_uri(content: bytes, media_type: str) -> str:
    """Return a URI that holds the content itself, so that the page needs no other file."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
