"""The private directory through which start, release and finish talk.

    released/N   what the Nth release published, with fingerprints
    lease.N      the Nth start's claim; the highest one counts
    run.N/       that start's sandbox, captured streams, observations and result
    finish.N     the Nth finish's claim, which also releases every input
    signs/       under Pegasus: the producers' pulse, and which inputs they have begun
    bell         a FIFO that wakes an early run on the same node; other nodes poll
    outcome      the tombstone: how it ended

A start claims and then looks for a finish; a finish claims and then looks for a start.
So in any order, at least one of them sees the other.
"""

from __future__ import annotations

import itertools
import os
import stat
from collections import namedtuple
from collections.abc import Iterable
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.protocol.job import canonical
from wfxform_wrapper.protocol.usage import EarlyUsage
from wfxform_wrapper.sandbox.directory import Sandbox, remove_tree


class Outcome(namedtuple("Outcome", "adopted gate reason waited_s usage", defaults=[None])):
    __slots__ = ()

    def as_record(self) -> dict[str, str]:
        return {
            "adopted": "yes" if self.adopted else "no",
            "gate": self.gate or "",
            "reason": self.reason,
            "waited_s": f"{self.waited_s:.6f}",
            "usage": self.usage.as_text() if self.usage else "",
        }

    @classmethod
    def of_record(cls, record: dict[str, str]) -> Outcome:
        adopted, waited_s = record["adopted"] == "yes", float(record["waited_s"])
        usage = EarlyUsage.of_text(record.get("usage", ""))
        return cls(adopted, record["gate"] or None, record["reason"], waited_s, usage)


class Spool:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.realpath(path)
        self.bell = f"{self.path}/bell"
        self.signs = f"{self.path}/signs"
        self._released = f"{self.path}/released"
        self._tombstone = f"{self.path}/outcome"

    def secure(self) -> None:
        """Make the spool if need be. Raises OSError unless only this user can have written it."""
        parent = os.path.dirname(self.path)
        os.makedirs(parent, 0o700, exist_ok=True)
        with suppress(FileExistsError):
            os.mkdir(self.path, 0o700)
        status = os.lstat(self.path)
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid():
            raise PermissionError(f"the spool {self.path} is not a directory of this user's")
        if os.stat(parent).st_mode & (stat.S_IWOTH | stat.S_ISVTX) == stat.S_IWOTH:
            raise PermissionError(f"anyone could replace the spool, since {parent} is open to all")
        if status.st_mode & 0o077:
            if not all(_role_of(name) in _OURS for name in os.listdir(self.path)):
                raise PermissionError(f"{self.path} holds other files; a spool needs its own")
            if status.st_mode & 0o022 and os.listdir(self.path):
                raise PermissionError(f"other users can have written to the spool {self.path}")
            os.chmod(self.path, stat.S_IMODE(status.st_mode) & ~0o077)

    def release(self, workdir: str | os.PathLike[str], names: Iterable[str]) -> None:
        self.secure()
        if self.is_closed():
            return
        workdir = os.path.realpath(workdir)
        with suppress(FileExistsError):
            os.mkdir(self._released, 0o700)
        stamped = (
            (name, fingerprint.of_input(os.path.join(workdir, name)))
            for name in canonical(workdir, names)
        )
        free = map(self.release_record, itertools.count(self._count_releases()))
        try:
            # With the draft beside it, NFS 3 could take the two changes for one, and miss it.
            records.claim(free, stamped, self.path)
        except FileNotFoundError:
            if not self.is_closed():
                raise
        self.ring()
        if self.is_closed():
            remove_tree(self._released)

    def release_record(self, number: int) -> str:
        return f"{self._released}/{number}"

    def ring(self) -> None:
        with suppress(OSError):
            fd = os.open(self.bell, os.O_RDWR | os.O_NONBLOCK)
            try:
                os.write(fd, b"!")
            finally:
                os.close(fd)

    def latest(self, role: str) -> tuple[int, dict[str, str]]:
        """The number and content of the last `lease` or `finish` claim, or -1."""
        numbers = [-1, *self._numbers(role)]
        return max(numbers), records.read(f"{self.path}/{role}.{max(numbers)}")

    def claim(self, role: str, number: int, facts: Iterable[tuple[str, str]] = ()) -> bool:
        holder = [("node", processes.node()), ("process", processes.identify(os.getpid()))]
        return bool(records.claim([f"{self.path}/{role}.{number}"], [*holder, *facts], self.path))

    def has(self, name: str) -> bool:
        records.refresh(self.path)
        return os.access(f"{self.path}/{name}", os.F_OK)

    def finish_has_come(self) -> bool:
        return self.has("finish.0")

    def is_closed(self) -> bool:
        return self.has("outcome")

    def sandbox(self, number: int) -> Sandbox:
        return Sandbox(f"{self.path}/run.{number}")

    def outcome(self) -> Outcome | None:
        records.refresh(self.path)
        record = records.read(self._tombstone)
        return Outcome.of_record(record) if record else None

    def close(self, outcome: Outcome) -> None:
        """Leave the tombstone, end every early run and remove all else."""
        record = outcome.as_record()
        try:
            records.write(self._tombstone, record.items())
        except OSError:
            self.sweep(outcome)  # On a full disk, this makes the room.
            records.write(self._tombstone, record.items())
        self.sweep()

    def cancel(self) -> None:
        self.secure()
        self.close(self.outcome() or Outcome(False, None, "the early run was cancelled", 0.0))

    def reset(self) -> None:
        """Cancel, then make the spool as new."""
        if os.path.isdir(self.path):
            self.cancel()
            self._remove(_OURS)
            with suppress(OSError):
                os.rmdir(self.path)

    def sweep(self, outcome: Outcome | None = None) -> None:
        outcome = outcome or self.outcome()
        for number in {*self._numbers("lease"), *self._numbers("run")}:
            if not (outcome and outcome.adopted) and os.path.exists(self.sandbox(number).journal):
                from wfxform_wrapper.protocol.commit import roll_back

                with suppress(FileNotFoundError):  # Another sweep has come first.
                    roll_back(self.sandbox(number))
            self.revoke(number)
        self._remove(("released", "signs", "bell", "draft.", "lease."))

    def revoke(self, number: int) -> None:
        """End one early run. On another node it ends itself when it next looks at the spool."""
        lease = records.read(f"{self.path}/lease.{number}")
        sandbox = self.sandbox(number)
        if lease.get("node") == processes.node():
            is_mine = lease["process"] == processes.identify(os.getpid())
            if not is_mine and not sandbox.result():
                processes.end(lease["process"])
            sandbox.end_gate()
        remove_tree(sandbox.journal)  # First, since half a sandbox can undo no commit.
        remove_tree(sandbox.path)

    def _numbers(self, role: str) -> list[int]:
        split = (name.partition(".") for name in os.listdir(self.path))
        return [int(number) for head, _, number in split if head == role and number.isdigit()]

    def _remove(self, roles: tuple[str, ...]) -> None:
        for name in os.listdir(self.path):
            if _role_of(name) in roles:
                remove_tree(f"{self.path}/{name}")

    def _count_releases(self) -> int:
        """Numbers have no gaps, so the first free one is found in logarithmic time."""
        low, high = 0, 1
        while os.access(self.release_record(high - 1), os.F_OK):
            low, high = high, high * 2
        while low < high - 1:
            middle = (low + high) // 2
            taken = os.access(self.release_record(middle - 1), os.F_OK)
            low, high = (middle, high) if taken else (low, middle)
        return low


_OURS = ("released", "signs", "lease.", "run.", "finish.", "bell", "outcome", "draft.")


def _role_of(name: str) -> str:
    """`run.` for `run.3`, but not for the `run.sh` of a directory that was named by mistake."""
    head, dot, number = name.partition(".")
    is_numbered = number.isdigit() or (len(number) == 16 and not number.strip("0123456789abcdef"))
    return head + dot if is_numbered else name
