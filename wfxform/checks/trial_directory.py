"""A fresh working directory for one run, in which verify plays the producers."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from wfxform.checks.arrival_orders import ArrivalOrder
from wfxform.checks.digests import digest_of, digest_of_all
from wfxform.checks.isolated_task import IsolatedTask
from wfxform.checks.verdicts import OTHER_FILES, STDERR, STDOUT
from wfxform.engines.runs import files
from wfxform.planner.apply import SPOOL_DIRECTORY
from wfxform_wrapper.protocol.fingerprint import BYTECODE_CACHE

_BLOCK = 1 << 20


class TrialDirectory:
    """Every run uses the same `root`, since tools write their directory's path into outputs."""

    def __init__(
        self, subject: IsolatedTask, root: Path, order: ArrivalOrder, prefix: Sequence[str] = ()
    ) -> None:
        self.prefix = prefix
        self.subject = subject
        self.root = root
        self.work = root / "work"
        self.stdout = self.work / subject.stdout if subject.stdout else root / "stdout"
        self.stderr = self.work / subject.stderr if subject.stderr else root / "stderr"
        self.environment = {**os.environ, "PWD": str(self.work), **dict(subject.environment)}
        self.delivered: dict[str, files.Stamp | None] = {}
        """The inputs that are complete, in the order in which they came."""
        self._growing: set[str] = set()
        self.work.mkdir(parents=True)
        for folder in subject.folders:
            (self.work / folder).mkdir(parents=True, exist_ok=True)
            self._restore_times(folder)
        for name in subject.ready:
            self.deliver(name)
        for name in order.inputs:
            if name in order.half_written:
                self.grow(name, 0.5)

    def deliver(self, name: str) -> None:
        """Complete an input in place, as its producer would."""
        source, target = self.subject.source / name, self.work / name
        if name in self.delivered:
            return
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True)
        elif name in self._growing:
            self.grow(name, 1.0)
            shutil.copystat(source, target)
        elif source.exists():
            shutil.copy2(source, target)
        self._restore_times(os.path.dirname(name))
        self.delivered[name] = files.stamp(str(target))

    def grow(self, name: str, share: float) -> None:
        """Append this share of the bytes that an input still lacks."""
        source, target = self.subject.source / name, self.work / name
        if source.is_dir():
            target.mkdir(exist_ok=True)
        elif source.exists():
            self._growing.add(name)
            with source.open("rb") as whole, target.open("ab") as part:
                left = int((source.stat().st_size - whole.seek(part.tell())) * share)
                while block := whole.read(min(left, _BLOCK)):
                    left -= part.write(block)
        self._restore_times(os.path.dirname(name))

    def result(self, by_content: bool) -> dict[str, str | None]:
        found = {name: digest_of(self.work / name, by_content) for name in self.subject.outputs}
        if not self.subject.stdout:
            found[STDOUT] = digest_of(self.stdout, by_content)
        if not self.subject.stderr:
            found[STDERR] = digest_of(self.stderr, by_content)
        changed = (n for n, was in self.delivered.items() if files.stamp(f"{self.work}/{n}") != was)
        others = {*changed, *self._undeclared()} - found.keys()
        found[OTHER_FILES] = digest_of_all(self.work, others, by_content)
        return found

    def _undeclared(self) -> Iterator[str]:
        known = {*self.delivered, *self.subject.outputs, SPOOL_DIRECTORY}
        for folder, folders, names in os.walk(self.work):
            prefix = f"{folder}/"[len(str(self.work)) + 1 :]
            folders[:] = [f for f in folders if prefix + f not in known and f != BYTECODE_CACHE]
            yield from (prefix + name for name in names if prefix + name not in known)
            # A directory that has entries is seen through them.
            for name in folders:
                path = Path(folder, name)
                if path.is_symlink() or not (os.access(path, os.R_OK) and any(path.iterdir())):
                    yield prefix + name

    def _restore_times(self, folder: str) -> None:
        """Archivers store a directory's time, and that of copying is no property of the task."""
        while folder:
            original = self.subject.source / folder
            modified_ns = original.stat().st_mtime_ns if original.exists() else 0
            os.utime(self.work / folder, ns=(modified_ns, modified_ns))
            folder = os.path.dirname(folder)
