"""`wfxform verify`."""

import signal
import sys
from pathlib import Path
from typing import Any

import click

from wfxform.cli.options import PATH, conf_option, gate_option
from wfxform.cli.output import json_option, print_json
from wfxform.cli.profile import TakesCommand

_FOR_WORKFLOW = ("profiles", "split", "stream", "tasks", "input_dir", "slots", "split_arguments")
_FOR_COMMAND = ("inputs", "outputs", "stdin")
_FOR_PIPELINE = ("profiles", "split", "stream", "slots", "inputs")


@click.command(cls=TakesCommand)
@click.argument(
    "workflow",
    type=PATH,
    required=False,
    metavar="[WORKFLOW | PIPELINE -- ARGS... | -- COMMAND...]",
)
@click.option("--profiles", type=PATH, metavar="DIR", help="As for `transform`.")
@click.option("--split", multiple=True, metavar="NAME", help="Force a task type, id or process.")
@click.option("--stream", multiple=True, metavar="NAME", help="As for `transform`.")
@click.option("--task", "tasks", multiple=True, metavar="ID", help="Workflow: only this task.")
@click.option("--input-dir", type=PATH, help="Workflow: look here for its inputs.")
@click.option("--slots", type=click.IntRange(1), help="Tasks, or cores, to keep busy.")
@click.option("--split-arguments", is_flag=True, help="Workflow: as for `run`.")
@click.option(
    "--input", "inputs", multiple=True, metavar="FILE...", help="Command, pipeline: inputs."
)
@click.option("--output", "outputs", multiple=True, metavar="FILE...", help="Command: its outputs.")
@click.option("--stdin", metavar="FILE", help="Command: its standard input.")
@gate_option
@click.option("--by-content", is_flag=True, help="Compare tar, gzip, BAM and FITS by content.")
@click.option(
    "--shuffles",
    type=click.IntRange(0, 1000),
    default=2,
    show_default=True,
    help="Random release orders to try.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Seeds the random orders.")
@click.option("--dir", "directory", type=PATH, help="Work here, and keep the runs that differ.")
@conf_option
@json_option
@click.pass_context
def verify(ctx: click.Context, /, workflow: Path | None, as_json: bool, **given: Any) -> None:
    """Check that starting early changes no output.

    Runs a workflow, or one command, plainly and under hostile release orders, on copies of
    its files. A Nextflow pipeline runs with the ARGS of `nextflow run`, with and without early
    start. The status is 1 if an output differs because of wfxform.
    """
    from wfxform.api import verify as api
    from wfxform.checks.wording import describe_verification
    from wfxform.engines.registry import find_engine
    from wfxform.engines.runs.progress import printable
    from wfxform.model.errors import BadInput

    command = ctx.meta.get("command")
    for_workflow = {name: given.pop(name) for name in _FOR_WORKFLOW}
    for_command = {name: given.pop(name) for name in _FOR_COMMAND}
    is_pipeline = workflow and find_engine(lambda engine: engine.is_pipeline(workflow))
    for_pipeline = for_workflow | for_command
    if is_pipeline:
        if any(value for name, value in for_pipeline.items() if name not in _FOR_PIPELINE):
            raise BadInput(
                "a pipeline takes none of --task, --input-dir, --split-arguments, "
                "--output and --stdin. Put Nextflow's arguments after --."
            )
    elif bool(command) == bool(workflow) or (workflow and any(for_command.values())):
        raise BadInput("give either a workflow, or --input and --output with a command after --.")
    elif command and any(for_workflow.values()):
        raise BadInput("a command takes none of the options for a workflow, such as --split.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that TERM cleans up, too.
    options = api.VerifyOptions(
        announce=lambda step: click.echo(printable(step), err=True), **given
    )
    if workflow and is_pipeline:
        chosen = {name: for_pipeline[name] for name in _FOR_PIPELINE}
        result = api.verify_pipeline(workflow, command or (), options, **chosen)
    elif workflow:
        result = api.verify(workflow, options, **for_workflow)
    else:
        result = api.verify_command(command or (), options, **for_command)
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
