"""`wfxform run`."""

import sys
from pathlib import Path

import click

from wfxform.cli import label_options
from wfxform.cli.output import json_option, print_json
from wfxform.engines.registry import (
    DEFAULT_RUNNER,
    RUNNERS,
)
from wfxform_wrapper.options import GATES

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("workflow", type=_PATH)
@click.option("--dir", "directory", type=_PATH, required=True, help="The run directory.")
@click.option("--input-dir", type=_PATH, help="Look here for inputs before the replica catalog.")
@click.option("--slots", type=click.IntRange(1), help="Cores to keep busy.  [default: all]")
@click.option(
    "--retries",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="Further attempts for a failed job that has no retry profile.",
)
@click.option(
    "--gate",
    type=click.Choice(GATES, case_sensitive=False),
    help="Use this gate for every early run.",
)
@click.option("--cleanup", is_flag=True, help="Remove each file from work/ after its last use.")
@click.option(
    "--split-arguments",
    is_flag=True,
    help="Join each job's arguments and split them again, as the Pegasus planner does.",
)
@click.option(
    "--on",
    type=click.Choice(list(RUNNERS), case_sensitive=False),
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
@label_options.labels_option
@label_options.require_option
@label_options.hosts_option
@click.option(
    "--strategy",
    type=click.Choice(["online-tarema", "online-tarema-strict"], case_sensitive=False),
    help="Learn which nodes are fast during the run, and steer the waiting jobs. "
    "-strict keeps the paper's order throughout.",
)
@label_options.nodes_option
@label_options.history_option
@click.option("--detach", is_flag=True, help="Submit to the engine, and do not follow the run.")
@json_option
def run(
    workflow: Path,
    directory: Path,
    input_dir: Path | None,
    slots: int | None,
    retries: int,
    gate: str | None,
    cleanup: bool,
    split_arguments: bool,
    on: str,
    site_options: tuple[str, ...],
    labels: Path | None,
    require: bool,
    hosts: bool,
    strategy: str | None,
    nodes: tuple[Path, ...],
    history: tuple[Path, ...],
    detach: bool,
    as_json: bool,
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

    options = RunOptions(
        slots=slots or available_cores(),
        input_dir=input_dir,
        retries=retries,
        gate=gate,
        cleanup=cleanup,
        split_arguments=split_arguments,
        on=on,
        site_options=site_options,
    )
    options = placed(options, steering_of(labels, require, hosts), strategy, nodes, history)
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
                "output": str(result.output),
            }
        )
    if trace.failed or not as_json:
        click.echo(summarise(result), err=bool(trace.failed))
    sys.exit(1 if trace.failed else 0)
