"""Look at the files around a finished run, so that its analysis can be pure."""

import os
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from pathlib import Path

from wfxform.model.flags import script_of
from wfxform.model.workflow import Task
from wfxform.profiling.analysis import RunContext
from wfxform.profiling.leaks import first_naming
from wfxform.profiling.privacy import Censor
from wfxform.profiling.recording import Recording, lineage

_MAX_LIST_BYTES = 16 * 2**20


def survey(
    task: Task,
    late: Collection[str],
    recording: Recording,
    environment: Mapping[str, str],
    expand: Callable[[str], str] = str,
    is_moved: bool = False,
) -> RunContext:
    """`expand` fills in the variables of a name. `is_moved`: an early run is in another folder."""
    workdir = recording.workdir

    def place(name: str) -> str:
        """Where the name itself lies, be it a link."""
        directory, base = os.path.split(os.path.normpath(os.path.join(workdir, expand(name))))
        return os.path.join(os.path.realpath(directory), base)

    def real(name: str) -> str:
        return os.path.realpath(place(name))

    @lru_cache(maxsize=8)
    def read_list(name: str) -> str | None:
        file = Path(real(name))
        if not (file.is_file() and os.access(file, os.R_OK)):
            return None
        is_small = file.stat().st_size <= _MAX_LIST_BYTES
        return file.read_text("utf-8-sig", "surrogateescape") if is_small else None

    inputs = [*(use.name for use in task.inputs), *filter(None, [task.stdin])]
    outputs = [*(use.name for use in task.outputs), *filter(None, [task.stdout, task.stderr])]
    programs = [*filter(None, [script_of(task)])]
    if task.executable:
        programs += [program.command for program in (task.executable, *task.executable.requires)]
    results = (
        path
        for path, events in recording.files.items()
        if events.written_bytes and workdir in lineage(path) and "/__pycache__/" not in path
    )
    leak = first_naming(workdir, results) if is_moved else None
    run = [*filter(lambda name: os.path.isfile(real(name)), programs)]
    for path, events in recording.files.items():
        if events.executed:
            run += [path, events.alias or path]
    return RunContext(
        inputs={locate(name): name for name in inputs for locate in (real, place)},
        late=late,
        others_allowed={locate(name) for name in (*outputs, *programs) for locate in (real, place)},
        names_workdir_in=leak and os.path.relpath(leak, workdir),
        read_list=read_list,
        censor=Censor(
            {**environment, **{name: expand(value) for name, value in task.environment}},
            {os.path.basename(path) for path in run},
        ),
    )
