"""Turn a traced command's system calls into events on files, by real path."""

import mmap
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from wfxform.profiling.byte_counts import Opening, Openings
from wfxform.profiling.confinement import Confinement
from wfxform.profiling.recording import FileEvents
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol.observations import is_replaceable
from wfxform_wrapper.sandbox import guards, rules, sockets
from wfxform_wrapper.sandbox.open_files import LOCK_COMMANDS
from wfxform_wrapper.sandbox.status import RESULT_AT
from wfxform_wrapper.sandbox.streams.c_library import chooses_a_buffer
from wfxform_wrapper.sandbox.tool import refuse_containers
from wfxform_wrapper.tracer import seccomp, syscalls
from wfxform_wrapper.tracer.loop import Handler
from wfxform_wrapper.tracer.operands import Operand, operands
from wfxform_wrapper.tracer.seccomp import argument_is, argument_is_zero
from wfxform_wrapper.tracer.tracee import Tracee

_ON_METADATA = ("fchmod", "fchown", "fsetxattr", "fremovexattr")
_POSITIONED = ("pread64", "preadv", "preadv2", "pwrite64", "pwritev", "pwritev2")
# Argument positions of a descriptor and of the address of its offset; True for the target.
_COPIES = {
    "sendfile": [(1, 2, False)],
    "splice": [(0, 1, False), (2, 3, True)],
    "copy_file_range": [(0, 1, False), (2, 3, True)],
}
_ON_DESCRIPTORS = ("close", "close_range", "dup2", "dup3", "getdents", "getdents64")
_COUNTED = frozenset((*_ON_DESCRIPTORS, *_POSITIONED, *_COPIES, "lseek", "mmap"))
_NOT_FILES = ("/proc/", "/sys/", "/dev/")


class FileTracker(Handler):
    sees_exits = True
    absent = guards.ABSENT
    exemptions = {  # noqa: RUF012
        **guards.EXEMPTIONS,
        **dict.fromkeys(rules.CALLS - sockets.CALLS - syscalls.PATH_CALLS.keys(), seccomp.ALWAYS),
        "fcntl": [*guards.EXEMPTIONS["fcntl"], *seccomp.argument_in(1, LOCK_COMMANDS)],
        **dict.fromkeys(("fstat", *_ON_DESCRIPTORS, *_POSITIONED, *_ON_METADATA), ()),
        **{
            name: [[test for _, offset, _ in ends for test in argument_is_zero(offset)]]
            for name, ends in _COPIES.items()
        },
        "lseek": [[*argument_is_zero(1), argument_is(2, os.SEEK_CUR)]],
        "mmap": [[argument_is(3, mmap.MAP_ANONYMOUS, mask=mmap.MAP_ANONYMOUS)]],
    }

    def __init__(self, on_thread_exit: Callable[[int], None], confinement: Confinement) -> None:
        self._confinement = confinement
        self._shadow = confinement.shadow
        self.files: dict[str, FileEvents] = {}
        self.reaches_out: str | None = None
        self.now_s = 0.0
        self._on_thread_exit = on_thread_exit
        self._openings = Openings()
        self._origin: float | None = None
        for stream in range(3):
            with suppress(OSError):
                if stat.S_ISREG(os.fstat(stream).st_mode):
                    self._opened(os.getpid(), stream, self._touch(_path_of(os.getpid(), stream)))

    def on_call(self, tracee: Tracee, name: str | None) -> bool:
        self._off_the_clock(lambda: self._call(tracee, name))
        return True

    def clock_s(self) -> float:
        return 0.0 if self._origin is None else perf_counter() - self._origin

    def on_exec(self, tracee: Tracee) -> None:
        if self._origin is None:
            self._origin = perf_counter()
        self._off_the_clock(lambda: refuse_containers([os.path.basename(tracee.link("exe") or "")]))

    def on_exit(self, tracee: Tracee) -> None:
        self._off_the_clock(lambda: self._openings.look_at_all(tracee.tid, self.now_s))
        self._off_the_clock(lambda: self._on_thread_exit(tracee.tid))
        self._openings.forget(tracee.tid)

    def obstacle(self) -> str | None:
        """At the end: the first thing that the command did and an early run may not."""
        return self.reaches_out

    def _off_the_clock(self, work: Callable[[], None]) -> None:
        """The command's clock stands still while the tracer thinks."""
        began = perf_counter()
        if self._origin is not None:
            self.now_s = began - self._origin
        try:
            work()
        except Discard as breach:
            self.reaches_out = self.reaches_out or str(breach)
        except PermissionError:
            self.reaches_out = self.reaches_out or "the tool hides itself from a tracer"
        except (FileNotFoundError, ProcessLookupError):
            pass  # The thread was killed, or another one closed the file.
        finally:
            if self._origin is not None:
                self._origin += perf_counter() - began

    def _on_success(self, tracee: Tracee, work: Callable[[int], None]) -> None:
        def returned() -> None:
            if tracee.result >= 0:
                self._off_the_clock(lambda: work(tracee.result))

        tracee.on_return.append(returned)

    def _call(self, tracee: Tracee, name: str | None) -> None:
        tid, now_s = tracee.tid, self.now_s
        if name == "fstat" or (name in RESULT_AT and _names_no_path(tracee, name)):
            if self._confinement.is_input(tracee.link(f"fd/{tracee.descriptor(0)}") or ""):
                opening = self._openings.look(tid, tracee.descriptor(0), now_s)
                if opening and not chooses_a_buffer(tracee, tracee.arguments[RESULT_AT[name]]):
                    _note_size_asked(opening.events)
        elif name in syscalls.PATH_CALLS:
            self._by_path(tracee, name)
        elif name in _ON_METADATA:
            self._on_metadata(tracee, _path_of(tid, tracee.descriptor(0)))
        elif name is None or name not in _COUNTED:
            self._guard(tracee, name)
        elif name == "close":
            self._openings.close(tid, tracee.descriptor(0), now_s)
        elif name == "close_range":
            self._openings.look_at_all(tid, now_s)
        elif name in ("dup2", "dup3"):
            self._openings.duplicate(tid, tracee.descriptor(0), tracee.descriptor(1), now_s)
        elif name in _COPIES:
            for fd, offset, writes in _COPIES[name]:
                opening = self._openings.look(tid, tracee.descriptor(fd), now_s)
                if opening and tracee.arguments[offset]:
                    start = int.from_bytes(tracee.read(tracee.arguments[offset], 8), sys.byteorder)
                    self._count_result(tracee, opening, start, writes)
        elif opening := self._openings.look(tid, tracee.descriptor(4 * (name == "mmap")), now_s):
            self._on_open_file(tracee, name, opening)

    def _guard(self, tracee: Tracee, name: str | None) -> None:
        if name in sockets.ADDRESS_AT and (file := sockets.file_of(tracee, name)):
            path = os.path.realpath(os.path.join(tracee.link("cwd") or "/", file))
            if name != "bind" and not os.path.lexists(path):
                return
            if name == "bind" and not self._confinement.may_change(path):
                self._confinement.deny(tracee)
                raise Discard(f'the tool would make the socket "{path}"')
        try:
            guards.check(tracee, name, own=())
        except Discard:
            self._confinement.on_breach(tracee, name)
            raise

    def _on_metadata(self, tracee: Tracee, place: str) -> None:
        if self._confinement.on_open_file(tracee, place) and not _is_kernel_path(place):
            self._touch(place).changed = True

    def _on_open_file(self, tracee: Tracee, name: str, opening: Opening) -> None:
        arguments = tracee.arguments
        if name == "mmap" or (name == "lseek" and arguments[2] > os.SEEK_CUR):
            _note_size_asked(opening.events)
        if opening.events.is_directory:
            opening.events.listed |= name.startswith("getdents")
        elif name == "mmap":
            _, length, protection, sharing, _, start = arguments
            writes = bool(protection & mmap.PROT_WRITE and sharing & mmap.MAP_SHARED)
            opening.add(start, max(0, min(length, opening.size_bytes - start)), self.now_s, writes)
        elif name == "lseek":
            if arguments[2] == os.SEEK_SET and 0 <= arguments[1] <= opening.size_bytes:
                opening.position = arguments[1]  # It cannot fail, which saves a second stop.
            else:
                self._on_success(tracee, lambda position: setattr(opening, "position", position))
        elif name in _POSITIONED and arguments[3] >= 0:
            self._count_result(tracee, opening, arguments[3], writes="write" in name)

    def _count_result(self, tracee: Tracee, opening: Opening, start: int, writes: bool) -> None:
        def moved(count: int) -> None:
            if count and not (writes and opening.flags & os.O_APPEND):
                opening.add(start, count, self.now_s, writes)

        self._on_success(tracee, moved)

    def _by_path(self, tracee: Tracee, name: str) -> None:
        given = operands(tracee, name)
        if len(given) == 1 and not given[0].path and _changes(given[0]):
            self._on_metadata(tracee, given[0].base)
            return
        shadowed = self._confinement.on_paths(tracee, name, given)
        named = [(operand, self._named(operand, shadowed.get(operand.index))) for operand in given]
        if name.startswith(("execve", "rename")):
            self._openings.look_at_all(tracee.tid, self.now_s)
        changed = [events for operand, events in named if events and _changes(operand)]

        def succeeded(result: int) -> None:
            for events in changed:
                events.changed, events.removed = True, named[0][0].use == syscalls.REMOVE
            if name in syscalls.OPENS:
                # /dev/stdin and the like lead to a file that only the kernel can name.
                opened = named[0][1] or self.files.get(_path_of(tracee.tid, result))
                if opened:
                    self._opened(tracee.tid, result, opened)
            elif name.startswith("rename") and len(changed) == 2 and changed[0] is not changed[1]:
                _move(*changed)

        if changed or (name in syscalls.OPENS and named and _may_open(*named[0])):
            self._on_success(tracee, succeeded)

    def _named(self, operand: Operand, shadowed: str | None) -> FileEvents | None:
        spelled = self._shadow.as_seen(os.path.join(operand.base, operand.path))
        if not operand.path or (_is_kernel_path(spelled) and not shadowed):
            return None
        changes = _changes(operand)
        # A look at a link counts as a look at its target, which is what an input stands for.
        path = shadowed or _resolve(spelled, follows=operand.follows or not changes)
        if path is None and changes:
            path = os.path.realpath(spelled)
        if path is None or _is_kernel_path(path):
            return None
        replaces = operand.use == syscalls.OVERWRITE and path not in self.files
        events = self._touch(path)
        if replaces and self._confinement.temporaries.holds(path) and is_replaceable(path):
            events.existed = False  # What others left under a fixed name does not matter.
        if operand.use == syscalls.STAT:
            _note_size_asked(events)
        events.executed |= operand.use == syscalls.EXECUTE
        if path != spelled and not events.alias:
            plain = os.path.normpath(spelled)
            events.alias = None if plain == path else plain
        return events

    def _touch(self, path: str) -> FileEvents:
        events = self.files.get(path)
        if events is None:
            events = self.files[path] = FileEvents(self.now_s, self.now_s, existed=False)
            with suppress(OSError):
                status = os.lstat(path)
                events.existed, events.size_bytes = True, status.st_size
                events.is_directory = stat.S_ISDIR(status.st_mode)
        events.last_use_s = self.now_s
        return events

    def _opened(self, tid: int, fd: int, events: FileEvents) -> None:
        if events.first_open_s is None:
            events.first_open_s = events.last_use_s
        events.last_open_s = events.last_use_s
        self._openings.open(tid, fd, events, events.last_use_s)


def _names_no_path(tracee: Tracee, call: str) -> bool:
    """As in glibc's fstat."""
    if call not in ("newfstatat", "statx") or tracee.descriptor(0) == syscalls.AT_FDCWD:
        return False
    return not tracee.read(tracee.arguments[1], 1).strip(b"\0")


def _note_size_asked(events: FileEvents) -> None:
    events.size_was_asked |= 2 * events.read_bytes < events.size_bytes


def _changes(operand: Operand) -> bool:
    return operand.use in syscalls.CHANGES and operand.use != syscalls.UNNAMED


def _may_open(operand: Operand, events: FileEvents | None) -> bool:
    """False where there is nothing to count, such as a missing file."""
    if operand.use in (syscalls.LOOK, syscalls.UNNAMED):
        return False
    return events is not None or "/dev/std" in operand.path or "/fd/" in operand.path


def _move(source: FileEvents, target: FileEvents) -> None:
    """Many tools write under a temporary name first."""
    target.written_bytes += source.written_bytes
    target.sequential = source.sequential
    target.first_open_s, target.positions = source.first_open_s, source.positions
    source.written_bytes, source.removed = 0, True


def _resolve(path: str, follows: bool) -> str | None:
    """The real path, if the file exists. The kernel finds it several times faster than Python."""
    try:
        fd = os.open(path, os.O_PATH if follows else os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return None
    try:
        return _path_of(os.getpid(), fd)
    finally:
        os.close(fd)


def _path_of(tid: int, fd: int) -> str:
    return os.readlink(f"/proc/{tid}/fd/{fd}")


def _is_kernel_path(path: str) -> bool:
    return path.startswith(_NOT_FILES) and not path.startswith("/dev/shm/")
