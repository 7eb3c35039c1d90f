"""Compare ways of doing one job by running them in turn, so that drift falls on all alike.

    samples = alternate({"plain": timed(plain), "wrapped": timed(wrapped)}, rounds=5)
    cost = ratio(samples["wrapped"], samples["plain"])
    show("wrapped / plain", cost, at_most=1.15)

A figure is the median of the rounds' own ratios, shown with the least and the greatest.
"""

import math
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
Sample = TypeVar("Sample")


class Spread(NamedTuple):
    median: float
    low: float
    high: float
    rounds: int

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        ordered = sorted(values)
        return cls(statistics.median(ordered), ordered[0], ordered[-1], len(ordered))

    def __format__(self, spec: str) -> str:
        return f"{self.median:{spec}} ({self.low:{spec}} to {self.high:{spec}}, n={self.rounds})"


def timed(action: Callable[[], object]) -> Callable[[], float]:
    """A side whose sample is the seconds that `action` takes."""

    def side() -> float:
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return side


def alternate(
    sides: Mapping[Key, Callable[[], Sample]], rounds: int = 5, warmup: int = 0
) -> dict[Key, list[Sample]]:
    """Call every side once a round, every other round backwards. Warm-up rounds are dropped."""
    samples: dict[Key, list[Sample]] = {key: [] for key in sides}
    order = list(sides)
    for _ in range(warmup + rounds):
        for key in order:
            samples[key].append(sides[key]())
        order.reverse()
    return {key: taken[warmup:] for key, taken in samples.items()}


def ratio(ours: Sequence[float], baseline: Sequence[float]) -> Spread:
    return Spread.of(a / b for a, b in zip(ours, baseline, strict=True))


def gain(ours: Sequence[float], baseline: Sequence[float]) -> Spread:
    """The share of the baseline's time that is saved."""
    return Spread.of(1 - a / b for a, b in zip(ours, baseline, strict=True))


def median_interval(values: Sequence[float]) -> tuple[float, float]:
    """Where the true median lies with 95% confidence, whatever the noise's distribution."""
    count, ordered = len(values), [-math.inf, *sorted(values), math.inf]
    tails = accumulate(math.comb(count, below) for below in range(count + 1))
    rank = sum(40 * tail <= 2**count for tail in tails)
    return ordered[rank], ordered[-1 - rank]


def show(
    label: str,
    figure: Spread,
    spec: str = ".2f",
    *,
    at_most: float | None = None,
    at_least: float | None = None,
) -> bool:
    """Print a figure beside its target, if it has one. Returns whether the median meets it."""
    met = (at_most is None or figure.median <= at_most) and (
        at_least is None or figure.median >= at_least
    )
    limits = (("at least", at_least), ("at most", at_most))
    target = " and ".join(f"{words} {limit:{spec}}" for words, limit in limits if limit is not None)
    verdict = f"  target {target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"{label:<44} {figure:{spec}}{verdict}", flush=True)
    return met
