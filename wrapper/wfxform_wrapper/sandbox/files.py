"""Judge each call that names a file, before it takes effect.

The tool reads the real files where they are. What it writes or lists is sent to the sandbox,
by replacing the path in the call, unless an overlay does that already.
"""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Container
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard, Pending
from wfxform_wrapper.protocol import fingerprint
from wfxform_wrapper.sandbox.listings import Listings
from wfxform_wrapper.sandbox.open_files import OpenFiles
from wfxform_wrapper.sandbox.programs import Programs
from wfxform_wrapper.sandbox.silly_renames import SillyRenames
from wfxform_wrapper.sandbox.status import RESULT_AT, Statuses
from wfxform_wrapper.sandbox.time.archives import ARCHIVERS
from wfxform_wrapper.sandbox.time.clock import WALL
from wfxform_wrapper.sandbox.view import ABSENT, DIRECTORY, LINK, View
from wfxform_wrapper.sandbox.walk import GROWING, Place, Walker
from wfxform_wrapper.tracer import syscalls
from wfxform_wrapper.tracer.operands import Operand, open_flags, open_how, operands
from wfxform_wrapper.tracer.tracee import Tracee

TYPE_CHECKING = False  # Importing `typing` takes some milliseconds.
if TYPE_CHECKING:
    from wfxform_wrapper.sandbox.streams.reads import Streams

_NO_REPLACE, _NAME_MAX = 1, 255
_NOWHERE = "/proc/0/nowhere"
# null, zero, full, random and urandom; tty, which fails for want of a terminal; and ptmx.
_PRIVATE_DEVICES = {(1, 3), (1, 5), (1, 7), (1, 8), (1, 9), (5, 0), (5, 2)}
_GPU_FILES = ("/dev/nvidia", "/dev/kfd", "/dev/dri", "/libcuda.so", "/libnvidia-ml.so")
_CLOCK_FILES = ("/proc/uptime", "/proc/timer_list", "/proc/driver/rtc", "/rtc/rtc")
_MOUNT_TABLES = ("/mounts", "/mountinfo")
_SETTING_TIMES = {"utime": 1, "utimes": 1, "futimesat": 2, "utimensat": 2}
_UTIME_NOW, _UTIME_OMIT = (1 << 30) - 1, (1 << 30) - 2


class Files:
    def __init__(self, view: View, threads: Container[int]) -> None:
        self._view = view
        self._threads = threads
        self._mounts: dict[str, str] = {}
        self._silly_renames = SillyRenames(view)
        self.walker = Walker(view)
        self.listings = Listings(view)
        self.statuses = Statuses(view, self.listings)
        self.open_files = OpenFiles(view, self.walker, self.listings)
        self.programs = Programs(view, self.walker)
        self.streams: Streams | None = None
        self.looked_for_gpus = False
        self.looks_at_real_files = 0
        self.archived_ns = 0
        """The latest date, by the file server, of an own file that the tool gave to an archiver."""

    def on_exec(self, tracee: Tracee) -> None:
        self.programs.on_exec(tracee)

    def on_call(self, tracee: Tracee, call: str) -> None:
        view, named = self._view, operands(tracee, call)
        replacements: dict[int, int | bytes] = {}
        changed: list[str] = []
        for operand in named:
            if not operand.path:
                changed += self._on_open_file(tracee, call, operand)
                continue
            place = self._find(tracee, call, operand)
            if self.streams and place.kind == GROWING:
                self.streams.on_path(tracee, call, operand, place.name)
                return
            is_real = not view.is_own(place.name)
            self.looks_at_real_files += is_real
            is_update = call == "openat" and operand.use == syscalls.WRITE and place.kind == "f"
            if is_update and is_real and view.job.is_rehearsal:
                # Conda and Spack open their records for writing, only to probe or to lock them.
                replacements[2] = tracee.arguments[2] & ~(os.O_ACCMODE | os.O_CREAT)
                operand.use = syscalls.READ
            if (
                operand.use == syscalls.CREATE
                and is_real
                and place.is_reached
                and place.kind in "fdl"
            ):
                tracee.answer(-errno.EEXIST)  # The real name may be gone by now.
                return
            if operand.use in syscalls.CHANGES:
                target = self._to_change(tracee, operand, place, call)
                changed += [place.name] * view.is_own(place.name)
            else:
                target = self._to_read(tracee, call, operand, place)
                if place.kind == ABSENT and view.was_absent(place.name):
                    tracee.answer(-errno.ENOENT)
                    return
                if call in RESULT_AT:
                    self.statuses.by_path(tracee, call, place, operand.follows)
                    return
            target = view.for_tool(target)
            if place.detoured or target != view.path_of(place.name):
                if operand.use == syscalls.EXECUTE:
                    self.programs.redirect(tracee, operand, place, target + place.rest)
                replacements[operand.index] = os.fsencode(target + place.rest) + b"\0"
        if len(changed) == 2 and self._mount_of(changed[0]) != self._mount_of(changed[1]):
            tracee.answer(-errno.EXDEV)
            return
        if replacements:
            if call == "openat2" and open_how(tracee)[2]:
                raise Discard("the tool restricts how its paths are resolved")
            tracee.replace(replacements)
        if changed:
            self._follow_up(tracee, call, changed[0])

    def _find(self, tracee: Tracee, call: str, operand: Operand) -> Place:
        if call == "renameat2" and operand.index == 3 and tracee.arguments[4] & _NO_REPLACE:
            operand.use = syscalls.CREATE  # So mv finds out that its target is a directory.
        flags = open_flags(tracee, call)
        makes = operand.use == syscalls.OVERWRITE and bool(flags & os.O_CREAT)
        streams = self.streams
        takes = streams.takes if streams and streams.can_answer(tracee, call, operand) else None
        try:
            place = self.walker.walk(
                tracee.tid, operand.base, operand.path, operand.follows, makes, takes
            )
        except Pending as pending:
            if operand.use in syscalls.CHANGES:
                pending.entry = None
            raise
        only_creates = operand.use == syscalls.WRITE and flags and not flags & os.O_ACCMODE
        if only_creates and place.kind != ABSENT:  # As when flock opens its file.
            operand.use = syscalls.READ
        if call in syscalls.OPENS and place.kind == "o" and operand.use != syscalls.LOOK:
            self._check_special(place.name, operand.use)
        self.looked_for_gpus = self.looked_for_gpus or any(map(place.name.count, _GPU_FILES))
        return place

    def _on_open_file(self, tracee: Tracee, call: str, operand: Operand) -> list[str]:
        """The path is empty, so the call is about a descriptor."""
        if operand.use in syscalls.CHANGES:
            return self.open_files.change(operand.base)
        if call in RESULT_AT and tracee.arguments[2 + (call != "statx")] & syscalls.AT_EMPTY_PATH:
            fd = tracee.descriptor(0)
            link = "cwd" if fd == syscalls.AT_FDCWD else f"fd/{fd}"
            self.statuses.by_descriptor(tracee, call, link)
        return []

    def _to_read(self, tracee: Tracee, call: str, operand: Operand, place: Place) -> str:
        view, name, use = self._view, place.name, operand.use
        target = view.place_of(name)
        if place.kind == LINK:
            view.examine_link(name, by_descriptor=bool(open_flags(tracee, call) & os.O_PATH))
        if use == syscalls.EXECUTE:
            self.programs.check(place)
            return target
        view.job.note_path(tracee.tid, operand.path, target if place.kind == "f" else "")
        if call == "inotify_add_watch" and place.kind != ABSENT and not view.is_own(name):
            raise Discard(f'the tool would watch "{name or "."}", which other tasks may change')
        if name.startswith("/") and any(map(name.count, _CLOCK_FILES)):
            view.clock.refuse_after_hold(f"reads {name}")
        if view.stand_ins and "/fdinfo/" in name and self._is_in_own_process(name):
            raise Discard("the tool would look up its position in a growing input")
        if place.kind == "o" and use == syscalls.STAT and self._is_in_own_process(name):
            with suppress(OSError):
                self.open_files.use_as_file(os.readlink(name))  # As in `test -p /dev/stdout`.
        if place.kind == DIRECTORY and not self.walker.is_bytecode_cache(name):
            if not (os.path.isdir(target) or view.is_own(name) or self.walker.is_unwatched(name)):
                view.observations.note("entry", name, fingerprint.ABSENT)
            return self.open_files.reach_directory(tracee.tid, operand, name) or target
        if view.is_overlaid and name.startswith("/proc/") and name.endswith(_MOUNT_TABLES):
            return f"/proc/{os.getpid()}/{os.path.basename(name)}"  # The gate's has no overlay.
        if use == syscalls.READ and place.kind == "f" and view.is_own(name):
            self.listings.on_read(name)
            if processes.program_of(tracee.tid) in ARCHIVERS:
                self.archived_ns = view.clock.now_ns(WALL) + view.times.skew_ns
        if use == syscalls.READ_LINK and name.startswith("/proc/"):
            with suppress(OSError):
                self.open_files.correct_path(tracee, os.readlink(name), operand.index + 1, b"")
        return target

    def _to_change(self, tracee: Tracee, operand: Operand, place: Place, call: str) -> str:
        view, name, use = self._view, place.name, operand.use
        real, opens = view.path_of(name), call in syscalls.OPENS
        if view.is_own(name):
            if use == syscalls.REMOVE:
                self.listings.on_remove(name, tracee.tid)
            if (
                place.kind == "f"
                and use != syscalls.CREATE
                and not (opens and use == syscalls.WRITE)
            ):
                self.open_files.before_shrinking(view.place_of(name))
            if place.kind not in (ABSENT, DIRECTORY) and not place.rest:
                return self._silly_renames.place_for(tracee, call, name)
            return view.place_of(name)
        if self.walker.is_bytecode_cache(name):
            return _NOWHERE
        if not place.is_reached or (use == syscalls.REMOVE and place.kind == ABSENT):
            return _NOWHERE if place.kind == ABSENT else real
        if use == syscalls.CREATE and place.kind != ABSENT:
            return real if len(os.path.basename(real)) > _NAME_MAX else "/dev/null"
        if use == syscalls.UNNAMED:
            is_mirrored = place.kind == DIRECTORY and view.may_hold_own(name)
            return view.mirror(name) if is_mirrored and os.access(real, os.W_OK) else real
        if _is_denied(real, place.kind, opens):
            return real  # Tools try to write a cache or a database, and go on.
        if name.startswith("/") and self._is_sink(name, use, opens):
            return real
        return view.for_writing(name, place.kind, use)

    def _follow_up(self, tracee: Tracee, call: str, name: str) -> None:
        """Note what a change to one of the tool's own files has done."""
        view = self._view
        chosen = _chosen_times(tracee, call)

        def returned() -> None:
            if tracee.result >= 0:
                with suppress(FileNotFoundError):
                    status = os.lstat(view.place_of(name))
                    view.times.note_chosen(status, chosen)
                    if view.overwritten.get(name, 0) is None:
                        view.overwritten[name] = status.st_mode

        if chosen or view.overwritten.get(name, 0) is None:
            tracee.on_return.append(returned)

    def _check_special(self, name: str, use: str) -> None:
        """Reading a FIFO takes its data away, and a device is the whole node's."""
        place = self._view.place_of(name)
        if self._is_in_own_process(name):
            return
        if not os.access(place, os.R_OK if use == syscalls.READ else os.W_OK):
            return  # The tool will be refused.
        status = os.stat(place)
        if stat.S_ISCHR(status.st_mode):
            is_private = (os.major(status.st_rdev), os.minor(status.st_rdev)) in _PRIVATE_DEVICES
        else:
            is_private = self._view.is_own(name) and not stat.S_ISBLK(status.st_mode)
        if not is_private and not stat.S_ISSOCK(status.st_mode):
            raise Discard(f'the tool would open "{name}", which is no plain file')

    def _is_sink(self, name: str, use: str, opens: bool) -> bool:
        """A device such as /dev/null, or the tool's own descriptors and settings in /proc."""
        if self._is_in_own_process(name):
            with suppress(OSError):
                self.open_files.use_as_file(os.readlink(name))  # It gets a new position.
            return use != syscalls.REMOVE
        with suppress(OSError):
            return opens and name.startswith("/dev/") and stat.S_ISCHR(os.stat(name).st_mode)
        return False

    def _is_in_own_process(self, name: str) -> bool:
        pid = name.removeprefix("/proc/").partition("/")[0]
        return name.startswith("/proc/") and pid.isdigit() and int(pid) in self._threads

    def _mount_of(self, name: str) -> str:
        """A file can be renamed or linked only within the mount on which it would really be."""
        while name not in self._view.own:
            name = name.rpartition("/")[0]
        directory = self._view.path_of(name.rpartition("/")[0])
        if directory not in self._mounts:
            fd = os.open(directory, os.O_PATH)
            with open(f"/proc/self/fdinfo/{fd}") as facts:
                self._mounts[directory] = facts.read().partition("mnt_id:")[2].split()[0]
            os.close(fd)
        return self._mounts[directory]


def _chosen_times(tracee: Tracee, call: str) -> list[int]:
    """Which of a file's two times the call sets to a given date, and not to the present."""
    address = tracee.arguments[_SETTING_TIMES[call]] if call in _SETTING_TIMES else 0
    if not address:
        return []
    parts = tracee.unpack("4q", address)[1::2] if call == "utimensat" else (0, 0)
    return [kind for kind, part in enumerate(parts) if part not in (_UTIME_NOW, _UTIME_OMIT)]


def _is_denied(path: str, kind: str, opens: bool) -> bool:
    """Whether the kernel is sure to refuse this change to the real file."""
    if kind == "f":
        return opens and not os.access(path, os.W_OK, effective_ids=True) and os.path.exists(path)
    directory = os.path.dirname(path)
    may_create = os.access(directory, os.W_OK | os.X_OK, effective_ids=True)
    return not may_create and not os.path.lexists(path)
