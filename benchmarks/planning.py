"""How good the planner's choices are when runtimes turn out otherwise.

    python benchmarks/planning.py FOLDER_OF_RECORDS

Each record is planned for each number of slots and each latency, with every reducer taken to
spread its work evenly over its inputs. The plan and the original are then simulated with every
runtime 20% off (log-normal), under luck that the planner never drew. No clock is read, so the
figures repeat exactly.

The bound cuts every reducer at every first touch, at no cost. Priorities change it, so there
are two. One has the plan's priorities, as in `simulate dag`. The strict one, which the target is
held to, is the best of those, none, and read order for every reducer.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from wfxform.formats.records import read_record
from wfxform.model.cluster import WRAPPER_OVERHEADS, Cluster, Overheads, equal_machines
from wfxform.model.plan import Split, SplitPlan
from wfxform.model.prediction import gain
from wfxform.model.workflow import Task, Workflow
from wfxform.planner.candidates import Eligible, judge_candidates
from wfxform.planner.estimates import as_written, original_of
from wfxform.planner.predictor import make_predictor
from wfxform.planner.priorities import producer_priorities
from wfxform.planner.reading import predict_reading
from wfxform.planner.splits import plan_candidates
from wfxform.sim.dag import Simulation
from wfxform.sim.dag.limits import idealised

NOISE = 0.2
SHARE_OF_BOUND = 0.9


class Case(NamedTuple):
    """Gains are shares of the original makespan, over all seeds."""

    record: str
    early_slot: str
    slots: int
    latency_s: float
    splits: int
    gain: float
    by_order: float
    """With the plan's priorities and no split."""
    bound: float
    """In the plan's order. Both bounds are taken at zero latency only."""
    strict_bound: float


def uncut(workflow: Workflow, task: Task) -> Split:
    """All that the bound needs of a split: it makes the cuts itself."""
    touches = predict_reading(workflow, task, None).touches
    return Split(task.id, f"{task.id}-start", (), (), (), touches)


def mean_s(simulation: Simulation, plan: SplitPlan | None, seeds: range) -> float:
    return fmean(simulation.makespan_s(plan, seed=seed, noise=NOISE) for seed in seeds)


def judge(path: Path, options: argparse.Namespace) -> list[Case]:
    record = read_record(path)
    workflow = original_of(record, [])
    written = as_written(workflow, record)
    judged = list(judge_candidates(written, assume=True))
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    finest = tuple(uncut(written, one.task) for one in judged if isinstance(one, Eligible))
    cases = []
    for early_slot, slots, latency_s in product(options.early_slot, options.slots, options.latency):
        cluster = Cluster(
            equal_machines(1, slots),
            latency_s=latency_s,
            early_slot=early_slot,
            overheads=Overheads() if options.free_wrapper else WRAPPER_OVERHEADS,
        )
        simulation = Simulation(workflow, cluster)
        plan = plan_candidates(written, judged, latency_s, None, make_predictor(simulation))
        original_s, *times_s = (
            mean_s(simulation, one, seeds)
            for one in (None, plan, SplitPlan(priorities=plan.priorities))
        )
        bounds = [0.0, 0.0]
        if not latency_s:
            orders = [plan.priorities, {}, producer_priorities(written, finest)]
            ideal, cuts = idealised(workflow, cluster, SplitPlan(finest))
            ideals_s = [mean_s(ideal, SplitPlan(cuts.splits, order), seeds) for order in orders]
            bounds = [max(0.0, gain(original_s, s)) for s in (ideals_s[0], min(ideals_s))]
        gains = (gain(original_s, time_s) for time_s in times_s)
        name = path.name.partition(".json")[0]
        cases.append(Case(name, early_slot, slots, latency_s, len(plan.splits), *gains, *bounds))
    print(f"{path.name}", file=sys.stderr, flush=True)
    return cases


def share_of_bound(cases: list[Case], strict: bool = True) -> float:
    """A case that beats its bound makes up for no other."""
    bounds = [case.strict_bound if strict else case.bound for case in cases]
    reached = sum(min(case.gain, bound) for case, bound in zip(cases, bounds, strict=True))
    return reached / sum(bounds) if any(bounds) else 1.0


def where(case: Case) -> str:
    return f"{case.record}, {case.slots} slots, {case.latency_s:g} s"


def report(cases: list[Case]) -> bool:
    met = True
    print("| Latency, s | Slots | Split | Mean gain | By order | Worst | Of bound |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    sizes = sorted({case.slots for case in cases})
    for latency_s, slots in product(sorted({case.latency_s for case in cases}), [*sizes, "all"]):
        row = [c for c in cases if c.latency_s == latency_s and slots in (c.slots, "all")]
        gains = [case.gain for case in row]
        met &= fmean(gains) >= 0
        has_bound = not latency_s and fmean(case.strict_bound for case in row) > 1e-6
        print(
            f"| {latency_s:g} | {slots} | {sum(c.splits > 0 for c in row)} of {len(row)} "
            f"| {fmean(gains):z.2%} | {fmean(c.by_order for c in row):z.2%} | {min(gains):z.2%} "
            f"| {f'{share_of_bound(row):.1%}' if has_bound else ''} |"
        )
    print(f"\ntarget, no row slower than the original on average: {'met' if met else 'MISSED'}")
    slower = sorted((case for case in cases if case.gain < 0), key=lambda case: case.gain)
    print(f"{len(slower)} of {len(cases)} cases are slower")
    for case in slower[:5]:
        print(f"  {case.gain:+.2%}  {where(case)}")
    if prompt := [case for case in cases if not case.latency_s]:
        share = share_of_bound(prompt)
        verdict = "met" if share >= SHARE_OF_BOUND else "MISSED"
        print(
            f"share of the strict bound's gain at zero latency: {share:.1%} of "
            f"{fmean(c.strict_bound for c in prompt):.2%}; target {SHARE_OF_BOUND:.0%}: {verdict}"
        )
        for case in sorted(prompt, key=lambda case: case.gain - case.strict_bound)[:5]:
            print(f"  {case.gain:+.2%} of {case.strict_bound:.2%}  {where(case)}")
        print(
            f"share of the bound's gain in the plan's order: {share_of_bound(prompt, False):.1%} "
            f"of {fmean(c.bound for c in prompt):.2%}"
        )
        met &= share >= SHARE_OF_BOUND
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="searched for *.json and *.json.gz")
    parser.add_argument("--slots", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--latency", type=float, nargs="+", default=[0, 2, 10])
    parser.add_argument("--early-slot", nargs="+", choices=["lent", "held"], default=["lent"])
    parser.add_argument("--free-wrapper", action="store_true", help="no overheads, as in the bound")
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2, help="processes")
    options = parser.parse_args()
    paths = sorted(options.folder.rglob("*.json*"))
    if not paths:
        parser.error(f"{options.folder} holds no records")
    with ProcessPoolExecutor(options.jobs) as pool:
        cases = list(chain.from_iterable(pool.map(partial(judge, options=options), paths)))
    met = True
    for early_slot in options.early_slot:
        print(f"\n{len(paths)} records; slots are {early_slot}\n")
        met &= report([case for case in cases if case.early_slot == early_slot])
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
