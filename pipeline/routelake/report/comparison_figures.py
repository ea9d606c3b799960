"""Figures that compare solvers: convergence curves, and differences with their intervals."""

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from routelake.report.findings import Finding, Findings, counted
from routelake.report.picture import WIDTH, Picture, short
from routelake.report.style import INK, MUTED, PALETTE

_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^vPX*"
_MOST_PAIRS = 10

_CURVES = """
select
    label, any_value(time_unit), any_value(count),
    list([time, gap_percent, coalesce(low, gap_percent), coalesce(high, gap_percent)] order by step)
from convergence
where study = ? and experiment = ?
group by label
"""


def convergence_picture(
    lake: DuckDBPyConnection, study: str, experiment: str, ranking: list[str]
) -> Picture | None:
    """The leading solvers' mean gaps over time, or None if nothing was timed."""
    rows = lake.execute(_CURVES, [study, experiment]).fetchall()
    points = {label: np.array(curve).T for label, _, _, curve in rows}
    curves = {label: points[label] for label in [r for r in ranking if r in points][: len(PALETTE)]}
    if not curves:
        return None
    _, time_unit, count, _ = rows[0]
    caption = (
        f"Mean gap of the best solution so far, with its 95% interval, on the same "
        f"{counted(count, 'instance')} throughout. A curve starts once all its runs have "
        "a solution."
    )
    if any(curve.shape[1] == 1 for curve in curves.values()):
        caption += " A lone mark is a solver that tells only its result."
    if left_out := len(ranking) - len(curves):
        caption += f" Not drawn: {counted(left_out, 'solver')}."
    return Picture.of(convergence_figure(curves, time_unit), "Convergence", caption)


def convergence_figure(curves: dict[str, np.ndarray], time_unit: str) -> Figure:
    """Each curve has the rows time, gap, low and high."""
    figure = Figure(figsize=(WIDTH, 3.4 + 0.2 * len(curves)))
    axes = figure.add_subplot(xscale="log", xlabel=f"Time ({time_unit})", ylabel="Mean gap (%)")
    lines = []
    for number, (times, gaps, lows, highs) in enumerate(curves.values()):
        colour = PALETTE[number]
        axes.fill_between(times, lows, highs, color=colour, alpha=0.14, linewidth=0)
        axes.vlines(times[-1], lows[-1], highs[-1], color=colour, linewidth=1)
        dashes = _DASHES[number % len(_DASHES)] if len(times) > 1 else "none"
        lines += axes.plot(
            times, gaps, color=colour, linestyle=dashes, marker=_MARKERS[number], markevery=[-1]
        )

    gaps = np.concatenate([curve[1] for curve in curves.values()])
    if gaps.min() > 0 and gaps.max() > 8 * gaps.min():
        # An interval may reach below 0, so the limits come from the means.
        axes.set(yscale="log", ylim=(gaps.min() / 2, gaps.max() * 1.5))
        axes.yaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if gaps.max() < 300 * gaps.min() else (1,))
        )
    else:
        bottom, top = axes.get_ylim()
        axes.set_ylim(bottom=max(bottom, min(gaps.min(), 0) - 0.03 * abs(top)))
    times = np.concatenate([curve[0] for curve in curves.values()])
    if times.max() < 10 * times.min():
        axes.set_xlim(times.min() / 2, times.max() * 2)
    if times.max() < 100 * times.min():
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(
            FuncFormatter(lambda number, _: f"{number:zg}".replace("-", "\N{MINUS SIGN}"))
        )
        axis.set_minor_formatter(NullFormatter())
    axes.grid(True)
    labels = [short(label) for label in curves]
    columns = 2 if max(map(len, labels)) <= 20 else 1
    figure.legend(lines, labels, loc="outside lower center", ncols=columns, handlelength=3)
    return figure


def difference_picture(findings: Findings, pairs: list[tuple[str, str]]) -> Picture | None:
    """Paired differences in mean gap, or None if there is none."""
    differences = [row for pair in pairs if (row := findings.get("gap_difference", *pair))]
    shown = sorted(differences, key=lambda row: row.value or 0)[:_MOST_PAIRS]
    if not shown:
        return None
    labels = [f"{short(row.subject)}\nagainst {short(row.against or '')}" for row in shown]
    figure = interval_figure(labels, shown, "Gap difference (percentage points)")
    figure.axes[0].axvline(0, color=INK, linewidth=0.8)
    caption = (
        "Paired difference in mean gap, with its 95% interval, on the instances that both solved. "
        "Left of the line is better; an interval that crosses it shows no clear difference."
    )
    return Picture.of(figure, "Against the yardsticks", caption)


def interval_figure(labels: list[str], rows: list[Finding], axis_label: str) -> Figure:
    """A dot with whiskers for each finding, the first on top."""
    figure = Figure(figsize=(WIDTH, 0.9 + 0.5 * len(rows)))
    axes = figure.add_subplot()
    figure.supxlabel(axis_label, fontsize="medium", x=0.98, ha="right")
    for place, row in enumerate(rows):
        if row.low is not None and row.high is not None:
            axes.hlines(place, row.low, row.high, color=PALETTE[0], linewidth=2)
        axes.plot(row.value or 0, place, "o", color=PALETTE[0])
    axes.set_yticks(range(len(rows)), labels, fontsize="small")
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0, color=MUTED)
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")
    return figure
