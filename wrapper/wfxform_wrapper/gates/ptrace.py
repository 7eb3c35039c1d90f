"""The gate that needs no privilege and no device: stop the tool at each call that names a file.

The tool runs in the real working directory and reads the real inputs, so paths, sizes, times
and speed are those of a plain run. Only what it writes or lists is sent to the sandbox, by
replacing the path in the call. Each call is judged before it takes effect.
"""

from __future__ import annotations

import fcntl
import os
import signal
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from wfxform_wrapper.errors import Discard, Pending
from wfxform_wrapper.processes import has_unreaped_children
from wfxform_wrapper.sandbox import guards, tool
from wfxform_wrapper.sandbox.python_importer import Importers
from wfxform_wrapper.sandbox.temporaries import Temporaries
from wfxform_wrapper.sandbox.time_queries import TimeAskers
from wfxform_wrapper.sandbox.view import ABSENT, DIRECTORY, LINK, View
from wfxform_wrapper.sandbox.walk import Place, Walker
from wfxform_wrapper.tracer import seccomp, syscalls
from wfxform_wrapper.tracer.loop import Handler, Tracer
from wfxform_wrapper.tracer.operands import Operand, open_how, operands
from wfxform_wrapper.tracer.seccomp import argument_is, argument_is_not, argument_is_zero
from wfxform_wrapper.tracer.tracee import Gone, Tracee

# These change a file even through a descriptor that is open for reading only.
_BY_DESCRIPTOR = ("fchmod", "fchown", "fsetxattr", "fremovexattr")
_LISTINGS = ("getdents", "getdents64")
_SET_LOCKS = (6, 7, 37, 38)  # F_SETLK, F_SETLKW and their F_OFD_ forms
_NO_REPLACE = 1
_SIGNAL_CHECK_S = 0.5
_NOWHERE = "/proc/0/nowhere"


def run(view: View) -> tool.Ending:
    gate = _Gate(view)
    tracer = Tracer(gate, tool.launcher(view))
    while tracer.status is None:
        if gate.held:
            _wait_while_held(gate, tracer, view)
        else:
            tracer.step()

    def are_left() -> bool:
        while tracer.step(block=False):
            pass
        return has_unreaped_children()

    tool.await_stragglers(are_left)
    if gate.held:
        raise Discard("the tool ended while a part of it waited for an input")
    gate.temporaries.close()
    return tool.Ending(tracer.status, gate.need_files)


def _wait_while_held(gate: _Gate, tracer: Tracer, view: View) -> None:
    """The tool's other threads and processes go on meanwhile."""
    checked = time.monotonic()
    with _woken_by_children() as woken:
        while True:
            for _ in range(100):
                if not tracer.step(block=False):
                    break
            if tracer.status is not None:
                return
            if view.arrivals.wait(list(gate.held.values()), woken):
                break
            if time.monotonic() > checked + _SIGNAL_CHECK_S:
                checked = time.monotonic()
                tool.refuse_signalled(tracee.tid for tracee in gate.held)
    held, gate.held = gate.held, {}
    tool.refuse_signalled(tracee.tid for tracee in held)
    for tracee in held:
        with suppress(Gone):
            tracer.offer(tracee)


def _is_denied(path: str, kind: str, opens: bool) -> bool:
    """Whether the kernel is sure to refuse this change to the real file."""
    if kind == "f":
        return opens and not os.access(path, os.W_OK, effective_ids=True) and os.path.exists(path)
    directory = os.path.dirname(path)
    may_create = os.access(directory, os.W_OK | os.X_OK, effective_ids=True)
    return not may_create and not os.path.lexists(path)


@contextmanager
def _woken_by_children() -> Iterator[int]:
    woken, waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    try:
        yield woken
    finally:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.set_wakeup_fd(-1)
        os.close(woken)
        os.close(waker)


class _Gate(Handler):
    stops = {  # noqa: RUF012
        **seccomp.PATH_STOPS,
        **guards.STOPS,
        **dict.fromkeys((*_BY_DESCRIPTOR, *_LISTINGS, "getcwd", "fchdir"), ()),
        "flock": [[argument_is(1, 0, mask=fcntl.LOCK_EX)]],
        "fcntl": [[argument_is_not(1, command) for command in _SET_LOCKS]],
        "lseek": [[argument_is_not(0, 1)], [*argument_is_zero(1), argument_is(2, os.SEEK_CUR)]],
        "pwrite64": [[argument_is_not(0, 1)]],
    }

    def __init__(self, view: View) -> None:
        self._view = view
        self.temporaries = Temporaries(view)
        self._walker = Walker(view, self.temporaries)
        self.held: dict[Tracee, str] = {}
        self.need_files: set[str] = set()
        self._time_askers = TimeAskers()
        self._importers = Importers()
        self._opened_to_import: dict[str, bool] = {}
        self._has_waited = False
        self._sent_signals: set[int] = {signal.SIGPIPE}

    def on_call(self, tracee: Tracee, name: str | None) -> bool:
        try:
            if name in syscalls.PATH_CALLS:
                self._path_call(tracee, name)
            elif name in _LISTINGS:
                self._listing(tracee)
            elif name == "getcwd":
                self._correct_answer(tracee, tracee.link("cwd"), buffer=0, ends=b"\0")
            elif name in _BY_DESCRIPTOR:
                self._change_open_file(tracee.link(f"fd/{tracee.descriptor(0)}"))
            elif name in ("lseek", "pwrite64"):
                self._uses_as_file(tracee.link("fd/1"))
            elif name == "fchdir":
                self._enter_open_directory(tracee)
            elif name in ("flock", "fcntl"):
                self._lock(tracee.link(f"fd/{tracee.descriptor(0)}"), name)
            elif name == "bind":
                self._bind(tracee)
            elif name is None:
                raise Discard(f"the tool makes a 32-bit or unknown system call ({tracee.number})")
            else:
                guards.check(tracee, name)
                if name in guards.SIGNALLING:
                    self._sent_signals.add(tracee.descriptor(1))
        except Pending as pending:
            self.held[tracee] = pending.name
            self._has_waited = True
            return False
        return True

    def on_signal(self, number: int) -> None:
        """A time limit may run out long after the wait that used it up."""
        if number == signal.SIGALRM and self._has_waited:
            raise Discard("the tool was signalled by a timer after it had waited for an input")

    def on_child_killed(self, number: int) -> None:
        """A pipeline ends with status 0 even if the kernel killed a part for want of memory."""
        if number == signal.SIGKILL or number not in self._sent_signals:
            raise Discard(f"a process of the tool was ended by signal {number}")

    def on_exec(self, tracee: Tracee) -> None:
        """The kernel opens a script's interpreter by itself."""
        program = tracee.link("exe")
        if program:
            tool.refuse_containers([os.path.basename(program)])
            self._walker.walk(tracee.tid, "/", program, True)
            self._view.job.note_program(tracee.tid, program)
        if self._view.job.links_may_differ:
            self._time_askers.note_exec(tracee.tid)

    def _path_call(self, tracee: Tracee, name: str) -> None:
        replacements = {}
        for operand in operands(tracee, name):
            if name == "renameat2" and operand.index == 3 and tracee.arguments[4] & _NO_REPLACE:
                operand.use = syscalls.CREATE  # So mv finds out that its target is a directory.
            if not operand.path:
                if operand.use in syscalls.CHANGES:
                    self._change_open_file(operand.base)
                continue
            place = self._walker.walk(tracee.tid, operand.base, operand.path, operand.follows)
            if operand.use in syscalls.CHANGES:
                target = self._to_change(tracee, operand, place, name in syscalls.OPENS)
            else:
                if place.kind == LINK:
                    self._view.examine_link(place.name, self._time_askers.asks(tracee, name))
                target = self._to_read(tracee, operand, place)
                if operand.use != syscalls.EXECUTE:
                    file = target if place.kind == "f" else ""
                    self._view.job.note_path(tracee.tid, operand.path, file)
            if place.detoured or target != self._view.path_of(place.name):
                if operand.use == syscalls.EXECUTE and not self._runs_by_any_path(place):
                    raise Discard(f'the tool would run "{operand.path}" from the sandbox')
                replacements[operand.index] = target + place.rest
        if replacements:
            if name == "openat2" and open_how(tracee)[2]:
                raise Discard("the tool restricts how its paths are resolved")
            tracee.replace_paths(replacements)

    def _to_read(self, tracee: Tracee, operand: Operand, place: Place) -> str:
        view, name, use = self._view, place.name, operand.use
        if place.kind == DIRECTORY:
            if self._walker.is_bytecode_cache(name):
                return view.path_of(name)
            if use == syscalls.ENTER and not view.is_own(name):
                return view.path_of(name)
            if use == syscalls.STAT:
                view.describe(name, exactly=not operand.follows)
                self._importers.note_stat(tracee.tid, operand.path)
            elif use == syscalls.READ and not name.startswith("/"):
                self._opened_to_import[name] = self._importers.opens(tracee.tid, operand.path)
        elif use == syscalls.READ_LINK and name.startswith("/proc/"):
            with suppress(OSError):
                self._correct_answer(tracee, os.readlink(name), operand.index + 1, ends=b"")
        elif use == syscalls.EXECUTE and place.kind == "f":
            with suppress(FileNotFoundError):
                if os.stat(view.path_of(name)).st_mode & (stat.S_ISUID | stat.S_ISGID):
                    raise Discard(f'"{name}" gains privileges, which a traced program cannot')
        elif use == syscalls.READ and place.kind == "o" and not self._is_private(name):
            raise Discard(f'the tool would read from "{name}", which is no plain file')
        return view.for_reading(name, place.kind)

    def _to_change(self, tracee: Tracee, operand: Operand, place: Place, opens: bool) -> str:
        view, name, use = self._view, place.name, operand.use
        if use == syscalls.REMOVE:  # Before the evidence of a failed write is gone.
            is_temporary = place.kind == "f" and self.temporaries.holds(name)
            with suppress(FileNotFoundError):
                view.sandbox.check_room(os.path.dirname(name) if is_temporary else None)
        if view.is_own(name):
            return view.in_sandbox(name)
        if self._walker.is_bytecode_cache(name):
            return _NOWHERE
        if not place.is_reached or (use == syscalls.REMOVE and place.kind == ABSENT):
            return _NOWHERE if place.kind == ABSENT else view.path_of(name)
        if use == syscalls.CREATE and place.kind != ABSENT:
            if place.kind != "o" and not os.path.lexists(view.path_of(name)):
                raise Discard(f'"{name}" was removed during the early run')
            return view.path_of(name)  # The kernel answers that it exists.
        if use == syscalls.UNNAMED:
            return view.for_reading(name, place.kind)
        if _is_denied(view.path_of(name), place.kind, opens):
            return view.path_of(name)  # Tools try to write a cache or a database, and go on.
        if name.startswith("/") and not view.is_input(name):
            if self.temporaries.holds(name) or self.temporaries.take(name, use == syscalls.CREATE):
                return name
            if use != syscalls.REMOVE and self._is_sink(tracee, name):
                return name
        return view.for_writing(name, place.kind, keeps_content=use != syscalls.OVERWRITE)

    def _is_private(self, name: str) -> bool:
        """Reading a FIFO takes its data away, unless it is the tool's own."""
        if self._view.is_own(name) or self._walker.is_unwatched(name):
            return True
        try:
            return not stat.S_ISFIFO(os.lstat(self._view.path_of(name)).st_mode)
        except OSError:
            return True  # The tool will be refused as well.

    def _runs_by_any_path(self, place: Place) -> bool:
        """A script would find the replaced path in $0, and a new program finds its own files."""
        if place.kind != "f" or not place.is_reached:
            return True
        if self._view.is_own(place.name):
            return False
        with open(self._view.path_of(place.name), "rb", buffering=0) as program:
            return program.read(4) == b"\x7fELF"

    def _enter_open_directory(self, tracee: Tracee) -> None:
        """find and Java return to their directory this way, and what they opened is its mirror."""
        path = tracee.link(f"fd/{tracee.descriptor(0)}")
        if not path or (seen := self._walker.as_seen(path)) == path:
            return
        if os.path.isdir(path) and not self._view.is_own(self._view.name_of(seen)):
            tracee.replace_paths({0: seen}, call="chdir")

    def _lock(self, path: str | None, call: str) -> None:
        """A producer that waited for the lock would wait for a tool that waits for it."""
        if not path or not path.startswith("/") or path.endswith(" (deleted)"):
            return
        if self.temporaries.holds(path):
            is_shared = not self.temporaries.is_private(path)
        else:  # With fcntl, a file that is not open for writing takes only a shared lock.
            is_shared = call == "flock" and not path.startswith(f"{self._view.sandbox.path}/")
        if is_shared:
            raise Discard(f'the tool would lock "{path}", which other tasks may need')

    def _bind(self, tracee: Tracee) -> None:
        """A socket's path cannot be replaced, so it must lead to a temporary file by itself."""
        path = guards.local_address(tracee, *tracee.arguments[1:3])
        if path and path[0] != "\0":
            base = "/" if path[0] == "/" else tracee.link("cwd") or "/"
            place = self._walker.walk(tracee.tid, base, path, follows=False)
            if place.detoured or not (
                self.temporaries.holds(place.name) or self.temporaries.take(place.name, True)
            ):
                raise Discard(f'the tool would make the socket "{path}", which is not temporary')

    def _is_sink(self, tracee: Tracee, path: str) -> bool:
        """A device such as /dev/null, or the tool's own pipes and settings in /proc."""
        parts = path.split("/")
        if parts[1] == "proc" and len(parts) > 3:
            with suppress(OSError):
                self._uses_as_file(os.readlink(path))  # Opened again, it has a new position.
            return parts[2] == str(tracee.tid) or os.path.exists(
                f"/proc/{tracee.tid}/task/{parts[2]}"
            )
        with suppress(OSError):
            return parts[1] == "dev" and stat.S_ISCHR(os.stat(path).st_mode)
        return False

    def _uses_as_file(self, path: str | None) -> None:
        if path in (self._view.sandbox.stdout, self._view.sandbox.stderr):
            self.need_files.add(path)

    def _change_open_file(self, path: str | None) -> None:
        if not path or not path.startswith("/") or path.endswith(" (deleted)"):
            return
        name = self._view.name_of(self._walker.as_seen(path))
        is_own = self._view.is_own(name) and path == self._view.in_sandbox(name)
        if not is_own and not self.temporaries.holds(name):
            raise Discard(f'the tool would change "{name or "."}", which is not its own')

    def _listing(self, tracee: Tracee) -> None:
        path = tracee.link(f"fd/{tracee.descriptor(0)}")
        if not path or not path.startswith("/") or path.endswith(" (deleted)"):
            return
        name = self._view.name_of(self._walker.as_seen(path))
        if not self._walker.is_unwatched(name):
            self._view.list(name, tracee.tid, self._opened_to_import.get(name, False))

    def _correct_answer(self, tracee: Tracee, answer: str | None, buffer: int, ends: bytes) -> None:
        """Where the kernel will name a place in the sandbox, name the real one instead."""
        self._view.job.note_path(tracee.tid, answer or "", "")
        if not answer or (seen := self._walker.as_seen(answer)) == answer:
            return
        address, size = tracee.arguments[buffer : buffer + 2]
        content = os.fsencode(seen) + ends

        def correct() -> None:
            if len(content) <= size:
                tracee.write(address, content)
                tracee.set_result(len(content))
            elif not ends:
                tracee.write(address, content[:size])
                tracee.set_result(size)
            else:
                tracee.set_result(-34)  # ERANGE

        tracee.on_return.append(correct)
