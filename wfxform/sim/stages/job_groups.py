"""Give a trace's tasks the network times that it lacks.

A stage reads what its parents wrote, and a parent writes in proportion to its work, in equal
parts for its children. A stage without parents reads in proportion to its own work. Each job's
volumes are then scaled to the cluster's ratio of fetching to computing.
"""

from collections.abc import Iterator, Sequence

from wfxform.model.dag_jobs import DagJob, children_of
from wfxform.sim.stages.records import JobGroup, StageCluster


def cut_into_groups(jobs: Sequence[DagJob], cluster: StageCluster) -> Iterator[Sequence[DagJob]]:
    return (jobs[at : at + cluster.together] for at in range(0, len(jobs), cluster.together))


def group_of(jobs: Sequence[DagJob], cluster: StageCluster) -> JobGroup:
    processors = cluster.processors
    fetch_s: list[float] = []
    work_s: list[float] = []
    widths: list[int] = []
    parents: list[list[int]] = []
    for job in jobs:
        first, used = len(parents), [min(count, processors) for count in job.instances]
        own_s = [time_s * width for time_s, width in zip(job.durations_s, used, strict=True)]
        fetch_s += _fetch_s(job, own_s, cluster.fetch_ratio * sum(own_s) / processors)
        work_s += own_s
        widths += used if cluster.speed_up == "saturating" else [processors] * len(used)
        parents += ([first + parent for parent in own] for own in job.parents)
    return JobGroup(processors, fetch_s, work_s, widths, parents)


def _fetch_s(job: DagJob, work_s: Sequence[float], total_s: float) -> list[float]:
    children = children_of(job.parents)
    volumes = [
        sum(work_s[parent] / len(children[parent]) for parent in parents) if parents else own_s
        for parents, own_s in zip(job.parents, work_s, strict=True)
    ]
    if not (whole := sum(volumes)):
        return [total_s / len(volumes)] * len(volumes)
    return [total_s * volume / whole for volume in volumes]
