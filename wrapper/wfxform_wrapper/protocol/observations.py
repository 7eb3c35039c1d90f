"""Everything that the early run saw, for finish to look at again.

The argument for correctness is this: if each file that the tool looked at is the same
at finish, a plain run would have seen the same, and done the same.
"""

from __future__ import annotations

import fcntl
import os
import stat
from collections.abc import Callable, Collection

from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.protocol.absence import is_unlisted

# Each node has its own, and the engine could have run the task on either node.
_NODE_LOCAL = tuple(f"/{top}/" for top in "bin etc lib lib64 run sbin usr var".split())
INCOMPLETE = "the record of what the early run saw is incomplete"
_SUBJECTS = {
    "program": "program",
    "entry": "undeclared file",
    "link": "link",
    "overwritten": "temporary file",
}


class Observations:
    """Written as they are made, so that memory does not grow with them."""

    def __init__(
        self, path: str, restate: Callable[[str, str, str], tuple[str, str] | None]
    ) -> None:
        self._stream, self._restate = records.create(path), restate

    def note(self, kind: str, name: str, seen: str) -> None:
        """`kind` says what was looked at, and so how `first_difference` looks again."""
        if restated := self._restate(kind, name, seen):
            self._stream.write(records.line(name, " ".join(restated)))

    def note_listing(
        self, name: str, seen: str, ordered: bool, ignored: Collection[str] = ()
    ) -> None:
        self.note("sequence" if ordered else "listing", name, "/".join([seen, *ignored]))

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        self.note("end", "", "")
        self._stream.close()


class Places:
    """Where a task finds the files that its early run knew by these names.

    What the early run did in its job's own temporary directory, the task does in its own.
    """

    def __init__(self, workdir: str, early_tmpdir: str = "", tmpdir: str = "") -> None:
        self.workdir = workdir
        self.early_tmpdir = early_tmpdir
        self.tmpdir = tmpdir or "/tmp"

    def of(self, name: str) -> str:
        if self.early_tmpdir and f"{name}/".startswith(f"{self.early_tmpdir}/"):
            return self.tmpdir + name[len(self.early_tmpdir) :]
        return os.path.join(self.workdir, name) if name else self.workdir


def is_replaceable(path: str, mode: int | None = None) -> bool:
    """Whether writing to the path gives the same as moving a new file (of this mode) there."""
    try:
        status = os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    is_plain = stat.S_ISREG(status.st_mode) and status.st_nlink == 1
    is_alike = mode is None or (status.st_mode, status.st_gid) == (mode, os.getegid())
    return is_plain and status.st_uid == os.geteuid() and is_alike


def of_other_file(path: str, workdir: str) -> str:
    """Files outside the working directory are not the workflow's, and can be huge."""
    return fingerprint.of_entry(path, with_content=path.startswith(workdir + "/"))


def first_difference(
    path: str, places: Places, same_node: bool, is_early: bool = False
) -> str | None:
    """Why a run now would not see what the early run saw, or None if it would."""
    refreshed = set()
    for name, value in records.pairs(path):
        kind, _, seen = value.partition(" ")
        if kind == "end":
            return None
        real = places.of(name)
        if is_early and seen == fingerprint.ABSENT and is_unlisted(name, places.workdir):
            continue
        if (parent := os.path.dirname(real)) not in refreshed:
            refreshed.add(parent)
            records.refresh(parent)
        if kind in ("input", "target"):
            now = fingerprint.of_input(real)
            if (now if kind == "input" else fingerprint.behind_link(now)) != seen:
                return f'the input "{name}" changed after the early run had read it'
            continue
        if kind == "copy":
            if fingerprint.of_copy(real) != seen:
                return f'the input "{name}" changed after the early run had read it'
            continue
        on_other_node = not same_node and name.startswith("/")
        if on_other_node and kind != "program" and _is_the_nodes_own(name):
            continue
        if kind == "lock":
            if _is_locked(real, seen):
                return f'"{name or "."}", which the tool locks, is locked by another process'
            continue
        if kind == "overwritten":
            holds = is_replaceable(real, int(seen, 8))
        elif kind == "status":
            records.refresh(real)
            holds = os.path.isdir(real) and fingerprint.of_status(os.lstat(real)) == seen
        elif kind == "modules":
            seen, *ignored = seen.split("/")
            holds = fingerprint.of_modules(real, set(ignored)) == seen
        elif kind in ("listing", "sequence"):
            seen, *ignored = seen.split("/")
            holds = fingerprint.of_listing(real, kind == "sequence", set(ignored)) == seen
        else:
            now = of_other_file(real, places.workdir)
            holds = now == seen or (
                on_other_node and fingerprint.portable(now) == fingerprint.portable(seen)
            )
        if not holds:
            what = _SUBJECTS.get(kind, "directory")
            return f'the {what} "{name or "."}" changed since the early run'
    return INCOMPLETE


def _is_the_nodes_own(path: str) -> bool:
    """Data may be mounted in the system's directories too, above all in a container."""
    if not f"{path}/".startswith(_NODE_LOCAL) or path.startswith("/var/tmp/"):
        return False
    top = "/".join(path.split("/")[:2])
    while not os.path.isdir(path):
        path = os.path.dirname(path)
    return top in ("/etc", "/run") or path == "/" or os.stat(path).st_dev == os.stat(top).st_dev


def _is_locked(path: str, how: str) -> bool:
    """`how` is the call that the tool made, and its operation."""
    call, operation = how.split()
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            (fcntl.flock if call == "flock" else fcntl.lockf)(fd, int(operation) | fcntl.LOCK_NB)
        finally:
            os.close(fd)
    except OSError:
        return True
    return False
