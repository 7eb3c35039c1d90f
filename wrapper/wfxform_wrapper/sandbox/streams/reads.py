"""Serve the tool's calls on growing inputs.

Each open gets an empty stand-in of its own, so that its position is shared by `dup` and `fork` as
a real one is. The gate keeps that position and answers every read: in full, or after the release.
"""

from __future__ import annotations

import errno
import os
import time
from collections.abc import Mapping, Sequence

from wfxform_wrapper.errors import Discard, Outdated, Pending
from wfxform_wrapper.sandbox.status import RESULT_AT, Statuses
from wfxform_wrapper.sandbox.streams.c_library import chooses_a_buffer
from wfxform_wrapper.sandbox.streams.growing_input import GrowingInput
from wfxform_wrapper.sandbox.view import View
from wfxform_wrapper.tracer import syscalls
from wfxform_wrapper.tracer.operands import Operand, operands
from wfxform_wrapper.tracer.seccomp import Exemptions, argument_in, argument_is
from wfxform_wrapper.tracer.tracee import Tracee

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
_BLOCK_BYTES, _MAX_READ_BYTES, _BLOCKS_KEPT, _MAX_VECTORS = 1 << 19, 1 << 26, 16, 1024
_LOOK_EVERY_S = 0.1
_MIN_FREE_MEMORY = 0.02


class _Opening:
    def __init__(self, growing: GrowingInput) -> None:
        self.growing = growing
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
        self._blocks: dict[_Opening, tuple[int, bytes]] = {}
        """What was fetched last for the most recent readers, and its offset."""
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
        view.stand_ins[path] = name
        self._openings[path] = _Opening(self._inputs[name])
        self._inputs[name].is_followed = True
        return path

    def on_call(self, tracee: Tracee, call: str | None) -> bool:
        """False unless the call is about a stand-in, and is dealt with."""
        opening = self._opening_of(tracee, call) if call and self._openings else None
        if not call or not opening:
            return False
        growing = opening.growing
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
        if not 0 <= count <= _MAX_READ_BYTES or offset < 0:
            self._begin_again(opening.growing)
        data = self._bytes_at(opening, offset, count)
        if not tracee.scatter(data, buffers):
            raise Discard(
                f'the tool reads "{opening.growing.name}" into memory that is not its own'
            )
        opening.position += len(data) * moves
        tracee.answer(len(data))

    def _bytes_at(self, opening: _Opening, offset: int, count: int) -> bytes:
        start, block = self._blocks.pop(opening, (0, b""))
        if not start <= offset <= offset + count <= start + len(block):
            start, block = offset, self._fetch(opening.growing, offset, count)
        self._blocks[opening] = start, block
        if len(self._blocks) > _BLOCKS_KEPT:
            del self._blocks[next(iter(self._blocks))]
        return block[offset - start : offset - start + count]

    def _fetch(self, growing: GrowingInput, offset: int, count: int) -> bytes:
        wanted = max(_BLOCK_BYTES // max(count, 1), 1) * count
        if growing.name not in self._final:
            if time.monotonic() > self._next_look:
                self._next_look = time.monotonic() + _LOOK_EVERY_S
                if not self._is_final(growing):
                    self._has_grown(growing, 0)
            if growing.name not in self._final:
                if (data := growing.fetch(offset, count, wanted)) is not None:
                    return data
                self._require(growing, offset + count)
        with open(growing.path, "rb", buffering=0) as final:
            return os.pread(final.fileno(), wanted, offset)

    def _seek(self, tracee: Tracee, opening: _Opening) -> None:
        offset, whence = tracee.arguments[1], tracee.descriptor(2)
        if whence in (os.SEEK_SET, os.SEEK_CUR):
            offset += opening.position * whence
            result = offset if offset >= 0 else -errno.EINVAL
        else:
            self._require(opening.growing)
            with open(opening.growing.path, "rb", buffering=0) as final:
                try:
                    result = os.lseek(final.fileno(), offset, whence)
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
            pending.has_grown = lambda: self._has_grown(growing, or_bytes)
            raise
        if growing.is_followed:
            growing.check_final()
        self._final.add(growing.name)

    def _has_grown(self, growing: GrowingInput, size: int | None) -> bool:
        _check_memory()
        return growing.reaches(size or 0) and size is not None


def _check_memory() -> None:
    with open("/proc/meminfo", "rb", buffering=0) as facts:
        total, _, available = map(int, facts.read(256).split()[1:9:3])
    if available < total * _MIN_FREE_MEMORY:
        raise Discard("the node has little memory left, and the producer may need it")
