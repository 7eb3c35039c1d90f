"""Read what a user knows of nodes and tasks before a run."""

from collections import Counter

from wfxform.formats.labels import read_benchmarks
from wfxform.labels.scores import compare_nodes
from wfxform.model.arguments import Files, paths_of
from wfxform.model.labels import Knowledge


def read_knowledge(nodes: Files, history: Files, notes: list[str]) -> Knowledge:
    """`nodes` are files that `benchmark` wrote; `history` is profiles, runs and traces."""
    from wfxform.formats.history import read_history  # Loads every reader, which `run` need not.

    benchmarks = read_benchmarks(paths_of(nodes))
    compared, left_out = compare_nodes(benchmarks) if benchmarks else ([], [])
    notes += left_out
    seen = []
    for path in paths_of(history):
        seen += read_history(path, skipped := Counter[str]())
        notes += (f"Skipped in {path.name}, {why}: {count:,}" for why, count in skipped.items())
    return Knowledge(
        speeds={node.name: node.speeds for node in compared},
        history=seen,
        cores={node.name: node.cores for node in compared},
    )
