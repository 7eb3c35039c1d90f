"""Tell the listing that Python's importer makes of a script's directory from the script's own.

The importer keeps a set, so for it the order of names cannot matter. Without this exception,
a filesystem that lists in order of creation would have most Python scripts discarded.
"""

from __future__ import annotations

import os

from wfxform_wrapper import processes


class Importers:
    def __init__(self) -> None:
        self._last_statted: tuple[int, str] | None = None
        self._have_listed: set[int] = set()

    def note_stat(self, tid: int, directory: str) -> None:
        self._last_statted = tid, directory

    def opens(self, tid: int, directory: str) -> bool:
        """It comes before any import can have loaded glob or pathlib, and right after a stat."""
        if self._last_statted != (tid, directory) or tid in self._have_listed:
            return False
        return _first_on_path(tid) == directory

    def note_listing(self, tid: int) -> None:
        self._have_listed.add(tid)


def _first_on_path(tid: int) -> str | None:
    if not processes.program_of(tid).startswith("python"):
        return None
    cwd = os.path.realpath(f"/proc/{tid}/cwd")
    for word in processes.command_of(tid)[1:]:
        if word in ("-c", "-m", "-"):
            return cwd
        if not word.startswith("-"):
            return os.path.dirname(os.path.realpath(os.path.join(cwd, word)))
    return None
