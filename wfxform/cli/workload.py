"""`wfxform workload`: measure, reshape and write a stream of jobs."""

from pathlib import Path
from typing import Any

import click

from wfxform.cli import job_options as shared
from wfxform.cli.options import file_to_write, output_option
from wfxform.cli.output import force_option, print_json


@click.command()
@output_option("Write the jobs: a line each, or a .csv.", required=False)
@click.option(
    "--demand",
    "curve",
    type=file_to_write,
    metavar="FILE",
    help="Write the demand over time, as CSV.",
)
@shared.jobs_option
@shared.synthesize_option
@shared.arrival_option
@force_option("output", "curve")
@shared.reading_options
def workload(
    file: Path, output: Path | None, curve: Path | None, as_json: bool, **choice: Any
) -> None:
    """Measure or reshape a cluster trace for `simulate`.

    TRACE is in Alibaba's, spar's, FedSort's or Megha's layout, or is a workflow.
    """
    from wfxform.report.summary import print_remarks
    from wfxform.sim.job_streams.load import write_workload
    from wfxform.sim.job_streams.report import describe

    jobs = shared.read_jobs(file, choice, (output, curve))
    demand = write_workload(jobs, output, curve)
    if as_json:
        figures = {"peak_nodes": demand.peak_nodes, "ideal_completion_s": demand.ideal_completion_s}
        print_json(shared.workload_fields(jobs) | figures)
        return
    lines = [
        describe(jobs),
        f"Peak nodes: {demand.peak_nodes:,}",
        f"Ideal mean completion time: {demand.ideal_completion_s:,.3f} s",
    ]
    print_remarks({}, lines)
    print_remarks(jobs.skipped, jobs.notes)
