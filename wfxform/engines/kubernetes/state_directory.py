"""What the server keeps on disk.

learned.json          every finished task of the runs that have ended
runs/NAME/trace.json  NAME.2 and so on, if a name is used again
runs/NAME/journal     only while the run is registered
"""

import fcntl
import logging
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from wfxform.engines.kubernetes.journal import Registered, RunJournal
from wfxform.engines.kubernetes.run import RegisteredRun
from wfxform.formats.file_scope import file_scope, note_inputs
from wfxform.formats.history import LEARNED_FILE, is_learned, read_history, write_learned
from wfxform.formats.trace import TRACE_FILE, write_trace
from wfxform.model.errors import BadInput
from wfxform.model.labels import Knowledge, Observation
from wfxform.model.resources import Speeds

_JOURNAL = "journal"
_LOCK = ".wfxform-serve.lock"

log = logging.getLogger(__name__)


class StateDirectory:
    """One server at a time may use it. `speeds` are those of the benchmarked nodes."""

    def __init__(self, root: Path, speeds: Mapping[str, Speeds]) -> None:
        self.root, self._speeds, self._learned_file = root, speeds, root / LEARNED_FILE
        self._journals: dict[RegisteredRun, RunJournal] = {}
        self._saved: dict[RegisteredRun, int] = {}
        if root.exists() and not root.is_dir():
            raise BadInput("is a file. Name a directory for the server's state.", root)
        self._learned()
        # These files tell of work directories that others may not be allowed to read.
        root.mkdir(0o700, parents=True, exist_ok=True)
        (root / "runs").mkdir(0o700, exist_ok=True)
        self._lock = (root / _LOCK).open("a")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise BadInput("is in use by another server. Name another --dir.", root) from None

    def close(self) -> None:
        self._lock.close()

    def resumed_runs(self) -> Iterator[RegisteredRun]:
        for path in sorted(self.root.glob(f"runs/*/{_JOURNAL}")):
            entries = RunJournal(path).entries()
            if isinstance(first := next(entries, None), Registered):
                run = self._run(first, RunJournal(path))
                for entry in entries:
                    run.apply(entry)
                yield run

    def new_run(self, registered: Registered) -> RegisteredRun:
        names = (registered.name if n == 1 else f"{registered.name}.{n}" for n in count(1))
        folder = next(path for name in names if not (path := self.root / "runs" / name).exists())
        folder.mkdir(0o700, parents=True)
        journal = RunJournal(folder / _JOURNAL)
        journal.append(registered)
        return self._run(registered, journal)

    def save_trace(self, run: RegisteredRun) -> None:
        if run.bound and self._saved.get(run) != run.changes:
            self._saved[run] = run.changes
            try:
                write_trace(run.trace(), self._journals[run].path.with_name(TRACE_FILE))
            except BadInput as error:
                log.warning("%s", error)

    def end_run(self, run: RegisteredRun) -> Path:
        """Returns the run's folder. If what it learned cannot be saved, its journal stays."""
        self.save_trace(run)
        self._saved.pop(run, None)
        journal = self._journals.pop(run).path
        try:
            if run.observations:
                with file_scope():
                    note_inputs(self.root / "runs")  # So that it is as private as they are.
                    write_learned([*self._learned(), *run.observations], self._learned_file)
            journal.unlink(missing_ok=True)
        except (BadInput, OSError) as error:
            log.warning("%s", error)
        return journal.parent

    def _learned(self) -> list[Observation]:
        """Read anew each time, so that the operator may edit or delete the file."""
        if not self._learned_file.exists():
            return []
        if not is_learned(self._learned_file):
            problem = "was not written by wfxform. Move it, or name another --dir."
            raise BadInput(problem, self._learned_file)
        return read_history(self._learned_file)

    def _run(self, registered: Registered, journal: RunJournal) -> RegisteredRun:
        try:
            history = self._learned()
        except BadInput as error:
            log.warning("%s", error)
            history = []
        history += (seen for run in self._journals for seen in run.observations)
        run = RegisteredRun(registered, Knowledge(self._speeds, history), journal.append)
        self._journals[run] = journal
        return run
