"""The federated and stages models' results for a terminal."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.table import Column, Table

from wfxform.model.dag_jobs import Workload
from wfxform.report.console import plain_console
from wfxform.report.summary import print_remarks
from wfxform.sim.federated.records import FederatedOutcome, FedsortCell
from wfxform.sim.stages.records import StagesOutcome


def describe(workload: Workload) -> str:
    jobs, tasks = len(workload.jobs), workload.tasks
    return f"{workload.name}: {tasks:,} task{'s' * (tasks > 1)} in {jobs:,} job{'s' * (jobs > 1)}"


def print_federated(workload: Workload, outcome: FederatedOutcome) -> None:
    size = outcome.federation
    heading = (
        f"{describe(workload)}; global masters {size.global_masters:,}, "
        f"local masters {size.local_masters:,}, workers {size.workers:,}"
    )
    headers = "Strategy", "Makespan, s", "Mean delay, s", "99th, s", "Inconsistencies", "Borrowed"
    rows = (
        (
            one.strategy,
            *map(_seconds, (one.makespan_s, one.mean_delay_s, one.p99_delay_s)),
            f"{one.inconsistencies:,}",
            f"{one.repartitions:,}",
        )
        for one in outcome.results
    )
    print_table(heading, headers, rows)
    early = [
        f"Gathers that {one.strategy} started early, assuming their tools can: {one.early_starts:,}"
        for one in outcome.results
        if one.early_starts
    ]
    print_remarks(workload.skipped, [*early, *workload.notes])


def print_fedsort(workload: Workload, scale: float, cells: Sequence[FedsortCell]) -> None:
    headers = "Cluster", "Strategy", "Delay, s", "Published", "99th, s", "Inconsistent", "Published"
    for gap_s, table in groupby(cells, lambda cell: cell.inter_arrival_s):
        rows = (
            (
                "" if place else configuration,
                cell.strategy,
                *map(_seconds, (cell.mean_delay_s, cell.published_delay_s, cell.p99_delay_s)),
                f"{cell.inconsistencies:,}",
                str(cell.published_inconsistencies or ""),
            )
            for configuration, row in groupby(table, lambda cell: cell.configuration)
            for place, cell in enumerate(row)
        )
        print_table(f"A job every {gap_s:g} s", headers, rows)
    note = f"Durations are scaled by {scale:.3g}. The published values come from another trace."
    print_remarks(workload.skipped, [note, *workload.notes])


def print_stages(workload: Workload, outcome: StagesOutcome) -> None:
    cluster = outcome.cluster
    heading = (
        f"{describe(workload)}, up to {cluster.together:,} at a time; processors "
        f"{cluster.processors:,}, {cluster.speed_up} speed-up, fetch ratio {cluster.fetch_ratio:g}"
    )
    rows = (
        (
            one.strategy,
            _seconds(one.makespan_s),
            f"{one.cpu_utilisation:.1%}",
            f"{one.network_utilisation:.1%}",
            f"{one.mean_over_bound:.3f}",
        )
        for one in outcome.results
    )
    print_table(heading, ("Strategy", "Makespan, s", "CPU", "Network", "Over bound"), rows)
    notes = [
        f"No strategy can end before {_seconds(outcome.bound_s)} s.",
        "Fetch times are derived from the durations and --fetch-ratio, not measured.",
    ]
    print_remarks(workload.skipped, [*notes, *workload.notes])


def _seconds(time_s: float | None) -> str:
    return "" if time_s is None else f"{time_s:,.{4 if abs(time_s) < 1000 else 1}f}"


def print_table(heading: str, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    numbers = (Column(header, justify="right", overflow="fold") for header in headers[1:])
    table = Table(Column(headers[0], overflow="fold"), *numbers, box=None, padding=(0, 1, 0, 0))
    for row in rows:
        table.add_row(*row)
    print_remarks({}, [heading, ""])
    plain_console().print(table, "")
