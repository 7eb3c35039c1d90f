"""The FUSE operations, which put each request to the view.

The mount's root stands for the real root, so that a path through `..` leads where it would have.
"""

from __future__ import annotations

import errno
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

from wfxform_wrapper.errors import Discard, Pending
from wfxform_wrapper.sandbox.tool import refuse_signalled
from wfxform_wrapper.sandbox.view import ABSENT, DIRECTORY, View, default_acl

_Operation = TypeVar("_Operation", bound=Callable[..., Any])
_FAULTS = (errno.EIO, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ESTALE)
# libfuse renames a file that is removed while open, and removes it when it is closed.
_HIDDEN = ".fuse_hidden"
STREAMS = (f"/{_HIDDEN}-stdout", f"/{_HIDDEN}-stderr")
"""The captured streams go through the mount too, so that it sees how the tool uses them."""
# Markers that libfuse passes in place of a time's nanoseconds.
_NOW, _OMIT = (1 << 30) - 1, (1 << 30) - 2
_STATUS = "st_ino st_mode st_nlink st_uid st_gid st_rdev st_size st_blocks st_blksize".split()
_SPACE = "f_bsize f_frsize f_blocks f_bfree f_bavail f_files f_ffree f_favail f_namemax".split()


def _guarded(operation: _Operation) -> _Operation:
    """Many tools exit 0 after an I/O error, so one that the mount causes ends the run."""

    @wraps(operation)
    def guarded(self: Filesystem, *arguments: object) -> object:
        try:
            self.check()
            while True:
                try:
                    return operation(self, *arguments)
                except Pending as pending:
                    self.wait(pending.name)
        except OSError as error:
            if error.errno and error.errno not in _FAULTS:
                raise
            self.fail(error)
        except Exception as error:  # noqa: BLE001 - raised again in the main thread
            self.fail(error)
        raise OSError(errno.EIO, "the early run is discarded")

    return cast(_Operation, guarded)


class Filesystem:
    use_ns = True
    flag_utime_omit_ok = 1  # Or libfuse 2 drops a change to only one of a file's two times.

    def __init__(
        self,
        view: View,
        mount: str,
        context: Callable[[], tuple[int, int, int]],
        kill: Callable[[], None],
    ) -> None:
        self._view = view
        self._mount_folder = os.path.dirname(mount)
        self._context = context
        self._kill = kill
        self._viewing = threading.RLock()
        self._waiting = threading.Lock()
        self.settled = threading.Event()
        """Set when the mount is up, or has failed."""
        self.failure: Exception | None = None
        self.need_files: set[str] = set()
        self._stream_ends: dict[str, int] = {}
        self._streams = dict(zip(STREAMS, (view.sandbox.stdout, view.sandbox.stderr)))
        self.umask = os.umask(0o077)
        os.umask(self.umask)

    def fail(self, error: Exception, kill: bool = True) -> None:
        if not self.failure:
            self.failure = error
            if kill:
                with suppress(ProcessLookupError):
                    self._kill()
        self.settled.set()

    def check(self) -> None:
        if self.failure:
            raise self.failure

    def wait(self, name: str) -> None:
        with self._waiting:
            is_released = False
            while not is_released:
                self.check()
                is_released = self._view.arrivals.wait([name])
                # The caller cannot even die until it has an answer.
                refuse_signalled([self._context()[2]])

    def init(self, path: str) -> None:
        self.settled.set()

    @_guarded
    def getattr(self, path: str, fh: int | None = None) -> dict[str, int]:
        status = os.lstat(self._to_read(path))
        times = {
            "st_atime": status.st_atime_ns,
            "st_mtime": status.st_mtime_ns,
            "st_ctime": status.st_ctime_ns,
        }
        return {**{field: getattr(status, field) for field in _STATUS}, **times}

    @_guarded
    def access(self, path: str, mode: int) -> None:
        if not os.access(self._to_read(path), mode):
            raise OSError(errno.EACCES, path)

    @_guarded
    def readlink(self, path: str) -> str:
        target = os.readlink(self._to_read(path))
        if target[0] == "/" and not self._view.name_of(os.path.realpath(target)).startswith("/"):
            raise Discard(f'the link "{self._view.name_of(path)}" leads round the mount')
        return target

    @_guarded
    def readdir(self, path: str, fh: int) -> list[tuple[str, dict[str, int], int]]:
        with self._viewing:
            self._view.list(self._name(path), self._context()[2])
        directory = self._to_read(path)
        names = [".", "..", *os.listdir(directory)]
        found = ((name, os.lstat(f"{directory}/{name}")) for name in names)
        return [(name, {"st_mode": s.st_mode, "st_ino": s.st_ino}, 0) for name, s in found]

    @_guarded
    def open(self, path: str, flags: int) -> int:
        if path in self._stream_ends:
            self.need_files.add(self._streams[path])
        elif path in self._streams:
            self._stream_ends[path] = 0
        if flags & (os.O_ACCMODE | os.O_TRUNC):
            return self._open(self._to_change(path, not flags & os.O_TRUNC), flags)
        fd = self._open(self._to_read(path), flags)
        name, size = self._name(path), os.fstat(fd).st_size
        if size and self._view.is_input(name) and os.lseek(fd, 0, os.SEEK_HOLE) < size:
            os.close(fd)
            raise Discard(f'the input "{name}" has holes, which the mount cannot show')
        return fd

    @_guarded
    def create(self, path: str, mode: int, flags: int) -> int:
        return self._open(self._to_change(path), flags | os.O_CREAT, mode)

    @_guarded
    def read(self, path: str, size: int, offset: int, fh: int) -> bytes:
        return os.pread(fh, size, offset)

    @_guarded
    def write(self, path: str, data: bytes, offset: int, fh: int) -> int:
        if path in self._stream_ends:
            if offset != self._stream_ends[path]:
                self.need_files.add(self._streams[path])
            self._stream_ends[path] = offset + len(data)
        if os.pwrite(fh, data, offset) < len(data):
            raise Discard("a write to the sandbox fell short")
        return len(data)

    @_guarded
    def fallocate(self, path: str, mode: int, offset: int, size: int, fh: int) -> None:
        if mode:
            raise OSError(errno.EOPNOTSUPP, path)
        os.posix_fallocate(fh, offset, size)

    @_guarded
    def fsync(self, path: str, datasync: int, fh: int) -> None:
        os.fsync(fh)

    @_guarded
    def release(self, path: str, fh: int) -> None:
        os.close(fh)

    @_guarded
    def truncate(self, path: str, length: int, fh: int | None = None) -> None:
        os.truncate(fh or self._to_change(path, keeps_content=length > 0), length)

    @_guarded
    def mkdir(self, path: str, mode: int) -> None:
        os.mkdir(self._to_change(path), mode)

    @_guarded
    def mknod(self, path: str, mode: int, device: int) -> None:
        os.mknod(self._to_change(path), mode, device)

    @_guarded
    def symlink(self, path: str, target: str) -> None:
        os.symlink(target, self._to_change(path))

    @_guarded
    def link(self, path: str, source: str) -> None:
        raise Discard("the tool makes a hard link, whose two names the mount cannot keep in step")

    @_guarded
    def rename(self, old: str, new: str) -> None:
        os.rename(self._to_change(old), self._to_change(new))

    @_guarded
    def unlink(self, path: str) -> None:
        os.unlink(self._to_change(path, keeps_content=False))

    @_guarded
    def rmdir(self, path: str) -> None:
        os.rmdir(self._to_change(path))

    @_guarded
    def chmod(self, path: str, mode: int) -> None:
        os.chmod(self._to_change(path), mode)

    @_guarded
    def chown(self, path: str, owner: int, group: int) -> None:
        os.lchown(self._to_change(path), owner, group)

    @_guarded
    def utimens(self, path: str, times: tuple[int, int] | None = None) -> None:
        target = self._to_change(path)
        before = os.lstat(target)
        os.utime(target, follow_symlinks=False)
        now = os.lstat(target).st_mtime_ns
        accessed, modified = (
            {_NOW: now, _OMIT: old}.get(new, new)
            for new, old in zip(times or (_NOW, _NOW), (before.st_atime_ns, before.st_mtime_ns))
        )
        os.utime(target, ns=(accessed, modified), follow_symlinks=False)

    @_guarded
    def getxattr(self, path: str, name: str, position: int = 0) -> bytes:
        return os.getxattr(self._to_read(path), name, follow_symlinks=False)

    @_guarded
    def listxattr(self, path: str) -> list[str]:
        return os.listxattr(self._to_read(path), follow_symlinks=False)

    @_guarded
    def setxattr(self, path: str, name: str, value: bytes, flags: int, position: int = 0) -> None:
        os.setxattr(self._to_change(path), name, value, flags, follow_symlinks=False)

    @_guarded
    def removexattr(self, path: str, name: str) -> None:
        os.removexattr(self._to_change(path), name, follow_symlinks=False)

    @_guarded
    def statfs(self, path: str) -> dict[str, int]:
        space = os.statvfs(self._view.workdir)
        return {field: getattr(space, field) for field in _SPACE}

    def _open(self, path: str, flags: int, mode: int = 0) -> int:
        # The kernel sends the offset of each append, and buffers that are not aligned.
        return os.open(path, flags & ~(os.O_APPEND | os.O_DIRECT) | os.O_NOFOLLOW, mode)

    def _hidden(self, path: str) -> str | None:
        base = os.path.basename(path)
        if base.startswith(_HIDDEN):
            return self._streams.get(path) or f"{self._view.sandbox.path}/{base}"
        return None

    def _name(self, path: str) -> str:
        if path == self._mount_folder:  # The server would wait for itself.
            raise Discard("the tool looked into its own mount from outside")
        return self._view.name_of(path)

    def _to_read(self, path: str) -> str:
        if hidden := self._hidden(path):
            return hidden
        name = self._name(path)
        with self._viewing:
            kind = self._view.kind(name)
            if kind == ABSENT:
                raise OSError(errno.ENOENT, path)
            if kind == DIRECTORY:
                self._view.describe(name)
            elif kind == "o" and not self._view.is_own(name):
                raise Discard(f'"{name}" is no plain file, and the mount cannot show it')
            return self._view.for_reading(name, kind)

    def _to_change(self, path: str, keeps_content: bool = True) -> str:
        if hidden := self._hidden(path):
            return hidden
        name = self._name(path)
        with self._viewing:
            target = self._view.for_writing(name, self._view.kind(name), keeps_content)
        if default_acl(os.path.dirname(target)):
            raise Discard(f'the directory of "{name}" has a default ACL, which the mount lacks')
        return target
