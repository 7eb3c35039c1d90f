"""What the client needs of an engine for one submission, and how its commands are called."""

import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, TypeVar

from msgspec import Struct

from wfxform.model.errors import TaskFailed

PATIENCE_S = 600.0
"""How long a controller may be busy before the client leaves."""
_COMMAND_LIMIT_S = 120.0
_Result = TypeVar("_Result")
_BUSY = re.compile(
    "timed out|unable to contact|connection (failure|refused|reset)|zero bytes|try again"
    "|temporarily|standby mode|unexpected message|message (send|receive) failure"  # Slurm's
    "|failed to (connect|fetch ads)|(can't|cannot|unable to) find address|CEDAR:6001",  # HTCondor's
    re.IGNORECASE,
)


class Busy(TaskFailed):
    """The controller gave no answer. What was asked of it may or may not have been done."""


class Refused(Exception):
    """The engine said no. Its one argument is the engine's reason."""


class QueueStatus(Struct, frozen=True):
    """What one poll tells of a submission."""

    is_live: bool
    """Whether any of the workflow's own tasks is running, or may yet run."""
    waiting: Mapping[int, str] = {}
    """Why each queued job is not running, in the engine's words."""
    endings: Mapping[int, str] = {}
    """How jobs ended, where the engine knows more than their workers."""
    is_whole: bool = True
    """False if some jobs had not been submitted when the question was asked."""


class Scheduler(Protocol):
    def submit(self, is_wanted: Callable[[str], bool]) -> None:
        """Hand over whatever has not been handed over, for as long as `is_wanted`. That is told
        the engine's reason, if it takes no more jobs for now.
        """

    def poll(self) -> QueueStatus:
        """One question to the controller, whatever the number of jobs."""

    def cancel(self, *, only_starts: bool = False) -> None: ...


def call(
    words: Sequence[str], folder: str, stdin: str = "", environment: Mapping[str, str] | None = None
) -> str:
    try:
        done = subprocess.run(
            words,
            cwd=folder,
            env=environment,
            input=stdin,
            capture_output=True,
            errors="surrogateescape",
            timeout=_COMMAND_LIMIT_S,
        )
    except subprocess.TimeoutExpired:
        raise Busy(f"{words[0]} gave no answer in {_COMMAND_LIMIT_S:g} s") from None
    if not done.returncode:
        return done.stdout
    said = " ".join((done.stderr.strip() or done.stdout).split())[:600].rstrip(".")
    said = said or f"{words[0]} ended with status {done.returncode}"
    raise Busy(said) if done.returncode < 0 or _BUSY.search(said) else Refused(said)


def patiently(action: Callable[[], _Result], patience_s: float = PATIENCE_S) -> _Result:
    """Try again while the controller is busy, ever more rarely. `action` must be repeatable."""
    deadline, pause_s = time.monotonic() + patience_s, 0.25
    while True:
        try:
            return action()
        except Busy as error:
            if time.monotonic() + pause_s > deadline:
                raise Busy(
                    f"The engine does not answer ({error}). Its jobs go on; try again later."
                ) from error
        time.sleep(pause_s)
        pause_s = min(2 * pause_s, 30.0)
