"""Three ways to find the highest score in a box: a grid, the grey wolf optimiser and an adaptive particle swarm."""

from collections.abc import Callable
from itertools import product

import numpy as np

from rocksense.science.liability.standard import Floats

CONSTRICTION = 0.7298


class Search:
    """Scores points, and remembers the three best distinct ones, the earlier first where scores are equal."""

    def __init__(self, objective: Callable[[Floats], float]) -> None:
        self.objective = objective
        self.leaders: list[tuple[float, tuple[float, ...]]] = []
        #: The best score after each round.
        self.curve: list[float] = []
        #: The mean score of each round's points.
        self.means: list[float] = []
        self.evaluations = 0

    def round(self, points: Floats) -> Floats:
        scores = [self.objective(point) for point in points]
        known = dict.fromkeys([*self.leaders, *zip(scores, map(tuple, points.tolist()), strict=True)])
        self.leaders = sorted(known, key=lambda leader: -leader[0])[:3]
        self.curve.append(self.leaders[0][0])
        self.means.append(sum(scores) / len(scores))
        self.evaluations += len(points)
        return np.array(scores)

    @property
    def best(self) -> Floats:
        return np.array(self.leaders[0][1])


def grid(search: Search, axes: list[Floats]) -> None:
    """One round for each value on the first axis."""
    for value in axes[0]:
        search.round(np.array(list(product([value], *axes[1:]))))


def grey_wolves(search: Search, box: Floats, population: int, iterations: int, random: np.random.Generator) -> None:
    """Each wolf moves to the mean of L − a(2r₁ − 1)·|2r₂L − x| over the leaders L, as a falls from 2 to 0."""
    low, high = box
    wolves = random.uniform(low, high, (population, len(low)))
    search.round(wolves)
    for a in np.linspace(2, 0, iterations, endpoint=False):
        leaders = np.array([point for _, point in search.leaders])[:, None]
        r1, r2 = random.random((2, len(leaders), *wolves.shape))
        wolves = (leaders - a * (2 * r1 - 1) * np.abs(2 * r2 * leaders - wolves)).mean(axis=0).clip(low, high)
        search.round(wolves)


def particle_swarm(search: Search, box: Floats, population: int, iterations: int, random: np.random.Generator) -> None:
    """With constriction. Trust in a particle's own best, c₁, falls from 2.75 to 1.35; the swarm's gets 4.1 − c₁."""
    low, high = box
    particles = random.uniform(low, high, (population, len(low)))
    velocity = np.zeros_like(particles)
    own_best, own_score = particles.copy(), search.round(particles)
    for c1 in np.linspace(2.75, 1.35, iterations):
        r1, r2 = random.random((2, *particles.shape))
        pull = c1 * r1 * (own_best - particles) + (4.1 - c1) * r2 * (search.best - particles)
        moved = (particles + CONSTRICTION * (velocity + pull)).clip(low, high)
        velocity, particles = moved - particles, moved
        scores = search.round(particles)
        better = scores > own_score
        own_best[better], own_score[better] = particles[better], scores[better]
