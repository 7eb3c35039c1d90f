"""The lines over which starts give up their slots and get them back.

A start sends the name of the input that it waits for, and goes on after one byte in reply.
Meanwhile it sends a NUL if that input has grown.
"""

import os
import selectors
import socket
from contextlib import suppress

from wfxform.model.workflow import TaskId

_LONGEST_PATH_BYTES = 4096


class SlotLines:
    """Each open line is registered with the selector, with its start's id as the data."""

    def __init__(self, selector: selectors.BaseSelector) -> None:
        self._selector = selector
        self._lines: dict[TaskId, socket.socket] = {}

    def open(self, start: TaskId) -> socket.socket:
        """Returns the start's end, for the caller to hand over and close."""
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        ours.setblocking(False)
        self._lines[start] = ours
        self._selector.register(ours, selectors.EVENT_READ, start)
        return theirs

    def awaited(self, start: TaskId) -> str | None:
        """None if the start has hung up."""
        with suppress(OSError):
            if name := self._lines[start].recv(_LONGEST_PATH_BYTES):
                return os.fsdecode(name)
        self.close(start)
        return None

    def grant(self, start: TaskId) -> None:
        if line := self._lines.get(start):
            with suppress(OSError):  # It has died, and its exit is on the way.
                line.send(b"\1", socket.MSG_NOSIGNAL)

    def close(self, start: TaskId) -> None:
        if line := self._lines.pop(start, None):
            self._selector.unregister(line)
            line.close()

    def close_all(self) -> None:
        for start in list(self._lines):
            self.close(start)
