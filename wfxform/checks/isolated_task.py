"""One task, cut loose from its workflow or from the user's directory."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from msgspec import Struct

from wfxform.engines.runs.jobs import PreparedJob
from wfxform.engines.runs.sources import Unrunnable, check_name
from wfxform.model.errors import BadInput
from wfxform.model.plan import Split
from wfxform.model.workflow import Executable, TaskId

_SEPARATORS = re.compile(r"""[\s,;:=@|&'"<>()]+""")


class IsolatedTask(Struct, frozen=True, kw_only=True):
    """Files are named relative to the working directory. An optional input may not exist."""

    id: TaskId
    name: str
    command: tuple[str, ...]
    source: Path
    """Holds the inputs, and is only ever read."""
    late: tuple[str, ...]
    ready: tuple[str, ...] = ()
    growing: tuple[str, ...] = ()
    """The late inputs that it may read while they are written."""
    as_pipes: bool = False
    outputs: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    """Directories that exist before anything runs."""
    neighbours: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    stdin: str | None = None
    stdout: str | None = None
    stderr: str | None = None


def of_reducer(
    job: PreparedJob, split: Split, written: Collection[str], source: Path
) -> IsolatedTask:
    """`job` is the task before the split, and `written` all that the workflow's tasks write."""
    task = job.task
    inputs = _outermost([*(use.name for use in task.inputs), *_staged(task.executable)])
    early = set(split.ready_inputs)
    late = dict.fromkeys(name for name in inputs if name in written and name not in early)
    outputs = [use.name for use in task.outputs]
    return IsolatedTask(
        id=task.id,
        name=task.name,
        command=job.argv,
        source=source,
        late=tuple(late),
        ready=tuple(name for name in inputs if name not in late),
        outputs=tuple(outputs),
        folders=_folders([*inputs, *outputs]),
        growing=tuple(stream.file for stream in split.streams if stream.file in late),
        as_pipes=split.as_pipes,
        neighbours=split.neighbours,
        environment=task.environment,
        stdin=task.stdin,
        stdout=task.stdout,
        stderr=task.stderr,
    )


def of_command(
    command: Sequence[str],
    inputs: Iterable[str],
    outputs: Iterable[str],
    stdin: str | None,
    cwd: Path,
) -> IsolatedTask:
    """Other files that the command names, such as a script, come along as ready inputs."""
    stdin = stdin and _inside(stdin)
    late = _outermost(map(_inside, [*inputs, *filter(None, [stdin])]))
    results = list(dict.fromkeys(map(_inside, outputs)))
    if not command or not late:
        raise BadInput("give a command, and name the files that it combines with --input.")
    for name in late:
        if not (os.path.isfile(cwd / name) or os.path.isdir(cwd / name)):
            raise BadInput(
                "this input does not exist, or is no file or directory. Check --input.", name
            )
    if not shutil.which(cwd / command[0] if "/" in command[0] else command[0]):
        raise BadInput(
            "no such program, or it is not executable. Check its name and PATH.", command[0]
        )
    _refuse_ways_back(command[1:], cwd)
    declared = {*late, *results}
    ready = [name for name in _named_files(command, cwd) if not _is_within(name, declared)]
    folders = (f for f in _folders([*late, *ready, *results]) if os.path.isdir(cwd / f))
    program = command[0]
    if ".." in PurePath(program).parts:
        program = str(cwd / program)
    return IsolatedTask(
        id="command",
        name=os.path.basename(program),
        command=(program, *command[1:]),
        source=cwd,
        late=tuple(late),
        ready=tuple(ready),
        outputs=tuple(results),
        folders=tuple(f for f in folders if not _is_within(f, results)),
        stdin=stdin,
    )


def _inside(name: str) -> str:
    try:
        return check_name(name)
    except Unrunnable as error:
        raise BadInput(f"the command runs on copies, but {error}") from error


def _refuse_ways_back(arguments: Iterable[str], cwd: Path) -> None:
    """A path into the user's directory would reach the original files, not the copies."""
    real = os.path.realpath(cwd)
    for word in arguments:
        parts = (word, *_SEPARATORS.split(word))
        paths = (
            part[part.index("/") :] if part[:1] == "-" else part for part in parts if "/" in part
        )
        if f"{real}/" in word or any(
            path.startswith("/") and Path(os.path.realpath(path)).is_relative_to(real)
            for path in paths
        ):
            raise BadInput(
                f"the argument {word[:200]!r} leads into the current directory, and the command "
                "must run on copies. Write it as a relative path."
            )


def _named_files(command: Iterable[str], cwd: Path) -> list[str]:
    words = (part for word in command for part in (word, *_SEPARATORS.split(word)))
    names = dict.fromkeys(os.path.normpath(word) for word in words if word)
    return [n for n in names if not n.startswith(("/", "../")) and os.path.isfile(cwd / n)]


def _staged(executable: Executable | None) -> Iterator[str]:
    if executable:
        yield from filter(None, [executable.staged_name])
        for required in executable.requires:
            yield from _staged(required)


def _outermost(names: Iterable[str]) -> list[str]:
    """A file inside a directory that is an input arrives with it."""
    distinct = dict.fromkeys(names)
    return [name for name in distinct if not _is_within(os.path.dirname(name), distinct)]


def _is_within(name: str, tops: Collection[str]) -> bool:
    return bool(name) and (name in tops or _is_within(os.path.dirname(name), tops))


def _folders(names: Collection[str]) -> tuple[str, ...]:
    declared = set(names)
    parents = {os.path.dirname(name) for name in names} - {""}
    return tuple(sorted(parent for parent in parents if not _is_within(parent, declared)))
