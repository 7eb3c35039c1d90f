"""The tables of docs/research/federated.md: python benchmarks/fedsort.py sample_tasks.csv"""

import random
import sys
from collections import defaultdict

import numpy as np
from intervals import table, with_interval

from wfxform.model.dag_jobs import critical_paths_s, parents_first, path_ends_s
from wfxform.sim.federated.fedsort_tables import fedsort_tables, scaled_sample
from wfxform.sim.federated.records import Federation, Foresight
from wfxform.sim.federated.report import print_fedsort
from wfxform.sim.federated.strategies import STRATEGIES, schedule
from wfxform.sim.job_streams.load import JobChoice, load_workload
from wfxform.sim.job_streams.workloads import poisson

SEEDS = range(10, 20)
"""The ageing of `fewest-tasks` was chosen on 0 to 2."""
LOADED = (1, 2, 2, 20), (1, 2, 5, 50), (1, 5, 5, 100), (2, 5, 5, 50), (2, 2, 5, 100), (3, 5, 5, 50)
SIDES = {f"`{name}`": (name, None) for name in STRATEGIES} | {
    "`critical --early-share 0`": ("critical", Foresight(early_share=0)),
    "`critical --noise 1`": ("critical", Foresight(noise=1)),
}
DEPTHS = {"1": (1, 1), "2": (2, 2), "3": (3, 3), "4 or more": (4, np.inf), "3 or more": (3, np.inf)}


def depth(job) -> float:
    return max(path_ends_s(job.parents, [1.0] * len(job.tasks), parents_first(job.parents)))


def beside_megha(workload) -> None:
    """Each figure is a ratio to `megha`'s, by seed and loaded row."""
    ratios = defaultdict(lambda: np.zeros((len(SEEDS), len(LOADED))))
    for at, seed in enumerate(SEEDS):
        sample = scaled_sample(workload, seed)[1]
        for row, (gap_s, *sizes) in enumerate(LOADED):
            jobs = poisson(sample, gap_s, random.Random(seed))
            depths, paths_s = np.array(list(map(depth, jobs))), critical_paths_s(jobs)
            figures = {}
            for side, (name, foresight) in SIDES.items():
                played = schedule(jobs, Federation(*sizes), name, foresight, seed)
                delays_s = np.subtract(played.completed_s, played.tasks.arrival_s) - paths_s
                figures[side] = {"Mean": delays_s.mean(), "99th": np.percentile(delays_s, 99)}
                figures[side]["Longest"] = delays_s.max()
                for key, (low, high) in DEPTHS.items():
                    figures[side][key] = delays_s[(low <= depths) & (depths <= high)].mean()
                for key, value in figures[side].items():
                    ratios[side, key][at, row] = value / figures["`megha`"][key]
    for title, keys in ("Delay", ("Mean", "99th", "Longest")), ("Mean delay by depth", DEPTHS):
        rows = [[s, *(with_interval(ratios[s, key].mean(1)) for key in keys)] for s in SIDES]
        table(f"{title}, % of `megha`'s", ["Strategy", *keys], rows[1:])
    rows = [
        [gap_s, Federation(*sizes).label]
        + [with_interval(ratios["`fewest-tasks`", key][:, row]) for key in ("Mean", "99th")]
        for row, (gap_s, *sizes) in enumerate(LOADED)
    ]
    table("`fewest-tasks`, % of `megha`'s delay", ["Gap", "Cluster", "Mean", "99th"], rows)


if __name__ == "__main__":
    beside_megha(load_workload(sys.argv[1]))
    for method in None, "conditional":
        workload = load_workload(sys.argv[1], JobChoice(synthesize=method))
        print_fedsort(workload, *fedsort_tables(workload))
