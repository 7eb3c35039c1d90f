"""Train the learned batch strategies on public logs, and set them against their targets.

    python benchmarks/batch_learning.py SWF_DIRECTORY WEIGHTS_DIRECTORY

SWF_DIRECTORY holds SDSC-SP2-1998-4.2-cln.swf.gz and lublin_256.swf.gz. Weights that are already
in WEIGHTS_DIRECTORY are not trained again, so a run can be stopped and repeated.
"""

import argparse
import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import jax

from wfxform.learn.batch.experiment import train_batch
from wfxform.model.training import Schedule
from wfxform.sim.job_queue.conditions import load_log
from wfxform.sim.job_queue.experiment import USUAL, simulate_batch
from wfxform.sim.job_queue.learned.records import Learning

LOGS = {"SDSC-SP2": ("SDSC-SP2-1998-4.2-cln.swf.gz", 128), "Lublin": ("lublin_256.swf.gz", 256)}
STARTS = 1981, 2756, 4299, 8850, 3316, 2714, 5228, 7762, 4022, 7085
TRAINED = tuple((start, 1024) for start in STARTS)
LATER = {
    "SDSC-SP2": tuple((30_000 + 2400 * number, 1024) for number in range(10)),
    "Lublin": tuple((5000 + 1000 * number, 1000) for number in range(5)),
}
PUBLISHED = {
    ("SDSC-SP2", "none"): 466.44,
    ("SDSC-SP2", "easy"): 397.82,
    ("Lublin", "none"): 254.67,
    ("Lublin", "easy"): 58.64,
}
INSPECTED_SHARE = {"sjf": 0.7, "slurm": 0.9}
PRESET = "rlscheduler"
ROUNDS = {"rlscheduler": 30, "dras": 20, "dras-dql": 20, "inspector": 20}


class Case(NamedTuple):
    log: str
    preset: str | None
    backfill: str
    early: int
    """How many of the first jobs are trained on."""

    def tests(self) -> dict[str, tuple]:
        tests = {"trained jobs": TRAINED} if self.preset else {}
        later = LATER[self.log]
        return tests | ({"later jobs": later} if later[0][0] >= self.early else {})


class Entry(NamedTuple):
    model: str
    base: str | None = None
    reward: str = "slowdown"
    algorithm: str | None = None
    remark: str | None = None

    def __str__(self) -> str:
        return "-".join(word for word in self if word not in (None, "slowdown"))


RL, DRAS, DQL = Entry("rlscheduler"), Entry("dras"), Entry("dras-dql")
OVER_SJF, OVER_SLURM = Entry("inspector", "sjf"), Entry("inspector", "slurm")
SDSC, LUBLIN = Case("SDSC-SP2", None, "easy", 10_000), Case("Lublin", None, "easy", 5000)
SDSC_NONE, SDSC_EASY, LUBLIN_NONE, LUBLIN_EASY = (
    Case(log, PRESET, backfill, 10_000) for log in LOGS for backfill in ("none", "easy")
)
_TRAINED = (
    *((case, RL) for case in (SDSC, LUBLIN, SDSC_NONE, SDSC_EASY, LUBLIN_NONE, LUBLIN_EASY)),
    *((case, OVER_SJF) for case in (SDSC, LUBLIN, SDSC_NONE, LUBLIN_NONE)),
    *((case, OVER_SLURM) for case in (SDSC, LUBLIN, SDSC_EASY)),
    *((case, entry) for entry in (DRAS, DQL) for case in (SDSC, LUBLIN)),
    (SDSC, DRAS._replace(reward="capability")),
    *((SDSC, entry._replace(algorithm="ppo")) for entry in (RL, OVER_SJF)),
)
PLAN = tuple(
    (case, entry, seed)
    for seed in range(3)
    for case, entry in _TRAINED
    if seed == 0 or "later jobs" in case.tests()
)


@cache
def loaded(directory: Path, name: str, preset: str | None):
    file, procs = LOGS[name]
    return load_log(directory / file, procs, preset=preset is not None)


def played(directory: Path, case: Case, windows, strategies, learning=None):
    return simulate_batch(
        *loaded(directory, case.log, case.preset),
        strategies=strategies,
        backfill=case.backfill,
        preset=case.preset,
        windows=windows,
        learning=learning,
    ).results


def trained(arguments, case: Case, entry: Entry, seed: int) -> Path:
    rounds = arguments.rounds or ROUNDS[entry.model]
    path = arguments.weights / f"{'-'.join(map(str, (*case, entry, rounds, seed)))}.json"
    if not path.exists():
        log, site = loaded(arguments.logs, case.log, case.preset)
        resume = Path(f"{path}.checkpoint").exists()
        train_batch(
            entry.model,
            path,
            Schedule(rounds=rounds, seed=seed, resume=resume),
            log=log,
            site=site,
            window=(0, case.early),
            backfill=case.backfill,
            preset=case.preset,
            bases=[entry.base] if entry.base else [],
            reward=entry.reward,
            algorithm=entry.algorithm,
        )
    return path


def target(case: Case, test: str, entry: Entry, heuristics) -> float:
    slowdowns = {result.strategy: result.mean_bsld for result in heuristics}
    if entry.base:
        return INSPECTED_SHARE[entry.base] * slowdowns[entry.base]
    if entry.model != "rlscheduler":
        return slowdowns["fcfs"]
    return PUBLISHED[case.log, case.backfill] if test == "trained jobs" else min(slowdowns.values())


def row(name: str, results, at_most: float | None = None) -> str:
    slowdowns = [result.mean_bsld for result in results]
    spread = f" ({min(slowdowns):,.1f} to {max(slowdowns):,.1f})" if len(results) > 1 else ""
    waits = (
        f"{fmean(getattr(result, field) for result in results) / 3600:.1f}"
        for field in ("mean_wait_s", "p99_wait_s", "max_wait_s")
    )
    busy = f"{fmean(result.utilisation for result in results):.1%}"
    verdict = ""
    if at_most is not None:
        met = sum(slowdown <= at_most for slowdown in slowdowns)
        verdict = f"{at_most:,.1f}: {met} of {len(results)}"
    cells = name, f"{fmean(slowdowns):,.1f}{spread}", *waits, busy, verdict
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--rounds", type=int, help=f"By default, {ROUNDS}.")
    parser.add_argument("--minutes", type=float, default=600, help="Begin no run after this.")
    parser.add_argument("--models", nargs="+", choices=ROUNDS, default=ROUNDS)
    arguments = parser.parse_args()
    jax.config.update("jax_compilation_cache_dir", str(arguments.weights / "compiled"))
    found = defaultdict(lambda: defaultdict(list))
    deadline = time.monotonic() + 60 * arguments.minutes
    for case, entry, seed in PLAN:
        if time.monotonic() > deadline:
            break
        if entry.model not in arguments.models:
            continue
        began = time.process_time()
        learning = Learning(weights=trained(arguments, case, entry, seed))
        cost = f"{time.process_time() - began:.0f} CPU-s"
        for test, windows in case.tests().items():
            results = played(arguments.logs, case, windows, [entry.model], learning)
            found[case, test][entry] += results
            print(*case, test, f"seed {seed}", cost, row(str(entry), results), flush=True)
            if entry == RL and not case.preset:
                patient = Learning(weights=learning.weights, patience_s=7 * 86_400)
                results = played(arguments.logs, case, windows, [entry.model], patient)
                found[case, test][entry._replace(remark="patience-168")] += results
    for case in SDSC, LUBLIN:
        for entry in RL, DRAS, DQL, OVER_SJF, OVER_SLURM:
            if entry.model not in arguments.models:
                continue
            shipped = Learning(base=entry.base)
            results = played(arguments.logs, case, LATER[case.log], [entry.model], shipped)
            found[case, "later jobs"][entry._replace(remark="shipped")] += results
    for (case, test), entries in found.items():
        heuristics = played(arguments.logs, case, case.tests()[test], USUAL)
        print(f"\n{case.log}, {test}, backfill {case.backfill}, preset {case.preset}")
        print("| Strategy | Slowdown | Wait, h | 99th | Longest | Busy | Target: seeds met |")
        for result in heuristics:
            print(row(result.strategy, [result]))
        for entry, results in entries.items():
            print(row(str(entry), results, target(case, test, entry, heuristics)), flush=True)


if __name__ == "__main__":
    main()
