"""`wfxform verify`."""

import signal
import sys
from pathlib import Path

import click

from wfxform.cli.output import json_option, print_json
from wfxform.cli.profile import TakesCommand
from wfxform_wrapper.options import GATES

_PATH = click.Path(path_type=Path)


@click.command(cls=TakesCommand)
@click.argument("workflow", type=_PATH, required=False, metavar="[WORKFLOW | -- COMMAND...]")
@click.option("--profiles", type=_PATH, metavar="DIR", help="Workflow: as for `transform`.")
@click.option("--split", multiple=True, metavar="NAME", help="Workflow: force a task type or id.")
@click.option("--task", "tasks", multiple=True, metavar="ID", help="Workflow: only this task.")
@click.option("--input-dir", type=_PATH, help="Workflow: look here for its inputs.")
@click.option("--slots", type=click.IntRange(1), help="Workflow: cores to keep busy.")
@click.option("--split-arguments", is_flag=True, help="Workflow: as for `run`.")
@click.option("--input", "inputs", multiple=True, metavar="FILE...", help="Command: its inputs.")
@click.option("--output", "outputs", multiple=True, metavar="FILE...", help="Command: its outputs.")
@click.option("--stdin", metavar="FILE", help="Command: its standard input.")
@click.option(
    "--gate",
    type=click.Choice(GATES, case_sensitive=False),
    help="Use this gate for every early run.",
)
@click.option("--by-content", is_flag=True, help="Compare tar, gzip, BAM and FITS by content.")
@click.option(
    "--shuffles",
    type=click.IntRange(0, 1000),
    default=2,
    show_default=True,
    help="Random release orders to try.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Seeds the random orders.")
@click.option("--dir", "directory", type=_PATH, help="Work here, and keep the runs that differ.")
@json_option
@click.pass_context
def verify(
    ctx: click.Context,
    workflow: Path | None,
    profiles: Path | None,
    split: tuple[str, ...],
    tasks: tuple[str, ...],
    input_dir: Path | None,
    slots: int | None,
    split_arguments: bool,
    inputs: tuple[str, ...],
    outputs: tuple[str, ...],
    stdin: str | None,
    gate: str | None,
    by_content: bool,
    shuffles: int,
    seed: int,
    directory: Path | None,
    as_json: bool,
) -> None:
    """Check that starting early changes no output.

    Runs a workflow, or one command, plainly and under hostile release orders, on copies of
    its files. The status is 1 if an output differs because of wfxform.
    """
    from wfxform.api import verify as api
    from wfxform.checks.wording import describe_verification
    from wfxform.engines.runs.progress import printable
    from wfxform.model.errors import BadInput

    command = ctx.meta.get("command")
    if bool(command) == bool(workflow) or (workflow and (inputs or outputs or stdin)):
        raise BadInput("give either a workflow, or --input and --output with a command after --.")
    if command and (profiles or split or tasks or input_dir or slots or split_arguments):
        raise BadInput("a command takes none of the options that --help marks with Workflow.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that TERM cleans up, too.
    options = api.VerifyOptions(
        gate=gate,
        by_content=by_content,
        shuffles=shuffles,
        seed=seed,
        directory=directory,
        announce=lambda step: click.echo(printable(step), err=True),
    )
    if workflow:
        result = api.verify(
            workflow,
            options,
            profiles=profiles,
            split=split,
            tasks=tasks,
            input_dir=input_dir,
            slots=slots,
            split_arguments=split_arguments,
        )
    else:
        result = api.verify_command(
            command or (), options, inputs=inputs, outputs=outputs, stdin=stdin
        )
    if as_json:
        print_json(
            {
                "verdict": result.verdict,
                "identical": result.verdict == "identical",
                "checks": result.checks,
            }
        )
    else:
        click.echo(describe_verification(result))
    sys.exit(1 if result.verdict == "ours" else 0)
