"""Whether this machine's cores are in use. A full executor may well be waiting for disks."""

import os
import time

import psutil

# The kernel counts in hundredths of a second.
_LEAST_WINDOW_S = 0.2


class CpuLoad:
    def __init__(self) -> None:
        self._since_s, self._idle_s = time.monotonic(), _idle_s()
        self._is_full = True

    def is_full(self) -> bool:
        """Less than half a core has been idle since the last answer."""
        if (window_s := time.monotonic() - self._since_s) >= _LEAST_WINDOW_S:
            before_s, self._idle_s = self._idle_s, _idle_s()
            self._since_s += window_s
            self._is_full = self._idle_s - before_s < window_s / 2
        return self._is_full


def _idle_s() -> float:
    own, cores = os.sched_getaffinity(0), enumerate(psutil.cpu_times(percpu=True))
    return sum(times.idle + times.iowait for core, times in cores if core in own)
