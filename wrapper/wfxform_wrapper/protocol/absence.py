"""Find out that a name on NFS is absent without looking it up.

A client remembers a failed lookup for up to a minute. If another node makes the file meanwhile, the
next task on this node does not find it, which only the early run would have caused. A listing
leaves no such memory, since every open of a directory asks the server whether it has changed.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

# Two changes within one tick of the server's clock give a directory the same times.
_RELIST_S = 5.0
_is_on_nfs: dict[str, bool] = {}
_listings: dict[str, tuple[object, set[str]]] = {}


def is_unlisted(name: str, workdir: str = "") -> bool:
    """If False, look the name up. Of an absolute name, only the last part is spared a lookup."""
    directory, rest = os.path.split(name) if name.startswith("/") else (workdir, name)
    with suppress(OSError):
        if directory not in _is_on_nfs:
            from wfxform_wrapper import linux

            _is_on_nfs[directory] = linux.is_on_nfs(directory)
        for base in rest.split("/") if _is_on_nfs[directory] else ():
            if base not in ("", ".", "..") and not _lists(directory, base):
                return True
            directory = os.path.join(directory, base)
    return False


def _lists(directory: str, base: str) -> bool:
    stamps, names = _listings.get(directory, (None, set()))
    if base not in names:
        fd = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
        try:
            status = os.fstat(fd)
            if (now := (status.st_ctime_ns, time.monotonic() // _RELIST_S)) != stamps:
                names = set(os.listdir(fd))
                _listings[directory] = now, names
        finally:
            os.close(fd)
    return base in names
