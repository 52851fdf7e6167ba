"""Figures for reports, in one style.

with drawing(height_in=2.5) as figure:
    figure.subplots().plot(times_s, levels_db)
    return embedded(figure)  # for <img src="...">
"""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.text import Text

from enginear.messages import reader_language
from enginear.report.page import data_uri
from enginear.text import printable

# The same colours as in base.html.
INK, MUTED, RULE = "#1c2430", "#5b6675", "#d9dee5"
ACCENT, GOOD, WARN, BAD = "#1f5fa8", "#1d7044", "#96600a", "#b3261e"
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#8c6d31")

_STYLE = {
    "svg.fonttype": "none",  # the browser draws the text, so it can show any alphabet that it has a font for
    "svg.hashsalt": "enginear",  # the same figure gives the same bytes
    "text.parse_math": False,  # a logarithmic axis then needs a plain formatter, such as ScalarFormatter
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "grid.color": RULE,
    "legend.frameon": False,
}
_DRAWING = threading.RLock()  # matplotlib's settings and font cache belong to the whole process
_TICK_LABEL = re.compile(r">\u2212?\d+\.\d+</text>")


@contextmanager
def drawing(*, width_in: float = 8.0, height_in: float = 2.8) -> Iterator[Figure]:
    """Yield a blank figure. Draw it and call `embedded` inside the block, which locks out other threads."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield Figure(figsize=(width_in, height_in), layout="constrained")


def embedded(figure: Figure) -> str:
    """Return the figure as an SVG data URI, with the reader's decimal sign in its tick labels."""
    svg = io.StringIO()
    for text in figure.findobj(Text):
        text.set_text("\n".join(map(printable, text.get_text().split("\n"))))
    # Tick labels are set again while saving, so pass users' text through `printable` before making ticks.
    figure.savefig(svg, format="svg", dpi=130, metadata={"Date": None, "Creator": None})
    local = _TICK_LABEL.sub(lambda label: reader_language.get().number(label[0]), svg.getvalue())
    return data_uri(local.encode(), "image/svg+xml")
