"""Detect the encoding of text that a spreadsheet or an acquisition program saved."""

import re

# Unicode, the Windows code pages, and Excel's "CSV (Macintosh)" and "CSV (MS-DOS)". Rarer encodings are left
# out, because they win by chance on a short Western text.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "cp850"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5"),
)
_CLOSE = 0.6  # of the best score. In 336 generated Windows-1252 lists, that code page never scored less
# Runs of numbers, which would outweigh the few words in the detection.
_SAMPLES = re.compile(rb"[-+\d.,:;|eE\s]{40,}")


def likely_encodings(content: bytes) -> list[str]:
    """The encoding that fits best, and then any that fit nearly as well."""
    import chardet  # slow to import

    words = _SAMPLES.sub(b"\n", content)
    found = chardet.detect_all(
        words, ignore_threshold=True, max_bytes=len(words) or 1, include_encodings=_ENCODINGS
    )
    least = _CLOSE * found[0]["confidence"]
    return [one["encoding"] or "utf-8" for one in found if one["confidence"] >= least]


def text_encoding(content: bytes) -> str:
    return likely_encodings(content)[0]
