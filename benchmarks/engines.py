"""Original against transformed on a real engine, beside the simulator's prediction.

    python benchmarks/engines.py --on slurm --slots 4 mosaic --sky FILE
    python benchmarks/engines.py --on dagman --slots 12 replay
    python benchmarks/engines.py --on slurm --slots 1 --producer-s 3 replay

Run it on the submit host of an otherwise idle pool of --slots slots, in a shared directory.
`montage` is the real example. Its mBackground is quicker than any engine, so `mosaic` has the real
tools without background correction: there mAdd follows mProjectPP. `replay` is REPLAYED TIMINGS:
stand-ins that sleep through the recorded times of mBackground, mAdd and mShrink, scaled up, so
that it needs no cores. mAdd is split whatever the prediction, which on one slot shows what a
useless split loses.

The simulator is given the engine's delays, measured first with empty jobs, the profile, and the
task times of the same round's original run. It never sees a transformed run.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count, pairwise
from math import ceil
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from emulation import record, timed_as, write_replay
from msgspec.structs import replace
from paired import Spread, alternate, gain, show

from wfxform.api.demo import compare_outputs
from wfxform.api.profile import profile
from wfxform.api.run import run
from wfxform.api.transform import transform
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.model.cluster import WRAPPER_OVERHEADS, Cluster, equal_machines
from wfxform.model.workflow import Task, Workflow
from wfxform.scheduling.validity import violations
from wfxform.sim.dag import Simulation
from wfxform_workflows import montage
from wfxform_workflows.builder import Builder

REDUCER = "mAdd"
REPLAYED = ("mBackground", REDUCER, "mShrink")
NO_GAIN = 0.02
TICK_S = {"slurm": 1.0, "dagman": 0.0}
"""slurmctld starts jobs once a second. HTCondor's schedd hands a free slot on at once."""


class Delays(NamedTuple):
    edge_s: float
    """From a job's end to its child's launch."""
    turnaround_s: float
    """From a job's end to the launch, in its slot, of one that was waiting."""
    tick_s: float

    def held_s(self, runtime_s):
        """For how long a job keeps the next one from its slot. Both begin on a tick."""
        if not self.tick_s:
            return runtime_s + self.turnaround_s
        least_s = runtime_s + max(0.0, self.turnaround_s - self.tick_s / 2)
        return ceil(least_s / self.tick_s) * self.tick_s


class Pool:
    def __init__(self, options, root):
        self.options, self.root, self.numbers = options, root, count()

    def run(self, workflow, reference=None):
        directory = self.root / f"run{next(self.numbers)}"
        os.sync()  # Or this run would pay for writing out the last one's files.
        trace = run(workflow, directory, on=self.options.on, site_options=self.options.site_option)
        if problems := [*(f"{task} failed" for task in trace.failed), *violations(trace)]:
            sys.exit("\n".join(problems))
        if reference and not all(compare_outputs(reference, directory).values()):
            sys.exit("the outputs differ from those of a local run of the original")
        print(f"  {Path(workflow).name if reference else 'empty jobs'}: {trace.makespan_s:.1f} s")
        for bulky in ("work", "output"):
            shutil.rmtree(directory / bulky)
        return trace

    def delays(self):
        """Task lengths are spread over a second, since engines act on ticks of about that."""

        def sleepers(lengths_s, parents_of):
            tasks = [
                Task(str(n), "sleep", arguments=(f"{s:.2f}",)) for n, s in enumerate(lengths_s)
            ]
            parents = {task.id: parents_of(n) for n, task in enumerate(tasks)}
            workflow = Workflow("delays", {task.id: task for task in tasks}, parents)
            return self.run(workflow).spans

        chain = sleepers([n / 6 for n in range(6)], lambda n: (str(n - 1),) * (n > 0))
        edge_s = fmean(b.start_s - a.end_s for a, b in pairwise(chain))
        slots = self.options.slots
        lengths_s = [0.3 + 2 * (slots > 1) + n * 0.37 % 1 for n in range(slots + max(8, slots))]
        bag = sleepers(lengths_s, lambda _: ())
        ends_s = sorted(span.end_s for span in bag)
        gaps_s = [span.start_s - end_s for span, end_s in zip(bag[slots:], ends_s, strict=False)]
        turnaround_s, tick_s = min(edge_s, max(0.0, fmean(gaps_s))), TICK_S[self.options.on]
        if tick_s:  # A child begins on the same tick as a waiting job would, or on a later one.
            edge_s = turnaround_s + round((edge_s - turnaround_s) / tick_s) * tick_s
        return Delays(edge_s, turnaround_s, tick_s)


def predicted_s(workflow, original, delays, slots, plan=None):
    """A job holds its slot for a turnaround longer than its task, and only the rest of an edge's
    delay needs no slot.
    """
    edge_s, turnaround_s, _ = delays
    split = {one.reducer for one in plan.splits} if plan else ()
    timed = timed_as(workflow, original)

    def held_s(task):
        if task.id in split:
            return task.runtime_s
        is_last = not workflow.children[task.id]
        return task.runtime_s + turnaround_s if is_last else delays.held_s(task.runtime_s)

    tasks = {key: replace(task, runtime_s=held_s(task)) for key, task in timed.tasks.items()}
    overheads = replace(
        WRAPPER_OVERHEADS,
        start_s=WRAPPER_OVERHEADS.start_s + turnaround_s,
        finish_s=WRAPPER_OVERHEADS.finish_s + turnaround_s,
    )
    cluster = Cluster(
        equal_machines(slots),
        latency_s=edge_s - turnaround_s,
        early_slot="deferred",
        overheads=overheads,
    )
    return Simulation(replace(timed, tasks=tasks), cluster).makespan_s(plan) - edge_s


def real_montage(root, options):
    generate = partial(montage.generate, grid=options.grid, pixels=options.pixels, sky=options.sky)
    sky = options.sky.name if options.sky else "a SYNTHETIC sky"
    title = f"real Montage, {options.grid**2} tiles of {options.pixels} pixels, {sky}"
    return generate(root), title


def uncorrected_mosaic(root, options):
    """The table of the projected images is an input, as in workflows that foretell it."""
    real, title = real_montage(root / "real", options)
    tasks, made = read_pegasus(real).workflow.tasks, root / "real/input"
    projections = [task for task in tasks.values() if task.name == "mProjectPP"]
    for task in (*projections, tasks["mImgtbl"]):
        command = [task.executable.path, *task.arguments]
        subprocess.run(command, cwd=made, check=True, stdout=subprocess.DEVNULL)
    builder = Builder("mosaic", root, {task.name: task.executable.path for task in tasks.values()})
    given = ["images.tbl", "region.hdr"]
    for name in (*given, *(task.arguments[0] for task in projections)):
        (made / name).rename(builder.new_input(name))
    images = []
    for number, task in enumerate(projections):
        reads, writes = ([use.name for use in uses] for uses in (task.inputs, task.outputs))
        builder.add_job(task.name, task.arguments, label=str(number), reads=reads, writes=writes)
        images += writes
    mosaic = ["mosaic.fits", "mosaic_area.fits"]
    builder.add_job(REDUCER, ["-p", ".", *given, mosaic[0]], reads=given + images, results=mosaic)
    return builder.write(), f"{title}, without background correction"


def replayed_montage(root, options):
    real, title = real_montage(root / "real", options)
    workflow, touches = record(real, root / "real")
    tasks = {key: task for key, task in workflow.tasks.items() if task.name in REPLAYED}
    parents = {key: tuple(filter(tasks.__contains__, workflow.parents[key])) for key in tasks}
    stage = Workflow(workflow.name, tasks, parents)
    late = [touch for touch in touches[REDUCER] if touch.file in stage.producers]
    scale = options.producer_s / median(
        t.runtime_s for t in tasks.values() if t.name == REPLAYED[0]
    )
    path = write_replay(stage, {REDUCER: late}, scale, root / "replay")
    return path, f"REPLAYED TIMINGS, x {scale:.0f}, of {', '.join(REPLAYED)} in {title}"


WORKLOADS = {"montage": real_montage, "mosaic": uncorrected_mosaic, "replay": replayed_montage}


def gap_s(trace):
    """From the last producer's end to the launch of the reducer's own job."""
    spans = {span.task: span for span in trace.spans}
    return spans[REDUCER].start_s - max(spans[task].end_s for task in trace.parents[REDUCER])


def tail_s(trace):
    (reducer,) = (span for span in trace.spans if span.task == REDUCER)
    return gap_s(trace) + reducer.end_s - reducer.start_s


def blocked_s(trace):
    return sum(until - since for span in trace.spans for since, until in span.blocked)


def slot_s(trace):
    return sum((span.end_s - span.start_s) * span.cores for span in trace.spans)


def report(traces, foretold):
    real = {side: [trace.makespan_s for trace in taken] for side, taken in traces.items()}
    for side, taken in traces.items():
        errors = (
            guess / truth - 1 for guess, truth in zip(foretold[side], real[side], strict=True)
        )
        show(f"{side}: makespan, s", Spread.of(real[side]))
        show("  predicted, s", Spread.of(foretold[side]))
        show("  error", Spread.of(errors), "+.1%", at_least=-0.1, at_most=0.1)
        show(f"  last producer's end to {REDUCER}'s launch, s", Spread.of(map(gap_s, taken)))
        show(f"  last producer's end to {REDUCER}'s end, s", Spread.of(map(tail_s, taken)))
        show("  slot time, s", Spread.of(map(slot_s, taken)))
    producers = ({*trace.parents[REDUCER]} for trace in traces["original"])
    lengths_s = (
        median(span.busy_s for span in trace.spans if span.task in some)
        for trace, some in zip(traces["original"], producers, strict=True)
    )
    changed = traces["transformed"]
    show("  of that blocked, s", Spread.of(map(blocked_s, changed)))
    print(f"  adopted in {sum(bool(trace.adopted) for trace in changed)} of {len(changed)} runs")
    show("a producer, s", Spread.of(lengths_s))
    expected = gain(foretold["transformed"], foretold["original"])
    show("predicted gain", expected, "+.1%")
    least = 0.8 * expected.median if expected.median > NO_GAIN else -NO_GAIN
    show("gain", gain(real["transformed"], real["original"]), "+.1%", at_least=least)


def measure(root, options):
    original, title = WORKLOADS[options.workload](root, options)
    workflow = read_pegasus(original).workflow
    head_slots = len(workflow.tasks) if options.workload == "replay" else 2
    reference = root / "reference"
    if run(original, reference, slots=head_slots).failed:
        sys.exit("the original fails on this machine")
    profiles = [p for p in profile(original, root / "p", slots=head_slots) if p.name == REDUCER]
    pool = Pool(options, root)
    delays = pool.delays()
    changed = transform(
        original,
        root / "transformed.yml",
        profiles=profiles,
        split=REDUCER,
        slots=options.slots,
        latency_s=delays.edge_s,
        early_slot="deferred",
        runtimes=reference,
    )
    print(
        f"{title}\n{len(workflow.tasks)} tasks on {options.slots} slots of {options.on}; ", end=""
    )
    print(f"an edge takes {delays.edge_s:.2f} s, a slot's turnaround {delays.turnaround_s:.2f} s")
    print("split:", ", ".join(one.reducer for one in changed.plan.splits), flush=True)
    paths = {"original": original, "transformed": changed.path}
    sides = {side: partial(pool.run, path, reference) for side, path in paths.items()}
    traces = alternate(sides, options.rounds)
    predict = partial(predicted_s, workflow, delays=delays, slots=options.slots)
    foretold = {
        side: [predict(trace, plan=plan) for trace in traces["original"]]
        for side, plan in (("original", None), ("transformed", changed.plan))
    }
    print("outputs: identical in every run")
    report(traces, foretold)
    time.sleep(2 * delays.edge_s)  # DAGMan outlives its last job, and needs its directory.


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--on", choices=["dagman", "slurm"], required=True)
    parser.add_argument("--slots", type=int, required=True, help="how many the pool has")
    parser.add_argument("--site-option", action="append", default=[])
    parser.add_argument("--sky", type=Path, help="a FITS image (default: a synthetic sky)")
    parser.add_argument("--grid", type=int, default=3, help="tiles along a side")
    parser.add_argument("--pixels", type=int, default=1000, help="a tile's side")
    parser.add_argument("--producer-s", type=float, default=6, help="a replayed mBackground's time")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(prefix="benchmark-", dir=Path.cwd()) as root:
        measure(Path(root), options)


if __name__ == "__main__":
    main()
