"""A FUSE filesystem that delays the lookups of inputs. No data passes through it.

It also hides what other tasks make under a name that the tool has found free. So it holds only
whiteouts, and the directories in which the tool may write or inputs arrive. It speaks the kernel's
protocol (fuse(4)) itself: four kinds of request need no library, and a worker then needs none.
"""

from __future__ import annotations

import _thread
import errno
import os
import stat
import struct
from contextlib import suppress

from wfxform_wrapper.sandbox.view import View

_LOOKUP, _GETATTR, _STATFS, _INIT = 1, 3, 17, 26
_UNANSWERED = (2, 36, 42)  # FORGET, INTERRUPT and BATCH_FORGET
_PARALLEL_DIROPS = 1 << 18
_REQUEST = struct.Struct("IIQQ16x")
_FOREVER_S = 1 << 30
_WHITEOUT = 2
"""The node of a device numbered 0, at which an overlay stops looking."""


class DelayLayer:
    def __init__(self, view: View) -> None:
        self._view = view
        self._directories = {1: ""}
        self._nodes = {"": 1}
        self._device = -1
        self._lock = _thread.allocate_lock()
        self._delayed: str | None = None
        self._is_over = False
        self._waiting: list[int] = []
        self.slipped: str | None = None
        """An input that the kernel looked up although the rules had not seen the call."""

    def serve(self, device: int) -> None:
        """Until the last process of the tool has ended, and the mount with it."""
        self._device = device
        with suppress(OSError):
            while True:
                with suppress(FileNotFoundError):  # The request was withdrawn.
                    request = os.read(device, 1 << 14)
                    with self._lock:
                        self._handle(request)
        with self._lock:
            os.close(device)
            self._device = -1

    def delay(self, name: str | None) -> None:
        with self._lock:
            self._delayed, self._is_over = name, False

    def end_delay(self) -> None:
        """The lookup fails, so that its call is made and judged afresh."""
        with self._lock:
            self._is_over = True
            while self._waiting:
                self._reply(self._waiting.pop(), errno.EINTR)

    def _handle(self, request: bytes) -> None:
        _, operation, unique, node = _REQUEST.unpack_from(request)
        if operation == _LOOKUP:
            base = os.fsdecode(request[_REQUEST.size :].partition(b"\0")[0])
            self._look_up(unique, os.path.join(self._directories[node], base))
        elif operation == _GETATTR:
            self._reply(unique, 0, struct.pack("Q8x", _FOREVER_S) + _attributes(node))
        elif operation == _STATFS:
            self._reply(unique, 0, struct.pack("40x3I28x", 4096, 255, 4096))
        elif operation == _INIT:
            self._reply(unique, 0, struct.pack("4I4xI40x", 7, 26, 0, _PARALLEL_DIROPS, 4096))
        elif operation not in _UNANSWERED:
            self._reply(unique, errno.ENOSYS)

    def _look_up(self, unique: int, name: str) -> None:
        """On ENOENT, the overlay goes on to the real directory."""
        view = self._view
        if name == self._delayed:
            if self._is_over:
                self._reply(unique, errno.EINTR)
            else:
                self._waiting.append(unique)
        elif name in view.arrivals.names and name not in view.kinds:
            self.slipped = name
            self._reply(unique, errno.EIO)
        elif view.was_absent(name):
            self._reply(unique, 0, _entry(_WHITEOUT))
        elif view.is_mirrored(name) or (name in view.awaited and os.path.isdir(view.path_of(name))):
            node = self._nodes.setdefault(name, _WHITEOUT + len(self._nodes))
            self._directories[node] = name
            self._reply(unique, 0, _entry(node))
        else:
            self._reply(unique, errno.ENOENT)

    def _reply(self, unique: int, error: int, body: bytes = b"") -> None:
        with suppress(OSError):
            os.write(self._device, struct.pack("IiQ", 16 + len(body), -error, unique) + body)


def _entry(node: int) -> bytes:
    return struct.pack("Q8x2Q8x", node, _FOREVER_S, _FOREVER_S) + _attributes(node)


def _attributes(node: int) -> bytes:
    mode = stat.S_IFCHR if node == _WHITEOUT else stat.S_IFDIR | 0o555
    return struct.pack("Q52x4I12x", node, mode, 2, os.geteuid(), os.getegid())
