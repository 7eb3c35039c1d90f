"""k-means++ and the silhouette, for a few thousand points on three axes."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Clusters = NDArray[np.intp]
"""For each point, the number of its cluster."""

_STARTS = 2
_MAX_STEPS = 300
_SETTLED = 1e-4
"""The centres have settled once they move by less than this share of the points' variance."""


def k_means(points: Points, count: int) -> Clusters:
    """The same points always give the same clusters. At least `count` of them must differ."""
    chance = np.random.RandomState(0)  # NumPy keeps this generator's stream in all versions.
    points = points - points.mean(axis=0)
    tried = [_settle(points, _first_centres(points, count, chance)) for _ in range(_STARTS)]
    best: Clusters = min(tried, key=lambda squares: squares.min(axis=0).sum()).argmin(axis=0)
    return best


def distances(points: Points) -> Points:
    return np.sqrt(_squares(points, points))


def silhouette(apart: Points, clusters: Clusters) -> float:
    """From -1 to 1: how much nearer points are to their own cluster than to the next one."""
    is_member = clusters[:, None] == np.unique(clusters)
    sizes = is_member.sum(axis=0)
    if len(sizes) < 2:
        return -1.0
    totals, others = apart @ is_member.astype(float), is_member @ sizes - 1
    own = totals[is_member] / np.maximum(others, 1)
    nearest = np.where(is_member, np.inf, totals / sizes).min(axis=1)
    scores = (nearest - own) / np.maximum(own, nearest).clip(1e-300)
    return float(np.mean(scores * (others > 0)))


def _squares(centres: Points, points: Points) -> Points:
    """Squared distances, a row for each centre."""
    squares = np.zeros((len(centres), len(points)))
    for of_centres, of_points in zip(centres.T, points.T, strict=True):
        squares += (of_centres[:, None] - of_points) ** 2
    return squares


def _first_centres(points: Points, count: int, chance: np.random.RandomState) -> Points:
    """Each next centre is the best of a few points, which are likelier the farther off they lie."""
    chosen = [int(chance.uniform() * len(points))]
    nearest = _squares(points[chosen], points)[0]
    while len(chosen) < count:
        reach = nearest.cumsum()
        drawn = reach.searchsorted(chance.uniform(size=2 + int(np.log(count))) * reach[-1])
        outcomes = np.minimum(nearest, _squares(points[drawn], points))
        best = outcomes.sum(axis=1).argmin()
        chosen.append(drawn[best])
        nearest = outcomes[best]
    return points[chosen]


def _settle(points: Points, centres: Points) -> Points:
    """Lloyd's steps. Returns the squared distances from the last centres."""
    settled = _SETTLED * points.var(axis=0).mean()
    for _ in range(_MAX_STEPS):
        is_member = _squares(centres, points).argmin(axis=0) == np.arange(len(centres))[:, None]
        sizes = is_member.sum(axis=1, keepdims=True)
        before, centres = centres, np.where(sizes, is_member @ points / sizes.clip(1), centres)
        if ((centres - before) ** 2).sum() <= settled:
            break
    return _squares(centres, points)
