"""Alarms and POSIX timers. The kernel never arms them: the gate sends their signals when due."""

from __future__ import annotations

import ctypes
import os
import signal
import struct
from collections.abc import Container

from wfxform_wrapper import linux, processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.sandbox.time.clock import SECOND, Clock
from wfxform_wrapper.tracer.numbers import NUMBERS
from wfxform_wrapper.tracer.seccomp import Exemptions, argument_is_not
from wfxform_wrapper.tracer.tracee import Tracee

_ALARM = -1
"""Stands for a process's one interval timer, among the ids of its POSIX timers."""
_SIGEV_SIGNAL, _SIGEV_NONE, _SIGEV_THREAD_ID, _SI_TIMER = 0, 1, 4, -2
_SOL_SOCKET, _SOCKET_TIMEOUTS = 1, (20, 21, 66, 67)

CALLS = frozenset(
    "alarm setitimer getitimer timer_create timer_settime timer_gettime timer_delete "
    "timerfd_settime setsockopt".split()
)
EXEMPTIONS: dict[str, Exemptions] = {
    # The other interval timers count CPU time.
    **{name: [[argument_is_not(0, signal.ITIMER_REAL)]] for name in ("setitimer", "getitimer")},
    "setsockopt": [
        [argument_is_not(1, _SOL_SOCKET)],
        [argument_is_not(2, option) for option in _SOCKET_TIMEOUTS],
    ],
}


class _Timer:
    def __init__(self, clock: int, number: int, value: int = 0, thread: int = 0) -> None:
        self.clock = clock
        self.number = number
        """Its signal, or 0."""
        self.value = value
        self.thread = thread
        self.interval_ns = 0


class Timers:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._timers: dict[tuple[int, int], _Timer] = {}
        """By process and id."""
        self._due_ns: dict[tuple[int, int], int] = {}

    def fire(self, alive: Container[int]) -> float | None:
        """Send the signals that are due. Returns the seconds until the next one."""
        if not self._due_ns:
            return None
        now = self._clock.now_ns()
        for key, due_ns in list(self._due_ns.items()):
            timer = self._timers[key]
            if key[0] not in alive:
                del self._due_ns[key]
            elif due_ns <= now:
                _send(*key, timer)
                if timer.interval_ns:
                    self._due_ns[key] = now + timer.interval_ns - (now - due_ns) % timer.interval_ns
                else:
                    del self._due_ns[key]
        return (min(self._due_ns.values()) - now) / SECOND if self._due_ns else None

    def on_exec(self, pid: int) -> None:
        for key in [key for key in self._timers if key[0] == pid and key[1] != _ALARM]:
            self._forget(key)

    def on_call(self, tracee: Tracee, name: str) -> None:
        arguments = tracee.arguments
        if name == "setsockopt":
            self._clock.refuse_after_hold("sets a time limit on a socket")
        elif name == "timerfd_settime":
            if arguments[1] & 1:
                raise Discard("the tool would set a timerfd to a date, on the kernel's clock")
            self._clock.refuse_after_hold("uses a timerfd")
        elif name == "timer_create":
            self._create(tracee)
        elif name.startswith("timer_"):
            key = processes.leader_of(tracee.tid), tracee.descriptor(0)
            if key not in self._timers:
                return
            if name == "timer_delete":
                self._forget(key)
            elif name == "timer_gettime":
                self._exchange(tracee, key, 1, None, arguments[1])
            else:
                self._exchange(tracee, key, 1, arguments[2], arguments[3], bool(arguments[1] & 1))
        else:
            key = processes.leader_of(tracee.tid), _ALARM
            self._timers.setdefault(key, _Timer(0, signal.SIGALRM))
            if name == "alarm":
                rest_ns = self._rest_ns(key)
                self._arm(key, (arguments[0] & 0xFFFFFFFF) * SECOND, 0)
                tracee.answer(max(round(rest_ns / SECOND), 1) if rest_ns else 0)
            elif name == "getitimer":
                self._exchange(tracee, key, 1000, None, arguments[1])
            else:
                self._exchange(tracee, key, 1000, arguments[1], arguments[2])

    def _create(self, tracee: Tracee) -> None:
        clock, (_, event, id_at) = tracee.descriptor(0), tracee.arguments[:3]
        value, number, kind, thread = (
            tracee.unpack("q3i", event) if event else (0, signal.SIGALRM, _SIGEV_SIGNAL, 0)
        )
        timer = _Timer(
            clock, number * (kind != _SIGEV_NONE), value, thread * (kind == _SIGEV_THREAD_ID)
        )

        def created() -> None:
            if not tracee.result:
                self._timers[processes.leader_of(tracee.tid), tracee.unpack("i", id_at)[0]] = timer

        if self._clock.goes_by_itself(clock):
            tracee.on_return.append(created)

    def _exchange(
        self,
        tracee: Tracee,
        key: tuple[int, int],
        unit_ns: int,
        new_at: int | None,
        old_at: int,
        is_date: bool = False,
    ) -> None:
        """Both addresses hold an interval and then a value, each as seconds and a part."""
        timer = self._timers[key]
        old = [divmod(ns, SECOND) for ns in (timer.interval_ns, self._rest_ns(key))]
        if new_at is not None:
            new = tracee.unpack("4q", new_at)
            if min(new) < 0 or max(new[1::2]) * unit_ns >= SECOND:
                return  # The kernel refuses it.
            interval_ns, value_ns = (new[at] * SECOND + new[at + 1] * unit_ns for at in (0, 2))
            if is_date and value_ns:
                value_ns = max(value_ns - self._clock.now_ns(timer.clock), 1)
            self._arm(key, value_ns, interval_ns)
        if old_at:
            tracee.write(old_at, b"".join(struct.pack("2q", s, ns // unit_ns) for s, ns in old))
        tracee.answer(0)

    def _arm(self, key: tuple[int, int], value_ns: int, interval_ns: int) -> None:
        self._due_ns.pop(key, None)
        self._timers[key].interval_ns = interval_ns * bool(value_ns)
        if value_ns:
            self._due_ns[key] = self._clock.now_ns() + min(value_ns, 1 << 60)

    def _rest_ns(self, key: tuple[int, int]) -> int:
        return max(self._due_ns[key] - self._clock.now_ns(), 1000) if key in self._due_ns else 0

    def _forget(self, key: tuple[int, int]) -> None:
        del self._timers[key]
        self._due_ns.pop(key, None)


def _send(pid: int, timer_id: int, timer: _Timer) -> None:
    if timer_id == _ALARM:
        os.kill(pid, timer.number)
    elif timer.number:
        details = struct.pack("i4xi4xi4xq", timer.number, _SI_TIMER, timer_id, timer.value)
        call, target = "rt_sigqueueinfo", [pid]
        if timer.thread:
            call, target = "rt_tgsigqueueinfo", [pid, timer.thread]
        buffer = ctypes.create_string_buffer(details, 128)
        linux.syscall(NUMBERS[call], *target, timer.number, ctypes.addressof(buffer))
