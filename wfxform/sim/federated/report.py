"""The federated model's results for a terminal."""

from collections.abc import Sequence
from itertools import groupby

from wfxform.model.dag_jobs import Workload
from wfxform.report.summary import print_remarks, print_table
from wfxform.sim.federated.records import FederatedOutcome, FedsortCell
from wfxform.sim.job_streams.report import describe, shown_seconds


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
            *map(shown_seconds, (one.makespan_s, one.mean_delay_s, one.p99_delay_s)),
            f"{one.inconsistencies:,}",
            f"{one.repartitions:,}",
        )
        for one in outcome.results
    )
    print_table(heading, headers, rows)
    early = [
        f"Reducers that {one.strategy} started early, if their tools can: {one.early_starts:,}"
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
                *map(shown_seconds, (cell.mean_delay_s, cell.published_delay_s, cell.p99_delay_s)),
                f"{cell.inconsistencies:,}",
                str(cell.published_inconsistencies or ""),
            )
            for configuration, row in groupby(table, lambda cell: cell.configuration)
            for place, cell in enumerate(row)
        )
        print_table(f"A job every {gap_s:g} s", headers, rows)
    note = f"Durations are scaled by {scale:.3g}. The published values come from another trace."
    print_remarks(workload.skipped, [note, *workload.notes])
