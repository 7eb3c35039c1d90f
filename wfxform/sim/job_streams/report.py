"""The federated and stages models' results for a terminal."""

from wfxform.model.dag_jobs import Workload


def describe(workload: Workload) -> str:
    jobs, tasks = len(workload.jobs), workload.tasks
    return f"{workload.name}: {tasks:,} task{'s' * (tasks > 1)} in {jobs:,} job{'s' * (jobs > 1)}"


def shown_seconds(time_s: float | None) -> str:
    return "" if time_s is None else f"{time_s:,.{4 if abs(time_s) < 1000 else 1}f}"
