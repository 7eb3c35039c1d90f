"""Label task types by where their usage lies among all tasks'.

The percentiles are cut in proportion to capacity: if the nodes with the best CPU rank have a
quarter of the cores, the quarter of the tasks that use most CPU get that rank.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from wfxform.model.labels import Label, NodeGroup, Observation
from wfxform.model.resources import RESOURCES, Resource


class Mean:
    __slots__ = ("count", "value")

    def __init__(self) -> None:
        self.count, self.value = 0, 0.0

    def add(self, amount: float) -> None:
        self.count += 1
        self.value += (amount - self.value) / self.count


_ByNode = defaultdict[str | None, Mean]


class Tally:
    """Each task type's mean runtime and usage so far."""

    def __init__(self, observations: Iterable[Observation] = ()) -> None:
        self.runtime_s: dict[str, Mean] = {}
        self._usage: dict[Resource, dict[str, _ByNode]] = {resource: {} for resource in RESOURCES}
        for observation in observations:
            self.add(observation)

    def add(self, seen: Observation) -> None:
        """A run that measured no CPU time is taken to have kept its cores busy."""
        self.runtime_s.setdefault(seen.name, Mean()).add(seen.runtime_s)
        used = seen.used
        cpu_s = seen.runtime_s * seen.cores if used.cpu_s is None else used.cpu_s
        amounts = (cpu_s, used.peak_memory_bytes, used.io_bytes)
        for resource, amount in zip(RESOURCES, amounts, strict=True):
            if amount is not None:
                by_node = self._usage[resource].setdefault(seen.name, defaultdict(Mean))
                by_node[seen.node if resource == "cpu" else None].add(amount)

    def labels(self, groups: Sequence[NodeGroup]) -> dict[str, Label]:
        labels: dict[str, dict[Resource, int]] = {name: {} for name in self.runtime_s}
        speeds = _cpu_speeds(groups)
        for resource, by_name in self._usage.items():
            usage = {name: _on_mean_node(by_node, speeds) for name, by_node in by_name.items()}
            capacity: Counter[int] = Counter()
            for group in groups:
                if resource in group.label:
                    capacity[group.label[resource]] += group.cores
            for name, percentile in _percentiles(usage).items() if capacity else ():
                labels[name][resource] = _rank_at(percentile, capacity)
        return dict(labels)


def _cpu_speeds(groups: Sequence[NodeGroup]) -> dict[str | None, float]:
    """Relative to the mean core."""
    cores = sum(group.cores for group in groups)
    total = sum(group.speeds.cpu * group.cores for group in groups)
    return {node: group.speeds.cpu * cores / total for group in groups for node in group.nodes}


def _on_mean_node(by_node: _ByNode, speeds: Mapping[str | None, float]) -> Mean:
    """A task is no heavier for having run on a slow node. An unknown node counts as the mean."""
    mean = Mean()
    for node, there in by_node.items():
        mean.count += there.count
        mean.value += (there.value * speeds.get(node, 1.0) - mean.value) * there.count / mean.count
    return mean


def _percentiles(usage: Mapping[str, Mean]) -> dict[str, float]:
    """The middle of the range that a type's tasks fill. The heaviest type counts as the very
    top however many tasks it has, or no task would prefer the fastest nodes. A column of
    zeros, as where a system does not count, tells nothing.
    """
    if not any(mean.value for mean in usage.values()):
        return {}
    counts: Counter[float] = Counter()
    for mean in usage.values():
        counts[mean.value] += mean.count
    total, below, middle = counts.total(), 0, {}
    for value in sorted(counts):
        middle[value] = (
            1.0 if below + counts[value] == total else (below + counts[value] / 2) / total
        )
        below += counts[value]
    return {name: middle[mean.value] for name, mean in usage.items()}


def _rank_at(percentile: float, capacity: Counter[int]) -> int:
    left = percentile * capacity.total()
    for rank in sorted(capacity):
        left -= capacity[rank]
        if left <= 0:
            break
    return rank
