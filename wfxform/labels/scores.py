"""Turn benchmark scores into speeds that compare across nodes."""

from collections.abc import Sequence
from statistics import geometric_mean

from wfxform.model.errors import BadInput
from wfxform.model.labels import Node, NodeBenchmark
from wfxform.model.resources import RESOURCES, Resource, Speeds

MEASURES: dict[Resource, tuple[str, ...]] = {
    "cpu": ("cpu_events_per_s",),
    "memory": ("memory_mib_per_s",),
    "io": ("read_mib_per_s", "write_mib_per_s", "random_reads_per_s", "random_writes_per_s"),
}
_PREFERRED = ("sysbench", "fio")


def compare_nodes(benchmarks: Sequence[NodeBenchmark]) -> tuple[list[Node], list[str]]:
    """Speeds relative to the best node in each resource, and what had to be left out."""
    columns, notes = [], []
    for resource in RESOURCES:
        scores = _scores(benchmarks, MEASURES[resource])
        if not scores:
            notes.append(f"No tool measured {resource} on every node, so all count as equal in it.")
        columns.append(scores or [1.0] * len(benchmarks))
    if len(notes) == len(RESOURCES):
        raise BadInput("no tool measured all of these nodes. Run `wfxform benchmark` on each.")
    best = list(map(max, columns))
    return [
        Node(one.name, one.cores, Speeds(*(s / b for s, b in zip(scores, best, strict=True))))
        for one, *scores in zip(benchmarks, *columns, strict=True)
    ], notes


def _scores(benchmarks: Sequence[NodeBenchmark], measures: Sequence[str]) -> list[float] | None:
    for tool in dict.fromkeys([*_PREFERRED, *benchmarks[0].scores]):
        rows = [one.scores.get(tool, {}) for one in benchmarks]
        if shared := [measure for measure in measures if all(measure in row for row in rows)]:
            return [geometric_mean([row[measure] for measure in shared]) for row in rows]
    return None
