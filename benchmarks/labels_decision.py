"""How long a placement takes on 1,000 nodes, learning included.

    python benchmarks/labels_decision.py [--nodes N] [--tasks N] [--rounds N]

The policy is asked as the simulator asks it, and every call's CPU time is taken. The mean is all
that time over the number of placements, so it also holds the calls that placed nothing.
"""

import argparse
import random
import statistics
import time

import numpy.random  # noqa: F401  (The limit on threads holds only for what is loaded already.)
from paired import Spread, show
from threadpoolctl import threadpool_limits

from wfxform.model.cluster import Cluster, Machine
from wfxform.model.resources import Consumption, Speeds
from wfxform.model.workflow import Task, Workflow
from wfxform.scheduling.strategies import find_strategy
from wfxform.sim.dag import Simulation

POLICIES = ("fair", "tarema", "online-tarema", "online-tarema-strict", "predictive")
TYPES = 30


def layered(count: int, chance: random.Random) -> Workflow:
    """Six layers of five task types each."""
    weights = [chance.lognormvariate(3, 1) for _ in range(TYPES)]
    tasks, parents, width = {}, {}, count // 6
    for number in range(count):
        layer = min(number // width, 5)
        kind, size = 5 * layer + chance.randrange(5), chance.lognormvariate(0, 0.5)
        tasks[str(number)] = Task(
            str(number),
            f"type{kind}",
            cores=(1, 2, 4)[kind % 3],
            runtime_s=weights[kind] * size,
            consumption=Consumption(input_bytes=1e9 * size),
        )
        before = range((layer - 1) * width, layer * width)
        parents[str(number)] = tuple(map(str, chance.sample(before, 2))) if layer else ()
    return Workflow("layered", tasks, parents)


def call_times_ms(simulation: Simulation, name: str, seed: int) -> list[float]:
    times_ms = []

    def strategy(jobs, chance):
        policy = find_strategy(name)(jobs, chance)

        def timed(decision):
            began = time.thread_time()
            placement = policy(decision)
            times_ms.append(1000 * (time.thread_time() - began))
            return placement

        return timed

    simulation.makespan_s(None, strategy, seed, 0.1)
    return times_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--tasks", type=int, default=9000)
    parser.add_argument("--rounds", type=int, default=3)
    options, chance = parser.parse_args(), random.Random(0)
    speeds = (chance.choice((1, 1.27, 1.42)) * chance.gauss(1, 0.01) for _ in range(options.nodes))
    machines = tuple(Machine(f"n{at}", 4, speeds=Speeds(s, s)) for at, s in enumerate(speeds))
    simulation = Simulation(layered(options.tasks, chance), Cluster(machines))
    runs = {name: [] for name in POLICIES}
    with threadpool_limits(1):
        for seed in range(options.rounds):
            for name in POLICIES:
                runs[name].append(call_times_ms(simulation, name, seed))
    for name, own in runs.items():
        mean = Spread.of(sum(times) / options.tasks for times in own)
        show(f"{name}: ms a placement", mean, ".3f", at_most=1.0)
        tail = Spread.of(statistics.quantiles(times, n=100)[98] for times in own)
        show("  99th percentile of calls, ms", tail, ".3f")
        show("  longest call, ms", Spread.of(map(max, own)), ".1f")


if __name__ == "__main__":
    main()
