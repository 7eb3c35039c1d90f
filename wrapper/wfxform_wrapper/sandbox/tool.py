"""Start and end the tool, as every gate does."""

from __future__ import annotations

import os
import resource
from collections.abc import Callable, Iterable

from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol.job import execute
from wfxform_wrapper.sandbox.view import View

CONTAINER_RUNTIMES = frozenset(
    "apptainer singularity docker podman nerdctl shifter ch-run enroot udocker bwrap".split()
)
# Process substitution ends a moment after its shell.
STRAGGLER_GRACE_S = 0.5


class Ending:
    def __init__(
        self, status: int, need_files: Iterable[str], looked_for_gpus: bool, archived_ns: int
    ) -> None:
        self.status = status
        self.need_files = need_files
        """The captured streams that the tool used in ways that a pipe does not allow."""
        self.looked_for_gpus = looked_for_gpus
        self.archived_ns = archived_ns
        """The latest date that its result may hand on to the files of a later task."""


def refuse_containers(words: Iterable[str]) -> None:
    """A container sees the node's files past any gate, and may outlive the tool."""
    for word in words:
        for part in word.replace(";", " ").split():
            if os.path.basename(part) in CONTAINER_RUNTIMES:
                raise Discard(f"the task launches a container ({part}), where it cannot be paused")


def launcher(view: View, stdin: str) -> Callable[[], int]:
    """What a forked child calls to become the tool."""
    job, captured = view.job, (view.sandbox.stdout, view.sandbox.stderr)
    # Opened here, since a traced child that opened them would be looking into the spool.
    fds = [os.open(stdin, os.O_RDONLY)]
    fds += [os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600) for path in captured]

    def become_tool() -> int:
        for target, fd in enumerate(fds):
            os.dup2(fd, target)
        # The kernel would write a core file into the real directory.
        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
        return execute(job.command, job.environment)

    return become_tool
