"""Private stand-ins for the files that a profiled task may not change.

The tasks of one run share the folder, so each finds what those before it wrote there.
"""

import os
import shutil
from contextlib import suppress

from wfxform.profiling.recording import lineage

_MAX_LINKS = 40


class PrivateCopies:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        """It exists once a task of the run has been kept from anything."""
        self._root, self._journal = f"{folder}/files", f"{folder}/paths"
        self.paths: set[str] = set()
        """The topmost paths that it stands in for. One with no stand-in has been removed."""
        with suppress(FileNotFoundError), open(self._journal, "rb") as journal:
            self.paths.update(map(os.fsdecode, journal.read().split(b"\0")[:-1]))

    def holds(self, path: str) -> bool:
        return bool(self.paths) and not self.paths.isdisjoint(lineage(path))

    def place_of(self, path: str) -> str:
        return self._root + path if self.holds(path) else path

    def as_seen(self, place: str) -> str:
        return place.removeprefix(self._root) if place.startswith(f"{self._root}/") else place

    def add(self, path: str, keeps_content: bool) -> None:
        place = self._root + path
        os.makedirs(os.path.dirname(place), exist_ok=True)
        if keeps_content and os.path.lexists(path) and not os.path.lexists(place):
            shutil.copy2(path, place, follow_symlinks=False)
        self.paths.add(path)
        with open(self._journal, "ab") as journal:
            journal.write(os.fsencode(path) + b"\0")

    def remove(self, path: str) -> None:
        """Make a real entry seem gone."""
        shutil.rmtree(self._root + path, ignore_errors=True)
        self.add(path, keeps_content=False)

    def resolve(self, tid: int, spelled: str, follows: bool) -> tuple[str, bool]:
        """The path that a thread means, and whether the kernel alone would end up elsewhere."""
        seen = self.as_seen(spelled)
        at, todo, detoured, links = "", seen.split("/")[::-1], seen != spelled, 0
        while todo:
            part = todo.pop()
            if part in ("", ".", ".."):
                at = at.rpartition("/")[0] if part == ".." else at
                continue
            parent = at
            at += f"/{tid if at == '/proc' and part in ('self', 'thread-self') else part}"
            place = self.place_of(at)
            detoured = detoured or place != at
            if (todo or follows) and links < _MAX_LINKS and os.path.islink(place):
                target = os.readlink(place)
                if parent.startswith("/proc/") and not (
                    target.startswith("/") and os.path.exists(target)
                ):
                    continue  # A pipe, or a deleted file.
                at, links = "" if target.startswith("/") else parent, links + 1
                todo += self.as_seen(target).split("/")[::-1]
        return at or "/", detoured
