"""The process controls that Python's own library lacks."""

from __future__ import annotations

import ctypes
import os

libc = ctypes.CDLL(None, use_errno=True)
libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]

_SET_PDEATHSIG, _SET_CHILD_SUBREAPER = 1, 36
_NFS = 0x6969


def checked(result: int, call: str) -> int:
    if result == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{call}: {os.strerror(number)}")
    return result


def prctl(option: int, first: int, second: int = 0) -> None:
    checked(libc.prctl(option, first, second, 0, 0), "prctl")


def become_subreaper() -> None:
    """Orphans below this process become its children, so that none can slip away."""
    prctl(_SET_CHILD_SUBREAPER, 1)


def signal_when_orphaned(number: int, parent: int) -> None:
    prctl(_SET_PDEATHSIG, number)
    if os.getppid() != parent:
        os.kill(os.getpid(), number)


def syscall(number: int, *arguments: int) -> int:
    """Its result, or minus its errno."""
    result: int = libc.syscall(*map(ctypes.c_long, (number, *arguments)))
    return -ctypes.get_errno() if result == -1 else result


def is_on_nfs(path: str) -> bool:
    return filesystem_of(path) == _NFS


def filesystem_of(path: str) -> int:
    """The number by which statfs(2) names its type."""
    answer = (ctypes.c_long * 16)()
    checked(libc.statfs(os.fsencode(path), answer), "statfs")
    return int(answer[0])
