"""The federated and stages models' cost a task beside the dag model's, and beside Megha's own.

    python benchmarks/federated.py [--megha CHECKOUT]

Every side starts from jobs in memory and ends with its figures, in a process of its own, and is
measured in CPU time. The dag model plays the same tasks as one workflow, under `fifo`. CHECKOUT is
the public Megha simulator (meghanat/megha_simulator). It knows no dependencies, so both sides get
independent tasks; their delays are compared too.
"""

import argparse
import json
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import msgspec
from paired import Spread, alternate, ratio, show

from wfxform.model.cluster import Cluster, equal_machines
from wfxform.model.dag_jobs import Workload
from wfxform.model.workflow import Task, Workflow
from wfxform.sim.dag import Simulation
from wfxform.sim.federated.experiment import simulate_federated
from wfxform.sim.federated.records import Federation
from wfxform.sim.job_streams.workloads import invented, poisson
from wfxform.sim.stages.experiment import STRATEGIES as STAGES
from wfxform.sim.stages.experiment import simulate_stages

FEDERATION = Federation(global_masters=10, local_masters=10, workers=10_000)
LOAD = 0.9
TIMED_RUNNER = """
import os, runpy, sys, time
time.time = time.process_time
sys.argv.pop(0)
sys.path.insert(0, os.path.dirname(sys.argv[0]))
import megha_sim
for module in list(sys.modules.values()):
    if "DEBUG_MODE" in vars(module):
        module.DEBUG_MODE = False
runpy.run_path(sys.argv[0], run_name="__main__")
"""
"""As published it runs under a profiler and prints every step, which would flatter ours."""


def workload(count):
    """Four tasks a job on average, arriving fast enough to fill nine tenths of the workers."""
    chance = random.Random(0)
    jobs = invented(count, chance)
    tasks = sum(len(job.tasks) for job in jobs)
    while tasks != 4 * count:
        place, (other,) = chance.randrange(count), invented(1, chance)
        swapped = tasks + len(other.tasks) - len(jobs[place].tasks)
        if abs(swapped - 4 * count) < abs(tasks - 4 * count):
            jobs[place], tasks = other, swapped
    gap_s = sum(sum(job.durations_s) for job in jobs) / count / (LOAD * FEDERATION.workers)
    return Workload(name="invented", kind="invented", jobs=tuple(poisson(jobs, gap_s, chance)))


def as_workflow(jobs):
    tasks, parents = {}, {}
    for number, job in enumerate(jobs):
        for place, duration_s in enumerate(job.durations_s):
            task = f"{number}/{place}"
            tasks[task] = Task(task, "task", runtime_s=duration_s)
            parents[task] = tuple(f"{number}/{parent}" for parent in job.parents[place])
    return Workflow("invented", tasks, parents)


def cpu_s(action):
    began = time.process_time()
    action()
    return time.process_time() - began


def once(side, path):
    jobs = msgspec.json.decode(Path(path).read_bytes(), type=Workload)
    if side == "dag":
        workflow, cluster = as_workflow(jobs.jobs), Cluster(equal_machines(10, 1000))
        seconds = cpu_s(lambda: Simulation(workflow, cluster).makespan_s(None, "fifo"))
    elif side in STAGES:
        seconds = cpu_s(lambda: simulate_stages(jobs, strategies=side))
    else:
        seconds = cpu_s(lambda: simulate_federated(jobs, FEDERATION, strategies=side))
    peak_gib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(json.dumps({"seconds": seconds, "peak_gib": peak_gib}))


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def beside_dag(options, scratch):
    large, small = options.jobs, options.jobs // 5
    for count in large, small:
        (scratch / str(count)).write_bytes(msgspec.json.encode(workload(count)))

    def side(name, count):
        return json.loads(output_of(sys.executable, __file__, "--once", name, scratch / str(count)))

    keys = [(name, large) for name in ("dag", *options.sides)] + [(options.sides[0], small)]
    samples = alternate({key: partial(side, *key) for key in keys}, options.rounds)
    seconds = {key: [one["seconds"] for one in taken] for key, taken in samples.items()}
    print(f"{large:,} jobs, {4 * large:,} tasks, {FEDERATION.label}")
    show("  dag, µs a task", Spread.of(1e6 * s / (4 * large) for s in seconds["dag", large]), ".1f")
    for name in options.sides:
        show(f"  {name} over dag", ratio(seconds[name, large], seconds["dag", large]), at_most=3)
        peak = Spread.of(one["peak_gib"] for one in samples[name, large])
        show(f"  {name}, peak GiB", peak, at_most=2)
    growth = ratio(seconds[options.sides[0], large], seconds[options.sides[0], small])
    show(f"  {options.sides[0]}, time for five times the jobs", growth, ".1f", at_most=6.5)


def write_independent(jobs, path):
    """`jobs` are pairs of an arrival and durations."""
    rows = ((at_s, len(own), statistics.fmean(own), *own) for at_s, own in jobs)
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))


def their_run(checkout, trace, federation):
    """The CPU seconds of the public simulator, without its start-up, and its jobs' delays."""
    masters, clusters = federation.global_masters, federation.local_masters
    size = federation.workers // (masters * clusters)
    node = {"CPU": 1, "RAM": 1, "DISK": 1, "constraints": []}
    nodes = {str(at + 1): node for at in range(size)}
    parts = {str(at + 1): {"partition_id": str(at + 1), "nodes": nodes} for at in range(masters)}
    layout = {str(at + 1): {"LM_id": str(at + 1), "partitions": parts} for at in range(clusters)}
    environment = os.environ | {"PYTHONPATH": str(checkout / "src/megha_sim")}
    with tempfile.TemporaryDirectory() as directory:
        (logs := Path(directory, "logs")).mkdir()
        Path(directory, "cluster.json").write_text(json.dumps({"LMs": layout}))
        sizes = map(str, (masters, clusters, size, 1, 1, 1))
        command = sys.executable, "-c", TIMED_RUNNER, checkout / "src/runner.py"
        text = output_of(*command, trace, "cluster.json", *sizes, cwd=directory, env=environment)
        (table,) = logs.glob("*_job_completion_time.csv")
        delays_s = [float(row.split(",")[1]) for row in table.read_text().splitlines()[1:]]
    if len(delays_s) != len(trace.read_text().splitlines()):
        sys.exit(f"The Megha simulator did not complete every job:\n{text[-500:]}")
    return float(re.search(r"Simulation ended in +(\S+)", text)[1]), delays_s


def beside_megha(options, scratch):
    checkout, trace = options.megha.resolve(), scratch / "independent.tr"
    jobs = poisson(invented(options.megha_jobs, random.Random(0)), 1, random.Random(0))
    write_independent(((job.arrival_s, job.durations_s) for job in jobs), trace)
    sides = {
        "theirs": lambda: their_run(checkout, trace, FEDERATION)[0],
        "ours": lambda: cpu_s(lambda: simulate_federated(trace, FEDERATION, strategies="megha")),
    }
    samples = alternate(sides, options.rounds)
    print(f"{options.megha_jobs:,} jobs of independent tasks, {FEDERATION.label}, from the file")
    show("  Megha's simulator, seconds", Spread.of(samples["theirs"]))
    show("  its time over ours", ratio(samples["theirs"], samples["ours"]), ".0f", at_least=10)


def agreement(checkout, scratch):
    """It cuts durations to whole seconds, and picks a job's master and its place in the queue by
    its count of tasks. With these jobs that comes to taking turns and to arrival, as in ours.
    """
    print("Mean delay of 300 jobs of independent tasks, ours / Megha's simulator's")
    for federation in Federation(2, 2, 20), Federation(2, 5, 50), Federation(5, 5, 50):
        for load in 1.0, 2.0:
            chance, masters, now_s, jobs = random.Random(0), federation.global_masters, 0.0, []
            for number in range(300):
                durations_s = [chance.randint(1, 99) for _ in range(masters + number % masters)]
                jobs.append((now_s, durations_s))
                now_s += chance.expovariate(load * federation.workers / (50 * len(durations_s)))
            write_independent(jobs, trace := scratch / "loaded.tr")
            ours = simulate_federated(trace, federation, strategies="megha").results[0]
            theirs_s = statistics.fmean(their_run(checkout, trace, federation)[1])
            figures = f"{ours.mean_delay_s:.1f} / {theirs_s:.1f} s"
            print(f"  {federation.label} at load {load:g}: {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=75_000)
    parser.add_argument("--sides", nargs="+", default=["fedsort", "megha", "critical", *STAGES])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--megha", type=Path)
    parser.add_argument("--megha-jobs", type=int, default=50)
    parser.add_argument("--once", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.once:
        once(*options.once)
        return
    with tempfile.TemporaryDirectory() as scratch:
        beside_dag(options, Path(scratch))
        if options.megha:
            beside_megha(options, Path(scratch))
            agreement(options.megha.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
