"""Decode the paths that a stopped call names."""

from __future__ import annotations

import os

from wfxform_wrapper.tracer import syscalls
from wfxform_wrapper.tracer.tracee import Tracee

_REVERSES_FOLLOWING = syscalls.AT_SYMLINK_NOFOLLOW | syscalls.AT_SYMLINK_FOLLOW


class Operand:
    __slots__ = ("base", "follows", "index", "path", "use")

    def __init__(self, index: int, base: str, path: str, use: str, follows: bool) -> None:
        self.index = index
        self.base = base
        """The directory that `path` starts from; if `path` is empty, the open file itself."""
        self.path = path
        self.use = use
        self.follows = follows


def operands(tracee: Tracee, name: str) -> list[Operand]:
    """Leaves out what the kernel will refuse anyway: a bad address or descriptor."""
    found = []
    arguments = tracee.arguments
    for spec in syscalls.PATH_CALLS[name]:
        use, follows = spec.use, spec.follows
        if spec.flags is not None:
            if use == syscalls.OPEN:
                use, follows = syscalls.use_of_open(open_flags(tracee, name))
            elif arguments[spec.flags] & _REVERSES_FOLLOWING:
                follows = not follows
        path = tracee.read_path(arguments[spec.path]) if arguments[spec.path] else ""
        if path is None or not (path or spec.directory is not None):
            continue
        if path.startswith("/"):
            base: str | None = "/"
        else:
            fd = syscalls.AT_FDCWD if spec.directory is None else tracee.descriptor(spec.directory)
            base = tracee.link("cwd" if fd == syscalls.AT_FDCWD else f"fd/{fd}")
        if base and base[0] == "/":
            found.append(Operand(spec.path, base, path, use, follows))
    return found


def open_how(tracee: Tracee) -> tuple[int, ...]:
    """The flags, mode and resolution rules of an openat2."""
    return tracee.unpack("3Q", tracee.arguments[2])


def open_flags(tracee: Tracee, name: str) -> int:
    """0 for a call that opens nothing."""
    if name == "openat2":
        return open_how(tracee)[0]
    if name in ("open", "openat"):
        return tracee.arguments[1 + (name == "openat")]
    return os.O_WRONLY | os.O_CREAT | os.O_TRUNC if name == "creat" else 0
