"""Calls that wait with a time limit, which runs on the tool's clock and not on the kernel's.

A limit given as a date is converted. A wait that the kernel ends too soon, since a hold used up
its time, is made again for the rest, and the tool sees one call.
"""

from __future__ import annotations

import errno
import struct

from wfxform_wrapper.sandbox.time.clock import MONOTONIC, SECOND, WALL, Clock
from wfxform_wrapper.tracer.seccomp import (
    Exemptions,
    argument_in,
    argument_is_not,
    argument_is_zero,
)
from wfxform_wrapper.tracer.tracee import Tracee

# A limit is a number of milliseconds, or the address of seconds and micro- or nanoseconds.
_MS, _US, _NS = 1_000_000, 1000, 1
# The limit's position and unit, the result when it runs out, and where the rest is reported.
_LIMITS: dict[str, tuple[int, int, int, int | None]] = {
    "nanosleep": (0, _NS, 0, 1),
    "clock_nanosleep": (2, _NS, 0, 3),
    "poll": (2, _MS, 0, None),
    "ppoll": (2, _NS, 0, 2),
    "select": (4, _US, 0, 4),
    "pselect6": (4, _NS, 0, 4),
    "epoll_wait": (3, _MS, 0, None),
    "epoll_pwait": (3, _MS, 0, None),
    "epoll_pwait2": (3, _NS, 0, None),
    "rt_sigtimedwait": (2, _NS, -errno.EAGAIN, None),
    "futex": (3, _NS, -errno.ETIMEDOUT, None),
}
_FUTEX_WAIT, _FUTEX_LOCK_PI, _FUTEX_OPERATION, _FUTEX_BY_WALL = 0, 6, 0x7F, 0x100
_FUTEX_WAITS = (_FUTEX_WAIT, _FUTEX_LOCK_PI, 9, 11, 13)
_GOES_ON_AS_RESTART_SYSCALL = -516
_SIGN = 1 << 31
_FOREVER_NS = 1 << 62

CALLS = frozenset((*_LIMITS, "restart_syscall"))
EXEMPTIONS: dict[str, Exemptions] = {
    name: [*argument_in(at, [0]), *argument_in(at, [_SIGN], _SIGN)]
    if unit == _MS
    else [argument_is_zero(at)]
    for name, (at, unit, _, _) in _LIMITS.items()
}
EXEMPTIONS["futex"] = [
    *EXEMPTIONS["futex"],
    [argument_is_not(1, wait, _FUTEX_OPERATION) for wait in _FUTEX_WAITS],
]


class _Wait:
    def __init__(self, tracee: Tracee, name: str, clock: int, is_date: bool, ends_ns: int) -> None:
        self.name = name
        self.clock = clock
        self.is_date = is_date
        self.ends_ns = ends_ns
        self.registers = tracee.registers[:]
        self.arguments = tracee.arguments
        self.is_repeated = False
        # select clears its sets of descriptors when it runs out of time.
        sets = tracee.arguments[1:4] if "select" in name else ()
        size = (min(max(tracee.descriptor(0), 0), 1 << 20) + 63) // 64 * 8
        self.sets = [(address, tracee.read(address, size)) for address in sets if address]


class TimedWaits:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._unfinished: dict[tuple[int, int], _Wait] = {}
        """By thread and stack pointer, since a signal's handler may wait in between."""

    def on_call(self, tracee: Tracee, name: str) -> None:
        key = tracee.tid, tracee.stack_pointer
        wait = self._unfinished.get(key)
        if name != "restart_syscall":
            if not (wait and wait.is_repeated and wait.arguments == tracee.arguments):
                wait = self._begin(tracee, name)
            if wait and (wait.is_repeated or wait.is_date):
                self._set_limit(tracee, wait)
        self._unfinished.pop(key, None)
        if wait:
            offset_ns = self._clock.offset_ns(MONOTONIC)
            tracee.on_return.append(lambda: self._on_return(tracee, key, wait, offset_ns))

    def _begin(self, tracee: Tracee, name: str) -> _Wait | None:
        """None if no hold can matter: the call does not wait, or fails, or counts CPU time."""
        at, unit, _, _ = _LIMITS[name]
        clock, is_date = MONOTONIC, False
        if name == "clock_nanosleep":
            clock, is_date = tracee.descriptor(0), bool(tracee.arguments[1] & 1)
        elif name == "futex":
            operation = tracee.arguments[1] & _FUTEX_OPERATION
            is_date = operation != _FUTEX_WAIT
            if tracee.arguments[1] & _FUTEX_BY_WALL or operation == _FUTEX_LOCK_PI:
                clock = WALL
        if unit == _MS:
            limit_ns = tracee.descriptor(at) * _MS
        else:
            seconds, part = tracee.unpack("2q", tracee.arguments[at])
            limit_ns = seconds * SECOND + part * unit if 0 <= part * unit < SECOND else 0
        if not 0 < limit_ns < _FOREVER_NS or not self._clock.goes_by_itself(clock):
            return None
        ends_ns = limit_ns if is_date else self._clock.now_ns(clock) + limit_ns
        return _Wait(tracee, name, clock, is_date, ends_ns)

    def _set_limit(self, tracee: Tracee, wait: _Wait) -> None:
        at, unit, _, _ = _LIMITS[wait.name]
        if wait.is_date:
            limit_ns = max(wait.ends_ns - self._clock.offset_ns(wait.clock), 0)
        else:
            limit_ns = self._rest_ns(wait)
        tracee.replace({at: -(-limit_ns // _MS) if unit == _MS else _packed(limit_ns, unit)})

    def _on_return(self, tracee: Tracee, key: tuple[int, int], wait: _Wait, offset_ns: int) -> None:
        at, unit, ran_out, rest_at = _LIMITS[wait.name]
        result = tracee.result
        if result == ran_out and self._rest_ns(wait):
            for address, descriptors in wait.sets:
                tracee.write(address, descriptors)
            wait.is_repeated = True
            self._unfinished[key] = wait
            tracee.repeat(wait.registers)
            return
        is_skewed = wait.is_repeated or offset_ns != self._clock.offset_ns(MONOTONIC)
        reports_rest = not wait.is_date and (rest_at == at or result < 0)
        if is_skewed and reports_rest and rest_at is not None and wait.arguments[rest_at]:
            tracee.write(wait.arguments[rest_at], _packed(self._rest_ns(wait), unit))
        if result == _GOES_ON_AS_RESTART_SYSCALL:
            wait.is_repeated = False
            self._unfinished[key] = wait

    def _rest_ns(self, wait: _Wait) -> int:
        return max(wait.ends_ns - self._clock.now_ns(wait.clock), 0)


def _packed(limit_ns: int, unit: int) -> bytes:
    return struct.pack("2q", *divmod(-(-limit_ns // unit), SECOND // unit))
