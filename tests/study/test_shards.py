import itertools
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lakes import SHUFFLED, Bench, group
from routelake.lake.parts import read_part
from routelake.problem.errors import InputError
from routelake.problem.solution import Solution
from routelake.study import solving
from routelake.study.measuring import walks_of
from routelake.study.shards import balance, shard_count
from routelake.study.wiring import growing

RIVALS = [SHUFFLED | {"grid": {"stops": [1, 2, 3]}}]


def manifests(plan):
    files = (plan.shard_file("plain", name, "manifest") for name in plan.shards("plain"))
    return [read_part(file).to_pylist() for file in files]


@pytest.mark.parametrize(
    ("seconds", "width", "expected"),
    [(1, 2, 1), (30, 1, 1), (30, 2, 2), (601, 2, 2), (1201, 2, 4), (9, 64, 4), (36_000, 4, 60)],
)
def test_shards_are_few_and_fill_the_cores(seconds, width, expected):
    assert shard_count(seconds, 600, width) == expected


@given(st.lists(st.floats(0.001, 100), min_size=1, max_size=40), st.integers(1, 5))
def test_no_shard_exceeds_another_by_more_than_one_piece(seconds, count):
    loads = np.bincount(balance(np.array(seconds), count), seconds, minlength=count)
    assert loads.max() - loads.min() <= max(seconds) + 1e-9


def test_timed_rivals_share_a_shard_and_take_turns_at_going_first(tmp_path):
    bench = Bench(tmp_path).write(count=6, solvers=RIVALS, budget={"seconds": 99.9})
    plan = bench.plan(cores=2)
    assert bench.news[-1] == "Study study: 36 of 36 runs remain, about 1 CPU-hours."
    assert [shard.runs for shard in plan.shards("plain").values()] == [6, 6, 6, 6, 6, 6]
    first = Counter()
    for manifest in manifests(plan):
        assert len({run["instance_key"] for run in manifest}) == 1
        for _, rivals in itertools.groupby(manifest, lambda run: run["seed"]):
            variants = [run["variant"] for run in rivals]
            assert sorted(variants) == [0, 1, 2]
            first[variants[0]] += 1
    assert first == {0: 4, 1: 4, 2: 4}


def test_one_long_instance_is_split_by_seed_but_never_between_rivals(tmp_path):
    plan = (
        Bench(tmp_path).write(count=1, seeds=4, solvers=RIVALS, budget={"seconds": 5}).plan(cores=2)
    )
    assert [sorted(Counter(run["seed"] for run in m).values()) for m in manifests(plan)] == [
        [3, 3],
        [3, 3],
    ]


def test_resources_follow_the_shard_and_double_on_retry(tmp_path):
    def shard(customers, seconds):
        bench = Bench(tmp_path).write(
            seeds=1, budget={"seconds": seconds}, instances={"few": group(1, customers=customers)}
        )
        [only] = bench.plan().shards("plain").values()
        return only

    small, large = shard(8, 1), shard(3000, 3600)
    assert large.memory_mb > small.memory_mb + 1000
    assert small.minutes < 15 and large.minutes > 90
    assert [growing(lambda _: 10)(None, attempt) for attempt in (1, 2, 3)] == [10, 20, 40]


def test_a_job_left_over_from_an_older_plan_makes_no_runs(tmp_path):
    bench = Bench(tmp_path).write()
    old = bench.plan()
    [shard] = old.shards("plain")
    bench.plan()
    with pytest.raises(InputError, match="a newer run of the study"):
        solving.solve(old, "plain", shard)
    assert bench.calls() == {}


@given(st.lists(st.lists(st.lists(st.integers(1, 99), min_size=1), min_size=1), min_size=2))
def test_walks_from_arrow_equal_the_plain_ones(solutions):
    rows = pa.array(solutions, pa.list_(pa.list_(pa.int32()))).slice(1)
    expected = [Solution.of(routes).walk().tolist() for routes in solutions[1:]]
    assert [walk.tolist() for walk in walks_of(rows)] == expected
