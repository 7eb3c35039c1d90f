"""Resolve a path as the kernel would, but in the early run's view.

Going one component at a time is what lets `../work/in`, a symbolic link and
/proc/self/cwd/in all arrive at the same input.
"""

from __future__ import annotations

import os
from collections.abc import Callable

from wfxform_wrapper.errors import Discard, Pending
from wfxform_wrapper.protocol import fingerprint
from wfxform_wrapper.sandbox.silly_renames import is_deleted
from wfxform_wrapper.sandbox.view import DIRECTORY, LINK, View

GROWING = "g"
_MAX_LINKS = 40
_KERNEL_TREES = ("/proc/", "/sys/", "/dev/")


class Place:
    """Where a path leads."""

    __slots__ = ("detoured", "is_reached", "kind", "name", "rest")

    def __init__(self, name: str, kind: str, detoured: bool, rest: str, is_reached: bool) -> None:
        self.name = name
        self.kind = kind
        self.detoured = detoured
        """The way led through the sandbox, so the kernel alone would not end up here."""
        self.rest = rest
        """What follows: a last slash, or all that lies past a missing directory."""
        self.is_reached = is_reached


class Walker:
    def __init__(self, view: View) -> None:
        self._view = view

    def is_unwatched(self, name: str) -> bool:
        """Kernel interfaces and bytecode caches."""
        if f"{name}/".startswith(_KERNEL_TREES) and not f"{name}/".startswith("/dev/shm/"):
            return True
        return self.is_bytecode_cache(name)

    def is_bytecode_cache(self, name: str) -> bool:
        view = self._view
        return f"/{fingerprint.BYTECODE_CACHE}/" in f"/{name}/" and not (
            view.is_own(name) or view.is_input(name) or view.is_output(name)
        )

    def walk(
        self,
        tid: int,
        base: str,
        path: str,
        follows: bool,
        makes: bool = False,
        is_growing: Callable[[str], bool] | None = None,
    ) -> Place:
        """`makes` says that the call creates the file, or empties it if it exists."""
        view = self._view
        at = view.as_seen(base)
        detoured = at != base
        todo = path.split("/")[::-1]
        kind, links = DIRECTORY, 0
        while todo:
            part = todo.pop()
            if part in ("", "."):
                continue
            if part == "..":
                at = os.path.dirname(at)
                continue
            parent = at
            if at == "/proc" and part in ("self", "thread-self") and (todo or follows):
                part = str(tid)
            at = f"{at}/{part}" if at != "/" else f"/{part}"
            name = view.name_of(at)
            if makes and not todo:
                view.overwrite(name)
            if is_growing and not todo and is_growing(name):
                return Place(name, GROWING, detoured, "", True)
            try:
                kind = self._kind(name)
            except Pending as pending:
                pending.entry = None if detoured else name
                raise
            is_own = view.is_own(name)
            detoured = detoured or (is_own and (name[0] == "/" or not view.is_overlaid))
            if kind == LINK and (todo or follows):
                target = view.link_text(name)
                if parent.startswith("/proc/"):
                    if not self._names_a_file(target):
                        return Place(name, "o", detoured, _joined(todo), True)
                    detoured = detoured or view.as_seen(target) != target
                    target = view.as_seen(target)
                links += 1
                if links > _MAX_LINKS:
                    raise Discard(f'"{path}" leads through a loop of symbolic links')
                at, kind = "/" if target.startswith("/") else parent, DIRECTORY
                todo += target.split("/")[::-1]
            elif kind != DIRECTORY and todo:
                return Place(name, kind, detoured, _joined(todo), not any(todo))
        # A last `.` stays, since rmdir and rename refuse it.
        rest = "/." if path.endswith("/.") or path == "." else ""
        return Place(view.name_of(at), kind, detoured, rest, True)

    def _kind(self, name: str) -> str:
        view = self._view
        if name not in view.kinds and name not in view.arrivals.names and self.is_unwatched(name):
            return fingerprint.kind_at(view.path_of(name))
        return view.kind(name)

    def _names_a_file(self, target: str) -> bool:
        """Of a link in /proc: not a pipe, a deleted file, or one of the captured streams."""
        sandbox = self._view.sandbox
        return (
            target.startswith("/")
            and not is_deleted(target)
            and target not in (sandbox.stdout, sandbox.stderr)
        )


def _joined(todo: list[str]) -> str:
    return "".join(f"/{part}" for part in reversed(todo))
