"""Count the bytes that go through open files, without stopping at each read or write.

The kernel's file position is looked up before anything that would lose it: a close, a seek,
an exec, an exit. That also covers copy_file_range, sendfile and splice. Calls that bring an
offset of their own leave the position alone, so they are counted one by one.
"""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass, field

from wfxform.profiling.recording import FileEvents

# Buffered readers skip a little, and many formats are checked by their last bytes.
_SMALL_STEP_BYTES = 1 << 17
_TRAILER_BYTES = 1 << 12

Inode = tuple[int, int]


@dataclass(slots=True)
class Opening:
    """One opening of a file, which dup and fork share."""

    events: FileEvents
    inode: Inode
    flags: int
    position: int
    """When it was last looked at, as are the size and the time of change."""
    size_bytes: int
    changed_ns: int
    run: range = range(0)
    """The stretch of the file that was used last."""

    def add(self, start: int, count: int, now_s: float, writes: bool) -> None:
        events = self.events
        events.last_use_s = now_s
        if writes:
            events.written_bytes += count
        else:
            events.read_bytes += count
        if count > _TRAILER_BYTES or start + count < self.size_bytes:
            events.sequential &= self.run.start <= start <= self.run.stop + _SMALL_STEP_BYTES
            self.run = range(start, start + count)


@dataclass(slots=True)
class _Process:
    by_fd: dict[int, Opening] = field(default_factory=dict)
    newest_fd: int = -1


class Openings:
    def __init__(self) -> None:
        self._processes: dict[int, _Process] = {}
        self._latest: dict[Inode, Opening] = {}
        self._appended_to: dict[Inode, int] = {}

    def open(self, tid: int, fd: int, events: FileEvents, now_s: float) -> None:
        process = self._process(tid)
        # Some tools close nothing, and only this shows that they have moved on.
        if process.newest_fd in process.by_fd and process.newest_fd != fd:
            self.look(tid, process.newest_fd, now_s)
        status = os.stat(f"/proc/{tid}/fd/{fd}")
        position, flags = position_and_flags(tid, fd)
        inode = status.st_dev, status.st_ino
        opening = Opening(events, inode, flags, position, status.st_size, status.st_mtime_ns)
        process.by_fd[fd] = self._latest[inode] = opening
        process.newest_fd = fd
        if flags & os.O_APPEND:
            end = self._appended_to.get(inode, status.st_size)
            self._appended_to[inode] = min(end, status.st_size)
        elif flags & os.O_ACCMODE:
            self._appended_to.pop(inode, None)

    def look(self, tid: int, fd: int, now_s: float) -> Opening | None:
        """Add what has moved since the last look. None for what is not a known file."""
        try:
            status = os.stat(f"/proc/{tid}/fd/{fd}")
            opening = self._find(tid, fd, (status.st_dev, status.st_ino))
            if opening is None or not stat.S_ISREG(status.st_mode):
                return opening
            position, _ = position_and_flags(tid, fd)
        except (FileNotFoundError, ProcessLookupError):
            return None
        start, access = opening.position, opening.flags & os.O_ACCMODE
        changed = (status.st_size, status.st_mtime_ns) != (opening.size_bytes, opening.changed_ns)
        opening.position, opening.size_bytes = position, status.st_size
        opening.changed_ns = status.st_mtime_ns
        if access and opening.flags & os.O_APPEND:
            # Here the position also jumps over what others wrote.
            start, position = self._appended_to.get(opening.inode, status.st_size), status.st_size
            self._appended_to[opening.inode] = position
            opening.run = range(start, start)
        if position > start:
            writes = access == os.O_WRONLY or (access == os.O_RDWR and changed)
            opening.add(start, position - start, now_s, writes)
        return opening

    def look_at_all(self, tid: int, now_s: float) -> None:
        with suppress(FileNotFoundError, ProcessLookupError):
            for fd in os.listdir(f"/proc/{tid}/fd"):
                self.look(tid, int(fd), now_s)

    def close(self, tid: int, fd: int, now_s: float) -> None:
        opening = self.look(tid, fd, now_s)
        self._process(tid).by_fd.pop(fd, None)
        if opening and opening.events.first_close_s is None:
            opening.events.first_close_s = now_s
            opening.events.read_bytes_at_first_close = opening.events.read_bytes

    def duplicate(self, tid: int, old: int, new: int, now_s: float) -> None:
        opening = self.look(tid, old, now_s)
        if old != new:
            self.close(tid, new, now_s)
        if opening:
            self._process(tid).by_fd[new] = opening

    def forget(self, tid: int) -> None:
        self._processes.pop(tid, None)

    def _find(self, tid: int, fd: int, inode: Inode) -> Opening | None:
        if inode not in self._latest:
            return None
        by_fd = self._process(tid).by_fd
        if fd not in by_fd or by_fd[fd].inode != inode:
            # A copy by dup or fcntl, at which the tracer does not stop.
            own = (opening for opening in reversed(by_fd.values()) if opening.inode == inode)
            by_fd[fd] = next(own, self._latest[inode])
        return by_fd[fd]

    def _process(self, tid: int) -> _Process:
        """Threads share their descriptors, and a child begins with its parent's."""
        if tid not in self._processes:
            with open(f"/proc/{tid}/status", "rb", 0) as stream:
                status = stream.read(1024)
            leader, parent = (
                int(status.partition(key)[2].split(None, 1)[0]) for key in (b"\nTgid:", b"\nPPid:")
            )
            if leader not in self._processes:
                inherited = self._processes.get(parent, _Process()).by_fd
                self._processes[leader] = _Process(dict(inherited))
            self._processes[tid] = self._processes[leader]
        return self._processes[tid]


def position_and_flags(tid: int, fd: int) -> tuple[int, int]:
    facts = os.open(f"/proc/{tid}/fdinfo/{fd}", os.O_RDONLY)
    try:
        _, position, _, flags, *_ = os.read(facts, 64).split()
    finally:
        os.close(facts)
    return int(position), int(flags, 8)
