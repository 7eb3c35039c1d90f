"""Keep the times of files in the order of a plain run: every input, then the tool's own files.

The kernel stamps what the tool writes with the real time. The tool is shown the date on its own
clock instead, and the commit stamps its files once more, in the same order.
"""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from wfxform_wrapper.errors import Discard, Outdated
from wfxform_wrapper.sandbox.time.clock import SECOND, WALL, Clock

ACCESSED, MODIFIED, CHANGED = range(3)


class FileTimes:
    def __init__(self, clock: Clock, new_directory: str) -> None:
        self._clock = clock
        skew_ns = os.stat(new_directory).st_mtime_ns - time.time_ns()
        self.skew_ns = skew_ns if abs(skew_ns) > SECOND else 0
        """How far a file server's clock is ahead of this node's."""
        self._chosen: dict[tuple[int, int], int] = {}
        """By inode and kind, the times that the tool has set to a value of its choice."""

    def check_input(self, name: str, path: str) -> None:
        for stamp in _stamps_behind(path):
            stamp -= self.skew_ns
            if stamp <= time.time_ns() + SECOND:
                if stamp > self._clock.began_ns:
                    raise Outdated
            elif stamp <= self._clock.now_ns(WALL):
                raise Discard(f'the input "{name}" is dated a few seconds into the future')

    def note_chosen(self, status: os.stat_result, kinds: Iterable[int]) -> None:
        for kind in kinds:
            self._chosen[status.st_ino, kind] = (status.st_atime_ns, status.st_mtime_ns)[kind]

    def shown(self, inode: int, kind: int, stamp: int) -> int:
        """A time of one of the tool's own files, as the tool sees it."""
        if self._chosen.get((inode, kind)) == stamp:
            return stamp
        return self._clock.date_of(stamp - self.skew_ns) + self.skew_ns

    def ranks(self, files: dict[str, os.stat_result]) -> Iterator[tuple[str, list[int]]]:
        """For each file, how many steps before the commit it was last accessed and modified.

        0 stands for a date from before or after the run, which stays as the tool has set it.
        """
        first = min(self._clock.began_ns, time.time_ns()) + min(self.skew_ns, 0)
        last = self._clock.now_ns(WALL) + max(self.skew_ns, 0)
        dates: dict[str, list[int]] = {}
        for name, status in files.items():
            for kind, stamp in enumerate((status.st_atime_ns, status.st_mtime_ns)):
                date = self.shown(status.st_ino, kind, stamp)
                stays = (
                    self._chosen.get((status.st_ino, kind)) == stamp and not first <= date <= last
                )
                dates.setdefault(name, []).append(0 if stays else date)
        latest_first = sorted(
            {date for pair in dates.values() for date in pair} - {0}, reverse=True
        )
        steps = {0: 0} | {date: step for step, date in enumerate(latest_first, 1)}
        for name in sorted(dates, key=lambda name: files[name].st_ctime_ns):
            yield name, [steps[date] for date in dates[name]]


def _stamps_behind(path: str) -> Iterator[int]:
    with suppress(OSError):
        status = os.lstat(path)
        yield from (status.st_mtime_ns, status.st_ctime_ns)
        if stat.S_ISLNK(status.st_mode):
            status = os.stat(path)
            yield from (status.st_mtime_ns, status.st_ctime_ns)
        if stat.S_ISDIR(status.st_mode):
            for directory, folders, files in os.walk(path):
                for name in (*folders, *files):
                    status = os.lstat(f"{directory}/{name}")
                    yield from (status.st_mtime_ns, status.st_ctime_ns)
