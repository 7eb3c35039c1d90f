"""Have the reader of a stream step aside before its producer runs out of memory or disk space."""

from __future__ import annotations

import os
import time

from wfxform_wrapper.errors import Discard

_MIN_FREE_MEMORY = 0.02
# Several looks, and the time to remove the reader's files.
_WARNING_S = 3.0


class Headroom:
    def __init__(self, sandbox_path: str) -> None:
        self._path = sandbox_path
        self._last_look = 0.0, 0

    def check(self) -> None:
        """Raises Discard."""
        with open("/proc/meminfo", "rb", buffering=0) as facts:
            total, _, available = map(int, facts.read(256).split()[1:9:3])
        if available < total * _MIN_FREE_MEMORY:
            raise Discard("the node has little memory left, and the producer may need it")
        then, had = self._last_look
        disk = os.statvfs(self._path)
        free = disk.f_frsize * (disk.f_bavail if os.geteuid() else disk.f_bfree)
        self._last_look = (now := time.monotonic()), free
        if free * (now - then) < (had - free) * _WARNING_S:
            raise Discard("the disk will soon be full, and the producer may need the room")
