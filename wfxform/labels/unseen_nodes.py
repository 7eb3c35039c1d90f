"""Guess how a task type takes to a node on which it has never run.

One speed a node is not enough: a tool that keeps eight cores busy gains differently from a
machine than one that streams a file. But types that use a machine alike gain alike. So on each
node the affinities are a Gaussian process over the types' usage, and a type unlike all gets 0.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from wfxform.model.labels import Observation

REACH = 0.6
"""Types this many standard deviations of log usage apart are still similar."""
OWN_SHARE = 0.1
"""The variance of what is a type's own in its affinity, over that of what similar ones share."""

_Node = str | None


class UnseenNodePrior:
    """`affinities` holds the fitted effect of each pair of type and node that has run."""

    def __init__(
        self, observations: Iterable[Observation], affinities: Mapping[tuple[str, _Node], float]
    ) -> None:
        self._usage, self._affinities = _usage(observations), affinities
        self._nodes_of: defaultdict[str, list[_Node]] = defaultdict(list)
        for name, node in affinities:
            self._nodes_of[name].append(node)

    def affinity(self, name: str, node: str) -> float:
        """Against the nodes on which the type has run, whose effects its curve has taken up."""
        if name not in self._usage or (name, node) in self._affinities:
            return 0.0
        homes = set(self._nodes_of[name])
        others, gains = [], []
        for other, usage in self._usage.items():
            shared = [self._affinities[other, at] for at in self._nodes_of[other] if at in homes]
            if shared and (other, node) in self._affinities:
                others.append(usage)
                gains.append(self._affinities[other, node] - np.mean(shared))
        points = np.array([self._usage[name], *others])
        likeness = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / (2 * REACH**2))
        among_others = likeness[1:, 1:] + OWN_SHARE * np.eye(len(others))
        return float(likeness[0, 1:] @ np.linalg.solve(among_others, gains))


def _usage(observations: Iterable[Observation]) -> dict[str, NDArray[np.float64]]:
    """Busy cores, bytes moved a second and peak memory, of the types that have all three."""
    runs = defaultdict(list)
    for seen in observations:
        amounts = (seen.runtime_s, seen.used.cpu_s, seen.used.io_bytes, seen.used.peak_memory_bytes)
        if None not in amounts:
            runs[seen.name].append(amounts)
    if not runs:
        return {}
    rows = []
    for own in runs.values():
        runtime_s, cpu_s, io_bytes, memory_bytes = np.array(own, float).T
        rows.append((*np.array([cpu_s.sum(), io_bytes.sum()]) / runtime_s.sum(), max(memory_bytes)))
    # Less than these amounts is as good as none.
    logs = np.log(np.add(rows, (0.1, 1e6, 1e6)))
    return dict(zip(runs, logs / np.maximum(logs.std(axis=0), 0.25), strict=True))
