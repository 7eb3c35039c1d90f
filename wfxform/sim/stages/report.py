"""The stages model's results for a terminal."""

from wfxform.model.dag_jobs import Workload
from wfxform.report.summary import print_remarks, print_table
from wfxform.sim.job_streams.report import describe, shown_seconds
from wfxform.sim.stages.records import StagesOutcome


def print_stages(workload: Workload, outcome: StagesOutcome) -> None:
    cluster = outcome.cluster
    heading = (
        f"{describe(workload)}, up to {cluster.together:,} at a time; processors "
        f"{cluster.processors:,}, {cluster.speed_up} speed-up, fetch ratio {cluster.fetch_ratio:g}"
    )
    rows = (
        (
            one.strategy,
            shown_seconds(one.makespan_s),
            f"{one.cpu_utilisation:.1%}",
            f"{one.network_utilisation:.1%}",
            f"{one.mean_over_bound:.3f}",
        )
        for one in outcome.results
    )
    print_table(heading, ("Strategy", "Makespan, s", "CPU", "Network", "Over bound"), rows)
    notes = [
        f"No strategy can end before {shown_seconds(outcome.bound_s)} s.",
        "Fetch times are derived from the durations and --fetch-ratio, not measured.",
    ]
    print_remarks(workload.skipped, [*notes, *workload.notes])
