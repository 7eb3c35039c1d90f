"""Read what a user knows of nodes and tasks before a run."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from wfxform.formats.labels import read_benchmarks
from wfxform.labels.scores import compare_nodes
from wfxform.model.arguments import PathLike
from wfxform.model.labels import Knowledge

Paths = PathLike | Iterable[PathLike]


def paths_of(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def read_knowledge(nodes: Paths, history: Paths, notes: list[str]) -> Knowledge:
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
