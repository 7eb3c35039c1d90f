"""EMULATION of Montage on a small cluster: 128 tasks on 2 to 10 slots, on any machine.

    python benchmarks/emulation.py --sky FILE

The montage example runs for real at 25 tiles, to record each task's time and when each reducer
first touches each input. Stand-ins that sleep then replay those times, multiplied by --scale,
through the real profiler, transformer, executor, wrapper and gate. They move almost no data,
so contention for disks and memory is not emulated.

The bound is the simulator's, from the task times of the same round's original run, with every
recorded reducer cut at every first touch.
"""

import argparse
import shutil
import sys
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace
from paired import Spread, alternate, gain, ratio, show
from scratch import scratch

from wfxform.api.demo import compare_outputs
from wfxform.api.profile import profile
from wfxform.api.run import run
from wfxform.api.transform import transform
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.model.cluster import Cluster, equal_machines
from wfxform.model.plan import SplitPlan, Touch
from wfxform.model.trace import Trace
from wfxform.model.workflow import Workflow
from wfxform.planner.cut import cut
from wfxform.planner.priorities import producer_priorities
from wfxform.sim.dag.limits import bound_s
from wfxform.sim.dag.simulation import Simulation
from wfxform_workflows import montage
from wfxform_workflows.builder import Builder

REDUCERS = ("mImgtbl", "mConcatFit", "mAdd")
SLEEP_THEN_WRITE = 'sleep "$0"; for name; do echo "$name" > "$name"; done'

Touches = Mapping[str, list[Touch]]


def timed_as(workflow: Workflow, trace: Trace) -> Workflow:
    times = {span.task: span.busy_s for span in trace.spans}
    tasks = {key: replace(task, runtime_s=times[key]) for key, task in workflow.tasks.items()}
    return replace(workflow, tasks=tasks)


def record(path: Path, root: Path) -> tuple[Workflow, Touches]:
    """Times come from a plain run, and the shares at which inputs are touched from a traced one."""
    trace = run(path, root / "recorded", slots=2)
    if trace.failed:
        sys.exit(f"{', '.join(trace.failed)} failed")
    workflow = timed_as(read_pegasus(path).workflow, trace)
    touches = {}
    for found in profile(path, root / "profiles", slots=2):
        if found.name in REDUCERS:
            late = {use.name for use in workflow.tasks[found.name].inputs} & {*workflow.producers}
            reads = [read for read in found.reads if read.file in late]
            if len(reads) < len(late):
                sys.exit(f"the profile of {found.name} lacks some of its inputs")
            runtime_s = found.usage.runtime_s
            touches[found.name] = [Touch(r.file, r.first_touch_s / runtime_s) for r in reads]
    return workflow, touches


def write_replay(workflow: Workflow, touches: Touches, scale: float, directory: Path) -> Path:
    """The same jobs and edges, with a stand-in for each tool."""
    programs = {task.name: "/bin/sh" for task in workflow.tasks.values()}
    builder = Builder("replay", directory, programs | dict.fromkeys(touches, sys.executable))
    shutil.copy(Path(__file__).with_name("replay.py"), builder.new_input("replay.py"))
    for task in workflow.tasks.values():
        runtime_s = scale * task.runtime_s
        reads = [use.name for use in task.inputs if use.name in workflow.producers]
        outputs = [use.name for use in task.outputs]
        arguments = ["-c", SLEEP_THEN_WRITE, f"{runtime_s:.4f}", *outputs]
        if task.id in touches:
            steps = pairwise([Touch("", 0), *touches[task.id], Touch("", 1)])
            lines = [f"{(b.share - a.share) * runtime_s:.6f} {b.file}\n" for a, b in steps]
            schedule = f"{task.id}.steps"
            builder.new_input(schedule).write_text("".join(lines))
            arguments = ["-I", "-S", "replay.py", schedule, *outputs]
            reads += ["replay.py", schedule]
        label = task.id.removeprefix(task.name).removeprefix("_")
        written = {"results" if task.id in touches else "writes": outputs}
        builder.add_job(task.name, arguments, label=label, reads=reads, **written)
    return builder.write()


def bound_gain(workflow: Workflow, touches: Touches, original: Trace, slots: int) -> float:
    timed, cluster = timed_as(workflow, original), Cluster(equal_machines(1, slots))
    splits = tuple(cut(timed, key, touches[key], runtime_s=None, latency_s=0) for key in touches)
    plan = SplitPlan(splits, producer_priorities(timed, splits))
    return 1 - bound_s(timed, cluster, plan) / Simulation(timed, cluster).makespan_s()


def replay(workflow: Path, root: Path, slots: int, gate: str) -> Trace:
    directory = root / "run"
    trace = run(workflow, directory, slots=slots, gate=gate)
    if trace.failed or not all(compare_outputs(root / "reference", directory).values()):
        sys.exit(f"{workflow.name} failed, or its outputs differ")
    shutil.rmtree(directory)
    return trace


def measure(root: Path, options: argparse.Namespace) -> None:
    real = montage.generate(root / "real", grid=5, pixels=options.pixels, sky=options.sky)
    workflow, touches = record(real, root / "real")
    original = write_replay(workflow, touches, options.scale, root / "replay")
    run(original, root / "reference", slots=len(workflow.tasks))
    profiles = profile(original, root / "profiles", slots=10)
    work_s = sum(task.runtime_s for task in workflow.tasks.values())
    print(f"EMULATION: {len(workflow.tasks)} tasks, {work_s:.1f} s of recorded work", end="")
    print(f" on tiles of {options.pixels} pixels a side, replayed at {options.scale:g} x the time")
    results = {}
    for slots in options.slots:
        changed = transform(original, root / "transformed.yml", profiles=profiles, slots=slots)
        paths = {"original": original, "transformed": changed.path}
        sides = {
            key: partial(replay, path, root, slots, options.gate) for key, path in paths.items()
        }
        before, after = alternate(sides, options.rounds).values()
        early_runs = [early for trace in after for early in trace.early_runs]
        used = ", ".join(sorted({early.gate or "none" for early in early_runs}))
        adopted = sum(early.adopted for early in early_runs)
        print(f"\n{slots} slots: {adopted} of {len(early_runs)} early runs adopted ({used} gate)")
        print("  split:", ", ".join(split.reducer for split in changed.plan.splits))
        times = [[trace.makespan_s for trace in side] for side in (after, before)]
        gains = [1 - ours / theirs for ours, theirs in zip(*times, strict=True)]
        bounds = [bound_gain(workflow, touches, trace, slots) for trace in before]
        results[slots] = gain(*times), ratio(gains, bounds)
        show("  original makespan, s", Spread.of(times[1]))
        show("  gain", results[slots][0], ".1%")
        show("  gain of the bound", Spread.of(bounds), ".1%")
        show("  share of the bound's gain", results[slots][1], ".0%")
    best = max(results, key=lambda slots: results[slots][0].median)
    print(f"\nEMULATION, at the best slot count ({best}):")
    show("  gain", results[best][0], ".1%", at_least=0.15)
    show("  share of the bound's gain", results[best][1], ".0%", at_least=0.9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sky", type=Path, help="a FITS image (default: a synthetic sky)")
    parser.add_argument("--pixels", type=int, default=724, help="a tile's side (2MASS's area)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every recorded time")
    parser.add_argument("--slots", type=int, nargs="+", default=[2, 4, 7, 10])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--gate", default="auto")
    options = parser.parse_args()
    with scratch() as root:
        measure(root, options)


if __name__ == "__main__":
    main()
