"""Keep NFS's way of removing an open file from showing in the tool's temporary directories.

The client renames such a file to `.nfs…` until it is closed, so its directory cannot be removed.
A plain run would meet that in the working directory, but not in a local /tmp, whose files an
early run keeps in the spool.
"""

from __future__ import annotations

import os
from contextlib import suppress

from wfxform_wrapper import linux
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.sandbox.view import View
from wfxform_wrapper.tracer.tracee import Tracee

_AT_REMOVEDIR = 0x200


def is_deleted(path: str) -> bool:
    """Of the path that /proc gives for an open file."""
    base = os.path.basename(path)
    is_renamed = base.startswith(".nfs") and not base[4:].strip("0123456789abcdef")
    return path.endswith(" (deleted)") or (is_renamed and len(base) == 28)


class SillyRenames:
    def __init__(self, view: View) -> None:
        self._view = view
        is_exposed = linux.is_on_nfs(view.sandbox.path)
        roots = filter(os.path.isdir, view.temporaries.roots if is_exposed else ())
        self._local_roots = {root for root in roots if not linux.is_on_nfs(root)}

    def place_for(self, tracee: Tracee, call: str, name: str) -> str:
        """Where the call is to change one of the tool's own files, which is no directory."""
        view, place = self._view, self._view.place_of(name)
        if not self._lies_in_a_local_root(name):
            return place
        if call == "unlink" or (call == "unlinkat" and not tracee.arguments[2] & _AT_REMOVEDIR):
            aside = f"{view.sandbox.removed}/{os.urandom(8).hex()}"
            os.makedirs(view.sandbox.removed, 0o700, exist_ok=True)
            with suppress(OSError):  # The tool's own call then fails too.
                os.rename(place, aside)
                return aside
        elif call.startswith("rename"):
            tracee.on_return.append(lambda: _refuse_leftover(os.path.dirname(place), name))
        return place

    def _lies_in_a_local_root(self, name: str) -> bool:
        if not (self._local_roots and name.startswith("/")):
            return False
        while name not in self._view.own:
            name = os.path.dirname(name)
        return os.path.dirname(name) in self._local_roots


def _refuse_leftover(directory: str, name: str) -> None:
    with suppress(OSError):
        if any(map(is_deleted, os.listdir(directory))):
            raise Discard(f'the tool replaced "{name}" while it was open, which NFS would show')
