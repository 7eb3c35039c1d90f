"""Compare our makespans with WorkflowSim's and SAGA's, each under that peer's model.

    python benchmarks/agreement.py MAKESPANS.tsv DAX_FOLDER

The table's columns are peer, model, workflow, machines, algorithm and makespan_s. Every row
goes the same way. One that misses its target is played again with equal ranks in random order,
since both peers leave that order to a hash table.
"""

import argparse
import csv
import random
import sys
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from wfxform.formats.records import read_record
from wfxform.model.cluster import Cluster, equal_machines
from wfxform.scheduling import heft
from wfxform.scheduling.timetable import Timetable
from wfxform.sim.dag import Simulation
from wfxform.sim.workflowsim import model

MODELS = {
    "ws-shared15": ("shared", 15e6),
    "ws-local1000": ("local", 1000e6),
    "ws-free": ("shared", None),
    "nocomm": ("link", None),
    "link15": ("link", 15e6),
}
RESHUFFLES = 20
KNOWN_FAULTS = {
    ("WorkflowSim", "heft"): (
        "not reproduced here. WorkflowSim's HEFT files a task that fills a gap at the end of its "
        "machine's list, and then books that machine twice over; whether it does depends on the "
        "hash order of equal ranks (see docs/reference/benchmarks.md)"
    )
}


def in_waves(pick, jobs, chance):
    """SAGA's MinMin and MaxMin: book every ready task before looking at their children."""
    count, machines = len(jobs.order), range(len(jobs.machines))
    table = Timetable([0] * count, [0.0] * count, [0.0] * count, [])
    free_s, depth, waves = [0.0 for _ in machines], {}, defaultdict(list)
    for job in jobs.order:
        depth[job] = 1 + max((depth[parent] for parent in jobs.parents[job]), default=0)
        waves[depth[job]].append(job)

    def data_s(job, machine):
        links = jobs.link_s[job] if jobs.link_s else [0.0] * len(jobs.parents[job])
        edges = zip(jobs.parents[job], links, strict=True)
        return max(
            (table.end_s[p] + s * (table.machine[p] != machine) for p, s in edges), default=0
        )

    for _, wave in sorted(waves.items()):
        ready_s = {job: [data_s(job, machine) for machine in machines] for job in wave}
        while ready_s:
            job = pick(ready_s, key=lambda j: min(map(max, ready_s[j], free_s)) + jobs.runtime_s[j])
            starts_s = list(map(max, ready_s.pop(job), free_s))
            table.start_s[job] = min(starts_s)
            machine = table.machine[job] = starts_s.index(min(starts_s))
            free_s[machine] = table.end_s[job] = min(starts_s) + jobs.runtime_s[job]
            table.booked.append(job)
    return heft.Follower(jobs, chance, table)


SAGA = {"heft": heft.heft, "minmin": partial(in_waves, min), "maxmin": partial(in_waves, max)}


def reshuffled(strategy):
    """The same strategy, shown the tasks in another topological order."""

    def make(jobs, chance):
        place = {}
        for job in jobs.order:
            place[job] = (
                chance.random() + 1 + int(max(map(place.get, jobs.parents[job]), default=0))
            )
        return strategy(replace(jobs, order=sorted(place, key=place.get)), random.Random(0))

    return make


def peer_of(row):
    return "WorkflowSim" if row["peer"].startswith("WorkflowSim") else "SAGA"


def target_of(row):
    return 0.001 if (peer_of(row), row["algorithm"].lower()) == ("SAGA", "heft") else 0.01


@cache
def graph(path):
    return read_record(path).graph()


def setting(row, folder):
    """The simulation and the strategy that stand for a row."""
    workflow, name = graph(folder / row["workflow"]), row["algorithm"].lower()
    cluster = Cluster(equal_machines(int(row["machines"])), *MODELS[row["model"]])
    if peer_of(row) == "SAGA":
        return Simulation(workflow, cluster), SAGA[name]
    return Simulation(*model.adapt(workflow, cluster)), model.STRATEGIES[name]


def error_of(row, folder):
    simulation, strategy = setting(row, folder)
    return simulation.makespan_s(strategy=strategy) / float(row["makespan_s"]) - 1


def explanation(row, folder):
    simulation, strategy = setting(row, folder)
    times = [simulation.makespan_s(None, reshuffled(strategy), seed) for seed in range(RESHUFFLES)]
    close = sum(abs(time / float(row["makespan_s"]) - 1) <= target_of(row) for time in times)
    spread = f"{RESHUFFLES} orders of ties give {min(times):.2f} to {max(times):.2f} s"
    if close:
        return f"order of ties: {spread}, and {close} of them agree"
    fault = KNOWN_FAULTS.get((peer_of(row), row["algorithm"].lower()), "UNEXPLAINED")
    return f"{spread}; {fault}"


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    groups, misses = defaultdict(list), []
    for row in read_rows(arguments.table):
        error = error_of(row, arguments.folder)
        groups[peer_of(row), row["algorithm"].lower(), target_of(row)].append(abs(error))
        if abs(error) > target_of(row):
            misses.append((row, error, explanation(row, arguments.folder)))
    print(f"{'peer':<12} {'strategy':<11} {'target':>6} {'within':>9} {'worst':>8}")
    for (peer, name, target), errors in groups.items():
        within = f"{sum(error <= target for error in errors)} of {len(errors)}"
        print(f"{peer:<12} {name:<11} {target:>6.1%} {within:>9} {max(errors):>8.3%}")
    for row, error, why in misses:
        print(f"\n{' '.join(row.values())} s: ours differs by {error:+.2%}\n    {why}")
    return any("UNEXPLAINED" in why for _, _, why in misses)


if __name__ == "__main__":
    sys.exit(main())
