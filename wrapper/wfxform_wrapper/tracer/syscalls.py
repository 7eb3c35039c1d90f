"""Which arguments of a system call are paths, and what it does with them."""

from __future__ import annotations

import os

# What a call does with a path.
LOOK, STAT, READ, EXECUTE, ENTER, READ_LINK = "look", "stat", "read", "execute", "enter", "link"
WRITE, OVERWRITE, REMOVE, CREATE, UNNAMED = "write", "overwrite", "remove", "create", "unnamed"
OPEN = "open"  # Its flags decide.
CHANGES = frozenset((WRITE, OVERWRITE, REMOVE, CREATE, UNNAMED))
OPENS = ("open", "openat", "openat2", "creat")

AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_SYMLINK_FOLLOW, AT_EMPTY_PATH = -100, 0x100, 0x400, 0x1000


class PathArgument:
    """Positions among a call's arguments. A flag in `flags` reverses `follows`."""

    def __init__(
        self, path: int, use: str, follows: bool, at: bool = False, flags: int | None = None
    ) -> None:
        self.path = path
        self.use = use
        self.follows = follows
        self.directory = path - 1 if at else None
        self.flags = flags


def _plain(names: str, use: str, follows: bool, path: int = 0) -> dict[str, list[PathArgument]]:
    return {name: [PathArgument(path, use, follows)] for name in names.split()}


def _at(
    names: str, use: str, follows: bool, flags: int | None = None
) -> dict[str, list[PathArgument]]:
    return {name: [PathArgument(1, use, follows, True, flags)] for name in names.split()}


_RENAME_AT = [PathArgument(1, WRITE, False, True), PathArgument(3, WRITE, False, True)]

PATH_CALLS: dict[str, list[PathArgument]] = {
    "open": [PathArgument(0, OPEN, True, flags=1)],
    **_at("openat openat2", OPEN, True, flags=2),
    **_plain("creat", OVERWRITE, True),
    **_plain("stat", STAT, True),
    **_plain("lstat", STAT, False),
    **_at("newfstatat", STAT, True, flags=3),
    **_at("statx", STAT, True, flags=2),
    **_plain("access statfs getxattr listxattr", LOOK, True),
    **_plain("lgetxattr llistxattr", LOOK, False),
    **_plain("inotify_add_watch", LOOK, True, path=1),
    **_at("faccessat", LOOK, True),
    **_at("faccessat2", LOOK, True, flags=3),
    **_at("name_to_handle_at", LOOK, False, flags=4),
    **_plain("readlink", READ_LINK, False),
    **_at("readlinkat", READ_LINK, False),
    **_plain("execve", EXECUTE, True),
    **_at("execveat", EXECUTE, True, flags=4),
    **_plain("chdir", ENTER, True),
    **_plain("truncate chmod chown utime utimes setxattr removexattr", WRITE, True),
    **_plain("lchown lsetxattr lremovexattr", WRITE, False),
    **_at("fchmodat futimesat", WRITE, True),
    **_at("fchmodat2 utimensat", WRITE, True, flags=3),
    **_at("fchownat", WRITE, True, flags=4),
    **_plain("unlink rmdir", REMOVE, False),
    **_at("unlinkat", REMOVE, False),
    **_plain("mkdir mknod", CREATE, False),
    **_at("mkdirat mknodat", CREATE, False),
    **_plain("symlink", CREATE, False, path=1),
    "symlinkat": [PathArgument(2, CREATE, False, True)],
    # A new link changes its source, too: the count of links, and the ctime.
    "link": [PathArgument(0, WRITE, False), PathArgument(1, CREATE, False)],
    "linkat": [PathArgument(1, WRITE, False, True, 4), PathArgument(3, CREATE, False, True)],
    "rename": [PathArgument(0, WRITE, False), PathArgument(1, WRITE, False)],
    "renameat": _RENAME_AT,
    "renameat2": _RENAME_AT,
}


def use_of_open(flags: int) -> tuple[str, bool]:
    """What an open with these flags does, and whether it follows a last symbolic link."""
    follows = not flags & os.O_NOFOLLOW
    if flags & os.O_PATH:
        return LOOK, follows
    if flags & os.O_TMPFILE == os.O_TMPFILE:
        return UNNAMED, follows
    if flags & os.O_CREAT and flags & os.O_EXCL:
        return CREATE, False
    if flags & os.O_TRUNC:
        return OVERWRITE, follows
    return WRITE if flags & (os.O_ACCMODE | os.O_CREAT) else READ, follows
