"""Read a Pegasus workflow, plan its splits, and write it with them."""

import os
import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from wfxform.engines.pegasus.api_object import plan_from
from wfxform.engines.pegasus.bundle import make_bundle
from wfxform.engines.pegasus.document import PegasusSource, read_pegasus
from wfxform.engines.pegasus.labels import Labeller
from wfxform.engines.steering import steering_of
from wfxform.formats.file_scope import writes_files
from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.advice import Forecast
from wfxform.model.arguments import PathLike, refuse_options
from wfxform.model.errors import BadInput
from wfxform.model.plan import SplitPlan
from wfxform.model.workflow import Task, TaskId, Workflow
from wfxform.planner.apply import Wrapper, apply_plan
from wfxform.planner.options import TransformOptions
from wfxform.planner.plan import make_plan, target_of
from wfxform.planner.wrapper_options import move_long_options


class TransformResult(Struct, frozen=True):
    plan: SplitPlan
    workflow: Workflow
    """The transformed workflow."""
    path: Path
    diff: str | None = None
    forecast: Forecast | None = None
    """None where the runtimes are unknown."""
    notes: tuple[str, ...] = ()
    """How the plan was chosen, in sentences for the user."""


@writes_files
def write_transformed(
    source: PegasusSource, path: Path, options: TransformOptions
) -> TransformResult:
    refuse_options({"from": options.earlier_run}, "applies only to a Nextflow pipeline")
    if options.input_dir and not Path(options.input_dir).is_dir():
        raise BadInput("no such directory of inputs. Check --input-dir.", options.input_dir)
    profiles = options.own_profiles()
    steering = steering_of(options.labels, options.require, options.hosts)
    labeller = Labeller(steering) if steering else None
    with collector_paused():
        document = read_pegasus(source)
        workflow = document.workflow
        target = target_of(options, workflow, profiles)
        plan, forecast, notes = make_plan(workflow, profiles, target, options)
        beside: dict[str, bytes] = {}
        if plan.splits:
            document.new_forecast = forecast if forecast and forecast.engine else None
            document.latency_s = target.cluster.latency_s + target.cluster.dispatch_s
            if any(_is_in_container(workflow.tasks[job]) for job in _jobs_of(plan)):
                name, beside[name] = make_bundle()
                program = str(path.parent.resolve() / name)
                notes = [*notes, f"A container is used, so the wrapper is staged: {program}"]
            else:
                program = _wrapper_path(options.wrapper)
            workflow = apply_plan(workflow, plan, Wrapper(program, options.gate, options.timeout_s))
            workflow, option_files = move_long_options(workflow, path.parent.resolve())
            beside |= option_files
        if labeller:
            document.last_edit = labeller
        document.write(workflow, path, beside)
        notes = [*notes, *document.split_notes, *(labeller.notes() if labeller else ())]
        changes = document.diff(workflow, str(path)) if options.diff else None
        del document  # Or the collector would wake up to scan its tree.
    plan_from(source, path)
    if not profiles and isinstance(options.profiles, str | os.PathLike | list):
        notes = ["No profile of yours was found, so only the catalogue's were used.", *notes]
    return TransformResult(plan, workflow, path, changes, forecast, tuple(notes))


def _is_in_container(task: Task) -> bool:
    return task.is_in_container and not task.unsplittable


def _jobs_of(plan: SplitPlan) -> Iterator[TaskId]:
    for split in plan.splits:
        yield split.reducer
        yield from (producer for release in split.releases for producer in release.producers)


def _wrapper_path(given: PathLike | None) -> str:
    """A given path need not exist here: it is the workers that run it."""
    if given:
        path = os.fspath(given)
        if path.startswith("${"):
            return path
        return os.path.abspath(path if os.sep in path else shutil.which(path) or path)
    beside = sysconfig.get_path("scripts")
    found = shutil.which("wfxform-wrap", path=beside) or shutil.which("wfxform-wrap")
    if not found:
        raise BadInput(f"wfxform-wrap is neither in {beside} nor on PATH. Name it with --wrapper.")
    return os.path.abspath(found)
