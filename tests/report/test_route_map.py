from dataclasses import replace

import pytest

from routelake.problem.distances import Convention
from routelake.problem.errors import InputError
from routelake.problem.solution import Solution
from routelake.report.route_map import route_map, save_route_map

BEST = Solution.of([[1, 2], [3, 4]])


def test_every_edge_is_drawn(cross):
    legs, bodies = route_map(cross.plane, BEST).axes[0].collections
    assert sorted(line.tolist() for line in bodies.get_segments()) == [
        [[-10, 0], [0, -10]],
        [[10, 0], [0, 10]],
    ]
    assert [[10, 0], [0, 0], [0, 10]] in [line.tolist() for line in legs.get_segments()]


def test_the_title_gives_the_cost_and_a_name_is_not_read_as_a_formula(cross, tmp_path):
    save_route_map(replace(cross, name=r"$\nonsense{$ costs"), BEST, tmp_path / "map.SVG")
    assert "cost 68, routes 2, distances round" in (tmp_path / "map.SVG").read_text()


def test_a_map_that_cannot_be_drawn_is_refused(cross, tmp_path):
    with pytest.raises(InputError, match="image type"):
        save_route_map(cross, BEST, tmp_path / "map.sol")
    bare = replace(
        cross, coordinates=None, matrix=cross.full_matrix(), distances=Convention.EXPLICIT
    )
    with pytest.raises(InputError, match="no coordinates"):
        save_route_map(bare, BEST, tmp_path / "map.png")
