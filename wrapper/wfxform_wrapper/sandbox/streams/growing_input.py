"""Fetch bytes from a file that is still being written, and check them against the final one.

The file is open only for the moment of a fetch, so it is never in its producer's way, and an NFS
client asks the server each time. Where the bytes come from is a guess. Only the check counts.
"""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from wfxform_wrapper import linux
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import records
from wfxform_wrapper.protocol.absence import is_unlisted

_HEAD_BYTES = 4096
_DRAFT_MARKS = ("tmp", "temp", "part", "~")
# The pause between two looks grows with the time that the stream has lasted.
_PAUSE_S, _PAUSE_SHARE = (0.05, 2.0), 0.02


class GrowingInput:
    def __init__(self, name: str, path: str, sources: Iterable[str]) -> None:
        """`sources` are other paths at which its bytes may appear first."""
        self.name = name
        self.path = path
        self.is_followed = False
        """Whether the tool has been told anything about it before its release."""
        self.may_be_link = True
        self._began = time.monotonic()
        # A file that never changes may be what an earlier run left.
        self._unchanged = {each: _stamps(each) for each in (path, *sources)}
        self._changing: list[str] = []
        self._listed: tuple[int, ...] | None = None
        self._source, self._inode, self._size = "", 0, 0
        self._head = b""
        self._fetched: list[tuple[int, int, int]] = []
        """The offset, length and keyed 64-bit hash of all that was taken before the release."""

    def pause_s(self) -> float:
        return min(max((time.monotonic() - self._began) * _PAUSE_SHARE, _PAUSE_S[0]), _PAUSE_S[1])

    def reaches(self, end: int) -> bool:
        """Look again at the producer's files. Raises Discard if it has taken bytes back."""
        self._find_changing()
        now = {path: stamps for path in self._changing if (stamps := _stamps(path))}
        if not now:
            return False
        source = max(now, key=lambda path: now[path][1])
        inode, size, _ = now[source]
        if inode == self._inode and size < self._size:
            raise self._rewritten()
        if not self._head.startswith(_read(source, 0, len(self._head))):
            raise self._rewritten()
        self._source, self._inode, self._size = source, inode, size
        return size >= end

    def fetch(self, offset: int, at_least: int, at_most: int) -> bytes | None:
        """None unless that many bytes are written."""
        data = _read(self._source, offset, at_most)
        if len(data) < at_least and self.reaches(offset + at_least):
            data = _read(self._source, offset, at_most)
        if len(data) < at_least:
            return None
        if not offset:
            self._head = self._head or data[:_HEAD_BYTES]
        self._fetched.append((offset, len(data), hash(data)))
        return data

    def check_final(self) -> None:
        """Once it is released: all that the tool was told must be true of the final file."""
        is_plain = os.path.isfile(self.path) and os.access(self.path, os.R_OK)
        if not is_plain or (os.path.islink(self.path) and not self.may_be_link):
            raise Discard(f'the growing input "{self.name}" did not end as a plain, readable file')
        with open(self.path, "rb", buffering=0) as final:
            # The client keeps its pages if the last write fell into the same tick as its read.
            if linux.is_on_nfs(self.path):
                os.posix_fadvise(final.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            for offset, length, digest in self._fetched:
                if hash(os.pread(final.fileno(), length, offset)) != digest:
                    raise self._rewritten()
        self._fetched.clear()

    def _rewritten(self) -> Discard:
        return Discard(f'the producer of "{self.name}" changed bytes that the tool had read')

    def _find_changing(self) -> None:
        for directory in {os.path.dirname(path) for path in (self.path, *self._unchanged)}:
            records.refresh(directory)
        if not any(map(_stamps, self._changing)):
            for path in self._drafts():
                if path not in self._changing:
                    self._unchanged.setdefault(path, _stamps(path))
        for path, stamps in list(self._unchanged.items()):
            if _stamps(path) != stamps:
                del self._unchanged[path]
                self._changing.append(path)

    def _drafts(self) -> Iterator[str]:
        """Names such as F.tmp, F.part and .F.a1b2c3, which a producer renames at its end."""
        directory, base = os.path.split(os.path.realpath(self.path))
        with suppress(OSError):
            status = os.stat(directory)
            if self._listed != (listed := (status.st_ino, status.st_mtime_ns)):
                self._listed = listed
                for name in os.listdir(directory):
                    before, found, after = name.partition(base)
                    is_marked = any(mark in (before + after).lower() for mark in _DRAFT_MARKS)
                    is_whole = not (before[-1:].isalnum() or after[:1].isalnum())
                    if found and is_whole and (is_marked or before == "."):
                        yield f"{directory}/{name}"


def _stamps(path: str) -> tuple[int, int, int] | None:
    """Of a regular file, and nothing else is opened."""
    try:
        if is_unlisted(path) or not stat.S_ISREG(os.stat(path).st_mode):
            return None
        with open(path, "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _read(path: str, offset: int, count: int) -> bytes:
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return os.pread(fd, count, offset)
        finally:
            os.close(fd)
    except OSError:
        return b""
