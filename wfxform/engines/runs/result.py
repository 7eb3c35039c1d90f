"""What a run tells its caller, while it goes on and when it is over."""

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct

from wfxform.model.trace import Trace
from wfxform.model.workflow import TaskId

_TAIL_BYTES = 2000
_TAIL_LINES = 10


class RunProgress(Struct, frozen=True):
    """Counts are of the workflow's own tasks, without added jobs."""

    total: int
    done: int
    failed: int
    running: tuple[str, ...]
    """Each running task's type."""
    early_runs: int
    hindrances: tuple[str, ...] = ()
    """A batch engine's reasons not to run a job, but for waiting its turn."""


class Failure(Struct, frozen=True):
    """A task's last attempt."""

    task: TaskId
    name: str
    reason: str
    stderr: str
    """The path of its log, or of the file that the workflow redirects stderr to."""
    stderr_tail: str


class RunResult(Struct, frozen=True):
    trace: Trace
    output: Path
    task_count: int
    failures: tuple[Failure, ...]
    not_run: tuple[TaskId, ...]
    """Descendants of failed tasks."""


Standing = Literal["running", "cancelling", "succeeded", "failed", "cancelled", "interrupted"]


class RunStatus(Struct, frozen=True, kw_only=True):
    """A run as another process sees it. What that cannot know is None."""

    state: Standing
    engine: str
    total: int | None
    done: int
    failed: tuple[TaskId, ...] = ()
    running: int | None = None
    early_runs: int | None = None
    waiting: dict[str, int] = {}
    """How many tasks are queued for each of the engine's reasons."""
    makespan_s: float | None = None
    adopted: tuple[TaskId, ...] = ()


def tail_of(path: str) -> str:
    try:
        with open(path, "rb") as log:
            log.seek(max(0, os.fstat(log.fileno()).st_size - _TAIL_BYTES))
            text = log.read(_TAIL_BYTES).decode(errors="replace")
    except OSError:
        return ""
    return "\n".join(text.splitlines()[-_TAIL_LINES:])
