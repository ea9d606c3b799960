"""Figures about the models: accuracy beside its baseline, and SHAP values."""

import textwrap

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from routelake.report.findings import Finding, Findings, counted
from routelake.report.learning import EDGES, MODEL, MODELS, most_important
from routelake.report.outline import Outline
from routelake.report.picture import WIDTH, Picture, short
from routelake.report.style import INK, MUTED, PALETTE

_MOST_SETS = 8
_MOST_FEATURES = 8
_MOST_DOTS = 500
_SWARM_BINS = 60

_BAR_COLOURS = {MODEL: PALETTE[0], "linear-svm": PALETTE[5]}
_BASELINE_COLOUR = "#b4bcc4"
_LOW_TO_HIGH = LinearSegmentedColormap.from_list("values", [PALETTE[0], "#c9c4c0", PALETTE[1]])

_SHAP_SAMPLE = """
select feature, list(feature_value order by example, edge), list(shap_value order by example, edge)
from (
    select * from shap_values
    where study = ? and training_set = ? and list_contains(?, feature)
    qualify row_number() over (partition by feature order by hash(example, edge)) <= ?
)
group by feature
"""


def accuracy_pictures(findings: Findings, outline: Outline) -> list[Picture]:
    """Each kind of model beside its trivial baseline."""
    kinds = [
        (
            "accuracy",
            outline.training_sets[:_MOST_SETS],
            "Good or worse?",
            "Solutions judged right (%)",
        ),
        ("edge_recall", [EDGES], "Which edges?", "Edges of a good solution found (%)"),
    ]
    pictures = []
    for finding, names, title, axis_label in kinds:
        scores = [findings.get(finding, model, scope=name) for name in names for model in MODELS]
        if rows := [row for row in scores if row and row.value is not None]:
            caption = "On instances held out, with 95% intervals. Grey is the trivial baseline."
            if any(row.published is not None for row in rows):
                caption += " A diamond is the published figure."
            figure = score_figure(rows, axis_label, names_sets=len(names) > 1)
            pictures.append(Picture.of(figure, title, caption))
    return pictures


def score_figure(rows: list[Finding], axis_label: str, names_sets: bool) -> Figure:
    """A bar per model, grouped by training set."""
    sets = list(dict.fromkeys(row.scope for row in rows))
    places = [number + 1.0 * sets.index(row.scope) for number, row in enumerate(rows)]
    figure = Figure(figsize=(WIDTH, 1.0 + 0.24 * (places[-1] + 1 + names_sets)))
    axes = figure.add_subplot(xlim=(0, 100), xlabel=axis_label)
    for place, row in zip(places, rows, strict=True):
        colour = _BAR_COLOURS.get(row.subject, _BASELINE_COLOUR)
        axes.barh(place, 100 * (row.value or 0), color=colour)
        ink = "white" if row.subject == MODEL and (row.value or 0) > 0.15 else INK
        axes.text(1.5, place, row.figure, va="center", color=ink, fontsize="small")
        if row.low is not None and row.high is not None:
            axes.hlines(place, 100 * row.low, 100 * row.high, color=INK, linewidth=1.4)
        if row.published is not None:
            axes.plot(100 * row.published, place, "D", color=PALETTE[4], markeredgecolor=INK)
        if row.subject == MODEL and names_sets:
            axes.text(1.5, place - 0.85, short(row.scope or ""), va="center", weight="bold", size=9)
    axes.set_yticks(places, [MODELS[row.subject] for row in rows])
    axes.set_ylim(places[-1] + 0.7, -1.4 if names_sets else -0.7)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return figure


def shap_pictures(lake: DuckDBPyConnection, findings: Findings, outline: Outline) -> list[Picture]:
    """For each model, what its most important features add to its predictions."""
    pictures = []
    for name in [*outline.training_sets[:_MOST_SETS], EDGES]:
        if not (features := most_important(findings, name)[:_MOST_FEATURES]):
            continue
        rows = lake.execute(_SHAP_SAMPLE, [outline.name, name, features, _MOST_DOTS]).fetchall()
        dots = {feature: np.array(columns, dtype=float) for feature, *columns in rows}
        labels = [_feature_label(feature, outline.meanings.get(feature)) for feature in features]
        figure = shap_figure(labels, [dots[feature] for feature in features])
        thing, title = (
            ("edge", "an edge likely") if name == EDGES else ("solution", "a solution good")
        )
        caption = (
            f"Each row shows {counted(dots[features[0]].shape[1], thing)}, the most important "
            f"feature on top. A dot to the right pushes the model towards “good”; its colour is "
            f"the feature's value, or black for none. This shows what the model uses, not what "
            "causes quality."
        )
        title = f"What makes {title}" + ("" if name == EDGES else f": {name}")
        pictures.append(Picture.of(figure, title, caption))
    return pictures


def shap_figure(labels: list[str], dots: list[np.ndarray]) -> Figure:
    """A swarm per feature, from its rows of feature values and SHAP values."""
    figure = Figure(figsize=(WIDTH, 1.3 + 0.52 * len(labels)))
    axes = figure.add_subplot(xlabel="SHAP value (log-odds)")
    edges = np.histogram_bin_edges(np.concatenate([shap for _, shap in dots]), _SWARM_BINS)
    for place, (values, shap) in enumerate(dots):
        is_known = np.isfinite(values)
        low, high = np.percentile(values[is_known], [5, 95]) if is_known.any() else (0, 0)
        colours = _LOW_TO_HIGH((values - low) / (high - low) if high > low else values * 0 + 0.5)
        colours[~is_known] = (0, 0, 0, 1)
        heights = place + _swarm(np.digitize(shap, edges))
        axes.scatter(shap, heights, s=7, c=colours, linewidths=0, rasterized=True)
    axes.axvline(0, color=MUTED, linewidth=0.8, zorder=0)
    axes.set_yticks(range(len(labels)), labels, fontsize=8.5)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=5)
    key = figure.colorbar(ScalarMappable(cmap=_LOW_TO_HIGH), ax=axes, location="top", aspect=40)
    key.set_ticks([0.08, 0.92], labels=["low value", "high value"], fontsize="small")
    key.ax.tick_params(length=0)
    key.ax.set_frame_on(False)
    return figure


def _swarm(bins: np.ndarray) -> np.ndarray:
    """Offsets that stack the dots of each bin above and below their row in turn."""
    order = np.argsort(bins, kind="stable")
    ranks = np.empty(len(bins))
    ranks[order] = np.arange(len(bins)) - np.searchsorted(bins[order], bins[order])
    layers = np.ceil(ranks / 2) * (-1) ** ranks
    return 0.4 * layers / max(np.abs(layers).max(), 5)


def _feature_label(name: str, meaning: str | None) -> str:
    words = f"{short(name)}: {meaning}" if meaning else short(name)
    return "\n".join(map(short, textwrap.wrap(words, 32, max_lines=3, placeholder="…")))
