"""Tell whether a file is still what it was, without reading it and without a clock.

Stamps are only ever compared for equality, so nodes whose clocks differ do no harm.
"""

from __future__ import annotations

import errno
import os
import stat
from _blake2 import blake2b  # The same as hashlib's, without loading OpenSSL.
from collections.abc import Collection, Iterable

ABSENT = "absent"
# Interpreters write these as they please, and no result depends on them.
BYTECODE_CACHE = "__pycache__"
_KINDS = {stat.S_IFREG: "f", stat.S_IFDIR: "d", stat.S_IFLNK: "l"}


def digest(words: Iterable[str]) -> str:
    state = blake2b(digest_size=16)
    for word in words:
        state.update(os.fsencode(word) + b"\0")
    return state.hexdigest()


def of_entry(path: str, with_content: bool = True) -> str:
    """One directory entry. It begins with a letter for the kind: f, d, l, o, or a for absent.

    A directory counts only as being one, since its stamps change with every neighbour.
    """
    try:
        status = os.lstat(path)
    except OSError as error:
        return ABSENT if error.errno in (errno.ENOENT, errno.ENOTDIR) else f"o {error.errno}"
    if stat.S_ISDIR(status.st_mode):
        return "d"
    if stat.S_ISLNK(status.st_mode):
        return f"l {os.readlink(path)}"
    if not stat.S_ISREG(status.st_mode):
        return f"o {status.st_mode:o}"
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return _stamps(status)
    try:
        status = os.fstat(fd)  # Only an open makes an NFS client ask the server.
        # Lustre keeps whole seconds, too coarse to show a quick rewrite.
        if with_content and status.st_ctime_ns % 1_000_000_000 == 0:
            return f"{_stamps(status)} {_content(fd)}"
        return _stamps(status)
    finally:
        os.close(fd)


def of_input(path: str) -> str:
    """An entry with all that a tool reaches through it: a link's target, a directory's tree."""
    entry = of_entry(path)
    if entry[0] == "l":
        target = os.path.realpath(path)
        return entry if os.path.islink(target) else f"{entry} {digest([of_input(target)])}"
    return f"d {digest(_tree(path))}" if entry == "d" else entry


def of_copy(path: str) -> str:
    """What two copies of a file or a tree have in common. It reads them."""
    kind = kind_at(path)
    if kind not in "fd":
        return of_input(path)
    mode = f"{kind} {os.stat(path).st_mode:o}"
    if kind == "d":  # In the order in which a tool would list them.
        below = (name + "/" + of_copy(f"{path}/{name}") for name in os.listdir(path))
        return f"{mode} {digest(below)}"
    with open(path, "rb", buffering=0) as stream:
        return f"{mode} {_content(stream.fileno())}"


def behind_link(fingerprint: str) -> str:
    """The result of `of_input`, without the text of a link."""
    return f"l {fingerprint.rpartition(' ')[2]}" if fingerprint[0] == "l" else fingerprint


def of_listing(directory: str, ordered: bool, ignored: Collection[str] = ()) -> str:
    """The names and kinds that readdir gives."""
    try:
        with os.scandir(directory) as entries:
            names = [
                kind_of(entry) + entry.name
                for entry in entries
                if entry.name not in ignored and entry.name != BYTECODE_CACHE
            ]
    except OSError as error:
        return f"o {error.errno}"
    return digest(names if ordered else sorted(names))


def of_modules(directory: str, ignored: Collection[str]) -> str:
    """The names of a listing that Python's importer could take for a module or a package."""
    names = (
        name for name in os.listdir(directory) if name not in ignored and name != BYTECODE_CACHE
    )
    return digest(
        name
        for name in sorted(names)
        if name.endswith((".py", ".pyc", ".so"))
        or ("." not in name and os.path.isdir(f"{directory}/{name}"))
    )


def of_status(status: os.stat_result) -> str:
    """What an archiver records about a directory."""
    return f"{status.st_mode:o} {status.st_uid} {status.st_gid} {status.st_mtime_ns}"


def portable(fingerprint: str) -> list[str]:
    """What two nodes' copies of an installed file have in common."""
    return fingerprint.split(" ")[: 4 if fingerprint[0] == "f" else None]


def kind_at(path: str) -> str:
    """The first letter of the entry's fingerprint."""
    try:
        return _KINDS.get(stat.S_IFMT(os.lstat(path).st_mode), "o")
    except OSError as error:
        return ABSENT[0] if error.errno in (errno.ENOENT, errno.ENOTDIR) else "o"


def kind_of(entry: os.DirEntry[str]) -> str:
    if entry.is_symlink():
        return "l"
    return "d" if entry.is_dir() else "f" if entry.is_file() else "o"


def _stamps(status: os.stat_result) -> str:
    return (
        f"f {status.st_mode:o} {status.st_size} {status.st_mtime_ns} "
        f"{status.st_ino} {status.st_ctime_ns}"
    )


def _content(fd: int) -> str:
    state = blake2b(digest_size=16)
    while block := os.read(fd, 1 << 20):
        state.update(block)
    return state.hexdigest()


def _tree(root: str) -> Iterable[str]:
    for directory, subdirectories, files in os.walk(root):
        subdirectories.sort()
        yield of_status(os.lstat(directory))
        for name in sorted(files + subdirectories):
            path = f"{directory}/{name}"
            yield name
            yield of_entry(path)
            if os.path.islink(path):
                yield of_entry(os.path.realpath(path))
