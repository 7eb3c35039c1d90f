"""The options of every command that reads a stream of jobs; they are `JobChoice`'s fields."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wfxform.cli.options import (
    PATH,
    dag_option,
    one_of,
    runtimes_option,
    seed_option,
    strict_option,
    together,
    unknown_runtime_option,
)
from wfxform.cli.output import json_option

if TYPE_CHECKING:
    from wfxform.model.dag_jobs import Workload

reading_options = together(
    click.argument("file", metavar="TRACE", type=PATH),
    strict_option,
    dag_option,
    runtimes_option,
    unknown_runtime_option,
    seed_option,
    json_option,
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), help="A random sample of this many; past all, copies."
)
synthesize_option = click.option(
    "--synthesize",
    type=one_of("unconditional", "conditional"),
    help="Grow jobs of under three tasks into graphs: always, or only if the graph has edges.",
)
arrival_option = click.option(
    "--inter-arrival",
    "inter_arrival_s",
    type=float,
    metavar="SECONDS",
    help="Poisson arrivals with this mean gap.  [default: as recorded]",
)


def read_jobs(
    file: Path, choice: dict[str, Any], outputs: Iterable[Path | None] = ()
) -> "Workload":
    from wfxform.formats.outputs import check_outputs
    from wfxform.sim.job_streams.load import JobChoice, load_workload

    check_outputs(outputs)
    return load_workload(file, JobChoice(**choice))


def workload_fields(workload: "Workload") -> dict[str, object]:
    return {
        "kind": workload.kind,
        "jobs": len(workload.jobs),
        "tasks": workload.tasks,
        "skipped": workload.skipped,
        "notes": workload.notes,
    }
