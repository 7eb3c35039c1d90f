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
from threading import Thread

from wfxform_wrapper import linux
from wfxform_wrapper.errors import Discard, Outdated
from wfxform_wrapper.protocol import records
from wfxform_wrapper.protocol.absence import is_unlisted
from wfxform_wrapper.sandbox.streams.keyed_hash import keyed_hash

_HEAD_BYTES = 4096
_DRAFT_MARKS = ("tmp", "temp", "part", "~")
# The pause between two looks grows with the time that the stream has lasted.
_PAUSE_S, _PAUSE_SHARE = (0.05, 2.0), 0.02
_RECENT_NS = 300 * 10**9

_Stamps = tuple[int, int, int]
"""A file's inode, size and mtime."""
_guessed: set[str] = set()
"""Each input gets one guess, so that the tool does not begin again and again."""


class GrowingInput:
    def __init__(self, name: str, path: str, sources: Iterable[str]) -> None:
        """`sources` are other paths at which its bytes may appear first."""
        self.name = name
        self.path = path
        self.is_followed = False
        """Whether the tool has been told anything about it before its release."""
        self.may_be_link = True
        self._began = time.monotonic()
        # A file that has not changed yet may be what an earlier run left, or be between two bursts.
        self._unchanged = {each: _stamps(each) for each in (path, *sources)}
        self._changing: list[str] = []
        self._is_guess = False
        """Whether the source is such a file, and has not grown. A change restarts the tool."""
        self._listed: tuple[int, ...] | None = None
        self._source, self._inode, self._size = "", 0, 0
        self._head = b""
        self._fetched: list[tuple[int, int, int]] = []
        """The offset, length and keyed hash of all that was taken before the release."""
        self._ahead = 0, b"", 0
        """The offset, bytes and hash of what is likely to be fetched next."""

    def pause_s(self) -> float:
        return min(max((time.monotonic() - self._began) * _PAUSE_SHARE, _PAUSE_S[0]), _PAUSE_S[1])

    def reaches(self, end: int, is_idle: bool = False) -> bool:
        """Look again at the producer's files. Raises Discard if it has taken bytes back."""
        self._find_changing()
        now = {path: stamps for path in self._changing if (stamps := _stamps(path))}
        if self._is_guess:
            now = self._check_guess(now)
        elif is_idle and not now:  # A guess is worth only a slot that no other task wants.
            now = self._make_guess()
        if not now:
            return False
        source = max(now, key=lambda path: now[path][1])
        inode, size, _ = now[source]
        if inode == self._inode and size < self._size:
            raise self._rewritten()
        if not self._head.startswith(_read(source, 0, len(self._head))):
            raise self._rewritten()
        self._is_guess = source in self._unchanged or (self._is_guess and size == self._size)
        self._source, self._inode, self._size = source, inode, size
        return size >= end

    def fetch(self, offset: int, at_least: int, at_most: int) -> bytes | None:
        """None unless that many bytes are written."""
        if self._ahead[0] != offset or len(self._ahead[1]) < max(at_least, 1):
            self.read_ahead(offset, at_most)
        if len(self._ahead[1]) < at_least and self.reaches(offset + at_least):
            self.read_ahead(offset, at_most)
        (_, data, digest), self._ahead = self._ahead, (0, b"", 0)
        if len(data) < at_least:
            return None
        if not offset:
            self._head = self._head or data[:_HEAD_BYTES]
        self._fetched.append((offset, len(data), digest))
        return data

    def read_ahead(self, offset: int, count: int) -> None:
        data = _read(self._source, offset, count)
        self._ahead = offset, data, keyed_hash()(data)

    def check_final(self) -> None:
        """Once it is released: all that the tool was told must be true of the final file."""
        is_plain = os.path.isfile(self.path) and os.access(self.path, os.R_OK)
        if not is_plain or (os.path.islink(self.path) and not self.may_be_link):
            raise Discard(f'the growing input "{self.name}" did not end as a plain, readable file')
        with open(self.path, "rb", buffering=0) as final:
            # The client keeps its pages if the last write fell into the same tick as its read.
            if linux.is_on_nfs(self.path):
                os.posix_fadvise(final.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            # The tool waits meanwhile, and the producer has just left a core free.
            half, verdicts = len(self._fetched) // 2, list[bool]()
            helper = Thread(target=_compare, args=(final.fileno(), self._fetched[:half], verdicts))
            helper.start()
            try:
                _compare(final.fileno(), self._fetched[half:], verdicts)
            finally:
                helper.join()
        if verdicts != [True, True]:
            raise self._rewritten()
        self._fetched.clear()

    def _make_guess(self) -> dict[str, _Stamps]:
        """The newest file, if it is recent."""
        quiet = {path: stamps for path, stamps in self._unchanged.items() if stamps and stamps[1]}
        if not quiet or self._source or self.path in _guessed:
            return {}
        path = max(quiet, key=lambda path: quiet[path][2])
        if quiet[path][2] < time.time_ns() - _RECENT_NS:
            return {}
        _guessed.add(self.path)
        return {path: quiet[path]}

    def _check_guess(self, changing: dict[str, _Stamps]) -> dict[str, _Stamps]:
        if not changing:
            return {self._source: quiet} if (quiet := self._unchanged.get(self._source)) else {}
        # It may have a new name by now.
        if any(inode == self._inode and size >= self._size for inode, size, _ in changing.values()):
            return changing
        raise Outdated

    def _rewritten(self) -> Exception:
        if self._is_guess:
            return Outdated()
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


def _compare(fd: int, fetched: list[tuple[int, int, int]], verdicts: list[bool]) -> None:
    with suppress(OSError):
        same = (keyed_hash()(os.pread(fd, size, at)) == digest for at, size, digest in fetched)
        verdicts.append(all(same))


def _stamps(path: str) -> _Stamps | None:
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
