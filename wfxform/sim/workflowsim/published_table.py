"""Recompute the table of "Starting Workflow Tasks Before They're Ready" (Gusew and Scheuermann,
eScience 2016): the gain from early start on the four synthetic Montage workflows.

The poster publishes neither its DAGs nor its split points, so nothing here is fitted to it.
"""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from wfxform.formats.records import read_record
from wfxform.model.arguments import PathLike
from wfxform.model.cluster import Cluster, Overheads, equal_machines
from wfxform.model.errors import BadInput
from wfxform.model.prediction import PosterCell, gain
from wfxform.model.workflow import Workflow
from wfxform.planner.scenario import plan_for
from wfxform.sim.dag import Simulation
from wfxform.sim.workflowsim import model

MODEL = (
    "WorkflowSim's model: one-core machines, and shared storage read at 15 MB/s. A reducer's "
    "work is spread evenly over the files that other tasks write for it, in the file's order, "
    "and cut at each. Each piece is a virtual task, which takes any free machine. "
    "Producers get priorities in read order, and splitting costs nothing. "
    "Eligible are mAdd, mImgTbl and mConcatFit."
)
ALONE = ("mAdd",)
ELIGIBLE = ("mAdd", "mImgTbl", "mConcatFit")
SIZES = (25, 50, 100, 1000)
STRATEGIES = ("minmin", "maxmin", "roundrobin", "heft", "dheft", "random")
PUBLISHED = {
    (5, 25): (10.5, 15.0, 12.9, 12.7, 11.1, 40.5),
    (5, 50): (10.4, 13.1, 15.5, -22.8, 15.2, 39.9),
    (5, 100): (10.1, 11.1, 12.1, 8.7, 13.4, 12.6),
    (5, 1000): (11.1, 10.3, 10.4, 7.3, 7.5, 10.9),
    (10, 25): (14.5, 14.5, 15.7, 11.1, 11.3, 7.7),
    (10, 50): (14.7, 18.9, 14.8, 12.1, 13.3, 4.8),
    (10, 100): (14.5, 17.2, 21.2, 10.3, 19.5, 11.3),
    (10, 1000): (17.0, 16.4, 16.1, 8.6, 10.5, -0.1),
    (50, 25): (14.5, 14.5, 15.7, 11.1, 11.3, 20.6),
    (50, 50): (16.1, 19.0, 20.0, 16.3, 13.9, 0.0),
    (50, 100): (25.9, 24.6, 25.2, 25.2, 16.7, -0.8),
    (50, 1000): (31.1, 30.7, 31.1, 29.9, 15.1, 20.7),
    (100, 25): (14.5, 14.5, 15.7, 11.1, 11.3, -8.4),
    (100, 50): (16.1, 19.0, 20.0, 16.3, 13.9, 1.4),
    (100, 100): (24.8, 26.6, 27.6, 25.1, 16.7, 33.9),
    (100, 1000): (34.2, 33.5, 33.7, 33.1, 18.8, 4.7),
}
"""Percent gained, by machines and tasks, in the order of STRATEGIES."""

_FREE = Overheads(added_jobs_queue=False, wait_limit_s=math.inf)


def poster_table(paths: Iterable[PathLike], seed: int = 0) -> list[PosterCell]:
    """`paths` are Montage_25.xml, _50, _100 and _1000, or some of them, or their folder."""
    workflows = {len(workflow.tasks): workflow for workflow in map(_montage, _files(paths))}
    return [
        cell
        for machines, tasks in PUBLISHED
        if tasks in workflows
        for cell in _row(workflows[tasks], machines, seed)
    ]


def _files(paths: Iterable[PathLike]) -> Iterator[Path]:
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        stems = {f"montage_{size}" for size in SIZES}
        found = [
            file for file in sorted(path.iterdir()) if file.name.lower().split(".")[0] in stems
        ]
        if not found:
            raise BadInput("holds none of Montage_25.xml, _50, _100 and _1000.", path)
        yield from found


def _montage(path: Path) -> Workflow:
    workflow = read_record(path).graph()
    names = {task.name for task in workflow.tasks.values()}
    if len(workflow.tasks) not in SIZES or not names.issuperset(ELIGIBLE):
        problem = "is not a synthetic Montage of 25, 50, 100 or 1,000 tasks."
        raise BadInput(f"{problem} For other workflows use `wfxform simulate dag --split`.", path)
    return workflow


def _row(workflow: Workflow, machines: int, seed: int) -> Iterator[PosterCell]:
    cluster = Cluster(equal_machines(machines), "shared", 15e6, overheads=_FREE)
    workflow, cluster = model.adapt(workflow, cluster)
    original, variants = Simulation(workflow, cluster), []
    for names in ALONE, ELIGIBLE:
        changed, plan = plan_for(workflow, cluster, names, None, [])
        instant = [split.reducer for split in plan.splits]
        variants.append((Simulation(changed, cluster), plan, Simulation(changed, cluster, instant)))
    for name, published in zip(STRATEGIES, PUBLISHED[machines, len(workflow.tasks)], strict=True):
        strategy = model.STRATEGIES[name]
        original_s = original.makespan_s(None, strategy, seed)
        splits_s = [split.makespan_s(plan, strategy, seed) for split, plan, _ in variants]
        ceilings_s = [ceiling.makespan_s(None, strategy, seed) for _, _, ceiling in variants]
        gains = (round(100 * gain(original_s, time_s), 3) for time_s in (*splits_s, *ceilings_s))
        yield PosterCell(machines, len(workflow.tasks), name, original_s, published, *gains)
