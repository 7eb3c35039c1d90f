"""Put each event of the traced tool to the rule that it falls under."""

from __future__ import annotations

import os
import signal

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard, Pending
from wfxform_wrapper.sandbox import guards, open_files, socket_files
from wfxform_wrapper.sandbox.files import Files
from wfxform_wrapper.sandbox.time import clock, timed_waits, timers
from wfxform_wrapper.sandbox.view import View
from wfxform_wrapper.tracer import syscalls
from wfxform_wrapper.tracer.loop import Handler
from wfxform_wrapper.tracer.seccomp import argument_in, argument_is, argument_is_not
from wfxform_wrapper.tracer.tracee import Tracee

_SI_USER, _SI_QUEUE, _SI_TKILL = 0, -1, -6
_ENDING_SIGNALS = (signal.SIGALRM, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_FEW_STOPS, _MAX_SHARE_OF_STOPS = 2000, 0.2
_CHECKING = (open_files, clock, timed_waits, timers)
_CHECKED_FCNTLS = (*open_files.LOCK_COMMANDS, *open_files.DUPLICATING)
_FCNTL_EXEMPTIONS = [
    *argument_in(1, (each for each in guards.FCNTLS if each not in open_files.DUPLICATING)),
    *([argument_is(1, each), argument_is_not(0, 1)] for each in open_files.DUPLICATING),
]

CALLS = frozenset((*syscalls.PATH_CALLS, "fstat", *socket_files.CALLS)).union(
    *(module.CALLS for module in _CHECKING)
)
"""The calls that an early run may make, in some form, beyond those that `guards` allows."""


def is_checked(tracee: Tracee, name: str | None) -> bool:
    return name in CALLS or (name == "fcntl" and tracee.descriptor(1) in _CHECKED_FCNTLS)


class Rules(Handler):
    exemptions = (
        guards.EXEMPTIONS
        | {name: tests for module in _CHECKING for name, tests in module.EXEMPTIONS.items()}
        | {"fcntl": _FCNTL_EXEMPTIONS}
    )
    absent = guards.ABSENT

    def __init__(self, view: View) -> None:
        self.view = view
        self.threads: set[int] = set()
        """Every thread that the tool has had."""
        self.files = Files(view, self.threads)
        self.timers = timers.Timers(view.clock)
        self.held: tuple[Tracee, Pending] | None = None
        self._waits = timed_waits.TimedWaits(view.clock)
        self._sockets = socket_files.SocketFiles(view, self.files.walker)
        self._sent: set[int] = {signal.SIGPIPE, signal.SIGALRM}
        self._killed: set[int] = set()

    def on_call(self, tracee: Tracee, name: str | None) -> bool:
        if tracee.tid in self.files.open_files.new_copies:
            self.files.open_files.note_copy(tracee)
        try:
            if name and is_checked(tracee, name):
                self._check(tracee, name)
            else:
                guards.check(tracee, name, self.threads)
                if name in guards.SIGNALLING:
                    self._note_signal(tracee, name)
        except Pending as pending:
            self.held = tracee, pending
            return False
        return True

    def on_start(self, tracee: Tracee) -> None:
        self.threads.add(tracee.tid)
        self.view.clock.on_start(tracee)

    def on_exec(self, tracee: Tracee) -> None:
        self.view.clock.on_exec(tracee)
        self.timers.on_exec(tracee.tid)
        self.files.on_exec(tracee)

    def on_signal(self, tracee: Tracee, number: int) -> bool:
        if number == signal.SIGSEGV and self.view.clock.reads_cycles(tracee):
            return False
        if number in _ENDING_SIGNALS:
            self._check_time_limit()
        code, sender = tracee.signal_origin()
        is_sent = code in (_SI_USER, _SI_QUEUE, _SI_TKILL) and number != signal.SIGCONT
        if is_sent and sender not in self.threads and sender != os.getpid():
            raise Discard(f"the tool was sent signal {number} by another process")
        return True

    def on_child_killed(self, tid: int, number: int) -> None:
        """A pipeline ends with status 0 even if the kernel killed a part for want of memory."""
        if not (tid in self._killed if number == signal.SIGKILL else number in self._sent):
            raise Discard(f"a process of the tool was ended by signal {number}")

    def _check(self, tracee: Tracee, name: str) -> None:
        if name in syscalls.PATH_CALLS:
            self.files.on_call(tracee, name)
        elif name == "fstat":
            self.files.statuses.by_descriptor(tracee, name, f"fd/{tracee.descriptor(0)}")
        elif name in timed_waits.CALLS:
            self._waits.on_call(tracee, name)
        elif name in clock.CALLS:
            self.view.clock.on_call(tracee, name)
        elif name in timers.CALLS:
            self.timers.on_call(tracee, name)
        elif name in socket_files.CALLS:
            self._sockets.on_call(tracee, name)
        else:
            self.files.open_files.on_call(tracee, name)

    def _check_time_limit(self) -> None:
        """The tool's clock runs during a stop, so a tool with many may meet a limit too soon."""
        stops_s = 2 * self.stops_s  # Switching between the processes costs as much again.
        if self.stops > _FEW_STOPS and stops_s > _MAX_SHARE_OF_STOPS * self.view.clock.ran_s:
            raise Discard("the tool met a time limit of its own, and tracing had slowed it down")

    def _note_signal(self, tracee: Tracee, name: str) -> None:
        number = tracee.descriptor(guards.SIGNALLING[name])
        self._sent.add(number)
        if number == signal.SIGKILL:
            self._check_time_limit()
            for target in guards.targets(tracee, name):
                self._killed.update(processes.threads_of(target))
