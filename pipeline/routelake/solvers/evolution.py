"""A small population of annealed solutions that trade patches of routes.

Separate runs of annealing settle well in different places, and crossover collects those places in
one solution. Each child is annealed briefly around its seam only.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from routelake.search.annealing import Annealer
from routelake.search.crossover import Parent, as_parent, cross
from routelake.search.fleet import without_surplus_routes
from routelake.search.network import Walk
from routelake.solvers.crew import Crew, Heats

_FOUNDING_SHARE = 0.5
_FOUNDER_LAST_HEAT = 0.15
_CHILD_HEATS = (0.35, 0.04)
_MUTANT_HEATS = (0.7, 0.04)
_MUTATION_CHANCE = 0.2
_MUTANT_SEEDS = 40
_SEAM_WIDTH = 5
_ITERATIONS_PER_SEED = 25
_MOST_CHILD_ITERATIONS = 15_000
_TWIN_SHARE = 0.1
_FAILURE_SHARE = 0.15
_PRICE_STEP = 0.1


class Member(NamedTuple):
    cost: int
    parent: Parent


class Child(NamedTuple):
    """A solution to anneal around some seeds, and the member that it hopes to replace."""

    host: int
    walk: Walk
    seeds: Walk
    heats: Heats


def evolve(crew: Crew, start: Walk, size: int, first_heat: float, seed: int) -> None:
    """Spend the budget on founding a population and breeding it. A warm start is a member too."""
    customers = np.arange(1, crew.encoding.network.customer_count + 1, dtype=np.int32)
    population = Population(crew, np.random.RandomState(seed), [])
    rounds = -(-size // len(crew.annealers))
    begun = crew.pacer.spent
    ends = np.linspace(begun, begun + (1 - begun) * _FOUNDING_SHARE, rounds + 1)[1:].tolist()
    for end in ends:
        population.found(start, customers, (first_heat, _FOUNDER_LAST_HEAT), end)
    if not population.members:
        # Feasibility is the hard part here, and one long run has the best chance of it.
        population.found(start, customers, (first_heat, _CHILD_HEATS[1]), 1.0)
    if crew.best_walk is not None and crew.best_cost is not None:
        population.admit(Member(crew.best_cost, as_parent(crew.best_walk)), twin_distance=0)
    population.breed()


@dataclass
class Population:
    """Feasible solutions. Their number, and the distance kept between them, shrink with time."""

    crew: Crew
    random: np.random.RandomState
    members: list[Member]
    price_factor: float = 2.0

    def found(self, start: Walk, customers: Walk, heats: Heats, until: float) -> None:
        """Add a member for each annealer that finds a feasible solution."""
        crew, begun = self.crew, self.crew.pacer.spent
        if begun >= until:
            return
        for annealer in crew.annealers:
            annealer.set_prices(*crew.scales.price_floors)
            annealer.load(start)
        crew.cool([customers] * len(crew.annealers), (begun, until), heats, until)
        self.members += filter(None, map(self._harvest, crew.annealers))

    def breed(self) -> None:
        """Anneal a child on each annealer, again and again, until the budget is spent."""
        crew, begun, founders = self.crew, self.crew.pacer.spent, len(self.members)
        while self.members and (spent := crew.pacer.spent) < 1:
            time_left = (1 - spent) / (1 - begun)
            self.members.sort(key=lambda member: member.cost)
            del self.members[max(2, round(2 + (founders - 2) * time_left)) :]
            children = [self._conceive() for _ in crew.annealers]
            self._raise(children)
            twin_distance = _TWIN_SHARE * crew.encoding.network.customer_count * time_left
            for child, annealer in zip(children, crew.annealers, strict=True):
                cost = annealer.best_cost
                change = 1 + _PRICE_STEP * ((cost is None) - _FAILURE_SHARE)
                self.price_factor = min(max(1.0, self.price_factor * change), 1e16)
                is_better = cost is not None and cost < self.members[child.host].cost
                if is_better and (member := self._harvest(annealer)):
                    self.admit(member, twin_distance, child.host)
            crew.note(None)

    def admit(self, member: Member, twin_distance: float, host: int | None = None) -> None:
        """Let a member replace its host, or else compete with one that it is a near twin of."""
        edges = member.parent.edges
        distances = [np.count_nonzero(edges != other.parent.edges) for other in self.members]
        if distances and min(distances) <= twin_distance:
            twin = int(np.argmin(distances))
            self.members[twin] = min(self.members[twin], member, key=lambda rival: rival.cost)
        elif host is None:
            self.members.append(member)
        else:
            self.members[host] = member

    def _conceive(self) -> Child:
        network, count = self.crew.annealers[0].network, len(self.members)
        host = self.random.randint(count)
        parent = self.members[host].parent
        if count > 1 and self.random.random() >= _MUTATION_CHANCE:
            donor = self.members[(host + self.random.randint(1, count)) % count].parent
            if crossed := cross(parent, donor, self.crew.annealers[0].trial.stream):
                walk, seam = crossed
                seeds = np.union1d(seam, network.neighbours[seam, :_SEAM_WIDTH]).astype(np.int32)
                return Child(host, without_surplus_routes(network, walk), seeds, _CHILD_HEATS)
        centre = self.random.randint(network.customer_count) + 1
        seeds = np.append(network.neighbours[centre, :_MUTANT_SEEDS], centre).astype(np.int32)
        return Child(host, parent.walk, seeds, _MUTANT_HEATS)

    def _raise(self, children: list[Child]) -> None:
        crew = self.crew
        load_price, length_price = crew.scales.price_floors
        for child, annealer in zip(children, crew.annealers, strict=True):
            annealer.set_prices(load_price * self.price_factor, length_price * self.price_factor)
            annealer.load(child.walk)
        # Each gets the mean of what they need, so that no thread waits for another.
        needed = _ITERATIONS_PER_SEED * sum(len(child.seeds) for child in children) // len(children)
        counts = crew.share_out(min(needed, _MOST_CHILD_ITERATIONS), len(children))
        bursts = [
            crew.scales.burst(count, child.heats, len(child.seeds))
            for count, child in zip(counts, children, strict=True)
        ]
        crew.run(bursts, [child.seeds for child in children])

    def _harvest(self, annealer: Annealer) -> Member | None:
        if (cost := annealer.best_cost) is None:
            return None
        walk = annealer.best_walk()
        self.crew.offer(cost, walk)
        return Member(cost, as_parent(walk))
