"""The tracer's event loop, which the gates and the profiler share."""

from __future__ import annotations

import ctypes
import errno
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from wfxform_wrapper import linux, processes
from wfxform_wrapper.errors import Discard, Unavailable
from wfxform_wrapper.tracer import seccomp
from wfxform_wrapper.tracer.numbers import MACHINE, NUMBERS
from wfxform_wrapper.tracer.tracee import Gone, Postponed, Tracee, ptrace

_CONTINUE, _UNTIL_RETURN, _GET_MESSAGE = 7, 24, 0x4201
_SEIZE, _INTERRUPT, _LISTEN = 0x4206, 0x4207, 0x4208
_FORK, _VFORK, _CLONE, _EXEC, _EXIT, _SECCOMP, _GROUP_STOP = 1, 2, 3, 4, 6, 7, 128
_MARK_CALL_STOPS, _KILL_WITH_TRACER = 1, 1 << 20
_CALL_STOP = signal.SIGTRAP | 0x80
_WAITING = (_CALL_STOP, signal.SIGSEGV)
_ALL_THREADS = 0x40000000
_NAMES = {number: name for name, number in NUMBERS.items()}


class Handler:
    """What a user of the tracer overrides."""

    exemptions: Mapping[str, seccomp.Exemptions] = {}
    """Which calls go on without a stop."""
    absent: Collection[str] = ()
    sees_exits = False
    stops = 0
    stops_s = 0.0
    """The tracer counts the events here, and the time that it has spent on them."""

    def on_call(self, tracee: Tracee, name: str | None) -> bool:
        """Before the call takes effect; `name` is None for a foreign one. False holds it."""
        return True

    def on_start(self, tracee: Tracee) -> None:
        """Before a new thread or process runs."""

    def on_exec(self, tracee: Tracee) -> None:
        """After a new program is loaded."""

    def on_exit(self, tracee: Tracee) -> None:
        """While a thread that is ending still has its files; only with `sees_exits`."""

    def on_signal(self, tracee: Tracee, number: int) -> bool:
        """Whether to deliver the signal."""
        return True

    def on_child_killed(self, tid: int, number: int) -> None:
        """After a signal has ended any thread but the command's first."""


class Tracer:
    def __init__(
        self,
        handler: Handler,
        become_command: Callable[[], int],
        prepare: Callable[[], None] | None = None,
    ) -> None:
        """Starts the command. Raises Unavailable where ptrace or seccomp is not allowed.

        The command's process calls `prepare` before it is watched, and may fail with OSError.
        """
        if not NUMBERS or ctypes.sizeof(ctypes.c_long) != 8:
            raise Unavailable(f"the tracer does not support {MACHINE}")
        if tuple(map(int, os.uname().release.split("-")[0].split(".")[:2])) < (4, 8):
            raise Unavailable("the tracer needs Linux 4.8 or later")
        self._handler = handler
        self._message = ctypes.c_long()
        self._message_address = ctypes.addressof(self._message)
        self._stopped: deque[tuple[int, int]] = deque()
        """Stops that were collected while the command stood still."""
        self._awaits_signals = False
        self._interrupted: set[int] = set()
        self.tracees: dict[int, Tracee] = {}
        self.status: int | None = None
        """The command's exit status, or minus its signal, once it has ended."""
        self.pid = self._spawn(become_command, prepare)

    def step(self, limit_s: float | None = None) -> bool:
        """Handle one event. False if there is none within the limit, or nothing left to trace."""
        tid, status = self._stopped.popleft() if self._stopped else self._next_event(limit_s)
        if tid:
            began = time.monotonic()
            self._on_event(tid, status)
            self._handler.stops += 1
            self._handler.stops_s += time.monotonic() - began
        return bool(tid)

    def offer(self, tracee: Tracee) -> None:
        """Show the handler the call at which this thread is stopped, be it again."""
        with suppress(Gone):
            tracee.load_call()
            ptrace(_GET_MESSAGE, tracee.tid, 0, self._message_address)
            name = None if self._message.value == seccomp.FOREIGN else _NAMES.get(tracee.number)
            with suppress(Postponed):
                if not self._handler.on_call(tracee, name):
                    return
            self.resume(tracee)

    def resume(self, tracee: Tracee) -> None:
        ptrace(_UNTIL_RETURN if tracee.on_return else _CONTINUE, tracee.tid, 0, 0)

    def await_return(self, tracee: Tracee) -> None:
        """Handle this thread's next event before any other's."""
        event = next((event for event in self._stopped if event[0] == tracee.tid), None)
        if event:
            self._stopped.remove(event)
        if tracee.tid in self.tracees:
            self._on_event(*event or os.waitpid(tracee.tid, _ALL_THREADS))

    def running(self) -> list[int]:
        """The threads that would go on with no help from the tracer or from each other."""
        return [
            tid
            for tid, tracee in self.tracees.items()
            if not tracee.on_return and processes.is_running(tid)
        ]

    def stand_still(self) -> None:
        """Stop those threads. All stay where they are until the next `step`."""
        for tid in self.running():
            self._interrupted.add(tid)
            ptrace(_INTERRUPT, tid, 0, 0)
        while (event := self._next_event(0))[0]:
            # A signal may come from outside, so it is shown at once. SIGSEGV may ask the time.
            if os.WIFSTOPPED(event[1]) and (event[1] >> 8 in _WAITING or event[1] >> 16):
                self._stopped.append(event)
            else:
                self._on_event(*event)

    def _next_event(self, limit_s: float | None) -> tuple[int, int]:
        if limit_s:
            if not self._awaits_signals:  # From now on: the change costs as much as a stop.
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
                self._awaits_signals = True
            if (event := self._next_event(0))[0]:
                return event
            signal.sigtimedwait([signal.SIGCHLD], limit_s)
        try:
            return os.waitpid(-1, _ALL_THREADS if limit_s is None else _ALL_THREADS | os.WNOHANG)
        except ChildProcessError:
            self.tracees.clear()
            return 0, 0

    def _on_event(self, tid: int, status: int) -> None:
        if status & 0xFF != 0x7F:
            if tid in self.tracees:
                self.tracees.pop(tid).forget_memory()
            if tid == self.pid:
                self.status = os.waitstatus_to_exitcode(status)
            elif os.WIFSIGNALED(status):
                self._handler.on_child_killed(tid, os.WTERMSIG(status))
            return
        try:
            if not (tracee := self.tracees.get(tid)):
                tracee = self.tracees[tid] = Tracee(tid)
                self._handler.on_start(tracee)
            self._on_stop(tracee, status >> 16, status >> 8 & 0xFF)
        except Gone:
            self.tracees[tid].on_return.clear()

    def _on_stop(self, tracee: Tracee, event: int, number: int) -> None:
        if tracee.tid in self._interrupted:
            self._interrupted.remove(tracee.tid)
            if event == _GROUP_STOP:
                _check_interruption(tracee)
        if event == _SECCOMP:
            self.offer(tracee)
            return
        if event == _GROUP_STOP and number != signal.SIGTRAP:
            ptrace(_LISTEN, tracee.tid, 0, 0)
            return
        if number == _CALL_STOP:
            tracee.load_registers()
            while tracee.on_return:
                tracee.on_return.pop(0)()
        elif event == _EXEC:
            # The thread that made the call has taken over the leader's id.
            ptrace(_GET_MESSAGE, tracee.tid, 0, self._message_address)
            if self._message.value != tracee.tid and self._message.value in self.tracees:
                self.tracees.pop(self._message.value).forget_memory()
            tracee.forget_memory()
            self._handler.on_exec(tracee)
        elif event == _EXIT:
            self._handler.on_exit(tracee)
        is_signal = not event and number != _CALL_STOP
        delivered = number if is_signal and self._handler.on_signal(tracee, number) else 0
        ptrace(_CONTINUE, tracee.tid, 0, delivered)

    def _spawn(self, become_command: Callable[[], int], prepare: Callable[[], None] | None) -> int:
        program = seccomp.build(self._handler.exemptions, self._handler.absent)
        seized, tell_seized = os.pipe()
        refusal, tell_refusal = os.pipe()
        pid = os.fork()
        if not pid:
            status = 127
            try:
                os.close(tell_seized)
                signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
                if os.read(seized, 1):
                    try:
                        if prepare:
                            prepare()
                        seccomp.install(program)
                    except OSError as error:
                        os.write(tell_refusal, str(error.strerror).encode())
                    else:
                        os.write(tell_refusal, b"-")
                        status = become_command()
            finally:
                os._exit(status)
        os.close(seized)
        os.close(tell_refusal)
        events = (_FORK, _VFORK, _CLONE, _EXEC, _SECCOMP, *[_EXIT] * self._handler.sees_exits)
        options = _MARK_CALL_STOPS | _KILL_WITH_TRACER | sum(1 << event for event in events)
        try:
            linux.checked(ptrace(_SEIZE, pid, 0, options), "ptrace")
            os.write(tell_seized, b"!")
            if (answer := os.read(refusal, 200)) != b"-":
                raise OSError(0, answer.decode())
            os.close(os.open(f"/proc/{pid}/mem", os.O_RDWR))
        except OSError as error:
            os.kill(pid, signal.SIGKILL)
            while os.WIFSTOPPED(os.waitpid(pid, _ALL_THREADS)[1]):
                ptrace(_CONTINUE, pid, 0, 0)
            raise Unavailable(error.strerror) from error
        finally:
            os.close(tell_seized)
            os.close(refusal)
        self.tracees[pid] = Tracee(pid)
        return pid


def _check_interruption(tracee: Tracee) -> None:
    """The kernel resumes most calls that a stop cuts into. It ends a few, as a signal would."""
    number, arguments, result = tracee.last_result()
    name = _NAMES.get(number)
    if name in ("write", "sendto", "read"):
        is_cut = 0 < result < arguments[2]
        if name == "read":
            is_cut = is_cut and (tracee.link(f"fd/{tracee.descriptor(0)}") or "")[:5] == "/dev/"
    elif name == "writev":
        is_cut = 0 < result < sum(tracee.unpack(f"{2 * arguments[2]}Q", arguments[1])[1::2])
    else:
        is_cut = name in ("epoll_wait", "epoll_pwait", "rt_sigtimedwait") and result == -errno.EINTR
    if is_cut:
        raise Discard(f"pausing the tool cut short one of its calls ({name})")
