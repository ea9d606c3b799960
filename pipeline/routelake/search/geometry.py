"""Plane geometry of routes, shared by the metrics and by the searches that they guide."""

import math

from routelake.problem.distances import Floats
from routelake.search.compiler import inlined


@inlined
def edges_cross(xy: Floats, a: int, b: int, c: int, d: int) -> bool:
    """Whether edges a-b and c-d cross properly. Edges that only touch or overlap do not."""
    return (_turn(xy, a, b, c) * _turn(xy, a, b, d) < 0) & (
        _turn(xy, c, d, a) * _turn(xy, c, d, b) < 0
    )


@inlined
def offset_from_axis(xy: Floats, node: int, centre_x: float, centre_y: float) -> float:
    """Signed distance of a node from the line through the depot and a centre; 0 if they meet."""
    east, north = centre_x - xy[0, 0], centre_y - xy[0, 1]
    reach = math.sqrt(east * east + north * north)
    if reach == 0:
        return 0.0
    return (east * (xy[node, 1] - xy[0, 1]) - north * (xy[node, 0] - xy[0, 0])) / reach


@inlined
def _turn(xy: Floats, tail: int, head: int, node: int) -> float:
    east, north = xy[head, 0] - xy[tail, 0], xy[head, 1] - xy[tail, 1]
    return east * (xy[node, 1] - xy[tail, 1]) - north * (xy[node, 0] - xy[tail, 0])
