"""A solution drawn on its instance's plane."""

from os import PathLike
from pathlib import Path

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from routelake.problem.errors import InputError
from routelake.problem.instance import Instance
from routelake.problem.solution import Solution
from routelake.problem.verifier import verify
from routelake.report.style import INK, PALETTE, figure_style

_MOST_VECTOR_CUSTOMERS = 1000


def check_route_map(instance: Instance, path: str | PathLike[str]) -> None:
    """Refuse a map that cannot be drawn, so that a caller can find out before solving."""
    if instance.plane is None:
        raise InputError(f"{instance.name} has no coordinates, so its routes cannot be drawn")
    if Path(path).suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InputError("a map's name must end in an image type, such as .png, .svg or .pdf", path)


def save_route_map(instance: Instance, solution: Solution, path: str | PathLike[str]) -> None:
    """Draw the routes into an image file, of the type that its suffix names."""
    check_route_map(instance, path)
    cost = verify(instance, solution).cost
    summary = f"cost {cost:,.10g}, routes {len(solution.routes)}, distances {instance.distances}"
    assert instance.plane is not None
    with figure_style():
        figure = route_map(instance.plane, solution, inches=8)
        figure.suptitle(f"{instance.name}\n{summary}")
        figure.savefig(path, dpi=150)


def route_map(plane: np.ndarray, solution: Solution, inches: float = 4.6) -> Figure:
    """Routes in colour, with their legs to and from the depot faint, as those hide the shapes."""
    across, up = np.ptp(plane, axis=0)
    figure = Figure(figsize=(inches, inches * (max(up / across, 0.5) if up < across else 1)))
    axes = figure.add_subplot(aspect="equal")
    axes.set_axis_off()
    customers = len(plane) - 1
    width = float(np.clip(3 * inches / np.sqrt(customers), 0.25, 1.6))
    is_dense = customers > _MOST_VECTOR_CUSTOMERS

    routes = sorted(map(list, solution.routes), key=lambda route: _bearing(plane, route))
    colours = [PALETTE[number % len(PALETTE)] for number in range(len(routes))]
    legs = [plane[[route[0], 0, route[-1]]] for route in routes]
    bodies = [plane[route] for route in routes]
    for lines, thickness, alpha in [(legs, width / 2, 0.35), (bodies, width, 1.0)]:
        axes.add_collection(
            LineCollection(
                lines, colors=colours, linewidths=thickness, alpha=alpha, rasterized=is_dense
            )
        )
    dot = {"markersize": 2 * width, "markeredgewidth": 0, "color": INK}
    axes.plot(*plane[1:].T, "o", rasterized=is_dense, **dot)  # type: ignore[arg-type]
    axes.plot(*plane[0], "s", markersize=9, color=INK, markeredgecolor="white")
    return figure


def _bearing(plane: np.ndarray, route: list[int]) -> float:
    """Colouring routes in this order gives neighbours different colours."""
    east, north = plane[route].mean(axis=0) - plane[0]
    return float(np.arctan2(north, east))
