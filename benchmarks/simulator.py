"""The simulator's speed beside SimGrid's and SAGA's, and its growth up to a million tasks.

    apt-get install python3-simgrid
    python -m venv /tmp/saga && /tmp/saga/bin/pip install anrg-saga
    python benchmarks/simulator.py --saga-python /tmp/saga/bin/python

Every side starts from a graph in memory. Ours is timed from the Workflow to the whole Trace.
The makespans are printed to show that both sides did the same job. SimGrid runs with each of its
two CPU models, and as `sleep` with none: its actors then only wait for a timer.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from paired import Spread, alternate, ratio, show

from wfxform.model.cluster import Cluster, equal_machines
from wfxform.model.workflow import FileUse, Task, Workflow
from wfxform.sim.dag import Simulation, simulate

PEERS = Path(__file__).parent / "peers"
LINK_BYTES_PER_S = 15e6


def mosaic(size):
    """Montage's shape and proportions: projections, four overlaps each, two reducers."""
    chance, tasks, parents = random.Random(0), {}, {}

    def add(name, mean_s, after=()):
        task = f"ID{len(tasks):07}"
        inputs = tuple(tasks[parent].outputs[0] for parent in after)
        output = FileUse(f"{task}.fits", chance.randrange(300_000, 8_000_000))
        runtime_s = mean_s * chance.uniform(0.8, 1.2)
        tasks[task] = Task(task, name, inputs, (output,), runtime_s=runtime_s)
        parents[task] = tuple(after)
        return task

    width = (size - 4) // 6
    images = [add("project", 13) for _ in range(width)]
    fits = [
        add("diff", 10, [images[at // 4 % width], images[(at // 4 + 1 + at % 4) % width]])
        for at in range(size - 4 - 2 * width)
    ]
    model = add("model", 90, [add("concat", 50, fits)])
    add("shrink", 20, [add("add", 100, [add("correct", 10, [one, model]) for one in images])])
    return Workflow("mosaic", tasks, parents)


def ours(workflow, cluster, strategy):
    began = time.perf_counter()
    trace = simulate(workflow, cluster, strategy)
    return {"seconds": time.perf_counter() - began, "makespan_s": trace.makespan_s}


def in_a_process(*command, graph=""):
    done = subprocess.run(command, input=graph, capture_output=True, text=True, timeout=1200)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def as_json(workflow, cluster):
    jobs, _ = Simulation(workflow, cluster).decisions()
    edge_bytes = [[time_s * cluster.bytes_per_s for time_s in row] for row in jobs.link_s or ()]
    fields = {"runtimes_s": jobs.runtime_s, "parents": jobs.parents, "edge_bytes": edge_bytes}
    return json.dumps(fields | {"machines": cluster.slots, "bytes_per_s": cluster.bytes_per_s})


def seconds(samples):
    return [sample["seconds"] for sample in samples]


def race(sides, size, rounds, target):
    samples = alternate(sides, rounds)
    for name, taken in samples.items():
        rate = Spread.of(size / time_s for time_s in seconds(taken))
        print(f"  {name:<14} {rate:,.0f} tasks/s, makespan {taken[0]['makespan_s']:,.2f} s")
    mine = seconds(samples.pop("ours"))
    for name, taken in samples.items():
        show(f"  ours over {name}", ratio(seconds(taken), mine), ".1f", at_least=target)


def beside_simgrid(options):
    size, cluster = options.simgrid_tasks, Cluster(equal_machines(options.machines))
    print(f"{size:,} tasks on {options.machines} machines, free transfers")
    workflow = mosaic(size)
    peer = partial(in_a_process, options.simgrid_python, PEERS / "simgrid_dag.py")
    graph = as_json(workflow, cluster)
    sides = {f"SimGrid {m}": partial(peer, m, graph=graph) for m in ("lazy", "ti", "sleep")}
    sides["ours"] = partial(ours, workflow, cluster, "priority")
    race(sides, size, options.rounds, target=10)


def beside_saga(options):
    cluster = Cluster(equal_machines(options.machines), "link", LINK_BYTES_PER_S)
    print(f"HEFT, 1,000 tasks on {options.machines} machines, 15 MB/s links")
    workflow = mosaic(1000)
    graph = as_json(workflow, cluster)
    sides = {
        "SAGA": partial(in_a_process, options.saga_python, PEERS / "saga_heft.py", graph=graph),
        "ours": partial(ours, workflow, cluster, "heft"),
    }
    race(sides, 1000, options.rounds, target=100)


def scaling(options):
    large, small = options.large, options.large // 10
    print(f"{options.strategy} on {options.machines} machines, shared storage, a process a run")
    again = [sys.executable, __file__, f"--machines={options.machines}"]
    again.append(f"--strategy={options.strategy}")
    sides = {size: partial(in_a_process, *again, f"--once={size}") for size in (small, large)}
    samples = alternate(sides, options.rounds)
    for size, taken in samples.items():
        show(f"  {size:,} tasks, seconds", Spread.of(seconds(taken)))
    growth = ratio(seconds(samples[large]), seconds(samples[small]))
    peak = Spread.of(sample["peak_gib"] for sample in samples[large])
    show("  time for ten times the tasks", growth, ".1f", at_most=13)
    show("  peak GiB, with the workflow and trace", peak, at_most=4)


def once(options):
    cluster = Cluster(equal_machines(options.machines), "shared", LINK_BYTES_PER_S)
    result = ours(mosaic(options.once), cluster, options.strategy)
    peak_gib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(json.dumps(result | {"peak_gib": peak_gib}))


def main():
    parts = {"simgrid": beside_simgrid, "saga": beside_saga, "scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--simgrid-python", default="/usr/bin/python3")
    parser.add_argument("--saga-python", default=sys.executable)
    parser.add_argument("--simgrid-tasks", type=int, default=20_000)
    parser.add_argument("--large", type=int, default=1_000_000)
    parser.add_argument("--machines", type=int, default=50)
    parser.add_argument("--strategy", default="priority", help="for the scaling part")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--once", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.once:
        once(options)
        return
    for name in options.only or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
