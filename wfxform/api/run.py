"""Run a workflow on this machine, or through a batch engine."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from wfxform.engines.pegasus.document import PegasusSource, read_pegasus
from wfxform.engines.registry import DEFAULT_RUNNER, QUEUE_FLAGS, RUNNERS, runner_named
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.runs.progress import progress_display
from wfxform.engines.runs.result import RunResult
from wfxform.engines.steering import fitted, placed, steering_of
from wfxform.formats.file_scope import writes_files
from wfxform.formats.trace import update_trace
from wfxform.model.advice import Forecast
from wfxform.model.arguments import Files, PathLike, names_of
from wfxform.model.cluster import available_cores
from wfxform.model.errors import BadInput
from wfxform.model.gates import check_gate
from wfxform.model.labels import Labels
from wfxform.model.trace import Trace
from wfxform.model.workflow import Task, Workflow


def run(
    source: PegasusSource | Workflow,
    directory: str | os.PathLike[str],
    *,
    input_dir: str | os.PathLike[str] | None = None,
    slots: int | None = None,
    retries: int = 0,
    gate: str | None = None,
    cleanup: bool = False,
    split_arguments: bool = False,
    on: str = DEFAULT_RUNNER,
    site_options: str | Iterable[str] = (),
    labels: PathLike | Labels | None = None,
    require: bool = False,
    hosts: bool = False,
    strategy: str | None = None,
    nodes: Files = (),
    history: Files = (),
    benchmark: bool = True,
    prefix: Callable[[Task], Sequence[str]] | None = None,
    progress: bool = False,
) -> Trace:
    """Run `source` in `directory`, or resume it there. Staged-out files end in `output/`.

    A failed task raises nothing: it is in the trace's `failed`. `slots` defaults to the cores
    that this process may use. `prefix` gives words to put before each plain task's command.
    `on` is "local", "dagman" or "slurm". An engine has its own slots, and gets the `site_options`
    with every job. If its run is cancelled, or it stops answering, TaskFailed is raised.
    `labels` steer its jobs; or a `strategy` such as "predictive" does, from `nodes` and `history`
    on. Without `nodes` it measures them first, unless `benchmark` is false.
    """
    options = RunOptions(
        slots=available_cores() if slots is None else slots,
        input_dir=None if input_dir is None else Path(input_dir),
        retries=retries,
        gate=gate,
        cleanup=cleanup,
        split_arguments=split_arguments,
        on=on,
        site_options=names_of(site_options),
        prefix=prefix,
    )
    steering = steering_of(labels, require, hosts)
    options = placed(options, steering, strategy, nodes, history, benchmark)
    return run_in_detail(source, directory, options, progress=progress).trace


@writes_files
def run_in_detail(
    source: PegasusSource | Workflow,
    directory: str | os.PathLike[str],
    options: RunOptions,
    *,
    progress: bool = False,
) -> RunResult:
    """As `run`, and also says why each failed task failed."""
    workflow, options, forecast = _checked(source, options)
    folder = RunDirectory(Path(directory))
    if options.strategy:
        from wfxform.api.run_strategy import planned  # Loads NumPy.

        say = partial(print, file=sys.stderr) if progress else lambda _: None
        workflow, options = planned(workflow, folder, options, say)
    with progress_display() if progress else nullcontext() as watch:
        result = RUNNERS[options.on].run(workflow, folder, options, watch)
    folder.name_workflow(workflow.source)
    if forecast:
        result = replace(result, trace=replace(result.trace, forecast=forecast))
        update_trace(result.trace, folder.trace)
    return result


@writes_files
def submit(
    source: PegasusSource | Workflow, directory: str | os.PathLike[str], options: RunOptions
) -> None:
    """Hand a run to a batch engine, and return without following it."""
    from wfxform.engines.batch.client import submit_to_engine

    if not runner_named(options.on).has_queue:
        raise BadInput("only an engine's run can be left alone. Pass --on, or drop --detach.")
    if options.learns_from:
        raise BadInput(f"{options.strategy} learns while the run is followed. Drop --detach.")
    workflow, options, _ = _checked(source, options)
    submit_to_engine(workflow, folder := RunDirectory(Path(directory)), options)
    folder.name_workflow(workflow.source)


def _checked(
    source: PegasusSource | Workflow, options: RunOptions
) -> tuple[Workflow, RunOptions, Forecast | None]:
    if not runner_named(options.on).has_queue and options.site_options:
        raise BadInput(f"site options are for a batch engine. Pass {QUEUE_FLAGS}.")
    if options.slots < 1 or options.retries < 0:
        raise BadInput("slots must be at least 1, and retries at least 0.")
    check_gate(options.gate)
    if options.input_dir and not options.input_dir.is_dir():
        raise BadInput("is not a directory. Check --input-dir.", options.input_dir)
    if isinstance(source, Workflow):
        return source, fitted(options, None), None
    document = read_pegasus(source)
    return document.workflow, fitted(options, document.steering), document.forecast
