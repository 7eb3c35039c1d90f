"""Check each program that the tool starts, and hide the sandbox from those that lie in it."""

from __future__ import annotations

import errno
import os
import stat
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard, Pending
from wfxform_wrapper.sandbox.tool import refuse_containers
from wfxform_wrapper.sandbox.view import View
from wfxform_wrapper.sandbox.walk import Place, Walker
from wfxform_wrapper.tracer.operands import Operand
from wfxform_wrapper.tracer.tracee import Tracee


class Programs:
    def __init__(self, view: View, walker: Walker) -> None:
        self._view = view
        self._walker = walker
        self._redirected: dict[int, tuple[bytes, bytes]] = {}
        """For a process in an exec: the path that the kernel got, and the one that it gave."""

    def check(self, place: Place) -> None:
        if place.kind == "f":
            with suppress(FileNotFoundError):
                if os.stat(self._view.place_of(place.name)).st_mode & (stat.S_ISUID | stat.S_ISGID):
                    raise Discard(f'"{place.name}" gains privileges, which a traced program cannot')

    def redirect(self, tracee: Tracee, operand: Operand, place: Place, target: str) -> None:
        if place.kind != "f" or not place.is_reached:
            return
        view, refusal = self._view, f'the tool cannot run "{operand.path}" from the sandbox'
        directory = os.path.dirname(view.path_of(place.name))
        while not os.path.isdir(directory):
            directory = os.path.dirname(directory)
        both = (directory, view.place_of(place.name))
        if len({os.statvfs(path).f_flag & os.ST_NOEXEC for path in both}) > 1:
            raise Discard(refusal)
        pid = processes.leader_of(tracee.tid)
        self._redirected[pid] = os.fsencode(target) + b"\0", os.fsencode(operand.path) + b"\0"

        def failed() -> None:
            self._redirected.pop(pid, None)
            if tracee.result == -errno.ENOENT:  # Its interpreter may be in the sandbox, too.
                raise Discard(refusal)

        tracee.on_return.append(failed)

    def on_exec(self, tracee: Tracee) -> None:
        if paths := self._redirected.pop(tracee.tid, None):
            _restore_script_name(tracee, *paths)
        # The kernel opens a script's interpreter by itself.
        if program := tracee.link("exe"):
            refuse_containers([os.path.basename(program)])
            try:
                self._walker.walk(tracee.tid, "/", self._view.as_seen(program), True)
            except Pending as pending:
                raise Discard(
                    f'the input "{pending.name}" is the interpreter of a script'
                ) from None
            self._view.job.note_program(tracee.tid, program)


def _restore_script_name(tracee: Tracee, replaced: bytes, given: bytes) -> None:
    """An interpreter gets the script's path as its first or second argument."""
    tracee.load_registers()
    for address in tracee.unpack("16x2q", tracee.stack_pointer):
        if address and tracee.read(address, len(replaced)) == replaced:
            if len(given) > len(replaced):
                raise Discard(f'the script "{os.fsdecode(given[:-1])}" would not find its own name')
            tracee.write(address, given.ljust(len(replaced), b"\0"))
