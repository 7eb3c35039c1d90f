"""Which of a run's processes feed which. The plugin sends this graph, and none of tasks."""

from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from wfxform.engines.kubernetes.messages import Edge, Vertex


def process_children(vertices: Iterable[Vertex], edges: Iterable[Edge]) -> dict[str, list[str]]:
    """Each process after those that feed it. Operators are passed through, and a cycle, as a
    recursive workflow has, is cut."""
    names = {v.uid: v.label for v in vertices if v.type == "PROCESS" and v.label}
    targets: defaultdict[int, set[int]] = defaultdict(set)
    for edge in edges:
        if edge.source is not None and edge.target is not None:
            targets[edge.source].add(edge.target)
    children: dict[str, set[str]] = {name: set() for name in names.values()}
    for uid, name in names.items():
        seen, pending = set[int](), [uid]
        while pending:
            fresh = targets[pending.pop()] - seen
            seen |= fresh
            pending += fresh - names.keys()
        children[name].update(names[other] for other in seen & names.keys())
    while True:
        try:
            order = list(TopologicalSorter(children).static_order())
        except CycleError as error:
            # Each name of the cycle is a child of the next.
            cycle = error.args[1]
            children[cycle[1]].remove(cycle[0])
        else:
            return {name: sorted(children[name]) for name in reversed(order)}
