"""Real chains on two cores: a plain run, a shell pipe, and the transformed workflow.

    python benchmarks/streams.py

The chains are the stream example's, each planned from its own profile. A pipe holds 64 KiB, so it
gains only where both ends work in smaller steps than that. They do in the chains with xz, for which
there is a target. Needs the Debian packages xz-utils, bzip2, minimap2, samtools and
bowtie2-examples.
"""

import argparse
import filecmp
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from paired import Spread, alternate, gain, show
from scratch import scratch

from wfxform.api.profile import profile
from wfxform.api.run import run
from wfxform.api.transform import transform
from wfxform.engines.pegasus.document import read_pegasus
from wfxform_workflows import stream

SLOTS = 2
CHAINS = {
    "xz-2": {"packer": "xz", "mapping": ["-K", "20k"], "stages": 2},
    "xz-3": {"packer": "xz", "mapping": ["-a", "-K", "20k"], "stages": 3},
    "bzip2-2": {"stages": 2},
}


def run_afresh(workflow: Path, root: Path) -> float:
    """The first run's result is kept, and every later run must match it."""
    directory, reference = root / "run", root / "reference"
    os.sync()  # Or this run would pay for writing out the last one's files.
    trace = run(workflow, directory, slots=SLOTS)
    if trace.failed:
        sys.exit(f"{', '.join(trace.failed)} failed")
    for early in (early for early in trace.early_runs if not early.adopted):
        print(f"  {early.reducer} was not adopted: {early.reason}")
    [result] = (directory / "output").iterdir()
    if not reference.exists():
        shutil.copy(result, reference)
    filecmp.clear_cache()
    if not filecmp.cmp(reference, result, shallow=False):
        sys.exit(f"{result.name} differs")
    shutil.rmtree(directory)
    return trace.makespan_s


def pipeline(path: Path) -> str:
    """The workflow's own commands, with `-` for each file between two of them."""
    workflow = read_pegasus(path).workflow
    between = {use.name for t in workflow.tasks.values() for use in t.inputs} & {
        *workflow.producers
    }
    commands = []
    for task in map(workflow.tasks.__getitem__, workflow.order):
        assert task.executable
        words = ("-" if word in between else word for word in task.arguments)
        commands.append(shlex.join([task.executable.path, *words]))
    return f"{' | '.join(commands)} > stdout"


def run_piped(command: str, root: Path) -> float:
    directory = root / "piped"
    shutil.copytree(root / "input", directory, copy_function=os.link)
    os.sync()
    began = time.perf_counter()
    words = ["bash", "-o", "pipefail", "-c", command]
    subprocess.run(words, cwd=directory, stderr=subprocess.DEVNULL, check=True)
    took_s = time.perf_counter() - began
    shutil.rmtree(directory)
    return took_s


def measure(root: Path, chain: str, options: argparse.Namespace) -> None:
    original = stream.generate(root, copies=options.copies, **CHAINS[chain])
    stages = CHAINS[chain]["stages"]
    profiles = profile(original, root / "profiles", slots=SLOTS)
    timed = partial(run_afresh, root=root)
    command = pipeline(original)
    print(f"\n{10_000 * options.copies:,} reads, {SLOTS} slots: {command}")
    sides: dict[str, Callable[[], float]] = {
        "plain": partial(timed, original),
        "pipe": partial(run_piped, command, root),
    }
    for promised in ([], ["samtools-view"])[: stages - 1]:
        label = f"--stream {promised[0]}" if promised else "no flag"
        path = root / f"transformed-{len(promised)}.yml"
        plan = transform(original, path, profiles=profiles, stream=promised, slots=SLOTS).plan
        print(f"{label} streams: {', '.join(s.reducer for s in plan.splits if s.streams)}")
        sides[label] = partial(timed, path)
    times_s = alternate(sides, options.rounds)
    plain_s = times_s.pop("plain")
    show("plain, s", Spread.of(plain_s))
    limit = gain(times_s.pop("pipe"), plain_s)
    show("gain of the pipe", limit, ".1%", at_least=0.35 if "xz" in chain else None)
    for label, taken_s in times_s.items():
        saved = gain(taken_s, plain_s)
        show(f"gain with {label}", saved, ".1%")
        if limit.median >= 0.35:
            share = Spread(*(value / limit.median for value in saved[:3]), saved.rounds)
            has_target = label == list(times_s)[-1]
            show("  share of the pipe's gain", share, ".0%", at_least=0.8 if has_target else None)
    print("outputs: identical in every run of a workflow")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--copies", type=int, default=60, help="of the 10,000 example reads")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--chain", nargs="+", default=list(CHAINS), choices=CHAINS)
    options = parser.parse_args()
    with scratch(SLOTS) as root:
        for chain in options.chain:
            measure(root / chain, chain, options)


if __name__ == "__main__":
    main()
