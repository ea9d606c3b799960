"""A figure as part of a page."""

import io
import warnings
from base64 import b64encode
from dataclasses import dataclass

import matplotlib
from matplotlib.figure import Figure

WIDTH = 4.8
"""Inches. Two figures fit side by side on a laptop, and one stays legible on a phone."""

_LONGEST_LABEL = 34


@dataclass(frozen=True)
class Picture:
    """An image as a data address. Shown by an `img` element, it can run and fetch nothing."""

    source: str
    title: str
    caption: str

    @classmethod
    def of(cls, figure: Figure, title: str, caption: str) -> "Picture":
        """Call this under `figure_style`."""
        drawing = io.BytesIO()
        with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
            # The browser sets the text, and has fonts for scripts that matplotlib lacks.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(drawing, format="svg", dpi=160, metadata={"Date": None, "Creator": None})
        return cls(
            f"data:image/svg+xml;base64,{b64encode(drawing.getvalue()).decode()}", title, caption
        )


def short(label: str) -> str:
    """A user's label, fit for an axis: without what XML forbids, and with a long middle cut."""
    label = "".join(sign if sign.isprintable() else " " for sign in label)
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"
