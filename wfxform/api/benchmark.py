"""Measure this node, or every node of a cluster through its engine."""

import os
import re
import shlex
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from wfxform.engines.registry import DEFAULT_RUNNER, runner_named
from wfxform.formats.file_scope import writes_files
from wfxform.formats.labels import render_benchmarks
from wfxform.formats.outputs import check_outputs, write_output
from wfxform.model.arguments import PathLike, names_of
from wfxform.model.errors import BadInput, TaskFailed
from wfxform.model.labels import HOST_NAME, NodeBenchmark, Scores
from wfxform.profiling import node_probe

MAX_SECONDS = 4.0
"""Twelve measures of this length still end within a minute."""


class Benchmarks(Struct, frozen=True):
    nodes: tuple[NodeBenchmark, ...]
    missing: Mapping[str, str] = {}
    """Why each other node was not measured."""
    notes: tuple[str, ...] = ()


@writes_files
def benchmark(
    output: PathLike | None = None,
    *,
    on: str = DEFAULT_RUNNER,
    site_options: str | Iterable[str] = (),
    scratch: PathLike | None = None,
    seconds: float = 2.0,
    timeout_s: float = 900.0,
    name: str | None = None,
    progress: Callable[[str], None] = lambda _: None,
    force: bool = False,
) -> Benchmarks:
    """Measure CPU, memory and I/O, and write the scores to `output` if it is given.

    `on` is "local", "dagman" or "slurm". With an engine, the nodes must share the directory of
    `output`, or else the current one. I/O is measured in `scratch`, by default each node's
    temporary directory. Each measure takes `seconds`.
    """
    site = names_of(site_options)
    path = Path(output) if output else None
    has_queue = runner_named(on, "a benchmark").has_queue
    if not 0 < seconds <= MAX_SECONDS or not 0 < timeout_s <= 1e7:
        raise BadInput(f"--seconds is above 0 and at most {MAX_SECONDS:g}; --timeout above 0.")
    if name if has_queue else site:
        raise BadInput("--site-option goes with an engine's --on, and --name without one.")
    if path and (path.is_dir() or not os.access(path.absolute().parent, os.W_OK | os.X_OK)):
        raise BadInput("cannot be written. Name a file in a directory that exists.", path)
    check_outputs([path])
    if not has_queue:
        result = _here(name or socket.gethostname(), scratch or tempfile.gettempdir(), seconds)
    else:
        shared = path.absolute().parent if path else Path.cwd()
        with tempfile.TemporaryDirectory(
            prefix=".wfxform-benchmark-", dir=shared, ignore_cleanup_errors=True
        ) as folder:
            result = _everywhere(on, site, Path(folder), scratch, seconds, timeout_s, progress)
    if path:
        write_output(path, render_benchmarks(result.nodes))
    return result


def _here(name: str, scratch: PathLike, seconds: float) -> Benchmarks:
    if not re.match(HOST_NAME, name):
        raise BadInput(f"{name!r} is no host name. Give --name with letters, digits, . _ and -.")
    if not os.path.isdir(scratch) or not os.access(scratch, os.W_OK | os.X_OK):
        raise BadInput("is no directory that can be written to. Check --scratch.", scratch)
    scores, notes = node_probe.probe(os.path.abspath(scratch), seconds)
    return Benchmarks((NodeBenchmark(name, os.cpu_count() or 1, scores),), notes=tuple(notes))


def _everywhere(
    engine: str,
    site_options: tuple[str, ...],
    folder: Path,
    scratch: PathLike | None,
    seconds: float,
    timeout_s: float,
    progress: Callable[[str], None],
) -> Benchmarks:
    from wfxform.engines.batch.node_scripts import run_on_nodes
    from wfxform.engines.batch.system import list_nodes

    cores = {node.name: node.cores for node in list_nodes(engine, site_options)}
    if not cores:
        raise TaskFailed(
            f"{engine} lists no node that takes jobs. Check --site-option and the nodes' state."
        )
    shutil.copy(node_probe.__file__, folder / "probe.py")
    python = f'"$(command -v {shlex.quote(sys.executable)} || command -v python3)"'
    arguments = shlex.join(["probe.py", os.path.abspath(scratch) if scratch else "", str(seconds)])
    progress(f"Measuring {len(cores):,} nodes through {engine}.")
    printed, missing = run_on_nodes(
        engine,
        list(cores),
        f"{python} {arguments}",
        folder,
        site_options,
        timeout_s,
        lambda count: progress(f"{count:,} of {len(cores):,} done."),
    )
    nodes, notes = [], []
    for name, text in printed.items():
        try:
            scores, remarks = msgspec.json.decode(text, type=tuple[Scores, list[str]])
        except msgspec.DecodeError:
            missing[name] = "its job printed no scores"
            continue
        nodes.append(NodeBenchmark(name, cores[name], scores))
        notes += [f"{name}: {remark}" for remark in remarks]
    if not nodes:
        name, why = next(iter(missing.items()))
        raise TaskFailed(f"No node was measured. On {name} {why}. Do they share {folder.parent}?")
    return Benchmarks(tuple(nodes), missing, tuple(notes))
