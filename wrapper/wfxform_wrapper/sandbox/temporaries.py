"""The temporary directories. New names directly in them are private, like new outputs."""

from __future__ import annotations

import os
from collections.abc import Mapping

_COMMON = ("/tmp", "/var/tmp", "/dev/shm")
# Every JVM keeps its counters in such a folder, and removes those of other JVMs from it.
_JVM_COUNTERS = "hsperfdata_"


class Temporaries:
    def __init__(self, environment: Mapping[bytes, bytes]) -> None:
        named = map(environment.get, (b"TMPDIR", b"TMP", b"TEMP"))
        self.declared = [os.fsdecode(root) for root in named if root]
        self.roots = set(map(os.path.realpath, (*_COMMON, *self.declared)))

    def holds(self, path: str) -> bool:
        return path.rpartition("/")[0] in self.roots

    def is_disposable(self, path: str) -> bool:
        """Whether no result depends on it: the tool starts without it, and it is not committed."""
        return self.holds(path) and path.rpartition("/")[2].startswith(_JVM_COUNTERS)


def of_the_job(environment: Mapping[bytes, bytes]) -> str:
    """The directory that an engine may have given to this job alone, or nothing."""
    declared = os.path.realpath(os.fsdecode(environment.get(b"TMPDIR") or b"/tmp"))
    return "" if declared in map(os.path.realpath, _COMMON) else declared
