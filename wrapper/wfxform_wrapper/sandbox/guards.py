"""Stop the calls whose effects would reach past the sandbox by other ways than a path."""

from __future__ import annotations

import errno
import os
import struct

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.tracer import seccomp
from wfxform_wrapper.tracer.tracee import Tracee

_REFUSED = {
    "ptrace": "trace another process",
    "pidfd_getfd": "reach into another process through a pidfd",
    **dict.fromkeys(
        "mount umount2 chroot pivot_root unshare setns open_tree move_mount open_by_handle_at "
        "fanotify_mark landlock_restrict_self".split(),
        "change its view of the filesystem, as a container does",
    ),
}
SIGNALLING = ("kill", "pidfd_send_signal")
STOPS: dict[str, seccomp.Exemptions] = {
    **dict.fromkeys(_REFUSED, ()),
    **dict.fromkeys(("io_uring_setup", "connect", "bind", "listen", "sendmsg", "sendmmsg"), ()),
    "sendto": [seccomp.argument_is_zero(4)],
    **{name: [[seccomp.argument_is(1, 0)]] for name in SIGNALLING},
}
_UNIX, _NETLINK = 1, 16
# The C library asks these for the names of users and groups.
_NAME_SERVICES = ("/nscd/", "/sss/pipes/nss", "/systemd/userdb/", "/nslcd/")


def check(tracee: Tracee, name: str) -> None:
    arguments = tracee.arguments
    if name in _REFUSED:
        raise Discard(f"the tool would {_REFUSED[name]}")
    if name == "io_uring_setup":
        # Its file access cannot be seen. Libraries do without, as on the nodes that disable it.
        tracee.refuse(errno.ENOSYS)
    elif name in SIGNALLING:
        if _signals_a_stranger(tracee, name):
            raise Discard("the tool would signal a process that is not its own")
    elif name == "listen":
        if tracee.link(f"fd/{tracee.descriptor(0)}") not in processes.unix_sockets([tracee.tid]):
            raise Discard("the tool would listen for connections")
    elif name in ("connect", "bind"):
        _check_address(tracee, name, arguments[1], arguments[2])
    elif name == "sendto":
        _check_address(tracee, name, arguments[4], arguments[5])
    else:
        for index in range(min(tracee.descriptor(2), 1024) if name == "sendmmsg" else 1):
            header = tracee.read(arguments[1] + 64 * index, 12).ljust(12, b"\0")
            _check_address(tracee, name, *struct.unpack("qI", header))


def local_address(tracee: Tracee, address: int, size: int) -> str | None:
    """A Unix socket's path, or its abstract name after a NUL. Raises Discard for a network."""
    raw = tracee.read(address, min(size & 0xFFFFFFFF, 128)) if address else b""
    family = int.from_bytes(raw[:2], "little")
    if family in (0, _NETLINK):
        return None
    if family != _UNIX:
        raise Discard("the tool would make a network connection")
    return os.fsdecode(raw[2:] if raw[2:3] == b"\0" else raw[2:].partition(b"\0")[0])


def _check_address(tracee: Tracee, name: str, address: int, size: int) -> None:
    """The tool's processes may talk to each other, as those of Python's multiprocessing do."""
    path = local_address(tracee, address, size)
    if path is None or name == "bind":
        return
    if name == "connect" and any(service in path for service in _NAME_SERVICES):
        return
    shown = path.replace("\0", "@")
    if shown not in processes.unix_sockets(processes.descendants(os.getpid())).values():
        raise Discard(f'the tool would talk through the socket "{shown}"')


def _signals_a_stranger(tracee: Tracee, name: str) -> bool:
    target = tracee.descriptor(0)
    if name != "kill":
        pid = processes.behind_pidfd(tracee.tid, target)
        return pid is None or processes.is_stranger(pid)
    targets = processes.members_of(-target) if target < 0 else [target]
    return target == -1 or any(map(processes.is_stranger, targets))
