"""The tool's processes may talk to each other, as those of Python's multiprocessing do."""

from __future__ import annotations

import os

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.tracer.seccomp import Exemptions, argument_in, argument_is, argument_is_zero
from wfxform_wrapper.tracer.tracee import Tracee

_UNIX, _IPV4, _IPV6, _NETLINK = 1, 2, 10, 16
_STREAM, _DATAGRAM, _TYPE_MASK, _ROUTING = 1, 2, 0xF, 0
# The C library asks these for the names of users and groups.
_NAME_SERVICES = ("/nscd/", "/sss/pipes/nss", "/systemd/userdb/", "/nslcd/")

ADDRESS_AT = {"bind": 1, "connect": 1, "sendto": 4}
"""The position of the address among a call's arguments. Its size comes next."""
CALLS = frozenset((*ADDRESS_AT, "socket", "listen", "sendmsg", "sendmmsg"))
# A new socket reaches nobody, unless it is a raw one. Routing tells of the node's interfaces.
EXEMPTIONS: dict[str, Exemptions] = {
    "socket": [
        *argument_in(0, [_UNIX]),
        [argument_is(0, _NETLINK), argument_is(2, _ROUTING)],
        *(
            [argument_is(0, family), argument_is(1, kind, _TYPE_MASK)]
            for family in (_IPV4, _IPV6)
            for kind in (_STREAM, _DATAGRAM)
        ),
    ],
    "sendto": [argument_is_zero(4)],
}


def check(tracee: Tracee, name: str) -> None:
    arguments = tracee.arguments
    if name == "socket":
        raise Discard("the tool would open a raw network socket")
    if name == "listen":
        if tracee.link(f"fd/{tracee.descriptor(0)}") not in processes.unix_sockets([tracee.tid]):
            raise Discard("the tool would listen for network connections")
    elif name in ADDRESS_AT:
        _check_address(tracee, name, *arguments[ADDRESS_AT[name] :][:2])
    else:
        for index in range(min(tracee.descriptor(2), 1024) if name == "sendmmsg" else 1):
            _check_address(tracee, name, *tracee.unpack("qI", arguments[1] + 64 * index))


def file_of(tracee: Tracee, name: str) -> str | None:
    """The path of the socket that the call names, if it has one."""
    family, rest = _address(tracee, *tracee.arguments[ADDRESS_AT[name] :][:2])
    return os.fsdecode(rest.partition(b"\0")[0]) or None if family == _UNIX else None


def is_name_service(path: str) -> bool:
    return any(service in path for service in _NAME_SERVICES) and path.startswith(("/run", "/var"))


def address_of(path: str) -> bytes:
    return _UNIX.to_bytes(2, "little") + os.fsencode(path) + b"\0"


def _address(tracee: Tracee, address: int, size: int) -> tuple[int, bytes]:
    raw = tracee.read(address, min(size & 0xFFFFFFFF, 128)) if address else b""
    return int.from_bytes(raw[:2], "little"), raw[2:]


def _check_address(tracee: Tracee, name: str, address: int, size: int) -> None:
    family, rest = _address(tracee, address, size)
    if family in (0, _NETLINK):
        return
    if family != _UNIX:
        # A port of the kernel's choice is one that no task wants. So urllib3 tests for IPv6.
        if name == "bind" and rest[:2] == b"\0\0":
            return
        action = "bind a network port" if name == "bind" else "make a network connection"
        raise Discard(f"the tool would {action}")
    is_abstract = rest[:1] == b"\0"
    path = os.fsdecode(rest.replace(b"\0", b"@") if is_abstract else rest.partition(b"\0")[0])
    if name == "bind":
        if is_abstract and str(processes.leader_of(tracee.tid)) not in path:
            raise Discard(f'the tool would take the socket name "{path}"')
    elif name == "connect" and is_name_service(path):
        return
    elif path not in processes.unix_sockets(processes.descendants(os.getpid())).values():
        raise Discard(f'the tool would talk through the socket "{path}"')
