"""`wfxform run`."""

import sys
from pathlib import Path
from typing import Any

import click

from wfxform.cli.options import (
    PATH,
    conf_option,
    gate_option,
    history_option,
    hosts_option,
    labels_option,
    nodes_option,
    one_of,
    require_option,
)
from wfxform.cli.output import json_option, print_json
from wfxform.engines.registry import DEFAULT_RUNNER, RUNNERS


@click.command()
@click.argument("workflow", type=PATH)
@click.option("--dir", "directory", type=PATH, required=True, help="The run directory.")
@click.option("--input-dir", type=PATH, help="Look here for inputs before the replica catalog.")
@click.option("--slots", type=click.IntRange(1), help="Cores to keep busy.  [default: all]")
@click.option(
    "--retries",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="Further attempts for a failed job that has no retry profile.",
)
@gate_option
@click.option("--cleanup", is_flag=True, help="Remove each file from work/ after its last use.")
@click.option(
    "--split-arguments",
    is_flag=True,
    help="Join each job's arguments and split them again, as the Pegasus planner does.",
)
@click.option(
    "--on",
    type=one_of(*RUNNERS),
    default=DEFAULT_RUNNER,
    show_default=True,
    help="Where to run: on this machine, or through HTCondor DAGMan or Slurm.",
)
@click.option(
    "--site-option",
    "site_options",
    multiple=True,
    metavar="KEY=VALUE",
    help="An sbatch option or HTCondor submit command for every job, like partition=long. Repeats.",
)
@labels_option
@require_option
@hosts_option
@click.option(
    "--strategy",
    type=one_of("predictive", "online-tarema", "online-tarema-strict"),
    help="predictive takes the longest expected path first, and gives it the fast nodes. "
    "online-tarema gives them to heavy tasks; -strict is the paper's method.",
)
@nodes_option
@history_option
@click.option("--no-benchmark", is_flag=True, help="With --strategy, do not measure nodes first.")
@click.option("--detach", is_flag=True, help="Submit to the engine, and do not follow the run.")
@conf_option
@json_option
def run(
    workflow: Path, directory: Path, slots: int | None, detach: bool, as_json: bool, **given: Any
) -> None:
    """Run a workflow, or resume it.

    Staged-out files end in DIR/output, logs in DIR/logs and timings in DIR/trace.json.
    """
    from wfxform.api.run import run_in_detail, submit
    from wfxform.engines.local.processes import SupervisorLost
    from wfxform.engines.runs.options import RunOptions
    from wfxform.engines.runs.summary import summarise
    from wfxform.engines.steering import placed, steering_of
    from wfxform.model.cluster import available_cores

    steering = steering_of(given.pop("labels"), given.pop("require"), given.pop("hosts"))
    learning = given.pop("strategy"), given.pop("nodes"), given.pop("history")
    benchmark = not given.pop("no_benchmark")
    options = RunOptions(slots=slots or available_cores(), **given)
    options = placed(options, steering, *learning, benchmark)
    on = options.on
    if slots and RUNNERS[on].has_queue:
        click.echo(f"--slots has no effect: {on} decides how many jobs run at once.", err=True)
    if detach:
        from wfxform.api.status import status
        from wfxform.cli.status import print_status

        submit(workflow, directory, options)
        print_status(status(directory), as_json)
        return
    try:
        result = run_in_detail(workflow, directory, options, progress=True)
    except SupervisorLost as error:
        raise click.ClickException(str(error)) from error
    except KeyboardInterrupt:
        if RUNNERS[on].has_queue:
            click.echo(
                "Submitted jobs go on. Repeat the command to come back, or use `wfxform cancel`.",
                err=True,
            )
        raise
    trace = result.trace
    if as_json:
        print_json(
            {
                "makespan_s": trace.makespan_s,
                "adopted": trace.adopted,
                "failed": trace.failed,
                "early_runs": trace.early_runs,
                "failures": result.failures,
                "not_run": result.not_run,
                "reused": trace.reused,
                "predicted": trace.forecast,
                "measured_gain": trace.measured_gain,
                "output": str(result.output),
            }
        )
    if trace.failed or not as_json:
        click.echo(summarise(result), err=bool(trace.failed))
    sys.exit(1 if trace.failed else 0)
