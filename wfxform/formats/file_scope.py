"""The files that the command in hand has read, which limit what it may write.

Readers note each file, so that no caller has to list a workflow's catalogs or a directory's
traces. An output is never one of these files, and is no more readable than any of them.
"""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_inputs: ContextVar[set[str]] = ContextVar("inputs")
_force = ContextVar("force", default=False)


@contextmanager
def file_scope(force: bool = False) -> Iterator[None]:
    """Inside another scope, it is a part of that one."""
    inputs, forced = _inputs.set(_inputs.get(set())), _force.set(force or _force.get())
    try:
        yield
    finally:
        _force.reset(forced)
        _inputs.reset(inputs)


def writes_files(function: Callable[P, T]) -> Callable[P, T]:
    """Run each call in a scope, which takes the call's `force` keyword."""

    @wraps(function)
    def scoped(*args: P.args, **kwargs: P.kwargs) -> T:
        with file_scope(bool(kwargs.get("force"))):
            return function(*args, **kwargs)

    return scoped


def note_inputs(*paths: str | os.PathLike[str]) -> None:
    _inputs.get(set()).update(map(os.path.abspath, paths))


def is_forced() -> bool:
    return _force.get()


def is_input(path: Path) -> bool:
    own = path.stat()
    return any(os.path.samestat(own, status) for status in _statuses(_inputs.get(set())))


def permitted_mode(folder: Path, also_read: Iterable[Path] = ()) -> int:
    """The permission bits that a new entry of `folder` may have."""
    parent = folder.stat()
    group = parent.st_gid if parent.st_mode & stat.S_ISGID else os.getegid()
    mode = 0o777
    # A private directory protects what is written inside it.
    above = {*map(str, (inside := folder.absolute(), *inside.parents))}
    for status in _statuses([*_inputs.get(set()) - above, *also_read]):
        if not status.st_mode & stat.S_IROTH:
            mode &= 0o770 if status.st_mode & stat.S_IRGRP and status.st_gid == group else 0o700
    return mode


def _statuses(paths: Iterable[str | Path]) -> Iterator[os.stat_result]:
    """The mode of a pipe or a terminal says nothing about what came through it."""
    for path in paths:
        with suppress(OSError, ValueError):
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
                yield status
