"""Real Montage on two cores: the original workflow against the transformed one, under each gate.

    python benchmarks/montage.py --sky FILE

The workload is the montage example at 64 tiles, split as `transform` sees fit from a profile of
9 tiles. The bound is the simulator's, from the original runs' task times. Needs the Debian
packages montage and montage-gridtools.
"""

import argparse
import os
import shutil
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from emulation import REDUCERS, bound_gain
from paired import Spread, alternate, gain, ratio, show
from scratch import scratch

from wfxform.api.demo import compare_outputs
from wfxform.api.profile import profile
from wfxform.api.run import run
from wfxform.api.transform import transform
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.model.trace import Trace
from wfxform_workflows import montage

SLOTS = 2


def run_afresh(workflow: Path, root: Path, gate: str | None) -> Trace:
    """The first run's outputs are kept, and every later run must match them."""
    directory, reference = root / "run", root / "reference"
    os.sync()  # Or this run would pay for writing out the last one's files.
    trace = run(workflow, directory, slots=SLOTS, gate=gate)
    if trace.failed:
        sys.exit(f"{', '.join(trace.failed)} failed")
    if not reference.exists():
        shutil.copytree(directory / "output", reference / "output")
    if not all((outputs := compare_outputs(reference, directory)).values()):
        sys.exit(f"the outputs differ: {outputs}")
    shutil.rmtree(directory)
    return trace


def after_last_producer_s(trace: Trace) -> float:
    ends = {span.task: span.end_s for span in trace.spans}
    return ends["mAdd"] - max(ends[parent] for parent in trace.parents["mAdd"])


def report(gate: str, traces: list[Trace], originals: list[Trace], bound: float) -> None:
    early_runs = [early for trace in traces for early in trace.early_runs]
    used = ", ".join(sorted({early.gate or "none" for early in early_runs}))
    adopted = sum(early.adopted for early in early_runs)
    print(f"\n--gate {gate} (used: {used}); {adopted} of {len(early_runs)} early runs adopted")
    for reason in sorted({early.reason for early in early_runs if not early.adopted}):
        print(f"  not adopted: {reason}")
    makespans = [trace.makespan_s for trace in traces]
    show("  makespan, s", Spread.of(makespans))
    saved = gain(makespans, [trace.makespan_s for trace in originals])
    show("  gain", saved, ".1%")
    share = Spread(*(value / bound for value in saved[:3]), saved.rounds)
    show("  share of the bound's gain", share, ".0%", at_least=0.7)
    tail = ratio([*map(after_last_producer_s, traces)], [*map(plain_madd_s, originals)])
    show("  after mAdd's last producer / plain mAdd", tail, ".1%", at_most=0.2)


def plain_madd_s(trace: Trace) -> float:
    return next(span.busy_s for span in trace.spans if span.task == "mAdd")


def measure(root: Path, options: argparse.Namespace) -> None:
    generate = partial(montage.generate, pixels=options.pixels, sky=options.sky)
    profiles = profile(generate(root / "small", grid=3), root / "profiles", slots=SLOTS)
    profiles = [found for found in profiles if not options.only or found.name in options.only]
    original = generate(root / "full", grid=options.grid)
    changed = transform(original, root / "transformed.yml", profiles=profiles, slots=SLOTS)
    sky = options.sky.name if options.sky else "a SYNTHETIC sky"
    print(f"{options.grid**2} tiles of {options.pixels} pixels a side from {sky}, {SLOTS} slots")
    split = Counter(changed.workflow.tasks[split.reducer].name for split in changed.plan.splits)
    print("split:", ", ".join(f"{count} {name}" for name, count in split.items()), flush=True)
    sides = {"original": partial(run_afresh, original, root, None)}
    for gate in options.gate or ("ptrace", "fuse"):
        sides[gate] = partial(run_afresh, changed.path, root, gate)
    traces = alternate(sides, options.rounds)
    originals = traces.pop("original")
    print("outputs: identical in every run")
    show("original makespan, s", Spread.of(trace.makespan_s for trace in originals))
    show("plain mAdd, s", Spread.of(map(plain_madd_s, originals)))
    every = transform(original, root / "every.yml", profiles=profiles, slots=SLOTS, split=REDUCERS)
    touches = {s.reducer: s.touches for s in every.plan.splits if s.reducer in REDUCERS}
    workflow = read_pegasus(original).workflow
    bound = Spread.of(bound_gain(workflow, touches, trace, SLOTS) for trace in originals)
    show("gain of the bound", bound, ".1%")
    for gate, taken in traces.items():
        report(gate, taken, originals, bound.median)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sky", type=Path, help="a FITS image (default: a synthetic sky)")
    parser.add_argument("--grid", type=int, default=8, help="tiles along a side")
    parser.add_argument("--pixels", type=int, default=600, help="a tile's side")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--gate", action="append", help="repeats (default: every gate)")
    parser.add_argument("--only", nargs="+", metavar="TOOL", help="use just these tools' profiles")
    options = parser.parse_args()
    with scratch(SLOTS) as root:
        measure(root, options)


if __name__ == "__main__":
    main()
