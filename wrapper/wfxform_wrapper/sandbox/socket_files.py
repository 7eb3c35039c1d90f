"""Unix sockets with a path. The tool's own lie in the sandbox, like its other new files."""

from __future__ import annotations

import errno
import os
import struct

from wfxform_wrapper.errors import Discard
from wfxform_wrapper.sandbox import sockets
from wfxform_wrapper.sandbox.view import ABSENT, View
from wfxform_wrapper.sandbox.walk import Walker
from wfxform_wrapper.tracer.tracee import Tracee

CALLS = frozenset((*sockets.ADDRESS_AT, "getsockname", "getpeername"))
_MAX_ADDRESS_BYTES = 110


class SocketFiles:
    def __init__(self, view: View, walker: Walker) -> None:
        self._view = view
        self._walker = walker
        self._given: dict[bytes, bytes] = {}
        """For each address that the kernel has bound, the one that the tool gave."""

    def on_call(self, tracee: Tracee, call: str) -> None:
        if call not in sockets.ADDRESS_AT:
            self._correct_name(tracee)
            return
        view, path = self._view, sockets.file_of(tracee, call)
        if not path or sockets.is_name_service(path):
            sockets.check(tracee, call)
            return
        cwd = tracee.link("cwd") or "/"
        place = self._walker.walk(tracee.tid, "/" if path[0] == "/" else cwd, path, call != "bind")
        if call == "bind" and place.is_reached and place.kind == ABSENT:
            view.for_writing(place.name, ABSENT)
        if view.is_own(place.name):
            self._redirect(tracee, call, path, view.for_tool(view.place_of(place.name)), cwd)
        elif place.kind == ABSENT:
            tracee.answer(-errno.ENOENT)
        else:
            raise Discard(f'the tool would talk through the socket "{path}"')

    def _redirect(self, tracee: Tracee, call: str, path: str, target: str, cwd: str) -> None:
        address = sockets.address_of(min(target, os.path.relpath(target, cwd), key=len))
        if len(address) > _MAX_ADDRESS_BYTES:
            raise Discard(f'the path of the socket "{path}" is too long for the sandbox')
        if call == "bind":
            self._given[address] = sockets.address_of(path)
        at = sockets.ADDRESS_AT[call]
        tracee.replace({at: address, at + 1: len(address)})

    def _correct_name(self, tracee: Tracee) -> None:
        address, size_at = tracee.arguments[1:3]
        [room] = tracee.unpack("I", size_at)

        def returned() -> None:
            bound = tracee.read(address, min(room, *tracee.unpack("I", size_at)))
            if not tracee.result and (given := self._given.get(bound)):
                tracee.write(address, given.ljust(len(bound), b"\0")[:room])
                tracee.write(size_at, struct.pack("I", len(given)))

        if self._given:
            tracee.on_return.append(returned)
