"""Pack the missing runs into a few jobs of about equal length, and freeze their manifests."""

import heapq
import math
import uuid

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from routelake.lake.parts import write_part
from routelake.solvers.registry import BUILT_IN
from routelake.study.plan import Plan, Shard
from routelake.study.wanted import Database

_SHORTEST_SECONDS = 2.0
"""A shorter shard would spend more time starting than it saves."""

_BASE_MEMORY_MB = 1000
_BYTES_PER_CUSTOMER = 8000
_DENSE_SOLVERS = ("ortools", "pyvrp", "hgs", "ails")
_DENSE_BYTES_PER_PAIR = 130
_LARGEST_DENSE = 10_000


def shard_count(seconds: float, target_seconds: float, width: int) -> int:
    """Enough shards to keep each near the target, in full rounds of `width` where that pays."""
    needed = math.ceil(seconds / target_seconds)
    full_rounds = math.ceil(needed / width) * width
    return max(needed, min(full_rounds, int(seconds / _SHORTEST_SECONDS)), 1)


def balance(seconds: NDArray[np.float64], count: int) -> NDArray[np.int64]:
    """A shard for each piece of work: the longest first, each to the emptiest shard."""
    loads = [(0.0, shard) for shard in range(count)]
    shards = np.empty(len(seconds), dtype=np.int64)
    for piece in np.argsort(-seconds, kind="stable").tolist():
        load, shard = loads[0]
        heapq.heapreplace(loads, (load + seconds[piece], shard))
        shards[piece] = shard
    return shards


def freeze_shards(database: Database, plan: Plan, phase: str, seconds: float) -> list[Shard]:
    """Write a manifest for each shard of the table `missing`."""
    count = shard_count(seconds, plan.study.jobs.minutes * 60, plan.width)
    fair_share = 1.01 * seconds / count
    # An instance's runs stay together. If they would overfill a shard they are split by seed,
    # which keeps timed rivals on one machine; counted runs are split one by one.
    database.execute(f"""
        create or replace table pieces as
        select *, dense_rank() over (order by instance_key, cut) - 1 as piece from (
            select *, case
                when sum(seconds) over (partition by instance_key) <= {fair_share} then ''
                when budget_seconds is not null then repeat::text
                else run_key
            end as cut
            from missing
        )""")
    lengths = database.sql("select sum(seconds) as s from pieces group by piece order by piece")
    shards = balance(lengths.fetchnumpy()["s"], count)
    database.register("placed", pa.table({"piece": np.arange(len(shards)), "shard": shards}))
    # The rivals take turns at going first, so that none always meets a cold cache.
    database.execute("""
        create or replace table ordered as
        with turns as (
            select
                *,
                row_number() over (partition by instance_key, repeat order by variant) as turn,
                count(*) over (partition by instance_key, repeat) as rivals
            from pieces join placed using (piece)
        )
        from turns order by shard, source, position, repeat, (turn + position + repeat) % rivals""")
    totals = database.sql("""
        select shard, count(*), sum(seconds), max(customers), list(distinct solver)
        from ordered join variants using (variant) group by shard order by shard""").fetchall()

    # New names for each plan, so that a job left over from a killed run finds its manifest gone.
    stamp, frozen = uuid.uuid4().hex[:8], []
    for number, runs, shard_seconds, customers, solvers in totals:
        memory = plan.study.jobs.memory_mb or _memory_mb(customers, solvers)
        frozen.append(Shard(f"{stamp}-{number + 1}", runs, shard_seconds, memory))
        manifest = database.sql(f"""
            select run_key, instance_key, source, position, variant, seed, budget_seconds
            from ordered where shard = {number}""").to_arrow_table()
        write_part(plan.shard_file(phase, frozen[-1].name, "manifest"), manifest)
    return frozen


def _memory_mb(customers: int, solvers: list[str]) -> int:
    """Peers, and perhaps users' solvers, hold several matrices of all pairs of nodes."""
    is_dense = any(name in _DENSE_SOLVERS or name not in BUILT_IN for name in solvers)
    pairs = min(customers, _LARGEST_DENSE) ** 2
    size = pairs * (_DENSE_BYTES_PER_PAIR if is_dense else 8) + customers * _BYTES_PER_CUSTOMER
    return _BASE_MEMORY_MB + size // 10**6
