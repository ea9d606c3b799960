"""The look that all figures share."""

from contextlib import AbstractContextManager
from typing import Any

import matplotlib

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255")
"""Colours by Okabe and Ito, then by Tol, that people with colour blindness can tell apart."""

INK = "#1f2933"
MUTED = "#66727f"
FAINT = "#dde2e7"

_SETTINGS: Any = {
    # A dollar sign in a user's name for a solver or an instance is not the start of a formula.
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "font.family": "sans-serif",
    "font.size": 10,
    "figure.constrained_layout.use": True,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "svg.hashsalt": "routelake",
}


def figure_style() -> AbstractContextManager[None]:
    """The settings to draw and save under. The caller's own come back afterwards."""
    return matplotlib.rc_context(_SETTINGS)
