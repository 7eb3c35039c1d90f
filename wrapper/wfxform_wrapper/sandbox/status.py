"""Answer `stat` and its kin for the files that the kernel would describe wrongly.

The gate makes the same call on the file itself, and corrects the answer: the tool's own files
get dates on the tool's clock, and a real directory takes account of what the tool made in it.
"""

from __future__ import annotations

import ctypes
import os
import struct

from wfxform_wrapper import linux
from wfxform_wrapper.sandbox.listings import Listings
from wfxform_wrapper.sandbox.time.clock import SECOND
from wfxform_wrapper.sandbox.time.file_times import ACCESSED, CHANGED, MODIFIED
from wfxform_wrapper.sandbox.view import DIRECTORY, LINK, View
from wfxform_wrapper.sandbox.walk import Place
from wfxform_wrapper.tracer.numbers import MACHINE, NUMBERS
from wfxform_wrapper.tracer.syscalls import AT_FDCWD, AT_SYMLINK_NOFOLLOW
from wfxform_wrapper.tracer.tracee import Tracee

RESULT_AT = {"stat": 1, "lstat": 1, "fstat": 1, "newfstatat": 2, "statx": 4, "statfs": 1}
"""The position of the answer's address among each call's arguments."""
_DELETED = " (deleted)"
_STATFS_BYTES = 120
_PIPE_BLOCK_BYTES = 1 << 17


class _Layout:
    """The size of an answer, and where its fields are."""

    def __init__(self, size: int, links: int, inode: int, times: dict[int, int]) -> None:
        self.size = size
        self.links = links
        self.inode = inode
        self.times = times


_STATX = _Layout(256, 16, 32, {64: ACCESSED, 80: CHANGED, 96: CHANGED, 112: MODIFIED})
_TIMES = {72: ACCESSED, 88: MODIFIED, 104: CHANGED}
_STAT = _Layout(144, 16, 8, _TIMES) if MACHINE == "x86_64" else _Layout(128, 20, 8, _TIMES)


class Statuses:
    def __init__(self, view: View, listings: Listings) -> None:
        self._view = view
        self._listings = listings
        self._buffer = ctypes.create_string_buffer(_STATX.size)
        # Links that an engine makes anew for the task are made in turn, just before it begins.
        links = view.job.inputs if view.job.links_may_differ else []
        self._link_ages_ns = {name: (len(links) - at) * 1000 for at, name in enumerate(links)}

    def by_path(self, tracee: Tracee, call: str, place: Place, follows: bool) -> None:
        view, name = self._view, place.name
        path = view.place_of(name)
        if call != "statfs" and place.kind == DIRECTORY and self._is_shared(name):
            self._of_directory(tracee, call, name, exactly=not follows)
        elif call != "statfs" and place.kind == LINK and name in self._link_ages_ns:
            result = self._ask(tracee, call, path + place.rest, follows)
            for at in (_STATX if call == "statx" else _STAT).times:
                self._set_time(at, view.clock.began_ns - self._link_ages_ns[name])
            self._answer(tracee, call, result, is_own=False)
        elif view.is_overlaid or place.detoured or path != view.path_of(name):
            is_own = call != "statfs" and view.is_own(name)
            self._answer(tracee, call, self._ask(tracee, call, path + place.rest, follows), is_own)

    def by_descriptor(self, tracee: Tracee, call: str, link: str) -> None:
        """`link` is `cwd` or `fd/N`."""
        view, target = self._view, tracee.link(link)
        is_private = (target or "").startswith((view.sandbox.path, "pipe:", "/memfd:"))
        if not target or not (view.is_overlaid or is_private):
            return
        name = view.name_of(view.as_seen(target))
        if target in view.folders or (view.kinds.get(name) == DIRECTORY and self._is_shared(name)):
            self._of_directory(tracee, call, name)
            return
        is_own = is_private or view.is_own(name)
        result = -1
        if view.is_overlaid and target.startswith(f"{view.workdir}/"):
            is_own = is_own or target.endswith(_DELETED)
            result = self._ask(tracee, call, view.place_of(name), follows=False)
        if result:
            result = self._ask(tracee, call, f"/proc/{tracee.tid}/{link}", follows=True)
        self._answer(tracee, call, result, is_own)

    def as_for(self, tracee: Tracee, call: str, path: str) -> None:
        """Answer as if the call had named this file."""
        self._answer(tracee, call, self._ask(tracee, call, path, follows=True), is_own=False)

    def as_for_pipe(self, tracee: Tracee, call: str, fd: int) -> None:
        """Tools read by the block size, and each read of a growing input costs a stop."""
        result = self._ask(tracee, call, f"/proc/self/fd/{fd}", follows=True)
        struct.pack_into("I", self._buffer, 4 if call == "statx" else 56, _PIPE_BLOCK_BYTES)
        self._answer(tracee, call, result, is_own=True)

    def _is_shared(self, directory: str) -> bool:
        """Whether both the tool and other tasks may make files in it."""
        return not directory.startswith("/") and self._view.may_hold_own(directory)

    def _of_directory(self, tracee: Tracee, call: str, name: str, exactly: bool = False) -> None:
        view, layout = self._view, _STATX if call == "statx" else _STAT
        times = self._listings.times_of(name, exactly) if self._is_shared(name) else None
        result = self._ask(tracee, call, view.path_of(name), follows=False)
        if times:
            modified, changed = times
            if name in view.changed_directories:
                mirror = os.stat(view.sandbox.place_of(name))
                modified = changed = view.times.shown(0, CHANGED, mirror.st_mtime_ns)
            self._set_time(112 if call == "statx" else 88, modified)
            self._set_time(96 if call == "statx" else 104, changed)
            [links] = struct.unpack_from("I", self._buffer, layout.links)
            if links > 1:
                links += view.extra_directories(name)
                struct.pack_into("I", self._buffer, layout.links, links)
        self._answer(tracee, call, result, is_own=False)

    def _ask(self, tracee: Tracee, call: str, path: str, follows: bool) -> int:
        text = ctypes.create_string_buffer(os.fsencode(path))
        at, buffer = ctypes.addressof(text), ctypes.addressof(self._buffer)
        flags = 0 if follows else AT_SYMLINK_NOFOLLOW
        if call == "statfs":
            return linux.syscall(NUMBERS[call], at, buffer)
        if call == "statx":
            return linux.syscall(NUMBERS[call], AT_FDCWD, at, flags, tracee.arguments[3], buffer)
        return linux.syscall(NUMBERS["newfstatat"], AT_FDCWD, at, buffer, flags)

    def _answer(self, tracee: Tracee, call: str, result: int, is_own: bool) -> None:
        layout = _STATX if call == "statx" else _STAT
        if not result:
            [inode] = struct.unpack_from("Q", self._buffer, layout.inode)
            for at, kind in layout.times.items() if is_own else ():
                seconds, part = struct.unpack_from("qI", self._buffer, at)
                if stamp := seconds * SECOND + part:
                    self._set_time(at, self._view.times.shown(inode, kind, stamp))
            size = _STATFS_BYTES if call == "statfs" else layout.size
            tracee.write(tracee.arguments[RESULT_AT[call]], self._buffer.raw[:size])
        tracee.answer(result)

    def _set_time(self, at: int, stamp: int) -> None:
        struct.pack_into("qI", self._buffer, at, *divmod(stamp, SECOND))
