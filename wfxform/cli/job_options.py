"""The options of every command that reads a stream of jobs; they are `JobChoice`'s fields."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wfxform.cli.output import json_option
from wfxform.cli.record_options import dag_option

if TYPE_CHECKING:
    from wfxform.model.dag_jobs import Workload

Command = Callable[..., None]
Decorator = Callable[[Command], Command]
PATH = click.Path(path_type=Path)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


reading_options = together(
    click.argument("file", metavar="TRACE", type=PATH),
    click.option("--strict", is_flag=True, help="Stop at a broken job, instead of skipping it."),
    dag_option,
    click.option("--runtimes", type=PATH, help="Take a workflow's runtimes from this record."),
    click.option(
        "--unknown-runtime",
        "unknown_runtime_s",
        type=float,
        metavar="SECONDS",
        help="Count a workflow's tasks without a runtime as this.",
    ),
    click.option("--seed", type=int, default=0, show_default=True, help="For all chance."),
    json_option,
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), help="A random sample of this many; past all, copies."
)
synthesize_option = click.option(
    "--synthesize",
    type=click.Choice(["unconditional", "conditional"], case_sensitive=False),
    help="Grow jobs of under three tasks into graphs: always, or only if the graph has edges.",
)
arrival_option = click.option(
    "--inter-arrival",
    "inter_arrival_s",
    type=float,
    metavar="SECONDS",
    help="Poisson arrivals with this mean gap.  [default: as recorded]",
)
trace_option = click.option(
    "--trace", type=PATH, help="Write traces for `report`: a directory, or one .json."
)


def strategy_option(names: str, default: str = "all") -> Decorator:
    words = f"{names}. Repeats.  [default: {default}]"
    return click.option("--strategy", "strategies", metavar="NAME", multiple=True, help=words)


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
