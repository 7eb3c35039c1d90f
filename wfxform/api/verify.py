"""Check that starting early changes no output of a workflow, a pipeline or one command."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from wfxform.api.transform import transform, transform_pipeline
from wfxform.checks.isolated_task import of_command
from wfxform.checks.options import VerifyOptions
from wfxform.checks.pipeline_check import check_pipeline
from wfxform.checks.scratch import Scratch, scratch_in
from wfxform.checks.task_check import check_task
from wfxform.checks.verdicts import Verification
from wfxform.checks.workflow_check import check_reducers, check_workflow
from wfxform.engines.nextflow.verification import PipelineRunner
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

__all__ = ["Verification", "VerifyOptions", "verify", "verify_command", "verify_pipeline"]


_DEFAULTS = VerifyOptions()


@writes_files
def verify(
    source: PegasusSource,
    options: VerifyOptions = _DEFAULTS,
    *,
    profiles: PathLike | Iterable[Profile] | None = None,
    split: str | Iterable[str] = (),
    stream: str | Iterable[str] = (),
    tasks: TaskId | Iterable[TaskId] = (),
    input_dir: PathLike | None = None,
    slots: int | None = None,
    split_arguments: bool = False,
) -> Verification:
    """Compare a workflow's plain and transformed runs, and then each split reducer's.

    `profiles`, `split` and `stream` are as for `transform`; a transformed workflow is taken as
    it is. With `tasks`, only those are checked. Raises TaskFailed if a plain run fails.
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
    if plan.splits and (profiles or forced or stream):
        problem = (
            "is transformed already. Leave out the options of `transform`, or name the original."
        )
        raise BadInput(problem, original.source)
    with scratch_in(options.directory) as scratch, planned_file_kept(source):
        if not plan.splits:
            done = transform(
                source,
                scratch.root / "transformed.yml",
                profiles=profiles,
                split=[*forced, *chosen],
                stream=stream,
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


@writes_files
def verify_pipeline(
    pipeline: PathLike,
    arguments: Sequence[PathLike] = (),
    options: VerifyOptions = _DEFAULTS,
    *,
    inputs: Files = (),
    profiles: PathLike | Iterable[Profile] | None = None,
    split: str | Iterable[str] = (),
    stream: str | Iterable[str] = (),
    slots: int | None = None,
) -> Verification:
    """Compare a Nextflow pipeline's runs with and without early start, and each adopted task's.

    `arguments` follow the pipeline in `nextflow run`. `inputs` are the files that it reads by a
    relative path which no argument names. Raises TaskFailed if a plain run fails.
    """
    if not Path(pipeline).exists():
        raise BadInput("does not exist. Give a pipeline's script or its folder.", pipeline)
    if options.gate not in (None, "auto", "ptrace"):
        raise BadInput("under Nextflow the only gate is ptrace. Drop --gate.")
    if slots is not None and slots < 1:
        raise BadInput("slots must be at least 1.")
    words = command_words(arguments) if arguments else ()
    runner = PipelineRunner(Path(pipeline), words, file_names(inputs), Path.cwd(), slots or 1)
    with scratch_in(options.directory) as scratch:
        _check_outside(scratch, runner.copied, Path.cwd())
        early = []
        forced, streamed = names_of(split), names_of(stream)
        if forced or streamed or profiles:
            overlay = transform_pipeline(
                pipeline, scratch.inputs, profiles=profiles, split=forced, stream=streamed
            )
            early = ["-c", str(overlay.config)]
        checks = check_pipeline(os.fspath(pipeline), runner, early, scratch, options)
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
        _check_outside(scratch, subject.late, subject.source)
        return Verification((check_task(subject, scratch, options),), options.by_content)


def _check_outside(scratch: Scratch, copied: Iterable[PathLike], source: Path) -> None:
    for name in copied:
        if scratch.root.is_relative_to((source / name).resolve()):
            raise BadInput(f"holds {scratch.root}, where verify works. Pass another --dir.", name)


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
