"""Start and end the tool, as every gate does."""

from __future__ import annotations

import os
import resource
import signal
import time
from collections.abc import Callable, Iterable

from wfxform_wrapper import linux, processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol.job import execute
from wfxform_wrapper.sandbox.view import View

CONTAINER_RUNTIMES = frozenset(
    "apptainer singularity docker podman nerdctl shifter ch-run enroot udocker bwrap".split()
)
# Process substitution ends a moment after its shell.
STRAGGLER_GRACE_S = 0.5
LEFT_CHILDREN = "the tool left processes running"


class Ending:
    def __init__(self, status: int, need_files: Iterable[str]) -> None:
        self.status = status
        self.need_files = need_files
        """The captured streams that the tool used in ways that a pipe does not allow."""


def refuse_containers(words: Iterable[str]) -> None:
    """A container sees the node's files past any gate, and may outlive the tool."""
    for word in words:
        for part in word.replace(";", " ").split():
            if os.path.basename(part) in CONTAINER_RUNTIMES:
                raise Discard(f"the task launches a container ({part}), which no gate can hold")


def refuse_signalled(waiting: Iterable[int]) -> None:
    """A timeout that fires because the gate made the tool wait would change its result."""
    if any(map(processes.is_signalled, waiting)):
        raise Discard("the tool was signalled while it waited for an input")


def launcher(
    view: View, directory: str | None = None, streams: Iterable[str] = ()
) -> Callable[[], int]:
    """What a forked child calls to become the tool.

    A gate can give it another `directory`, and other ways to the two captured `streams`.
    """
    job, captured = view.job, (view.sandbox.stdout, view.sandbox.stderr)
    # Opened here, since a traced child that opened them would be looking into the spool.
    fds = [os.open(view.path_of(job.stdin) if job.stdin else os.devnull, os.O_RDONLY)]
    fds += [os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600) for path in captured]
    gate_pid = os.getpid()

    def become_tool() -> int:
        linux.signal_when_orphaned(signal.SIGKILL, gate_pid)
        for target, fd in enumerate(fds):
            os.dup2(fd, target)
        for target, path in enumerate(streams, 1):
            os.dup2(os.open(path, os.O_WRONLY), target)
        # The kernel would write a core file into the real directory.
        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
        environment = dict(job.environment)
        if directory:
            os.chdir(directory)
            if b"PWD" in environment:
                environment[b"PWD"] = os.fsencode(directory)
        return execute(job.command, environment)

    return become_tool


def fork(become_tool: Callable[[], int]) -> int:
    pid = os.fork()
    if not pid:
        status = 127
        try:
            status = become_tool()
        finally:
            os._exit(status)
    return pid


def await_stragglers(are_left: Callable[[], bool] = processes.has_children) -> None:
    deadline = time.monotonic() + STRAGGLER_GRACE_S
    while are_left():
        if time.monotonic() > deadline:
            raise Discard(LEFT_CHILDREN)
        time.sleep(0.002)
