"""Distance conventions: how two positions become the length of an edge."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

EARTH_RADIUS_KM = 6371.0088


class Convention(StrEnum):
    """The rule that gives an instance its edge lengths."""

    ROUND = "round"
    EXACT = "exact"
    TRUNC1 = "trunc1"
    CEIL = "ceil"
    FLOOR = "floor"
    GREAT_CIRCLE = "great-circle"
    EXPLICIT = "explicit"


def lengths_between(tails: Floats, heads: Floats, convention: Convention) -> Floats:
    """Lengths between positions, which broadcast over all axes but the last.

    Under `GREAT_CIRCLE` a position is (longitude, latitude) in degrees and lengths are kilometres.
    """
    if convention is Convention.GREAT_CIRCLE:
        return _great_circle(np.radians(tails), np.radians(heads))
    east, north = tails[..., 0] - heads[..., 0], tails[..., 1] - heads[..., 1]
    straight = np.sqrt(east * east + north * north)
    match convention:
        case Convention.EXACT:
            return straight
        case Convention.ROUND:
            return np.floor(straight + 0.5)
        case Convention.TRUNC1:
            return np.floor(straight * 10) / 10
        case Convention.CEIL:
            return np.ceil(straight)
        case Convention.FLOOR:
            return np.floor(straight)
    raise ValueError(f"{convention} distances do not come from positions")


def _great_circle(tails: Floats, heads: Floats) -> Floats:
    # The haversine form works on differences, so two stops at one place are exactly 0 apart.
    half_sines = np.sin((heads - tails) / 2) ** 2
    haversine = (
        half_sines[..., 1] + np.cos(tails[..., 1]) * np.cos(heads[..., 1]) * half_sines[..., 0]
    )
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1.0)))


def project(degrees: Floats) -> Floats:
    """Map (longitude, latitude) to kilometres east and north of the first point.

    The projection is azimuthal equidistant: distances and bearings from the depot stay true.
    """
    radians = np.radians(degrees)
    east_of_centre, latitude = radians[:, 0] - radians[0, 0], radians[:, 1]
    bearing = np.arctan2(
        np.sin(east_of_centre) * np.cos(latitude),
        np.cos(latitude[0]) * np.sin(latitude)
        - np.sin(latitude[0]) * np.cos(latitude) * np.cos(east_of_centre),
    )
    reach = _great_circle(radians[0], radians)
    return np.column_stack([reach * np.sin(bearing), reach * np.cos(bearing)])
