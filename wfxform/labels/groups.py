"""Put nodes of like speed into groups, and rank the groups in each resource.

As in Tarema, k-means++ finds the groups and the silhouette chooses their number. A silhouette
cannot choose one group, and k-means splits even pure noise, so groups that end up with the same
rank in every resource are joined again.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from wfxform.labels.k_means import Clusters, Points, distances, k_means, silhouette
from wfxform.model.labels import Node, NodeGroup
from wfxform.model.resources import RESOURCES, Speeds

ALIKE = Speeds(cpu=1.08, memory=1.10, io=1.25)
"""Speeds within these ratios share a rank. Disks vary most from one measurement to the next."""
MAX_GROUPS = 6
_SILHOUETTE_SAMPLE = 500


@lru_cache(maxsize=32)
def group_nodes(nodes: tuple[Node, ...], alike: Speeds = ALIKE) -> tuple[NodeGroup, ...]:
    """Fastest first. The order of `nodes` makes no difference."""
    nodes = tuple(sorted(nodes, key=lambda node: node.name))
    logs = np.log([node.speeds for node in nodes])
    points = logs / np.log(alike)
    cluster = _clusters(points)
    found = np.unique(cluster)
    centres = np.array([points[cluster == one].mean(axis=0) for one in found])
    rank_of = dict(zip(found, zip(*map(_ranks, centres.T.tolist()), strict=True), strict=True))
    members: dict[tuple[int, ...], list[int]] = {}
    for at, one in enumerate(cluster):
        members.setdefault(rank_of[one], []).append(at)
    means = {ranks: logs[own].mean(axis=0) for ranks, own in members.items()}
    best = np.max(list(means.values()), axis=0)
    speeds = {
        ranks: Speeds(*(float(f"{speed:.3g}") for speed in np.exp(mean - best)))
        for ranks, mean in means.items()
    }
    return tuple(
        NodeGroup(
            f"g{number}",
            tuple(nodes[at].name for at in members[ranks]),
            sum(nodes[at].cores for at in members[ranks]),
            speeds[ranks],
            dict(zip(RESOURCES, ranks, strict=True)),
        )
        for number, ranks in enumerate(sorted(members, key=lambda r: -speeds[r].overall), 1)
    )


def _clusters(points: Points) -> Clusters:
    """Points that are within 1 of each other on every axis are alike."""
    if np.ptp(points, axis=0).max() <= 1:
        return np.zeros(len(points), np.intp)
    distinct, which = np.unique(points.round(6), axis=0, return_inverse=True)
    if len(distinct) <= MAX_GROUPS:
        apart = np.abs(distinct[:, None] - distinct).max(axis=2) > 1
        first_alike = apart.argmin(axis=1)
        if (apart == (first_alike[:, None] != first_alike)).all():
            # A silhouette scores a group of one as 0, and small clusters have many of those.
            clear: Clusters = first_alike[which.ravel()]
            return clear
    sample = np.random.default_rng(0).permutation(len(points))[:_SILHOUETTE_SAMPLE]
    spread = distances(points[sample])
    counts = range(2, min(MAX_GROUPS, len(distinct), len(points) - 1) + 1)
    tried = (k_means(points, count) for count in counts)
    return max(tried, key=lambda cluster: silhouette(spread, cluster[sample]))


def _ranks(values: Sequence[float]) -> list[int]:
    """From 1. A rank takes in all that is alike to its slowest member."""
    ranks, rank, floor = {}, 0, -np.inf
    for value in sorted(values):
        if value - floor > 1:
            rank, floor = rank + 1, value
        ranks[value] = rank
    return [ranks[value] for value in values]
