from hypothesis import given

from routelake.problem.solution import Solution
from routelake.search.chance import new_stream
from routelake.search.crossover import as_parent, cross
from search_cases import random_start, seeds
from solver_cases import scattered


def without(routes, customers):
    return set(Solution.of([c for c in route if c not in customers] for route in routes).routes)


@given(seeds)
def test_a_child_is_made_of_its_parents_routes_but_for_the_seam(seed):
    host, donor = (random_start(scattered(40), seed + k)[1] for k in (0, 1))
    walk, seam = cross(as_parent(host), as_parent(donor), new_stream(seed))
    visits = walk[walk > 0].tolist()
    assert len(visits) == len(set(visits))
    assert set(range(1, 41)) - set(visits) <= set(seam)
    child, *parents = (
        without(Solution.from_walk(w).routes, set(seam)) for w in (walk, host, donor)
    )
    assert child <= parents[0] | parents[1]


@given(seeds)
def test_a_patch_with_the_same_customers_is_taken_whole(seed):
    host = Solution.of([[1, 2, 3], [4, 5], [6, 7], [8, 9]]).walk()
    donor = Solution.of([[9, 8], [2, 1, 3], [7, 6], [4, 5]]).walk()
    walk, _ = cross(as_parent(host), as_parent(donor), new_stream(seed))
    assert sorted(Solution.from_walk(walk).routes) == [(2, 1, 3), (4, 5), (6, 7), (8, 9)]


def test_order_and_direction_of_routes_do_not_make_parents_differ():
    one, other = Solution.of([[1, 2, 3], [4]]), Solution.of([[4], [3, 2, 1]])
    assert cross(as_parent(one.walk()), as_parent(other.walk()), new_stream()) is None
