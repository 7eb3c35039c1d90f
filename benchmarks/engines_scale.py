"""SIMULATION of 100,000 tasks on 1,000 nodes: what early start costs the engine and the filesystem.

    python benchmarks/engines_scale.py

Every reducer is split, which is the dearest case. Under Pegasus (`held`) and under `wfxform run
--on` (`deferred`) only the start is a job, unless Pegasus's producers can have no hooks. Polls
follow from the simulated waits and the wrapper's own pauses, and the file calls of one poll are
counted with strace. The submission is really written, though no engine gets it.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from wfxform.engines.batch.job_files import BEAT_S
from wfxform.engines.batch.submission import create
from wfxform.engines.dagman.scheduler import dag_files
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.jobs import prepare
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.slurm.arrays import plan_arrays
from wfxform.model.cluster import WRAPPER_OVERHEADS, Cluster, equal_machines
from wfxform.model.plan import SplitPlan
from wfxform.model.workflow import FileUse, Task, Workflow
from wfxform.planner.apply import Wrapper, apply_plan
from wfxform.planner.cut import cut
from wfxform.planner.priorities import producer_priorities
from wfxform.planner.reading import even_touches
from wfxform.sim.dag import Simulation
from wfxform_wrapper.engines import kickstart
from wfxform_wrapper.protocol.arrivals import _POLL_S

POLLER = """
import os, sys
from wfxform_wrapper.protocol.arrivals import Arrivals
from wfxform_wrapper.engines.kickstart import UNAIDED_VARIABLE, HeartbeatMonitor
from wfxform_wrapper.errors import Pending
from wfxform_wrapper.protocol.spool import Spool
spool = Spool("spool")
spool.release(".", ["other"])
monitor = HeartbeatMonitor(spool, os.getcwd(), {UNAIDED_VARIABLE: ""})
look = monitor.look if sys.argv[2] == "held" else None
arrivals = Arrivals(spool, os.getcwd(), ["late"], [], 60, None, look)
for _ in range(int(sys.argv[1])):
    arrivals.wait(Pending("late"))
"""


def reducers(count, width, runtime_s):
    """Runtimes are log-normal around `runtime_s`."""
    chance, tasks, parents = random.Random(0), {}, {}

    def add(name, kind, inputs):
        seconds = runtime_s * chance.lognormvariate(0, 0.3)
        uses = tuple(map(FileUse, inputs))
        tasks[name] = Task(name, kind, uses, (FileUse(name),), tuple(inputs), runtime_s=seconds)
        parents[name] = tuple(inputs)

    for group in range(count):
        parts = [f"p{group}_{part}" for part in range(width)]
        for part in parts:
            add(part, "true", [])
        add(f"g{group}", "cat", parts)
    return Workflow("reducers", tasks, parents)


def split_all(workflow, latency_s):
    splits = tuple(
        cut(workflow, t.id, even_touches(t.arguments), runtime_s=t.runtime_s, latency_s=latency_s)
        for t in workflow.tasks.values()
        if t.inputs
    )
    return SplitPlan(splits, producer_priorities(workflow, splits))


def calls_per_poll(early_slot):
    def calls(polls):
        with tempfile.TemporaryDirectory() as folder:
            tracer = ["strace", "-o", "calls", "-e", "trace=%file"]
            poller = [sys.executable, "-c", POLLER, str(polls), early_slot]
            subprocess.run([*tracer, *poller], cwd=folder, check=True)
            return len(Path(folder, "calls").read_text().splitlines())

    return (calls(12) - calls(2)) / 10


def polls_by_second(trace):
    polls = Counter()
    for span in trace.spans:
        for since_s, until_s in span.blocked if span.role == "start" else ():
            now_s = since_s
            while now_s < until_s:
                polls[int(now_s)] += 1
                now_s += min(max((now_s - since_s) / 20, _POLL_S[0]), _POLL_S[1])
    return polls


def simulate(workflow, options, early_slot):
    machines, calls = equal_machines(options.nodes, options.cores), calls_per_poll(early_slot)
    cluster = Cluster(
        machines, latency_s=options.latency, early_slot=early_slot, overheads=WRAPPER_OVERHEADS
    )
    simulation, is_held = Simulation(workflow, cluster), early_slot == "held"
    plan = split_all(workflow, options.latency if is_held else 0)
    before_s, trace = simulation.makespan_s(), simulation.trace(plan)
    releases = sum(len(split.releases) for split in plan.splits)
    added = len(plan.splits)
    work_s = sum(task.runtime_s for task in workflow.tasks.values())
    blocked_s = sum(until - since for span in trace.spans for since, until in span.blocked)
    polls = polls_by_second(trace)
    print(f"\n{early_slot}: {len(trace.adopted):,} of {len(plan.splits):,} early runs adopted")
    print(f"  makespan {before_s:,.0f} s -> {trace.makespan_s:,.0f} s", end="")
    print(f", a gain of {1 - trace.makespan_s / before_s:.1%}")
    print(f"  added jobs {added:,} (+{added / len(workflow.tasks):.1%})", end="")
    print(f"; without hooks {added + releases:,}" if is_held else "")
    print(f"  slot time blocked {blocked_s / 3600:,.1f} h (+{blocked_s / work_s:.1%})")
    print(f"  {polls.total():,} polls of {calls:g} file calls; calls a second: mean ", end="")
    print(f"{calls * polls.total() / trace.makespan_s:,.0f}", end="")
    print(f", peak {calls * max(polls.values(), default=0):,.0f}", flush=True)
    producers = (task for task in workflow.tasks.values() if not task.inputs)
    beats = sum(task.runtime_s // (kickstart.BEAT_S if is_held else BEAT_S) for task in producers)
    print(f"  producers' signs of life: {beats / trace.makespan_s:,.0f} small writes a second")
    return plan


def write_submission(workflow):
    with tempfile.TemporaryDirectory() as folder:
        directory, options = RunDirectory(Path(folder)), RunOptions(slots=1, on="dagman")
        began = time.process_time()
        with directory.claim():
            jobs = prepare(workflow, directory, options, dict(os.environ))
            submission, _ = create(jobs, {}, directory, options)
            size_bytes = sum(map(len, dag_files(submission).values()))
        print(f"\nreal: a submission of {len(submission.jobs):,} jobs is written in ", end="")
        print(f"{time.process_time() - began:.0f} s of CPU; its DAG has {size_bytes / 1e6:.0f} MB")
        arrays = plan_arrays(submission.jobs, lambda job: job.cores)
        print(f"  Slurm would get it in {len(arrays):,} calls of sbatch")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reducers", type=int, default=1000)
    parser.add_argument("--width", type=int, default=99, help="producers of each reducer")
    parser.add_argument("--runtime", type=float, default=300, help="a typical task's seconds")
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--cores", type=int, default=16, help="of each node")
    parser.add_argument("--latency", type=float, default=10, help="the engine's, in seconds")
    options = parser.parse_args()
    workflow = reducers(options.reducers, options.width, options.runtime)
    print(f"SIMULATION: {len(workflow.tasks):,} tasks on {options.nodes:,} nodes of ", end="")
    print(f"{options.cores} cores, latency {options.latency:g} s")
    simulate(workflow, options, "held")
    plan = simulate(workflow, options, "deferred")
    write_submission(apply_plan(workflow, plan, Wrapper()))


if __name__ == "__main__":
    main()
