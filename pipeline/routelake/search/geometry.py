"""Plane geometry of routes, shared by the metrics and by the searches that they guide."""

import math

from routelake.problem.distances import Floats
from routelake.search.compiler import inlined

Point = tuple[float, float]


@inlined
def edges_cross(xy: Floats, a: int, b: int, c: int, d: int) -> bool:
    """Whether edges a-b and c-d cross properly. Edges that only touch or overlap do not."""
    return segments_cross(point(xy, a), point(xy, b), point(xy, c), point(xy, d))


@inlined
def segments_cross(a: Point, b: Point, c: Point, d: Point) -> bool:
    """`edges_cross`, for points."""
    return (_turn(a, b, c) * _turn(a, b, d) < 0) & (_turn(c, d, a) * _turn(c, d, b) < 0)


@inlined
def point(xy: Floats, node: int) -> Point:
    return xy[node, 0], xy[node, 1]


@inlined
def offset_from_axis(xy: Floats, node: int, centre_x: float, centre_y: float) -> float:
    """Signed distance of a node from the line through the depot and a centre; 0 if they meet."""
    east, north = centre_x - xy[0, 0], centre_y - xy[0, 1]
    reach = math.sqrt(east * east + north * north)
    if reach == 0:
        return 0.0
    return (east * (xy[node, 1] - xy[0, 1]) - north * (xy[node, 0] - xy[0, 0])) / reach


@inlined
def _turn(tail: Point, head: Point, other: Point) -> float:
    return (head[0] - tail[0]) * (other[1] - tail[1]) - (head[1] - tail[1]) * (other[0] - tail[0])
