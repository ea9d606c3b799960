"""Pack the missing runs into a few jobs of about equal length, and freeze their manifests."""

import heapq
import math
import uuid

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from routelake.lake.parts import write_part
from routelake.study.plan import Plan, Shard
from routelake.study.wanted import Database

_SHORTEST_SECONDS = 2.0
"""A shorter shard would spend more time starting than it saves."""

_BASE_MEMORY_MB = 1000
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
    # An instance's runs stay together. If they would overfill a shard they are split by seed,
    # which keeps timed rivals on one machine; counted runs are split one by one.
    database.execute(f"""
        create or replace table pieces as
        select *, dense_rank() over (order by instance_key, cut) - 1 as piece from (
            select *, case
                when sum(seconds) over (partition by instance_key) <= {seconds / count} then ''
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
        select * from pieces join placed using (piece)
        order by
            shard, source, position, repeat,
            (row_number() over (partition by instance_key, repeat order by variant) + position + repeat)
                % count(*) over (partition by instance_key, repeat)""")
    totals = database.sql("""
        select shard, count(*), sum(seconds), max(customers)
        from ordered group by shard order by shard""").fetchall()

    # New names for each plan, so that a job left over from a killed run finds its manifest gone.
    stamp, frozen = uuid.uuid4().hex[:8], []
    for number, runs, shard_seconds, customers in totals:
        memory = plan.study.jobs.memory_mb or _memory_mb(customers)
        frozen.append(Shard(f"{stamp}-{number + 1}", runs, shard_seconds, memory))
        manifest = database.sql(f"""
            select run_key, instance_key, source, position, variant, seed, budget_seconds
            from ordered where shard = {number}""").to_arrow_table()
        write_part(plan.shard_file(phase, frozen[-1].name, "manifest"), manifest)
    return frozen


def _memory_mb(customers: int) -> int:
    """Room for a few dense matrices, up to the size at which no solver builds them."""
    return _BASE_MEMORY_MB + (24 * min(customers, _LARGEST_DENSE) ** 2 + 8000 * customers) // 10**6
