"""FedSort's three tables, on another trace that is scaled to the load of theirs.

Their trace is not public. The one figure taken from it is its peak demand; no delay is fitted.
"""

import math
import random
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wfxform.model.dag_jobs import DagJob, Workload
from wfxform.model.errors import BadInput
from wfxform.sim.federated.experiment import simulate_federated
from wfxform.sim.federated.records import Federation, FedsortCell, Foresight
from wfxform.sim.federated.strategies import STRATEGIES
from wfxform.sim.job_streams.load import chosen_strategies
from wfxform.sim.job_streams.workloads import demand, drawn, poisson, stretched

JOBS = 1000
PEAK_NODES = 262
_WIDEST_SCALE = 1e6
_PUBLISHED = {
    (1, 2, 2, 20): ((5741.053, 4), (4515.958, 4)),
    (1, 2, 5, 50): ((1499.847, 105), (932.182, 316)),
    (1, 5, 5, 50): ((1216.403, 61), (880.1872, 45)),
    (1, 2, 5, 100): ((336.812, 63), (115.1711, 55)),
    (1, 5, 5, 100): ((310.102, 93), (129.1464, 70)),
    (1, 2, 5, 270): ((0.24839, 75), (0.22305, 65)),
    (1, 5, 5, 275): ((0.321144, 63), (0.354637, 67)),
    (1, 5, 5, 1000): ((0.030672, 15), (0.038642, 18)),
    (2, 2, 2, 20): ((4963.111, 10), (3143.188, 10)),
    (2, 2, 5, 50): ((1093.116, 489), (518.617, 248)),
    (2, 5, 5, 50): ((1086.103, 31), (448.382, 44)),
    (2, 2, 5, 100): ((25.567, 175), (13.330, 178)),
    (2, 5, 5, 100): ((17.861, 277), (12.317, 262)),
    (2, 2, 5, 270): ((0.326, 188), (0.268, 154)),
    (2, 5, 5, 275): ((0.348, 86), (0.519, 86)),
    (2, 5, 5, 1000): ((0.113, 29), (0.238, 41)),
    (3, 2, 2, 20): ((4444.409, 6), (2538.148, 9)),
    (3, 2, 5, 50): ((774.004, 44), (185.132, 76)),
    (3, 5, 5, 50): ((500.684, 39), (261.484, 36)),
    (3, 2, 5, 100): ((0.712, 158), (0.606, 146)),
    (3, 5, 5, 100): ((0.531, 105), (1.113, 127)),
    (3, 2, 5, 270): ((0.833, 168), (0.407, 164)),
    (3, 5, 5, 275): ((0.682, 61), (0.585, 57)),
    (3, 5, 5, 1000): ((0.188, 27), (0.031, 14)),
}
"""By inter-arrival time, global masters, local masters and workers: the mean delay and the
inconsistencies, without sorting and with it. From Harish, Sparsh and Shresht's slides."""


def fedsort_tables(
    workload: Workload,
    strategies: Iterable[str] = (),
    foresight: Foresight | None = None,
    seed: int = 0,
) -> tuple[float, list[FedsortCell]]:
    """The factor on all durations, and the cells."""
    names = chosen_strategies(list(strategies) or STRATEGIES[:3], STRATEGIES)
    if workload.tasks / len(workload.jobs) > 200:
        raise BadInput(f"{JOBS:,} jobs of this size are too many. Use `simulate federated --jobs`.")
    (scale, jobs), cells = scaled_sample(workload, seed), []
    for (gap_s, *sizes), published in _PUBLISHED.items():
        federation = Federation(*sizes)
        timed = replace(workload, jobs=tuple(poisson(jobs, gap_s, random.Random(seed))))
        theirs = dict(zip(("megha", "fedsort"), published, strict=True))
        outcome = simulate_federated(
            timed, federation, strategies=names, foresight=foresight, seed=seed
        )
        for result in outcome.results:
            delay_s, inconsistencies = theirs.get(result.strategy, (None, None))
            cell = FedsortCell(
                inter_arrival_s=gap_s,
                configuration=federation.label,
                strategy=result.strategy,
                makespan_s=result.makespan_s,
                mean_delay_s=result.mean_delay_s,
                p99_delay_s=result.p99_delay_s,
                inconsistencies=result.inconsistencies,
                published_delay_s=delay_s,
                published_inconsistencies=inconsistencies,
            )
            cells.append(cell)
    return scale, cells


def scaled_sample(workload: Workload, seed: int) -> tuple[float, Sequence[DagJob]]:
    """By bisection, a factor at which the peak demand just reaches theirs; and the scaled jobs."""
    sample = drawn(workload.jobs, JOBS, random.Random(seed))
    jobs = poisson(sample, 1, random.Random(seed))
    low, high = 1 / _WIDEST_SCALE, _WIDEST_SCALE
    for _ in range(16):
        middle = math.sqrt(low * high)
        if demand(stretched(jobs, middle)).peak_nodes < PEAK_NODES:
            low = middle
        else:
            high = middle
    if high == _WIDEST_SCALE or low == 1 / _WIDEST_SCALE:
        raise BadInput(f"no scale gives these jobs a peak demand of {PEAK_NODES} nodes.")
    return high, stretched(sample, high)
