"""A run directory: its layout, and the right to use it.

    work/  output/  logs/  trace.json      what users look at
    set-aside/                             files that a later run would have replaced
    .wfxform-run/                          the journal, locks and submissions; marks it as ours

Two locks tell a live run, which is refused, from the supervisor of a killed one, which is still
ending its tasks and is waited for.
"""

import fcntl
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from wfxform.formats.file_scope import permitted_mode
from wfxform.formats.trace import TRACE_FILE
from wfxform.model.errors import BadInput
from wfxform.model.workflow import TaskId

_SUPERVISOR_PATIENCE_S = 10.0
_GLANCE_S = 0.5
"""Longer than `wfxform status` holds the lock to see whether it is free."""
_LONGEST_STEM = 200


class InUse(BadInput):
    """Another process has the directory."""


class RunDirectory:
    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.work = self.root / "work"
        self.output = self.root / "output"
        self.logs = self.root / "logs"
        self.trace = self.root / TRACE_FILE
        self._private = self.root / ".wfxform-run"
        self.journal = self._private / "journal"
        self.benchmarks = self._private / "nodes.yml"
        self.submission = self._private / "submission"
        """A link to the folder of the latest run, if a batch engine had it."""

    def name_workflow(self, source: str | None) -> None:
        """For `advise`, since a trace has no commands or inputs. The run does not depend on it."""
        with suppress(OSError):
            path = os.fsencode(os.path.abspath(source)) if source else b""
            (self._private / "workflow-path").write_bytes(path)

    def holds(self, path: str) -> bool:
        """Whether a run may delete or replace `path`."""
        inside = os.path.realpath(path) + "/"
        return inside.startswith((f"{self.work}/", f"{self.output}/"))

    def is_in_use(self) -> bool:
        try:
            with open(self._private / "executor.lock") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, FileNotFoundError) as error:
            return isinstance(error, BlockingIOError)
        return False

    def is_writable(self) -> bool:
        return os.access(self._private, os.W_OK) and os.access(self.root, os.W_OK)

    def still_submitted(self) -> BadInput:
        return BadInput(
            "has a run in a batch engine, begun with other options, tasks or environment. Follow "
            "it with `wfxform status --wait`, or end it with `wfxform cancel`.",
            self.root,
        )

    @contextmanager
    def claim(self, patience_s: float = _GLANCE_S) -> Iterator[int]:
        """Make the directory and lock it. Yields the lock that the supervisor is to hold."""
        self._refuse_to_displace_files()
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            for folder in (self._private, self.work, self.output, self.logs):
                folder.mkdir(permitted_mode(self.root), exist_ok=True)
        except OSError as error:
            raise BadInput(
                f"cannot hold a run: {error.strerror}. Give another --dir.", self.root
            ) from error
        with (
            open(self._private / "executor.lock", "a") as ours,
            # The name is that which earlier versions lock.
            open(self._private / "keeper.lock", "a") as supervisors,
        ):
            if not (
                _lock(ours.fileno(), patience_s)
                and _lock(supervisors.fileno(), _SUPERVISOR_PATIENCE_S)
            ):
                raise InUse(
                    "another run is using this directory. Wait for it, or pass another --dir.",
                    self.root,
                )
            yield supervisors.fileno()

    def _refuse_to_displace_files(self) -> None:
        if self._private.is_dir():
            return
        for path in (self.work, self.output, self.logs, self.trace):
            is_empty_folder = path.is_dir() and not path.is_symlink() and not any(path.iterdir())
            if os.path.lexists(path) and not is_empty_folder:
                raise BadInput(
                    f'is not a run directory, and a run would overwrite its "{path.name}". '
                    "Pass a new or empty --dir.",
                    self.root,
                )


class Logs:
    """Names each attempt's logs. Numbers go on from an earlier run's, so none is overwritten."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._attempts: dict[str, int] = {}
        for name in os.listdir(folder):
            stem, _, number = name.rpartition(".")[0].rpartition(".")
            if number.isdecimal():
                self._attempts[stem] = max(int(number), self._attempts.get(stem, 0))

    def next_attempt(self, task: TaskId) -> tuple[int, str]:
        """The attempt's number, and its logs' path without `.out` or `.err`."""
        stem = quote(task, safe="")
        if len(stem) > _LONGEST_STEM:
            stem = f"{stem[:_LONGEST_STEM]}-{hashlib.sha256(stem.encode()).hexdigest()[:16]}"
        attempt = self._attempts[stem] = self._attempts.get(stem, 0) + 1
        return attempt, f"{self._folder}/{stem}.{attempt}"


def _lock(fd: int, patience_s: float) -> bool:
    deadline = time.monotonic() + patience_s
    while True:
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.02)  # flock has no time limit of its own.
        else:
            return True
