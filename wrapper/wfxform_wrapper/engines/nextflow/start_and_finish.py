"""The two ends of an early run that takes place in another directory than its task.

The usual argument holds, since what the tool looked at is noted by name: `finish` looks again
in the real directory, where each link must lead to the same file, and have the same text if the
tool looked at that. What remains is the script, which is compared by content, and the directory's
own path, which `path_leaks` keeps out of the result.
"""

from __future__ import annotations

import copy
import os
import resource
import sys
from collections.abc import Iterable
from contextlib import suppress

from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory
from wfxform_wrapper.engines.nextflow.task_files import (
    SCRIPT,
    ContainerLaunch,
    TaskFiles,
    read_task,
    read_text,
)
from wfxform_wrapper.engines.nextflow.task_trace import write_task_trace
from wfxform_wrapper.options import Options
from wfxform_wrapper.protocol import records
from wfxform_wrapper.protocol.job import Job
from wfxform_wrapper.protocol.spool import Outcome

NOT_ADOPTED = 75
# A part of the early run's streams is out, so a plain run would repeat it.
HALF_ADOPTED = 74
# A beforeScript may set these, and a tool may size its buffers by them.
_LIMITS = (resource.RLIMIT_AS, resource.RLIMIT_DATA, resource.RLIMIT_NOFILE, resource.RLIMIT_STACK)


class MovableJob(Job):
    # The text of a relative link depends on the task's hash, which is not known in time.
    links_may_differ = True

    def __init__(self, command: list[str], inputs: list[str], script: str, container: str) -> None:
        super().__init__(command, inputs, ())
        self.uses_scratch = not os.path.exists(SCRIPT)
        self.compared_by_text = () if self.uses_scratch else (SCRIPT,)
        self._script = script
        self._container = container

    def identity(self) -> dict[str, str]:
        anywhere = copy.copy(self)
        anywhere.command, anywhere.workdir, anywhere.inputs = [self._script], "", []
        limits = " ".join(str(resource.getrlimit(limit)[0]) for limit in _LIMITS)
        return Job.identity(anywhere) | {
            "ulimit": limits,
            "`scratch`": str(self.uses_scratch),
            "image or container option": self._container,
        }


class _EarlyJob(MovableJob):
    def __init__(self, early_dir: EarlyDirectory, command: list[str], container: str) -> None:
        from wfxform_wrapper.engines.nextflow.path_leaks import PathLeaks

        super().__init__(command, early_dir.inputs(), read_text(command[-1]), container)
        self._leaks = PathLeaks(early_dir.token, self._script)

    def note_path(self, tid: int, path: str, file: str) -> None:
        self._leaks.note_path(tid, path, file)

    def note_program(self, tid: int, path: str) -> None:
        self._leaks.note_program(tid, path)

    def check_result(self, sandbox_work: str, streams: Iterable[str]) -> None:
        self._leaks.check(sandbox_work, streams)


def early(early_dir: EarlyDirectory, words: list[str], container: str = "") -> None:
    """`words` are the timeout, the expected wait and the command.

    `container` is the identity of the one that this process runs in, if any.
    """
    from wfxform_wrapper.protocol.start import start

    if not container and (launch := read_task(os.path.dirname(words[-1])).container):
        work = os.path.dirname(os.path.dirname(early_dir.workdir))
        _call_in_container(launch, early_dir, work, "early", words)
        if not early_dir.spool.has("lease.0"):
            _close(early_dir, "the wrapper could not start in its container")
        return
    options = Options("start")
    options.timeout_s, options.expected_wait_s = map(float, words[:2])
    early_dir.add_streams(options)
    start(early_dir.spool, _EarlyJob(early_dir, words[2:], container), options)


def adopt(run: str, directory: str) -> int:
    """Called in the task's working directory, which under `scratch` is not `directory`."""
    task = read_task(directory)
    early_dir = _take(run, task, os.path.realpath(directory))
    if not early_dir or early_dir.spool.is_closed():  # Its tombstone has the reason.
        return NOT_ADOPTED
    if problem := task.launch_obstacle() or _link_the_rest(early_dir):
        _close(early_dir, problem)
        return NOT_ADOPTED
    if task.is_traced:
        open(".command.trace", "ab").close()  # As Nextflow does before the script can look.
    launch = task.container
    status = _commit_in_container(launch, early_dir) if launch else commit(early_dir)
    if not status:
        if task.is_traced:
            write_task_trace(early_dir.spool.outcome())
        early_dir.forward_to(directory)
    return status


def commit(early_dir: EarlyDirectory, container: str = "") -> int:
    from wfxform_wrapper.protocol.finish import finish

    if container:  # Docker gives it a pipe, into which nothing will come.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # The plain run is Nextflow's own launch, to which the hook falls back on this status.
    script = early_dir.expected()["script"]
    job = MovableJob(["/bin/bash", "-pc", f"exit {NOT_ADOPTED}"], [], script, container)
    defaults = Options("finish")
    return finish(early_dir.spool, job, defaults.patience_s, defaults.max_wait_s) and HALF_ADOPTED


def _commit_in_container(launch: ContainerLaunch, early_dir: EarlyDirectory) -> int:
    """The engine has statuses of its own, so the spool says what happened."""
    spool = early_dir.spool
    if not spool.has("lease.0"):
        _close(early_dir, "its container had not started yet")
        return NOT_ADOPTED
    needs = os.path.dirname(early_dir.workdir)
    status, stderr = _call_in_container(launch, early_dir, needs, "commit", [])
    outcome = spool.outcome()
    is_begun = status == HALF_ADOPTED or os.path.exists(spool.sandbox(0).journal)
    if not (outcome.adopted if outcome else is_begun):
        _close(early_dir, "the wrapper could not start in its container")
        return NOT_ADOPTED
    sys.stderr.buffer.write(stderr)
    sys.stderr.flush()
    return 0 if outcome else HALF_ADOPTED


def _call_in_container(
    launch: ContainerLaunch, early_dir: EarlyDirectory, needs: str, verb: str, words: list[str]
) -> tuple[int, bytes]:
    from wfxform_wrapper.engines.nextflow import containers

    run = os.path.dirname(early_dir.home)
    try:
        return containers.call(launch, run, needs, [verb, run, early_dir.token, *words])
    except OSError as error:
        _close(early_dir, str(error))
        return NOT_ADOPTED, b""


def _close(early_dir: EarlyDirectory, reason: str) -> None:
    if not early_dir.spool.is_closed():
        early_dir.spool.close(Outcome(False, None, reason, 0.0))


def _take(run: str, task: TaskFiles, taker: str) -> EarlyDirectory | None:
    """An early run of this script whose inputs so far are this task's."""
    records.refresh(run)
    for token in os.listdir(run):
        early_dir = EarlyDirectory(run, token)
        if early_dir.expected() == {"process": task.process, "script": task.script}:
            with suppress(OSError):
                links = ((name, early_dir.target_of(name)) for name in early_dir.inputs())
                fits = all(
                    os.path.islink(name) and (text is None or _leads_alike(early_dir, name, text))
                    for name, text in links
                )
                if fits and early_dir.take(taker):
                    return early_dir
    return None


def _leads_alike(early_dir: EarlyDirectory, name: str, text: str) -> bool:
    """Whether a link with this text, in the early directory, leads where the task's own does."""
    if text.startswith("/") and text == os.readlink(name):
        return True
    there = os.path.join(early_dir.workdir, os.path.dirname(name), text)
    return os.path.realpath(there) == os.path.realpath(name)


def _link_the_rest(early_dir: EarlyDirectory) -> str:
    try:
        for name in early_dir.inputs():
            if early_dir.target_of(name) is None:
                text = os.readlink(name)
                is_usable = _leads_alike(early_dir, name, text)
                early_dir.link(name, text if is_usable else os.path.realpath(name))
    except OSError as error:
        return str(error)
    return ""
