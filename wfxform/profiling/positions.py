"""Sample how far a command has read and written its open files. It is not stopped for that."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from wfxform.profiling.byte_counts import position_and_flags
from wfxform.profiling.recording import FileEvents

_SHORTEST_PAUSE_S = 0.005
_SHARE_OF_ELAPSED, _SHARE_OF_A_CORE = 0.02, 0.03


class PositionSampler:
    def __init__(
        self,
        files: Mapping[str, FileEvents],
        threads: Callable[[], Iterable[int]],
        now_s: Callable[[], float],
    ) -> None:
        self._files, self._threads, self._now_s = files, threads, now_s
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._done.set()
        self._thread.join()

    def _sample(self) -> None:
        pause_s = _SHORTEST_PAUSE_S
        while not self._done.wait(pause_s):
            began_s, now_s = time.thread_time(), self._now_s()
            reached: dict[str, int] = {}
            for tid in self._threads():
                with suppress(OSError, ValueError):
                    for path, position in self._positions(tid):
                        reached[path] = max(reached.get(path, 0), position)
            for path, position in reached.items():
                self._files[path].positions.append((now_s, position))
            cost_s = time.thread_time() - began_s
            pause_s = max(_SHORTEST_PAUSE_S, now_s * _SHARE_OF_ELAPSED, cost_s / _SHARE_OF_A_CORE)

    def _positions(self, tid: int) -> Iterable[tuple[str, int]]:
        for fd in os.listdir(f"/proc/{tid}/fd"):
            if (path := os.readlink(link := f"/proc/{tid}/fd/{fd}")) in self._files:
                position, flags = position_and_flags(tid, int(fd))
                yield path, os.stat(link).st_size if flags & os.O_ACCMODE else position
