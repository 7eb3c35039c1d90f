"""Stamp, copy and remove a workflow's files, any of which may be a directory."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b

Stamp = str
"""Equal stamps mean an unchanged file."""


def stamp(path: str) -> Stamp | None:
    """Size and mtime, which survive copying and linking. None if there is no such file."""
    return _stamp(path, with_ctime=False)


def source_stamp(path: str) -> Stamp | None:
    """For the user's own files: also sees a replacement that kept the size and mtime."""
    return _stamp(path, with_ctime=True)


def copy(source: str, target: str) -> None:
    """A real file with the source's mode and mtime, which appears whole or not at all."""
    folder = os.path.dirname(target)
    os.makedirs(folder, exist_ok=True)
    # Jobs on other nodes stage out to the same folder.
    draft = f"{folder}/.wfxform-{blake2b(os.fsencode(target), digest_size=8).hexdigest()}"
    remove(draft)
    try:
        if os.path.isdir(source):
            shutil.copytree(source, draft)
        else:
            shutil.copy2(source, draft)
        remove(target)
        os.rename(draft, target)
    except BaseException:
        remove(draft)
        raise


def link_or_copy(source: str, target: str) -> None:
    """Only for a file that no task will touch again: tools can tell a second link."""
    if stat.S_ISREG(os.lstat(source).st_mode):
        with suppress(OSError):
            os.link(source, target)
            return
    copy(source, target)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except IsADirectoryError:
        os.chmod(path, stat.S_IRWXU)  # Reference data is often read-only, and so is its copy.
        for name in os.listdir(path):
            remove(f"{path}/{name}")
        os.rmdir(path)


def _stamp(path: str, *, with_ctime: bool) -> Stamp | None:
    def describe(status: os.stat_result) -> str:
        return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns if with_ctime else ''}"

    try:
        status = os.stat(path)
        if not stat.S_ISDIR(status.st_mode):
            return describe(status)
        listing = sorted((name, describe(status)) for name, status in _files_below(path))
    except OSError:
        return None
    return blake2b(ascii(listing).encode(), digest_size=16).hexdigest()


def _files_below(root: str) -> Iterator[tuple[str, os.stat_result]]:
    for folder, _, names in os.walk(root):
        for name in names:
            path = f"{folder}/{name}"
            yield path[len(root) :], os.stat(path, follow_symlinks=os.path.exists(path))
