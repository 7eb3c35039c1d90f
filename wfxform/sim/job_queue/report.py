"""The batch model's results for a terminal."""

from wfxform.report.summary import print_remarks, print_table
from wfxform.sim.job_queue.results import BatchOutcome


def print_batch(outcome: BatchOutcome) -> None:
    log, jobs = outcome.log, outcome.results[0].jobs
    heading = (
        f"{log.name}: {jobs:,} job{'s' * (jobs > 1)}"
        + (f" in {outcome.windows:,} windows" if outcome.windows > 1 else "")
        + f"; processors {outcome.site.procs:,}, backfill {outcome.rules.backfill}"
    )
    headers = "Strategy", "Slowdown", "99th", "Wait, s", "99th, s", "Busy", "Fair", "Makespan, s"
    rows = (
        (
            one.strategy,
            f"{one.mean_bsld:,.2f}",
            *(f"{value:,.0f}" for value in (one.p99_bsld, one.mean_wait_s, one.p99_wait_s)),
            f"{one.utilisation:.1%}",
            f"{one.fairness:.2f}",
            f"{one.makespan_s:,.0f}",
        )
        for one in outcome.results
    )
    print_table(heading, headers, rows)
    print_remarks(log.skipped, log.notes)
