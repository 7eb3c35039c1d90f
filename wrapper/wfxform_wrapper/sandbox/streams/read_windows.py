"""Memory that the gate shares with the tool, from which `read_hook` answers reads with no stop.

It has a header and a block of bytes for each of the openings that were read last. The tool's
threads and processes take bytes by advancing the header's cursor, atomically and together with its
generation. So once the gate has changed the generation, the cursor stands still.
"""

from __future__ import annotations

import ctypes
import mmap
import os
from _thread import allocate_lock
from functools import cache

COUNT, BLOCK_BYTES = 16, 1 << 20
_HEADERS_BYTES = 4096
TOTAL_BYTES = _HEADERS_BYTES + COUNT * BLOCK_BYTES


class _Header(ctypes.Structure):
    _fields_ = (
        ("cursor", ctypes.c_uint32),
        ("generation", ctypes.c_uint32),
        ("length", ctypes.c_uint64),
        ("inode", ctypes.c_uint64),
        ("mtime_s", ctypes.c_uint64),
        ("distance_to_block", ctypes.c_uint64),
        ("unused", ctypes.c_uint64 * 3),
    )


class ReadWindow:
    def __init__(self, number: int) -> None:
        self._memory = shared_memory()[1]
        header_at = number * ctypes.sizeof(_Header)
        self._block_at = _HEADERS_BYTES + number * BLOCK_BYTES
        self._header = _Header.from_buffer(self._memory, header_at)
        self._header.distance_to_block = self._block_at - header_at
        self._header.length = 0
        self._is_open = False
        self.offset, self.block = 0, b""
        """What was fetched last, and where it lies in the file."""
        self._copied = self.block

    def open(self, stand_in: os.stat_result, position: int) -> None:
        """Let reads of that file go on from this position, as far as the block reaches."""
        header, block = self._header, self.block
        if 0 <= position - self.offset < len(block) <= BLOCK_BYTES:
            if self._copied is not block:
                self._memory[self._block_at : self._block_at + len(block)] = self._copied = block
            header.inode, header.mtime_s = stand_in.st_ino, int(stand_in.st_mtime)
            header.cursor = position - self.offset
            header.generation += 1
            header.length = len(block)
            self._is_open = True

    def close(self, position: int) -> int:
        """The position to which the tool has moved on from that one."""
        if not self._is_open:
            return position
        self._is_open = False
        self._header.length = 0
        self._header.generation += 1
        with allocate_lock():  # A memory barrier, so that the other cores have seen the change.
            return self.offset + int(self._header.cursor)


@cache
def shared_memory() -> tuple[str, mmap.mmap]:
    """With the path by which the tool maps it. Each attempt of the tool uses the same."""
    try:
        fd = os.memfd_create("wfxform")
        os.ftruncate(fd, TOTAL_BYTES)
    except (AttributeError, OSError):  # An old C library, or a limit on the size of files.
        fd = -1
    return f"/proc/{os.getpid()}/fd/{fd}", mmap.mmap(fd, TOTAL_BYTES)
