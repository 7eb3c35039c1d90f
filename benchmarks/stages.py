"""The tables of docs/research/stages.md: python benchmarks/stages.py sample_tasks.csv [DAX…]"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from intervals import table, with_interval

from wfxform.formats.weights import read_weights
from wfxform.sim.job_streams.load import JobChoice, load_workload
from wfxform.sim.stages.experiment import STRATEGIES, simulate_stages
from wfxform.sim.stages.job_groups import cut_into_groups, group_of
from wfxform.sim.stages.model import follow
from wfxform.sim.stages.network import learned
from wfxform.sim.stages.records import StageCluster

SEEDS, JOBS = range(10, 15), 384
SIZES = (8, 8), (32, 32), (32, 64), (64, 64)
RATIOS = 0.5, 1.15, 2
"""The paper's baseline keeps the network 1.15 times as busy as the processors."""
ROWS = [*product(["saturating"], SIZES, RATIOS), *product(["linear"], SIZES, [1.15])]
NAMES = [f"`{name}`" for name in STRATEGIES[1:]]
SHIPPED = read_weights(None, "stages").arrays
OTHERS = "Network alone", "Bound", "Tight bound"


def tight_bound_s(group) -> float:
    """Any set of phases needs its least head, its load and its least tail (Jackson). For whole
    stages, the load is the optimum of a flow shop of two machines (Johnson).
    """
    work = np.divide(group.work_s, group.processors)
    columns = np.array([group.fetch_s, group.compute_s, group.head_s, group.tail_s, work])
    is_late = columns[0] >= work
    order = np.lexsort((np.where(is_late, -work, columns[0]), is_late))
    fetch, compute, head, tail, work = columns[:, order]
    first, last, found = head - compute - fetch, tail - fetch - compute, [group.bound_s]
    for before, load, after in (first, fetch, last + compute), (first + fetch, work, last):
        loads = ((before >= before[:, None]) * load) @ (after >= after[:, None]).T
        found.append(np.where(loads > 0, before[:, None] + loads + after, 0).max())
    for least in np.unique(first):
        sets = (first >= least) & (last >= last[:, None])
        shop = (sets * fetch).cumsum(1) + (sets * work)[:, ::-1].cumsum(1)[:, ::-1]
        found.append(np.where(sets, least + shop + last[:, None], 0).max())
    return max(found)


def rises(workload, **options) -> list[float]:
    """In utilisation over `default`: of each other strategy, the network alone and both bounds."""
    outcome = simulate_stages(workload, cluster := StageCluster(**options))
    default_s, *others_s = (result.makespan_s for result in outcome.results)
    groups = [group_of(jobs, cluster) for jobs in cut_into_groups(workload.jobs, cluster)]
    alone_s = [follow(group, learned(SHIPPED, group)).makespan_s for group in groups]
    tight_s = list(map(tight_bound_s, groups))
    assert np.less(tight_s, np.multiply(alone_s, 1 + 1e-9)).all()
    assert sum(tight_s) < min(others_s) * (1 + 1e-9)
    others_s += sum(alone_s), outcome.bound_s, sum(tight_s)
    return [default_s / own_s - 1 for own_s in others_s]


def sweep(trace: str):
    samples, shares = [load_workload(trace, JobChoice(jobs=JOBS, seed=s)) for s in SEEDS], []
    for speed_up, (processors, together), ratio in ROWS:
        size = {"processors": processors, "together": together}
        found = [rises(jobs, speed_up=speed_up, fetch_ratio=ratio, **size) for jobs in samples]
        johnson, delaystage, rl, alone, *bounds = np.array(found).T
        shares.append([own / bounds for own in (rl, alone, bounds[1])])
        cells = [f"{100 * own.mean():.1f}" for own in (johnson, delaystage, alone, *bounds)]
        cells[2:2] = map(with_interval, (rl, rl - delaystage))
        yield speed_up, processors, together, ratio, *cells
    for name, own in zip(("`rl`", *OTHERS[::2]), np.mean(shares, axis=0), strict=True):
        yield f"{name}: share of each bound's rise", *map(with_interval, own)


if __name__ == "__main__":
    header = "Speed-up", "Processors", "Jobs", "Ratio", *NAMES, "Its lead", *OTHERS
    table("Rise in utilisation over `default`, %", header, sweep(sys.argv[1]))
    rows = []
    for path in sys.argv[2:]:
        found = np.array([rises(load_workload(path), fetch_ratio=r) for r in (0.5, 1, 2)]).T
        rows.append(
            [Path(path).stem, *(" / ".join(f"{100 * x:z.0f}" for x in own) for own in found)]
        )
    table("The same at ratios of 0.5, 1 and 2", ["Workflow", *NAMES, *OTHERS], rows)
