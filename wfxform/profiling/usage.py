"""CPU, memory and I/O of a process tree, through psutil."""

import resource
import subprocess
import sys
import threading
import timeit
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import psutil

from wfxform.model.profile import Usage

_SAMPLE_EVERY_S = 0.1
_START_AT_SPEED_ONE_S = 0.012


def measure_machine_speed() -> float:
    """By the CPU time of the cheapest of a few starts of Python, so a busy moment does not count.

    A loop would not do: its time depends on how Python was built far more than the wrapper's does.
    """
    command = [sys.executable, "-I", "-S", "-c", ""]
    start = partial(subprocess.run, command, capture_output=True, timeout=600)
    starts_s = timeit.repeat(start, timer=_children_cpu_s, number=1, repeat=5)
    start_s = min(filter(None, starts_s), default=_START_AT_SPEED_ONE_S)  # A clock may be coarse.
    return min(100.0, max(0.01, round(_START_AT_SPEED_ONE_S / start_s, 2)))


def _children_cpu_s() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


class UsageMeter:
    def __init__(self) -> None:
        self._root = 0
        self._peak_of_tree_bytes = 0
        self._peak_of_one_bytes = 0
        self._moved_bytes = (0, 0)
        self._ended_cpu_s = 0.0
        self._done = threading.Event()

    def watch(self, root: int, threads: Callable[[], Iterable[int]]) -> None:
        self._root = root
        threading.Thread(target=self._sample, args=[threads], daemon=True).start()

    def on_exit(self, tid: int) -> None:
        """The last look at a process. Its I/O counts include the children that it waited for."""
        # psutil does not give the high-water mark, and samples can miss a short peak.
        with open(f"/proc/{tid}/status", "rb") as status:
            for line in status:
                if line.startswith(b"VmHWM:"):
                    peak_bytes = 1024 * int(line.split()[1])
                    self._peak_of_one_bytes = max(self._peak_of_one_bytes, peak_bytes)
        with suppress(OSError), open(f"/proc/{tid}/schedstat", "rb") as scheduled:
            self._ended_cpu_s += int(scheduled.read().split()[0]) / 1e9
        if tid == self._root:
            with suppress(psutil.Error, AttributeError):  # Kernels can lack I/O accounting.
                counters = psutil.Process(tid).io_counters()
                self._moved_bytes = counters.read_chars, counters.write_chars

    def total(self, runtime_s: float) -> Usage:
        self._done.set()
        # The kernel's total lacks every child that its parent did not wait for, as mDiffFit's.
        cpu_s = max(_children_cpu_s(), self._ended_cpu_s)
        peak_bytes = max(self._peak_of_tree_bytes, self._peak_of_one_bytes)
        speed = measure_machine_speed()
        return Usage(round(runtime_s, 6), round(cpu_s, 3), peak_bytes, *self._moved_bytes, speed)

    def _sample(self, threads: Callable[[], Iterable[int]]) -> None:
        while not self._done.wait(_SAMPLE_EVERY_S):
            total = 0
            for pid in filter(psutil.pid_exists, threads()):  # False for all but a leader.
                with suppress(psutil.Error):
                    total += psutil.Process(pid).memory_info().rss
            self._peak_of_tree_bytes = max(self._peak_of_tree_bytes, total)
