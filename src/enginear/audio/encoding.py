"""Detect the encoding of text that a spreadsheet or an acquisition program saved."""

import re

# Runs of numbers, which would outweigh the few words in the detection.
_SAMPLES = re.compile(rb"[-+\d.,:;|eE\s]{40,}")


def text_encoding(content: bytes) -> str:
    import chardet  # slow to import

    words = _SAMPLES.sub(b"\n", content)
    return chardet.detect(words, max_bytes=len(words) or 1)["encoding"] or "utf-8"
