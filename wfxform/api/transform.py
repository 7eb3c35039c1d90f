"""Read a workflow, plan its splits, and write it with them."""

import os
import shutil
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from wfxform.engines.pegasus import PegasusSource, read_pegasus
from wfxform.engines.pegasus.api_object import plan_from
from wfxform.engines.steering import labeller_for, steering_of
from wfxform.formats.file_scope import writes_files
from wfxform.formats.profile import read_profiles
from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.advice import Forecast
from wfxform.model.arguments import PathLike
from wfxform.model.cluster import EarlySlot
from wfxform.model.errors import BadInput
from wfxform.model.gates import check_gate
from wfxform.model.labels import Labels
from wfxform.model.plan import SplitPlan
from wfxform.model.profile import Profile
from wfxform.model.workflow import Workflow
from wfxform.planner.apply import Wrapper, apply_plan
from wfxform.planner.list_files import list_reader
from wfxform.planner.options import move_long_options
from wfxform.planner.plan import make_plan, target_of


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
def transform(
    source: PegasusSource,
    output: PathLike,
    *,
    profiles: PathLike | Iterable[Profile] | None = None,
    split: str | Iterable[str] = (),
    input_dir: PathLike | None = None,
    slots: int | None = None,
    cluster: PathLike | None = None,
    latency_s: float | None = None,
    early_slot: EarlySlot | None = None,
    runtimes: PathLike | None = None,
    wrapper: PathLike | None = None,
    gate: str | None = None,
    timeout_s: int | None = None,
    diff: bool = False,
    labels: PathLike | Labels | None = None,
    require: bool = False,
    hosts: bool = False,
    force: bool = False,
) -> TransformResult:
    """Split the reducers of a Pegasus workflow where that pays, and write it to `output`.

    `source` is a file or a `Pegasus.api.Workflow`. `profiles` is a directory or the records
    themselves; the shipped catalogue covers other tools. `split` forces task types or ids.
    `input_dir` is searched for list files that give a read order. The plan is made for `slots`
    or the `cluster` file, with task runtimes from the record `runtimes`, the workflow or profiles.
    `labels` adds profiles that steer the jobs; `require` and `hosts` are as in `label_tasks`.
    """
    target = target_of(slots, cluster, latency_s, early_slot)
    check_gate(gate)
    if timeout_s is not None and timeout_s < 1:
        raise BadInput(f"the timeout must be at least 1 s, not {timeout_s}.")
    if input_dir and not Path(input_dir).is_dir():
        raise BadInput("no such directory of inputs.", input_dir)
    if isinstance(profiles, str | os.PathLike):
        profiles = read_profiles(Path(profiles))
    path, steering = Path(output), steering_of(labels, require, hosts)
    with collector_paused():
        document = read_pegasus(source)
        workflow = document.workflow
        plan, forecast, notes = make_plan(
            workflow,
            list(profiles or ()),
            forced=[split] if isinstance(split, str) else list(split),
            target=target,
            runtimes=runtimes,
            read_list=list_reader(workflow, input_dir),
        )
        option_files: dict[str, bytes] = {}
        if plan.splits:
            document.latency_s = target.cluster.latency_s
            workflow = apply_plan(workflow, plan, Wrapper(_wrapper_path(wrapper), gate, timeout_s))
            workflow, option_files = move_long_options(workflow, path.parent.resolve())
        if steering:
            document.last_edit, about_labels = labeller_for(steering)
        document.write(workflow, path, option_files)
        notes = [*notes, *(about_labels() if steering else ())]
        changes = document.diff(workflow, str(path)) if diff else None
        del document  # Or the collector would wake up to scan its tree.
    plan_from(source, path)
    if profiles == []:
        notes = ["No profile of yours was found, so only the catalogue's were used.", *notes]
    return TransformResult(plan, workflow, path, changes, forecast, tuple(notes))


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
