"""Profile the reducers of a finished Nextflow run, running each again on copies of its inputs."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from wfxform.engines.nextflow.launch_directory import finished_tasks
from wfxform.formats.file_scope import note_inputs, writes_files
from wfxform.formats.profile import write_profile
from wfxform.model.arguments import PathLike
from wfxform.model.errors import BadInput, TaskFailed
from wfxform.model.profile import Profile
from wfxform.model.workflow import Executable, FileUse, Task
from wfxform.profiling.analysis import analyse
from wfxform.profiling.launch import command_prefix, read_recording
from wfxform.profiling.run_context import survey
from wfxform_wrapper.engines.nextflow.task_files import (
    CAPTURE,
    RUNNER,
    SCRIPT,
    TaskFiles,
    in_task_directory,
    read_task,
)


@writes_files
def profile_run(source: PathLike, output_dir: PathLike) -> tuple[list[Profile], list[str]]:
    """`source` is a launch directory, or one task's. The notes say what was read or passed over."""
    source, read = Path(source), list[str]()
    note_inputs(source)
    if (source / RUNNER).is_file():
        chosen = [read_task(str(source))]
    else:
        chosen = _largest_reducers(task.files for task in finished_tasks(source, read))
    if not chosen:
        raise BadInput(
            "no task of this run reads from two others. Give a task's directory.", source
        )
    notes = [f"{t.name} cannot be profiled: {why}." for t in chosen if (why := t.launch_obstacle())]
    if len(notes) == len(chosen):
        raise BadInput(notes[0], source)
    Path(output_dir).mkdir(parents=True, exist_ok=True)
    profiles = []
    for task in chosen:
        if not task.launch_obstacle():
            profiles.append(_replay(task))
            write_profile(profiles[-1], Path(output_dir))
    return profiles, read + notes


def _largest_reducers(tasks: Iterable[TaskFiles]) -> list[TaskFiles]:
    """For each process that reads from two tasks or more, the task that reads from most."""
    largest: dict[str, tuple[int, TaskFiles]] = {}
    for task in tasks:
        origins = filter(None, (in_task_directory(staged.source) for staged in task.inputs))
        count = len({directory for directory, _ in origins})
        if count > largest.get(task.process, (1, task))[0]:
            largest[task.process] = count, task
    return [task for _, task in largest.values()]


def _replay(files: TaskFiles) -> Profile:
    with TemporaryDirectory(prefix="wfxform-profile-") as scratch:
        workdir, stored = Path(scratch, "task").resolve(), Path(scratch, "recording")
        _stage_copies(files, workdir, Path(scratch, "inputs"))
        (workdir / SCRIPT).write_bytes(os.fsencode(files.script))
        late = {staged.name for staged in files.inputs if in_task_directory(staged.source)}
        names = (staged.name for staged in files.inputs)
        # A trial with a pipe compares stdout only if that is a file.
        stdout = workdir.with_name("stdout")
        prefix = command_prefix(stored, names, is_rerun=True, is_moved=True, as_pipes=late)
        prefix = ["/bin/bash", "-pc", 'exec "$@" > "$0"', str(stdout), *prefix]
        runner = files.runner_for(str(workdir), str(workdir), prefix)
        (workdir / RUNNER).write_bytes(os.fsencode(runner))
        done = subprocess.run(
            ["/bin/bash", "-ue", RUNNER],
            cwd=workdir,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        recording = read_recording(stored) if stored.exists() else None
        if not recording or (done.returncode and not recording.was_denied):
            said = " ".join(done.stderr.decode(errors="replace").split())[-300:]
            raise TaskFailed(f"{files.name} ended with status {done.returncode}: {said}")
        task = Task(
            files.name,
            files.process,
            inputs=(FileUse(SCRIPT), *(FileUse(staged.name) for staged in files.inputs)),
            arguments=(
                "-c",
                files.script.partition("\n")[2].partition(CAPTURE)[0].replace("\\\n", ""),
            ),
            executable=Executable(files.interpreter[files.interpreter[0].endswith("/env")]),
        )
        recording.files.pop(str(stdout), None)
        return analyse(task, recording, survey(task, late, recording, os.environ, is_moved=True))


def _stage_copies(files: TaskFiles, workdir: Path, store: Path) -> None:
    """Copies, since a tool can write through a link."""
    workdir.mkdir()
    for number, staged in enumerate(files.inputs):
        source, place = Path(staged.source), workdir / staged.name
        if not source.exists():
            raise BadInput(
                f"is gone, and {files.name} cannot run again without it. Profile a complete run.",
                source,
            )
        is_linked = staged.mode in ("symlink", "rellink")
        copy = store / str(number) / source.name if is_linked else place
        for folder in (copy.parent, place.parent):
            folder.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, copy)
        else:
            shutil.copy2(source, copy)
        if is_linked:
            place.symlink_to(copy)
