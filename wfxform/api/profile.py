"""Profile a workflow's tasks, or one command."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wfxform.formats.file_scope import note_inputs, writes_files
from wfxform.formats.outputs import superseding
from wfxform.model.arguments import Files, PathLike, command_words, file_names
from wfxform.model.errors import BadInput, TaskFailed
from wfxform.model.flags import flags_of
from wfxform.model.profile import Profile
from wfxform.model.workflow import Executable, FileUse, Task, Workflow
from wfxform.profiling.launch import command_prefix, read_recording
from wfxform.profiling.recording import Recording

if TYPE_CHECKING:
    from wfxform.engines.pegasus.document import PegasusSource


@writes_files
def profile(
    source: "PegasusSource",
    output_dir: PathLike,
    *,
    input_dir: PathLike | None = None,
    slots: int | None = None,
    run_dir: PathLike | None = None,
    split_arguments: bool = False,
    progress: bool = False,
) -> list[Profile]:
    """Run a workflow once, and write a profile for each task type into `output_dir`.

    The run takes place in `run_dir`, or else in a temporary folder. Raises TaskFailed if the
    workflow fails.
    """
    from wfxform.api.run import run_in_detail
    from wfxform.engines.pegasus.document import read_pegasus
    from wfxform.engines.runs.arguments import Variables
    from wfxform.engines.runs.options import RunOptions
    from wfxform.engines.runs.summary import summarise
    from wfxform.formats.profile import write_profile
    from wfxform.model.cluster import available_cores
    from wfxform.profiling.analysis import analyse
    from wfxform.profiling.run_context import survey

    workflow = read_pegasus(source).workflow
    if any(task.role != "plain" for task in workflow.tasks.values()):
        raise BadInput("is transformed already. Profile the original.", workflow.source)
    _check_destination(Path(output_dir))
    with TemporaryDirectory(prefix="wfxform-profile-") as scratch:
        chosen = _representatives(workflow)
        late_of = {task.id: _late_inputs(task, workflow) for task in chosen}
        recordings = {task_id: Path(scratch, str(n)) for n, task_id in enumerate(workflow.tasks)}
        expand = Variables(os.environ).in_text
        options = RunOptions(
            slots=slots or available_cores(),
            input_dir=None if input_dir is None else Path(input_dir),
            split_arguments=split_arguments,
            prefix=lambda task: command_prefix(
                recordings[task.id],
                (expand(use.name) for use in task.inputs),
                as_pipes=map(expand, late_of.get(task.id, ())),
            ),
        )
        result = run_in_detail(
            workflow, run_dir or Path(scratch, "run"), options, progress=progress
        )
        if result.failures:
            hint = "" if run_dir else "\nPass --dir to keep the run's files and logs."
            raise TaskFailed(summarise(result) + hint)
        profiles = []
        for task in chosen:
            recording = read_recording(recordings[task.id])
            setting = survey(task, late_of[task.id], recording, os.environ, expand)
            profiles.append(analyse(task, recording, setting))
    for found in profiles:
        write_profile(found, Path(output_dir))
    return profiles


@writes_files
def profile_command(
    command: Sequence[PathLike],
    output_dir: PathLike,
    *,
    inputs: Files,
    outputs: Files = (),
    ready: Files = (),
    name: str | None = None,
    tool_version: str | None = None,
    stdin: PathLike | None = None,
    stdout: PathLike | None = None,
    cwd: PathLike = ".",
) -> Profile:
    """Run one command in `cwd` and write its profile.

    `inputs` and `stdin` count as late; `ready` names inputs that no other task writes. The
    command's stdout is dropped unless `stdout` names a file. Raises TaskFailed if it fails.
    """
    words = command_words(command)
    if not words:
        raise BadInput("there is no command to profile. Give one after --.")
    late = _uses([*file_names(inputs), stdin])
    task = Task(
        "command",
        name or os.path.basename(words[0]),
        inputs=tuple(dict.fromkeys((*_uses(file_names(ready)), *late))),
        outputs=_uses([*file_names(outputs), stdout]),
        arguments=tuple(words[1:]),
        executable=Executable(words[0]),
        stdin=os.path.normpath(stdin) if stdin else None,
        stdout=os.path.normpath(stdout) if stdout else None,
    )
    _check_command(task, words[0], Path(cwd))
    note_inputs(*(Path(cwd, use.name) for use in task.inputs))
    _check_destination(Path(output_dir))
    with TemporaryDirectory(prefix="wfxform-profile-") as scratch:
        stored, kept = Path(scratch, "recording"), Path(cwd, stdout or f"{scratch}/stdout")
        prefix = command_prefix(
            stored, (use.name for use in task.inputs), as_pipes=(use.name for use in late)
        )
        with ExitStack() as stack:
            source = stack.enter_context(open(Path(cwd, stdin or os.devnull), "rb"))
            draft = stack.enter_context(superseding(kept) if stdout else kept.open("wb"))
            recorder = subprocess.Popen([*prefix, *words], cwd=cwd, stdin=source, stdout=draft)
            stack.enter_context(recorder)
            stack.callback(recorder.kill)
            # These load while the recorder does.
            from wfxform.formats.profile import write_profile
            from wfxform.profiling.analysis import analyse
            from wfxform.profiling.run_context import survey

            status = recorder.wait()
            if status and not (stored.exists() and read_recording(stored).was_denied):
                raise TaskFailed(f"{task.name} ended with status {status}; no profile written.")
            recording = read_recording(stored)
            if not recording.was_denied:
                _check_outputs(task, recording, Path(cwd))
        if written := recording.files.pop(os.path.realpath(draft.name), None):
            recording.files[os.path.realpath(kept)] = written
        setting = survey(task, {use.name for use in late}, recording, os.environ)
        found = replace(analyse(task, recording, setting), tool_version=tool_version)
    write_profile(found, Path(output_dir))
    return found


def _uses(paths: Iterable[PathLike | None]) -> tuple[FileUse, ...]:
    return tuple(map(FileUse, dict.fromkeys(os.path.normpath(path) for path in paths if path)))


def _check_command(task: Task, program: str, cwd: Path) -> None:
    for use in task.inputs:
        if not (cwd / use.name).exists():
            raise BadInput("this input does not exist. Check --input.", use.name)
        stdout = cwd / task.stdout if task.stdout else None
        if stdout and stdout.is_file() and stdout.samefile(cwd / use.name):
            raise BadInput(
                "is an input, which --stdout would replace. Name another file.", use.name
            )
    if not shutil.which((cwd / program).absolute() if "/" in program else program):
        raise BadInput(
            "no such program, or it is not executable. Check its name and PATH.", program
        )


def _check_outputs(task: Task, recording: Recording, cwd: Path) -> None:
    """Montage's tools, among others, exit 0 after an error."""
    for use in task.outputs:
        events = recording.files.get(os.path.realpath(cwd / use.name))
        is_in_shadow = events and events.changed and not events.removed
        if use.name != task.stdout and not (is_in_shadow or os.path.lexists(cwd / use.name)):
            raise TaskFailed(
                f"{task.name} did not write {use.name!r}; no profile written. Check --output."
            )


def _check_destination(directory: Path) -> None:
    """Before the run, which can be long."""
    existing = next(path for path in (directory, *directory.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise BadInput(
            "is no directory that profiles can be written to. Give another -o.", directory
        )


def _late_inputs(task: Task, workflow: Workflow) -> set[str]:
    return {use.name for use in task.inputs if workflow.producers.get(use.name, task.id) != task.id}


def _representatives(workflow: Workflow) -> list[Task]:
    """For each task type and set of flags, the task with the most late inputs."""
    groups: dict[tuple[str, tuple[str, ...]], list[Task]] = {}
    for task in workflow.tasks.values():
        groups.setdefault((task.name, flags_of(task)), []).append(task)
    return [
        max(tasks, key=lambda task: len(_late_inputs(task, workflow))) for tasks in groups.values()
    ]
