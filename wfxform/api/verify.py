"""Check that starting early changes no output of a workflow, or of one command."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from wfxform.api.transform import transform
from wfxform.checks.isolated_task import of_command
from wfxform.checks.options import VerifyOptions
from wfxform.checks.scratch import scratch_in
from wfxform.checks.task_check import check_task
from wfxform.checks.verdicts import Verification
from wfxform.checks.workflow_check import check_reducers, check_workflow
from wfxform.engines.pegasus.api_object import planned_file_kept
from wfxform.engines.pegasus.document import PegasusSource, read_pegasus
from wfxform.engines.runs.options import RunOptions
from wfxform.formats.file_scope import writes_files
from wfxform.model.arguments import Files, PathLike, command_words, file_names, names_of
from wfxform.model.cluster import available_cores
from wfxform.model.errors import BadInput
from wfxform.model.plan import Split, SplitPlan
from wfxform.model.profile import Profile
from wfxform.model.workflow import TaskId, Workflow
from wfxform.planner.recover import recover_plan

__all__ = ["Verification", "VerifyOptions", "verify", "verify_command"]


_DEFAULTS = VerifyOptions()


@writes_files
def verify(
    source: PegasusSource,
    options: VerifyOptions = _DEFAULTS,
    *,
    profiles: PathLike | Iterable[Profile] | None = None,
    split: str | Iterable[str] = (),
    tasks: TaskId | Iterable[TaskId] = (),
    input_dir: PathLike | None = None,
    slots: int | None = None,
    split_arguments: bool = False,
) -> Verification:
    """Compare a workflow's plain and transformed runs, and then each split reducer's.

    `profiles` and `split` are as for `transform`; a transformed workflow is taken as it is.
    With `tasks`, only those are checked. Raises TaskFailed if a plain run fails.
    """
    chosen = names_of(tasks)
    forced = names_of(split)
    if input_dir and not Path(input_dir).is_dir():
        raise BadInput("is not a directory. Check --input-dir.", input_dir)
    if slots is not None and slots < 1:
        raise BadInput("slots must be at least 1.")
    running = RunOptions(
        slots=slots or available_cores(),
        input_dir=None if input_dir is None else Path(input_dir),
        gate=options.gate,
        split_arguments=split_arguments,
    )
    changed = read_pegasus(source).workflow
    original, plan = recover_plan(changed)
    for task_id in chosen:
        if task_id not in original.tasks:
            problem = f"--task {task_id!r}: no job has that id. For a task type, use --split."
            raise BadInput(problem, original.source)
    if plan.splits and (profiles or forced):
        problem = "is transformed already. Leave out --profiles and --split, or name the original."
        raise BadInput(problem, original.source)
    with scratch_in(options.directory) as scratch, planned_file_kept(source):
        if not plan.splits:
            done = transform(
                source,
                scratch.root / "transformed.yml",
                profiles=profiles,
                split=[*forced, *chosen],
                input_dir=input_dir,
                wrapper="wfxform-wrap",
            )
            changed, plan = read_pegasus(done.path).workflow, done.plan
        splits = _splits_to_check(original, plan, chosen)
        if chosen:
            checks = check_reducers(original, splits, scratch, running, options)
        else:
            checks = check_workflow(original, changed, splits, scratch, running, options)
    return Verification(tuple(checks), options.by_content)


def verify_command(
    command: Sequence[PathLike],
    options: VerifyOptions = _DEFAULTS,
    *,
    inputs: Files,
    outputs: Files = (),
    stdin: PathLike | None = None,
    cwd: PathLike = ".",
) -> Verification:
    """Compare one command's plain and early runs, on copies of its files in `cwd`.

    Every input counts as late. Raises TaskFailed if a plain run fails.
    """
    subject = of_command(
        command_words(command),
        file_names(inputs),
        file_names(outputs),
        None if stdin is None else os.fspath(stdin),
        Path(cwd).resolve(),
    )
    with scratch_in(options.directory) as scratch:
        for name in subject.late:
            if scratch.root.is_relative_to((subject.source / name).resolve()):
                raise BadInput(
                    f"holds {scratch.root}, where verify works. Pass another --dir.", name
                )
        return Verification((check_task(subject, scratch, options),), options.by_content)


def _splits_to_check(
    workflow: Workflow, plan: SplitPlan, chosen: Collection[TaskId]
) -> list[Split]:
    splits = [split for split in plan.splits if not chosen or split.reducer in chosen]
    reasons = {kept.task: kept.reason for kept in plan.kept}
    split_ids = {split.reducer for split in splits}
    for task_id in chosen:
        if task_id not in split_ids:
            why = f": {reasons[task_id]}" if task_id in reasons else ""
            raise BadInput(f"job {task_id} is not split{why}. Name another.", workflow.source)
    if not splits:
        example = "".join(f" (job {kept.task}: {kept.reason})" for kept in plan.kept[:1])
        problem = f"no job is split{example}, so there is nothing to verify. Try --split NAME."
        raise BadInput(problem, workflow.source)
    return splits
