"""The language of each request, and the catalogues as a module of the app's script."""

import hashlib
import json
import re
from functools import cache

from fastapi import Request, Response
from starlette.requests import HTTPConnection

from enginear.messages.languages import ENGLISH, Language, find_language, translated_codes
from enginear.messages.translation import Translation

SCRIPT_PATH = "/js/catalogues.js"
_WISH = re.compile(r"\s*([A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,3})\s*(?:;\s*q=([01](?:\.\d*)?))?\s*")


def language_of(request: HTTPConnection) -> Language:
    """Choose by `?lang=`, for links, which cannot set a header, then by Accept-Language, then English."""
    asked = request.query_params.get("lang") or request.headers.get("accept-language", "")
    wishes = [(wish[1], float(wish[2] or 1)) for wish in map(_WISH.fullmatch, asked.split(",")) if wish]
    tags = [tag for tag, weight in sorted(wishes, key=lambda wish: -wish[1]) if weight]
    return next(filter(None, map(find_language, tags)), ENGLISH)


def catalogues(request: Request) -> Response:
    """Send every language at once, so that a person can change the language while offline."""
    content, headers = script()
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, media_type="text/javascript", headers=headers)


@cache
def script() -> tuple[bytes, dict[str, str]]:
    """Return the catalogues as a JavaScript module, and its headers."""
    each = {code.replace("_", "-"): Translation(code).for_script() for code in translated_codes()}
    content = f"export default {json.dumps(each, ensure_ascii=False, separators=(',', ':'))};\n".encode()
    return content, {"ETag": f'"{hashlib.sha256(content).hexdigest()[:32]}"'}
