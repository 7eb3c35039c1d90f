"""Judge the calls on a descriptor that could reach past the sandbox, or show where it is."""

from __future__ import annotations

import errno
import fcntl
import os
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import fingerprint
from wfxform_wrapper.sandbox.listings import SHELLS, Listings
from wfxform_wrapper.sandbox.python_importer import Importers
from wfxform_wrapper.sandbox.silly_renames import is_deleted
from wfxform_wrapper.sandbox.view import View
from wfxform_wrapper.sandbox.walk import Walker
from wfxform_wrapper.tracer import syscalls
from wfxform_wrapper.tracer.operands import Operand
from wfxform_wrapper.tracer.seccomp import (
    Exemptions,
    argument_in,
    argument_is,
    argument_is_not,
    argument_is_zero,
)
from wfxform_wrapper.tracer.tracee import Tracee

# These change a file even through a descriptor that is open for reading only.
_CHANGES = ("fchmod", "fchown", "fsetxattr", "fremovexattr")
_POSITIONED = ("lseek", "pwrite64", "pwritev", "pwritev2")
_GET_LOCKS, _SET_LOCKS = (5, 36), (6, 7, 37, 38)
# Removing less than this frees too little to hide that a quota was reached.
_SMALL_BYTES = 1 << 16

CALLS = frozenset(
    (*_CHANGES, *_POSITIONED, *"getdents getdents64 getcwd fchdir flock ftruncate dup".split())
)
DUPLICATING = (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC)
LOCK_COMMANDS = (*_GET_LOCKS, *_SET_LOCKS)
_NO_STREAM = [argument_is_not(0, 1), argument_is_not(0, 2)]
EXEMPTIONS: dict[str, Exemptions] = {
    **{name: [_NO_STREAM] for name in _POSITIONED},
    "lseek": [_NO_STREAM, [*argument_is_zero(1), argument_is(2, os.SEEK_CUR)]],
    "dup": [[argument_is_not(0, 1)]],
    "flock": argument_in(1, [fcntl.LOCK_UN], fcntl.LOCK_UN),
}


class OpenFiles:
    def __init__(self, view: View, walker: Walker, listings: Listings) -> None:
        self._view = view
        self._walker = walker
        self._listings = listings
        self._streams = (view.sandbox.stdout, view.sandbox.stderr)
        self._importers = Importers()
        self._opened_to_import: dict[str, bool] = {}
        self._need_files: set[str] = set()
        self._duplicated: set[str] = set()
        """A seek through another descriptor than 1 and 2 is not seen."""
        self.new_copies: dict[int, int] = {}
        """By thread, such a descriptor that it has made since its last call."""

    @property
    def need_files(self) -> set[str]:
        return self._need_files.union(filter(os.path.getsize, self._duplicated))

    def on_call(self, tracee: Tracee, call: str) -> None:
        if call == "getcwd":
            if not (cwd := tracee.link("cwd") or "").endswith(" (deleted)"):
                self.correct_path(tracee, cwd, 0, b"\0")
            return
        link = f"fd/{tracee.descriptor(0)}"
        path = tracee.link(link)
        if not path or not path.startswith("/"):
            return
        if call == "fcntl" and tracee.descriptor(1) in DUPLICATING:
            call = "dup"
        if call in _POSITIONED or call == "ftruncate":
            self.use_as_file(path)
            if call == "ftruncate":
                self.before_shrinking(f"/proc/{tracee.tid}/{link}")
        elif call == "dup":
            if path in self._streams and processes.program_of(tracee.tid) not in SHELLS:
                tracee.on_return.append(lambda: self.new_copies.update({tracee.tid: tracee.result}))
        elif call in _CHANGES:
            self.change(path)
        elif not is_deleted(path):
            name = self._view.name_of(self._view.as_seen(path))
            if call in ("flock", "fcntl"):
                self._lock(tracee, call, path, name)
            elif call != "fchdir":
                self._list(tracee, name)
            elif path in self._view.folders:  # find and Java return to their directory this way.
                tracee.replace({0: os.fsencode(self._view.path_of(name)) + b"\0"}, call="chdir")

    def note_copy(self, tracee: Tracee) -> None:
        """Python and util-linux have closed theirs by now: they only test the descriptor."""
        if (path := tracee.link(f"fd/{self.new_copies.pop(tracee.tid)}")) in self._streams:
            self._duplicated.add(str(path))

    def reach_directory(self, tid: int, operand: Operand, name: str) -> str | None:
        """The folder of stand-ins, if the call opens a directory that needs one to be listed."""
        if operand.use == syscalls.STAT:
            self._importers.note_stat(tid, operand.path)
        if operand.use != syscalls.READ or not self._view.may_hold_own(name):
            return None
        self._opened_to_import[name] = self._importers.opens(tid, operand.path)
        is_readable = os.access(self._view.path_of(name), os.R_OK)
        return self._listings.folder_of(name) if is_readable else None

    def change(self, path: str) -> list[str]:
        """The name of the open file, if it still has one. Raises Discard unless it is own."""
        if is_deleted(path):
            return []
        view = self._view
        name = view.name_of(view.as_seen(path))
        if not view.is_own(name) or path != view.for_tool(view.place_of(name)):
            raise Discard(f'the tool would change "{name or "."}", which is not its own')
        return [name]

    def use_as_file(self, path: str) -> None:
        if path in self._streams:
            self._need_files.add(path)

    def before_shrinking(self, path: str) -> None:
        """Once the file is gone, nothing shows that a write had failed for want of room."""
        with suppress(FileNotFoundError):
            if os.stat(path).st_size > _SMALL_BYTES:
                self._view.sandbox.check_quota()

    def correct_path(self, tracee: Tracee, answer: str | None, buffer: int, ends: bytes) -> None:
        """Where the kernel will name a place in the sandbox, name the real one instead."""
        self._view.job.note_path(tracee.tid, answer or "", "")
        if not answer or (seen := self._view.as_seen(answer)) == answer:
            return
        address, size = tracee.arguments[buffer : buffer + 2]
        content = os.fsencode(seen) + ends
        if ends and len(content) > size:
            tracee.answer(-errno.ERANGE)
        else:
            tracee.write(address, content[:size])
            tracee.answer(min(len(content), size))

    def _list(self, tracee: Tracee, name: str) -> None:
        if self._walker.is_unwatched(name):
            return
        with open(f"/proc/{tracee.tid}/fdinfo/{tracee.descriptor(0)}", "rb", buffering=0) as facts:
            is_at_start = facts.read(32).split()[1] == b"0"
        if is_at_start:
            to_import = self._opened_to_import.get(name, False)
            self._listings.list(name, tracee.tid, to_import)
            if to_import:
                self._importers.note_listing(tracee.tid)

    def _lock(self, tracee: Tracee, call: str, path: str, name: str) -> None:
        """A producer that waited for a real lock would wait for a tool that waits for it.

        A shared lock only keeps the files steady, and finish checks that they were. So the tool
        is told that it has the lock, and finish checks that it could have had it.
        """
        view = self._view
        if name in view.overwritten:  # Others may lock the real file, which must not be replaced.
            view.observations.note("entry", name, fingerprint.ABSENT)
        if view.is_own(name) or path in self._streams:
            return
        if call == "flock":
            operation = tracee.arguments[1] & (fcntl.LOCK_SH | fcntl.LOCK_EX)
        elif tracee.descriptor(1) in _GET_LOCKS:
            operation = fcntl.LOCK_EX
        elif tracee.unpack("h", tracee.arguments[2])[0] == fcntl.F_RDLCK:
            operation = fcntl.LOCK_SH
        else:
            return  # It unlocks, or fails since the file is not open for writing.
        if operation != fcntl.LOCK_SH and path not in view.folders:
            raise Discard(f'the tool would lock "{name or "."}", which other tasks may need')
        view.observations.note("lock", name, f"{call} {operation}")
        if path not in view.folders:
            tracee.answer(0)
