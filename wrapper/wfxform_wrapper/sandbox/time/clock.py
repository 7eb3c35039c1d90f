"""The tool's clocks, and the calls and instructions that read them."""

from __future__ import annotations

import errno
import struct
import time
from bisect import bisect_right
from collections.abc import Collection
from contextlib import suppress

from wfxform_wrapper import linux
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.sandbox.time import vdso
from wfxform_wrapper.tracer.numbers import MACHINE
from wfxform_wrapper.tracer.seccomp import Exemptions, argument_in
from wfxform_wrapper.tracer.tracee import RAX, RCX, RDX, RIP, Gone, Tracee

SECOND = 1_000_000_000
WALL, MONOTONIC = 0, 1
# Each clock that goes on by itself, and the one that is read in its place. The others count CPU
# time. A coarse clock would step back by a tick when the length of a hold is taken off.
_READ_AS = {0: 0, 1: 1, 4: 4, 5: 0, 6: 1, 7: 7, 8: 0, 9: 7, 11: 11}
_DATES = (0, 5, 8, 11)

CALLS = frozenset(("clock_gettime", "gettimeofday", "time", "times", "sysinfo"))
EXEMPTIONS: dict[str, Exemptions] = {"clock_gettime": argument_in(5, [vdso.MARK])}

_SET_TSC, _TSC_FAULTS, _SENT_BY_KERNEL = 26, 2, 0x80
_RDTSC, _RDTSCP = b"\x0f\x31", b"\x0f\x01\xf9"
# Each costs a stop. Beyond this many, a plain run is likely to be the quicker one.
_MAX_CYCLE_READS = 200_000
_TICKS_PER_S = 100


def trap_cycle_counter() -> None:
    """For the process that becomes the tool."""
    if MACHINE == "x86_64":
        linux.prctl(_SET_TSC, _TSC_FAULTS)


class Clock:
    def __init__(self, lead_s: float) -> None:
        now = time.time_ns()
        # Archivers round times down to a second, which must not put them before the start.
        self.began_ns = (now // SECOND + int(lead_s) + 1) * SECOND if lead_s else now
        self.lead_ns = self.began_ns - now
        self._held_ns = 0
        self._first_ns = time.monotonic_ns()
        self._holds: list[tuple[int, int, int]] = []
        """When each began and ended on the real wall clock, and the time held before it."""
        self._paused_at = (0, 0)
        self._generation = 0
        self._unstoppable = ""
        self._cycle_reads = 0
        self._cycles_per_ns = 0.0

    @property
    def ran_s(self) -> float:
        return (self.now_ns() - self._first_ns) / SECOND

    def goes_by_itself(self, clock: int) -> bool:
        return clock in _READ_AS

    def offset_ns(self, clock: int) -> int:
        return self.lead_ns * (clock in _DATES) - self._held_ns if clock in _READ_AS else 0

    def now_ns(self, clock: int = MONOTONIC) -> int:
        return time.clock_gettime_ns(_READ_AS[clock]) + self.offset_ns(clock)

    def date_of(self, real_ns: int) -> int:
        """What the tool's wall clock showed at a real moment."""
        past = bisect_right(self._holds, (real_ns,))
        if not past:
            return real_ns + self.lead_ns
        began, ended, held_before = self._holds[past - 1]
        return began + max(real_ns - ended, 0) - held_before + self.lead_ns

    def pause(self, tracees: Collection[Tracee]) -> None:
        self._generation += 1
        self.refuse_after_hold(self._unstoppable)
        for tracee in tracees:
            with suppress(Gone):
                vdso.publish(tracee, self._generation)
        self._paused_at = time.time_ns(), time.monotonic_ns()

    def resume(self, tracees: Collection[Tracee]) -> None:
        began, held_ns = self._paused_at[0], time.monotonic_ns() - self._paused_at[1]
        self._holds.append((began, began + held_ns, self._held_ns))
        self._held_ns += held_ns
        self._generation += 1
        offsets = self._offsets()
        for tracee in tracees:
            with suppress(Gone):
                vdso.publish(tracee, self._generation, offsets)

    def refuse_after_hold(self, use: str) -> None:
        """The tool uses a clock that cannot be stopped. That is fine if it is never held."""
        self._unstoppable = use
        if use and self._generation:
            raise Discard(f"the tool {use}, which would show that it waited for an input")

    def on_start(self, tracee: Tracee) -> None:
        if self._generation:  # It may be a copy of its parent from before the last hold.
            vdso.publish(tracee, self._generation, self._offsets())

    def on_exec(self, tracee: Tracee) -> None:
        vdso.install(tracee, self._generation, self._offsets())

    def on_call(self, tracee: Tracee, name: str) -> None:
        first, second = tracee.arguments[:2]
        if name == "clock_gettime":
            if (clock := tracee.descriptor(0)) in _READ_AS:
                _answer(tracee, second, struct.pack("2q", *divmod(self.now_ns(clock), SECOND)))
        elif name == "gettimeofday":
            if second:
                tracee.write(second, bytes(8))
            if first:
                now = struct.pack("2q", *divmod(self.now_ns(WALL) // 1000, 1_000_000))
                _answer(tracee, first, now)
        elif name == "time":
            seconds = self.now_ns(WALL) // SECOND
            if first:
                tracee.write(first, struct.pack("q", seconds))
            tracee.answer(seconds)
        else:
            tracee.on_return.append(lambda: self._set_uptime(tracee, name, first))

    def reads_cycles(self, tracee: Tracee) -> bool:
        """At a SIGSEGV: if it came from `rdtsc`, give the thread a count and let it go on."""
        if MACHINE != "x86_64" or tracee.signal_origin()[0] != _SENT_BY_KERNEL:
            return False
        tracee.load_registers()
        registers = tracee.registers
        code = tracee.read(registers[RIP], 3)
        if code == _RDTSCP:
            registers[RCX] = 0
        elif not code.startswith(_RDTSC):
            return False
        self._cycle_reads += 1
        if self._cycle_reads > _MAX_CYCLE_READS:
            raise Discard("the tool reads the processor's cycle counter too often to be held")
        self._cycles_per_ns = self._cycles_per_ns or _counter_ghz()
        registers[RDX], registers[RAX] = divmod(int(self.now_ns() * self._cycles_per_ns), 1 << 32)
        registers[RIP] += 2 + (code == _RDTSCP)
        tracee.store()
        return True

    def _set_uptime(self, tracee: Tracee, name: str, address: int) -> None:
        uptime_ns = self.now_ns(time.CLOCK_BOOTTIME)
        if name == "times" and tracee.result != -errno.EFAULT:
            tracee.set_result(uptime_ns * _TICKS_PER_S // SECOND)  # Its origin is arbitrary.
        elif not tracee.result:
            tracee.write(address, struct.pack("q", -(-uptime_ns // SECOND)))

    def _offsets(self) -> bytes:
        return vdso.offsets((_READ_AS.get(n, n), self.offset_ns(n)) for n in range(vdso.CLOCKS))


def _answer(tracee: Tracee, address: int, content: bytes) -> None:
    is_mapped = len(tracee.read(address, len(content))) == len(content)
    if is_mapped:
        tracee.write(address, content)
    tracee.answer(0 if is_mapped else -errno.EFAULT)


def _counter_ghz() -> float:
    """The kernel gives the counter's rate as half of the BogoMIPS."""
    with open("/proc/cpuinfo", "rb", buffering=0) as processors:
        _, found, rest = processors.read(8192).partition(b"\nbogomips")
    return float(rest.split()[1]) / 2000 if found else 1.0
