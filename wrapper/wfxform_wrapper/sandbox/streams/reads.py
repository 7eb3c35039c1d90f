"""Serve the tool's calls on growing inputs.

Each open gets an empty stand-in of its own, so that its position is shared by `dup` and `fork` as
a real one is. The gate keeps that position and answers every read: in full, or after the release.
After a read it opens a window on the bytes that follow, from which the tool serves itself.
"""

from __future__ import annotations

import errno
import os
import sys
import time
from collections.abc import Mapping, Sequence

from wfxform_wrapper.errors import Discard, Outdated, Pending
from wfxform_wrapper.sandbox.status import RESULT_AT, Statuses
from wfxform_wrapper.sandbox.streams import read_windows
from wfxform_wrapper.sandbox.streams.c_library import chooses_a_buffer
from wfxform_wrapper.sandbox.streams.growing_input import GrowingInput
from wfxform_wrapper.sandbox.view import View
from wfxform_wrapper.tracer import syscalls
from wfxform_wrapper.tracer.operands import Operand, open_flags, operands
from wfxform_wrapper.tracer.seccomp import Exemptions, argument_in, argument_is
from wfxform_wrapper.tracer.tracee import Tracee

BAD_BUFFER = "the tool reads a growing input into memory that is not its own"
_READS = ("read", "readv", "pread64", "preadv", "preadv2")
# The position of the descriptor among the arguments of each call that would tell a stand-in
# from the file.
_DESCRIPTORS = {
    **dict.fromkeys((*_READS, "lseek", "fstat", "ioctl", "splice", "copy_file_range"), 0),
    **dict.fromkeys(("fgetxattr", "flistxattr", "cachestat"), 0),
    "sendfile": 1,
    "mmap": 4,
}
_MAP_ANONYMOUS = 0x20
_FICLONE, _FICLONERANGE = 0x40049409, 0x4020940D
# TCGETS, TIOCGWINSZ, FIONBIO, FIONCLEX and FIOCLEX
_ALIKE_ON_ALL_FILES = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)
EXEMPTIONS: dict[str, Exemptions] = {
    **dict.fromkeys(_DESCRIPTORS, ()),
    "mmap": [[argument_is(3, _MAP_ANONYMOUS, _MAP_ANONYMOUS)]],
    "ioctl": argument_in(1, _ALIKE_ON_ALL_FILES),
}
_ERRORS_OF_A_PIPE = {
    **dict.fromkeys(("lseek", "pread64", "preadv"), errno.ESPIPE),
    **dict.fromkeys(("sendfile", "copy_file_range"), errno.EINVAL),
    "mmap": errno.ENODEV,
}
_MAX_READ_BYTES, _MAX_VECTORS = 1 << 26, 1024
_MAX_OFFSET = 1 << 40  # Beyond it, filesystems differ in what they allow.
_LOOK_EVERY_S = 0.1


class _Opening:
    def __init__(self, growing: GrowingInput, stand_in: os.stat_result) -> None:
        self.growing = growing
        self.stand_in = stand_in
        self.position = 0


class Streams:
    def __init__(
        self, view: View, statuses: Statuses, growing: Mapping[str, Sequence[str]], as_pipes: bool
    ) -> None:
        """`growing` gives each such input's other sources."""
        self._view = view
        self._statuses = statuses
        self._inputs = {
            name: GrowingInput(name, view.path_of(name), map(view.path_of, sources))
            for name, sources in growing.items()
        }
        self._as_pipes = as_pipes
        self._openings: dict[str, _Opening] = {}
        self._spare_windows = [*map(read_windows.ReadWindow, range(read_windows.COUNT))]
        self._windows: dict[_Opening, read_windows.ReadWindow] = {}
        """Of the most recent readers, the latest last."""
        self._next_fetch: tuple[GrowingInput, int, int] | None = None
        self._final: set[str] = set()
        self._pipes: dict[str, int] = {}
        self._next_look = 0.0

    def takes(self, name: str) -> bool:
        """Whether to serve this name here. What has been shown as a pipe stays one."""
        growing = self._inputs.get(name)
        if not growing or (self._as_pipes and growing.is_followed):
            return bool(growing)
        return not self._is_final(growing)

    def can_answer(self, tracee: Tracee, call: str, operand: Operand) -> bool:
        """Whether the call needs no more than that its path leads to a readable file."""
        if not operand.follows and self._view.job.links_may_differ:
            return False
        if "access" in call:
            return not tracee.descriptor(operand.index + 1) & ~os.R_OK
        if open_flags(tracee, call) & os.O_DIRECT:
            return False
        is_stat = operand.use == syscalls.STAT
        return operand.use in (syscalls.READ, syscalls.READ_LINK) or (is_stat and self._as_pipes)

    def on_path(self, tracee: Tracee, call: str, operand: Operand, name: str) -> None:
        growing = self._inputs[name]
        growing.is_followed = True
        growing.may_be_link = growing.may_be_link and operand.follows
        if operand.use == syscalls.READ:
            tracee.replace({operand.index: os.fsencode(self.stand_in(name)) + b"\0"})
        elif operand.use == syscalls.STAT:
            self._describe(tracee, call, growing)
        else:
            tracee.answer(-errno.EINVAL if operand.use == syscalls.READ_LINK else 0)

    def stand_in(self, name: str) -> str:
        view = self._view
        os.makedirs(view.sandbox.stand_ins, 0o700, exist_ok=True)
        path = f"{view.sandbox.stand_ins}/{len(self._openings)}"
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        # The hook knows it by inode and date, since another file may have the same inode number.
        os.utime(path, (0, int.from_bytes(os.urandom(4), "little") >> 2))
        view.stand_ins[path] = name
        self._openings[path] = _Opening(self._inputs[name], os.stat(path))
        self._inputs[name].is_followed = True
        return path

    def on_call(self, tracee: Tracee, call: str | None) -> bool:
        """False unless the call is about a stand-in, and is dealt with."""
        opening = self._opening_of(tracee, call) if call and self._openings else None
        if not call or not opening:
            return False
        growing = opening.growing
        if opening in self._windows:
            opening.position = self._windows[opening].close(opening.position)
        if self._as_pipes and call in _ERRORS_OF_A_PIPE:
            tracee.answer(-_ERRORS_OF_A_PIPE[call])
        elif call in _READS:
            self._read(tracee, call, opening)
        elif call == "lseek":
            self._seek(tracee, opening)
        elif call in RESULT_AT:
            self._describe(tracee, call, growing)
        else:
            self._begin_again(growing)
        return True

    def read_ahead(self) -> None:
        """For when the tool runs again, so that it does not wait for this."""
        if self._next_fetch:
            (growing, offset, count), self._next_fetch = self._next_fetch, None
            growing.read_ahead(offset, count)

    def conclude(self) -> None:
        """The tool has ended. Raises Pending until all that it has followed is released."""
        for growing in self._inputs.values():
            if growing.is_followed:
                self._require(growing)

    def _opening_of(self, tracee: Tracee, call: str) -> _Opening | None:
        if call in syscalls.PATH_CALLS:
            paths = [each.base for each in operands(tracee, call) if not each.path]
            return self._openings.get(paths[0]) if paths else None
        if call not in _DESCRIPTORS:
            return None
        fd = tracee.descriptor(_DESCRIPTORS[call])
        if call == "ioctl" and tracee.descriptor(1) == _FICLONE:
            fd = tracee.descriptor(2)
        elif call == "ioctl" and tracee.descriptor(1) == _FICLONERANGE:
            [fd] = tracee.unpack("q", tracee.arguments[2])
        return self._openings.get(tracee.link(f"fd/{fd}") or "")

    def _read(self, tracee: Tracee, call: str, opening: _Opening) -> None:
        _, address, count, offset = tracee.arguments[:4]
        buffers = [(address, count)]
        if "v" in call:
            words = tracee.unpack(f"{2 * min(abs(count), _MAX_VECTORS)}q", address)
            buffers = list(zip(words[::2], words[1::2]))
            count = sum(words[1::2]) if len(buffers) == count else -1
        moves = call in ("read", "readv") or (call == "preadv2" and offset == -1)
        offset = opening.position if moves else offset
        has_flags = call == "preadv2" and tracee.descriptor(5)
        if has_flags or not (0 <= count <= _MAX_READ_BYTES and 0 <= offset <= _MAX_OFFSET):
            self._begin_again(opening.growing)
        data = self._bytes_at(opening, offset, count)
        if not tracee.scatter(data, buffers):
            raise Discard(BAD_BUFFER)
        opening.position += len(data) * moves
        if call == "read":
            self._windows[opening].open(opening.stand_in, opening.position)
        tracee.answer(len(data))

    def _bytes_at(self, opening: _Opening, offset: int, count: int) -> bytes:
        window = self._windows.pop(opening, None) or self._spare_window()
        self._windows[opening] = window
        if not 0 <= offset - window.offset <= len(window.block) - count:
            window.offset, window.block = offset, self._fetch(opening.growing, offset, count)
        return window.block[offset - window.offset : offset - window.offset + count]

    def _spare_window(self) -> read_windows.ReadWindow:
        if self._spare_windows:
            return self._spare_windows.pop()
        oldest = next(iter(self._windows))
        window = self._windows.pop(oldest)
        oldest.position, window.block = window.close(oldest.position), b""
        return window

    def _fetch(self, growing: GrowingInput, offset: int, count: int) -> bytes:
        wanted = max(read_windows.BLOCK_BYTES // max(count, 1), 1) * count
        if growing.name not in self._final:
            if time.monotonic() > self._next_look:
                self._next_look = time.monotonic() + _LOOK_EVERY_S
                if not self._is_final(growing):
                    growing.reaches(0)
            if growing.name not in self._final:
                if (data := growing.fetch(offset, count, wanted)) is not None:
                    if len(data) == wanted <= read_windows.BLOCK_BYTES:
                        self._next_fetch = growing, offset + wanted, wanted
                    return data
                self._require(growing, offset + count)
        with open(growing.path, "rb", buffering=0) as final:
            return os.pread(final.fileno(), wanted, offset)

    def _seek(self, tracee: Tracee, opening: _Opening) -> None:
        offset, whence = tracee.arguments[1], tracee.descriptor(2)
        if whence == os.SEEK_CUR:
            offset, whence = offset + opening.position, os.SEEK_SET
        if whence == os.SEEK_SET and offset <= _MAX_OFFSET:
            result = offset if offset >= 0 else -errno.EINVAL
        else:
            self._require(opening.growing)
            with open(opening.growing.path, "rb", buffering=0) as final:
                try:
                    result = os.lseek(final.fileno(), min(offset, sys.maxsize), whence)
                except OSError as error:
                    result = -(error.errno or errno.EINVAL)
        opening.position = result if result >= 0 else opening.position
        tracee.answer(result)

    def _describe(self, tracee: Tracee, call: str, growing: GrowingInput) -> None:
        """No size is ever made up: a pipe has none."""
        if self._as_pipes:
            if growing.name not in self._pipes:
                self._pipes[growing.name], unused = os.pipe()
                os.close(unused)
            self._statuses.as_for_pipe(tracee, call, self._pipes[growing.name])
        elif not chooses_a_buffer(tracee, tracee.arguments[RESULT_AT[call]]):
            self._require(growing, shows_times=True)
            self._view.kind(growing.name)  # Its times must be older than the tool's clock.
            self._statuses.as_for(tracee, call, growing.path)

    def _begin_again(self, growing: GrowingInput) -> None:
        """The call needs the file itself, which the tool gets on its next try."""
        self._require(growing)
        raise Outdated

    def _is_final(self, growing: GrowingInput) -> bool:
        try:
            self._require(growing)
        except Pending:
            return False
        return True

    def _require(
        self, growing: GrowingInput, or_bytes: int | None = None, shows_times: bool = False
    ) -> None:
        """Raises Pending until the input is released, or has grown to that size."""
        if growing.name in self._final:
            return
        try:
            self._view.note_input(growing.name)
        except Pending as pending:
            pending.pause_s = growing.pause_s()
            pending.shows_times = shows_times
            pending.has_grown = lambda: (
                growing.reaches(or_bytes or 0, is_idle=True) and or_bytes is not None
            )
            raise
        if growing.is_followed:
            growing.check_final()
        self._final.add(growing.name)
