"""The encoding in which a spreadsheet or an acquisition program saved some text."""

import re

_SAMPLES = re.compile(rb"[-+\d.,:;|eE\s]{40,}")  # which would outweigh the few words of an export


def text_encoding(content: bytes) -> str:
    import chardet  # slow to import

    words = _SAMPLES.sub(b"\n", content)
    return chardet.detect(words, max_bytes=len(words) or 1)["encoding"] or "utf-8"
