"""Know which inputs are released, and wait for one that is not."""

from __future__ import annotations

import os
import select
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress

from wfxform_wrapper.errors import Discard, Pending
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.protocol.spool import Spool

_READY = 0
COULD_GO_ON = "\0"
"""On the slot's socket: the input has grown, so a slot that nobody wants would be of use."""
# Other nodes cannot ring the bell. The longer a wait has been, the less a late look costs.
_POLL_S = (0.1, 1.0)


def _short(stamps: str) -> int:
    """Within 60 bits an int takes a third less memory. A collision costs time only."""
    return hash(stamps) >> 4


class Arrivals:
    def __init__(
        self,
        spool: Spool,
        workdir: str,
        inputs: Iterable[str],
        ready: Iterable[str],
        timeout_s: float,
        slot_fd: int | None = None,
        on_blocked: Callable[[str, float, Iterable[str]], None] | None = None,
    ) -> None:
        """`on_blocked` hears of each poll in vain: the input, the wait, and all to come."""
        self._on_blocked = on_blocked
        self._spool = spool
        self._workdir = workdir
        self._timeout_s = timeout_s
        self._slot_fd = slot_fd
        # The hash of each input's fingerprint at its latest release; None until there is one.
        self._released: dict[str, int | None] = dict.fromkeys(inputs)
        self._released.update(dict.fromkeys(ready, _READY))
        self.names: Collection[str] = self._released.keys()
        self._next_record = 0
        self._all_released = False
        self._blocked_at: str | None = None
        self._blocked_since = 0.0
        self.blocked: list[tuple[float, float]] = []
        """The two ends of each wait that is over, on the monotonic clock."""
        self._slot_is_lent = self._slot_is_asked_for = False
        self._wakers = [] if slot_fd is None else [slot_fd]
        with suppress(OSError):  # A filesystem without FIFOs is polled.
            with suppress(FileExistsError):
                os.mkfifo(spool.bell, 0o600)
            self._wakers.append(os.open(spool.bell, os.O_RDWR | os.O_NONBLOCK))

    def require(self, name: str) -> str:
        """The input's fingerprint. Raises Pending until it is released."""
        found = self._fingerprint(name)
        if found is None:
            self._read_spool()
            found = self._fingerprint(name)
        # A tool that has begun again must wait for its slot where it gave that up.
        if found is None or name == self._blocked_at:
            raise Pending(name)
        return found

    def are_all_released(self) -> bool:
        return next(self.to_come(), None) is None

    def to_come(self) -> Iterator[str]:
        self._read_spool()
        unreleased = (name for name, stamps in self._released.items() if stamps is None)
        return iter(()) if self._all_released else unreleased

    def wait(self, pending: Pending) -> bool:
        """True when the input is released, or has grown enough, and the slot is ours again.

        False after a quiet while: the caller can then look at other things, and call again.
        """
        name = pending.name
        if self._blocked_at != name:
            self._blocked_at, self._blocked_since = name, time.monotonic()
            if not self._slot_is_lent:
                self._lend_slot(name)
        while True:
            self._read_spool()
            is_released = bool(self._fingerprint(name))
            waited_s = time.monotonic() - self._blocked_since
            has_grown = None if is_released or waited_s < pending.pause_s else pending.has_grown
            is_ready = is_released or bool(has_grown and has_grown())
            if is_ready and not self._slot_is_lent:
                self._blocked_at = None
                self.blocked.append((self._blocked_since, time.monotonic()))
                return True
            if is_ready and not is_released and not self._slot_is_asked_for:
                self._slot_is_asked_for = self._tell(COULD_GO_ON)
            if waited_s >= self._timeout_s and not is_ready:
                raise Discard(
                    f'"{name}" was not released within {self._timeout_s:g} s; raise --timeout'
                )
            if self._on_blocked and not is_ready:
                self._on_blocked(name, waited_s, self.to_come())
            pause_s = max(min(waited_s / 20, _POLL_S[1]), pending.pause_s or _POLL_S[0])
            woken = select.select(self._wakers, [], [], pause_s)[0]
            for fd in woken:
                self._drain(fd)
            if not woken:
                if not (is_ready or self._slot_is_lent):
                    self._lend_slot(name)  # It came back too soon: the input changed again.
                return False

    def await_one(self, name: str) -> None:
        try:
            self.require(name)
        except Pending as pending:
            self.wait_out(pending)

    def wait_out(self, pending: Pending) -> None:
        """For a caller that has no tool to look after meanwhile."""
        while not self.wait(pending):
            pass

    def _fingerprint(self, name: str) -> str | None:
        expected = _READY if self._all_released else self._released[name]
        if expected is None:
            return None
        path = name if name[0] == "/" else f"{self._workdir}/{name}"
        records.refresh(os.path.dirname(path))
        found = fingerprint.of_input(path)
        # A file that differs from its release is being written again; another release follows.
        return found if expected in (_READY, _short(found)) else None

    def _read_spool(self) -> None:
        self._all_released = self._all_released or self._spool.finish_has_come()
        records.refresh(os.path.dirname(self._spool.release_record(0)))
        with suppress(FileNotFoundError):
            while not self._all_released:
                for name, stamps in records.pairs(self._spool.release_record(self._next_record)):
                    if name in self._released:
                        self._released[name] = _short(stamps)
                self._next_record += 1

    def _lend_slot(self, name: str) -> None:
        self._slot_is_lent, self._slot_is_asked_for = self._tell(name), False

    def _tell(self, message: str) -> bool:
        with suppress(OSError):
            return self._slot_fd is not None and bool(os.write(self._slot_fd, os.fsencode(message)))
        return False

    def _drain(self, fd: int) -> None:
        message = b""
        with suppress(OSError):
            message = os.read(fd, 4096)
        if fd == self._slot_fd:
            self._slot_is_lent = False
            if not message:
                self._wakers.remove(fd)
                self._slot_fd = None
