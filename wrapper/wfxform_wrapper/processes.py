"""Name, watch and end processes through /proc, safely against the reuse of process ids."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress

# Positions in /proc/PID/stat, counted from the field after the command name.
_STATE, _PARENT, _GROUP, _CPU_TIMES, _STARTED = 0, 1, 2, slice(11, 15), 19


def node() -> str:
    """Equal for two processes only if they can see each other by id."""
    boot = _text("/proc/sys/kernel/random/boot_id").strip()
    # A new container gets the namespace number of one that has ended, but not its first process.
    return f"{boot} {os.readlink('/proc/self/ns/pid')} {identify(1)}"


def identify(pid: int) -> str:
    """The id with the start time, or nothing once the process has ended."""
    fields = _status(pid)
    return f"{pid} {fields[_STARTED]}" if fields and fields[_STATE] not in "ZX" else ""


def is_alive(identity: str) -> bool:
    return bool(identity) and identify(int(identity.split()[0])) == identity


def end(identity: str, grace_s: float = 3.0) -> None:
    """Ask a process to end, even a stopped one, and kill it if it does not."""
    for signals in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        if not is_alive(identity):
            return
        for number in signals:
            _send(int(identity.split()[0]), number)
        deadline = time.monotonic() + grace_s
        while is_alive(identity) and time.monotonic() < deadline:
            time.sleep(0.002)


def ancestors() -> Iterator[int]:
    pid = os.getppid()
    while pid and (fields := _status(pid)):
        yield pid
        pid = int(fields[_PARENT])


def descendants(root: int) -> list[int]:
    """Those that have not ended yet."""
    children: dict[int, list[int]] = {}
    ended = set()
    for pid, fields in _everyone():
        children.setdefault(int(fields[_PARENT]), []).append(pid)
        if fields[_STATE] == "Z" and len(_entries(f"/proc/{pid}/task")) < 2:
            ended.add(pid)
    found = children.pop(root, [])
    for pid in found:
        found.extend(children.pop(pid, ()))
    return [pid for pid in found if pid not in ended]


def is_stranger(pid: int) -> bool:
    """Whether it exists, and does not descend from this process."""
    ancestor, own = pid, os.getpid()
    while fields := _status(ancestor):
        ancestor = int(fields[_PARENT])
        if ancestor == own:
            return False
    return ancestor != pid and bool(_status(pid))


def members_of(group: int) -> list[int]:
    return [pid for pid, fields in _everyone() if int(fields[_GROUP]) == group]


def behind_pidfd(tid: int, fd: int) -> int | None:
    _, found, rest = _text(f"/proc/{tid}/fdinfo/{fd}").partition("\nPid:")
    return int(rest.split()[0]) if found else None


def unix_sockets(pids: list[int]) -> dict[str, str]:
    """The address of each one that these processes have open, by its link in /proc."""
    links = set()
    for pid in pids:
        for fd in _entries(f"/proc/{pid}/fd"):
            with suppress(OSError):
                links.add(os.readlink(f"/proc/{pid}/fd/{fd}"))
    rows = (row.split(None, 7) for row in _text("/proc/net/unix").split("\n")[1:])
    addresses = {f"socket:[{row[6]}]": "".join(row[7:]) for row in rows if len(row) > 6}
    return {link: addresses[link] for link in links & addresses.keys()}


def kill_descendants(limit_s: float = 2.0) -> None:
    """Kill and reap all below this process, which must be a subreaper to find every orphan."""
    deadline = time.monotonic() + limit_s
    while has_children() and time.monotonic() < deadline:
        for pid in descendants(os.getpid()):
            _send(pid, signal.SIGKILL)
        time.sleep(0.001)


def has_unreaped_children() -> bool:
    """Reaps none, so that a tracer still gets the report of a process that has not made it."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def has_children() -> bool:
    """Reaps those that have ended."""
    try:
        while True:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if not pid or os.WIFSTOPPED(status):
                return True
    except ChildProcessError:
        return False


def activity(root: int) -> str:
    """Changes whenever anything below `root` computes, reads or writes."""
    return " ".join(
        " ".join([*_status(pid)[_CPU_TIMES], *_text(f"/proc/{pid}/io").split()[1:4:2]])
        for pid in descendants(root)
    )


def is_running(tid: int) -> bool:
    """Whether it computes, or waits for a disk."""
    return _status(tid)[:1] in (["R"], ["D"])


def leader_of(tid: int) -> int:
    """The process that a thread belongs to, or 0 if it has ended."""
    _, found, rest = _text(f"/proc/{tid}/status").partition("\nTgid:")
    return int(rest.split()[0]) if found else 0


def threads_of(pid: int) -> list[int]:
    return list(map(int, _entries(f"/proc/{pid}/task")))


def is_traced() -> bool:
    return "\nTracerPid:\t0\n" not in _text("/proc/self/status")


def program_of(tid: int) -> str:
    try:
        return os.path.basename(os.readlink(f"/proc/{tid}/exe"))
    except OSError:
        return ""


def command_of(tid: int) -> list[str]:
    return os.fsdecode(_text(f"/proc/{tid}/cmdline").encode("latin-1")).split("\0")[:-1]


def _everyone() -> Iterator[tuple[int, list[str]]]:
    for name in os.listdir("/proc"):
        if name.isdigit() and (fields := _status(int(name))):
            yield int(name), fields


def _entries(directory: str) -> list[str]:
    try:
        return os.listdir(directory)
    except OSError:
        return []


def _status(pid: int) -> list[str]:
    return _text(f"/proc/{pid}/stat").rpartition(")")[2].split()


def _text(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as stream:
            return stream.readall().decode("latin-1")
    except OSError:
        return ""


def _send(pid: int, number: int) -> None:
    with suppress(OSError):
        os.kill(pid, number)
