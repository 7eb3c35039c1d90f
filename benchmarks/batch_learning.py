"""The tables of docs/research/batch-learning.md.

    python benchmarks/batch_learning.py SWF_DIRECTORY [--only LOG] [--train WEIGHTS_DIRECTORY]

SWF_DIRECTORY holds the files in LOGS, from the Parallel Workloads Archive and
DIR-LAB/SchedInspector. With --train, the papers' protocol follows.
Weights that are already in WEIGHTS_DIRECTORY are not trained again.
"""

import argparse
from functools import cache
from math import inf
from pathlib import Path
from statistics import fmean

import numpy as np
from intervals import table, with_interval
from msgspec.structs import replace

from wfxform.model.batch import QueueRules
from wfxform.model.training import Schedule
from wfxform.sim.job_queue.conditions import load_log, windows_of
from wfxform.sim.job_queue.experiment import USUAL, simulate_batch
from wfxform.sim.job_queue.heuristics import Fixed
from wfxform.sim.job_queue.learned.catalogue import AGENTS
from wfxform.sim.job_queue.learned.records import Learning
from wfxform.sim.job_queue.metrics import measure
from wfxform.sim.job_queue.model import schedule

LOGS = {
    "SDSC-SP2": ("SDSC-SP2-1998-4.2-cln.swf.gz", 128, range(30_000, 53_000, 1024), 1024),
    "CTC-SP2": ("CTC-SP2-1996-3.1-cln.swf.gz", 338, range(40_000, 76_000, 1024), 1024),
    "HPC2N": ("HPC2N-2002-2.2-cln.swf.gz", 240, range(100_000, 201_000, 1024), 1024),
    "Lublin": ("lublin_256.swf.gz", 256, range(5000, 10_000, 1000), 1000),
}
"""The file, its processors, and the starts and length of windows that nothing is trained on."""
PUBLISHED_STARTS = 1981, 2756, 4299, 8850, 3316, 2714, 5228, 7762, 4022, 7085
PRESET = "rlscheduler"


@cache
def loaded(directory: Path, name: str, preset: bool = False):
    file, procs, starts, length = LOGS[name]
    return *load_log(directory / file, procs, preset=preset), [(at, length) for at in starts]


def ratio(ours: np.ndarray, theirs: np.ndarray) -> str:
    """Of the means over the windows, in percent. Both sides are resampled together."""
    return with_interval(
        np.arange(len(ours)), lambda at, axis=None: ours[at].mean(axis) / theirs[at].mean(axis)
    )


def shipped(directory: Path, name: str) -> None:
    log, site, windows = loaded(directory, name)

    def played(strategy: str, patience_s="backlog") -> np.ndarray:
        options = {"strategies": strategy, "learning": Learning(patience_s=patience_s)}
        parts = (replace(log, jobs=tuple(jobs)) for jobs in windows_of(log, windows))
        return figures([simulate_batch(part, site, **options).results[0] for part in parts])

    def by_runtimes(patience_s) -> np.ndarray:
        runtime_s = {job.request.id: job.runtime_s for job in log.jobs}
        rules, oracle = QueueRules(patience_s=patience_s), Fixed(lambda job: runtime_s[job.id])
        runs = [schedule(jobs, site, rules, oracle) for jobs in windows_of(log, windows)]
        return figures([measure("", own, site.procs) for own in runs])

    found = {f"`{strategy}`": played(strategy) for strategy in USUAL}
    best = min(found, key=lambda strategy: found[strategy][0].mean())
    found = {"`fcfs`": played("fcfs", inf), best: found[best]}
    found |= {f"`{model}`": played(model) for model in AGENTS}
    found |= {"True runtimes": by_runtimes("backlog")}
    found |= {"`rlscheduler`, no bound": played("rlscheduler", inf)}
    least, in_turn_h = found[best][0], found["`fcfs`"][1]
    rows = [
        (key, f"{own.mean():.1f}", ratio(own, least), f"{h.mean():.0f}", ratio(h, in_turn_h))
        for key, (own, h) in found.items()
    ]
    table(name, ("Strategy", "Slowdown", f"% of {best}", "Longest, h", "% of `fcfs`"), rows)
    if name == "SDSC-SP2":
        by_estimates = played("sjf", inf)[0]
        for key, own in (
            ("True runtimes", by_runtimes(inf)),
            ("Inspector", played("inspector", inf)),
        ):
            print(f"\n{key}, % of `sjf`, with no bound:", ratio(own[0], by_estimates))


def figures(results) -> np.ndarray:
    """The slowdown and the longest wait in hours, by window."""
    return np.array([(one.mean_bsld, one.max_wait_s / 3600) for one in results]).T


def row(name: str, results) -> tuple[str, ...]:
    slowdowns = [result.mean_bsld for result in results]
    spread = f" ({min(slowdowns):,.1f} to {max(slowdowns):,.1f})" if len(results) > 1 else ""
    waits = (
        f"{fmean(getattr(result, field) for result in results) / 3600:.1f}"
        for field in ("mean_wait_s", "p99_wait_s", "max_wait_s")
    )
    busy = f"{fmean(result.utilisation for result in results):.1%}"
    return name, f"{fmean(slowdowns):,.1f}{spread}", *waits, busy


def published(directory: Path, weights: Path, name: str, backfill: str) -> None:
    """Lublin's log has no jobs after those that the paper trains on, and gets one seed."""
    from wfxform.learn.batch.experiment import train_batch  # Needs the `learn` extra.

    log, site, _ = loaded(directory, name, True)
    later = [(start, 1024) for start in range(30_000, 54_000, 2400)]
    rules = {"site": site, "backfill": backfill, "preset": PRESET}
    tests = {"trained jobs": [(start, 1024) for start in PUBLISHED_STARTS]}
    tests |= {} if name == "Lublin" else {"later jobs": later}
    base, paths = "sjf" if backfill == "none" else "slurm", {}
    for model, rounds, bases in ("rlscheduler", 30, []), ("inspector", 20, [base]):
        for seed in range(1 if name == "Lublin" else 3):
            path = weights / f"{name}-{backfill}-{model}-{seed}.json"
            paths.setdefault(model, []).append(path)
            if not path.exists():
                plan = Schedule(
                    rounds=rounds, seed=seed, resume=Path(f"{path}.checkpoint").exists()
                )
                train_batch(model, path, plan, log=log, window=(0, 10_000), bases=bases, **rules)
    for test, windows in tests.items():
        options = {"source": log, "windows": windows, **rules}
        rows = [row(one.strategy, [one]) for one in simulate_batch(**options).results]
        for model, own in paths.items():
            runs = (
                simulate_batch(strategies=model, learning=Learning(weights=p), **options)
                for p in own
            )
            rows.append(row(model, [one.results[0] for one in runs]))
        header = "Strategy", "Slowdown", "Wait, h", "99th, h", "Longest, h", "Busy"
        table(f"{name}, backfill {backfill}, {test}; the inspector's base is {base}", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--train", type=Path)
    parser.add_argument("--only", choices=LOGS, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or LOGS:
        shipped(arguments.logs, name)
    for name in ("SDSC-SP2", "Lublin") if arguments.train else ():
        for backfill in "none", "easy":
            published(arguments.logs, arguments.train, name, backfill)
