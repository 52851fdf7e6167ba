"""A bearing's designation or its maker's fault orders, as people type them."""

import re

from enginear.errors import BadOption
from enginear.messages import Message

# Balls, ball diameter and pitch diameter in mm. docs/reference/explain.md gives the source of each.
GEOMETRIES = {
    "608": (7, 3.969, 14.7),
    "6000": (7, 4.762, 18.0),
    "6001": (8, 4.762, 20.0),
    "6002": (9, 4.762, 23.5),
    "6003": (10, 4.762, 26.0),
    "6004": (9, 6.35, 31.0),
    "6005": (10, 6.35, 36.0),
    "6006": (11, 7.144, 42.5),
    "6200": (7, 5.556, 20.0),
    "6201": (7, 5.953, 22.0),
    "6202": (8, 5.953, 25.3),
    "6203": (8, 6.746, 28.5),
    "6204": (8, 7.938, 33.5),
    "6205": (9, 7.94, 39.04),
    "6206": (9, 9.525, 46.0),
    "6207": (9, 11.112, 53.5),
    "6208": (9, 11.906, 60.0),
}
_MAKERS = "SKF|FAG|INA|NSK|NTN|SNR|KOYO|JTEKT|NACHI|TIMKEN|GMN|ZKL|NKE|NMB|RHP|KBC|ZWZ|HRB|C&U|SCHAEFFLER"
# Suffixes for seals, shields and clearance do not change the geometry. Prefixes can.
_DEEP_GROOVE = re.compile(rf"(?:(?:{_MAKERS})[ -]*)?(608|6\d\d\d)(?:2[RZ].*|\D.*)?")
_DESIGNATION = re.compile(r"(?=.*\d)(?=.*[A-Z]|\d{3}|\d\d/)[\w &/.,+*()#\u2010-\u2015-]{2,60}")
_ORDER = re.compile(r"(BPFO|BPFI|FTF|(?:2X?)?BSF)\s*[=: ]\s*(\d+(?:[.,]\d+(?!X?BSF))?|\.\d+)X?[\s,;]*")
_HIGHEST_ORDER = 60.0  # a higher figure must be in hertz or cycles a minute, and not an order


def is_designation(text: str) -> bool:
    return bool(_DESIGNATION.fullmatch(text.strip().upper()))


def known_geometry(designation: str) -> tuple[int, float, float] | None:
    named = _DEEP_GROOVE.fullmatch(designation.strip().upper())
    return GEOMETRIES.get(named[1]) if named else None


def names_orders(text: str) -> bool:
    return bool(re.search("BPF|BSF|FTF|=", text.upper()))


def typed_orders(text: str) -> dict[str, float]:
    """Parse orders such as `BPFO=3.05,BPFI=4.95`. Some sheets give twice BSF, which is written `2xBSF`."""
    typed = text.strip().upper()
    pairs = _ORDER.findall(typed)
    orders = {
        name.lstrip("2X"): float(figure.replace(",", ".")) / (2 if name[0] == "2" else 1)
        for name, figure in pairs
    }
    if _ORDER.sub("", typed) or len(orders) < len(pairs):
        raise BadOption(Message("bad-orders", typed=text))
    is_in_range = all(
        0.2 < order < 0.8 if name == "FTF" else 1 < order < _HIGHEST_ORDER for name, order in orders.items()
    )
    if not is_in_range or orders.get("BPFO", 0) > orders.get("BPFI", _HIGHEST_ORDER):
        raise BadOption(Message("impossible-orders", typed=text))
    return orders
