"""Keep the early run off the descriptors that start inherited beside its three streams.

What `3> log` or `<(sort a)` stands for at finish is another file. Most such descriptors are
leaks that no tool uses, so each is swapped for a decoy, which shows whether this one did.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from wfxform_wrapper.errors import Discard

_USED = "the tool uses an inherited descriptor other than its three streams"


@contextmanager
def decoys(path: str, command: list[str]) -> Iterator[None]:
    inherited = list(_inherited())
    if not inherited:
        yield
        return
    if any(f"/fd/{fd}" in word for fd in inherited for word in command):
        raise Discard(_USED)
    decoy = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    os.pwrite(decoy, b"\n", 0)
    os.utime(decoy, (0, 0))
    for fd in inherited:
        os.dup2(decoy, fd)
    yield
    if os.lseek(decoy, 0, os.SEEK_CUR) or os.fstat(decoy).st_mtime:
        raise Discard(_USED)


def _inherited() -> Iterator[int]:
    for fd in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):
            if fd > 2 and os.get_inheritable(fd):
                yield fd
