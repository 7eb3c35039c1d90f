"""What the tool finds in a real directory: also the inputs still to come, and its own files.

It opens a folder of empty stand-ins in that directory's place, and the filesystem lists those.
Any other call on one of the names is sent to the file itself.
"""

from __future__ import annotations

import os
from contextlib import suppress

from wfxform_wrapper import linux, processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.sandbox.directory import remove_tree
from wfxform_wrapper.sandbox.view import ABSENT, DIRECTORY, LINK, View

SHELLS = ("sh", "dash", "bash", "ksh", "zsh", "mksh")
# tmpfs, XFS and Btrfs. Others list by a hash, which differs from one node or disk to the next.
_IN_ORDER_OF_CREATION = (0x01021994, 0x58465342, 0x9123683E)


class Listings:
    def __init__(self, view: View) -> None:
        self._view = view
        self._shown: dict[str, dict[str, str]] = {}
        """For each folder that is filled, the kinds of the tool's own entries in it."""
        self._listed: dict[str, bool] = {}
        """Whether the order of each listing can have mattered."""
        self._guessed: dict[str, set[str]] = {}
        self._imported_from: set[str] = set()
        self._misordered: dict[str, int] = {}
        """Own directories that were listed in another filesystem's order, and by which thread."""
        self._noted: set[tuple[str, str, bool]] = set()
        self._statuses: dict[str, os.stat_result] = {}
        self._described_exactly: set[str] = set()

    def folder_of(self, name: str) -> str:
        """One level deep, so that no folder is in another's listing."""
        folder = f"{self._view.sandbox.listings}/{fingerprint.digest([name])}"
        if folder not in self._view.folders:
            os.makedirs(folder, 0o700)
            self._view.folders[folder] = name
        return folder

    def times_of(self, name: str, exactly: bool) -> tuple[int, int]:
        """When a real directory was last modified and changed. They stay as at the first look.

        Archivers ask `exactly`, to store them. For others, a directory that inputs are still
        entering is as new as anything can be that came before the tool.
        """
        view = self._view
        if exactly and name and name not in self._described_exactly:
            if name not in self._shown:
                view.require_beneath(name)
                self._statuses.pop(name, None)
            self._described_exactly.add(name)
        if name not in self._statuses:
            records.refresh(view.path_of(name))
            self._statuses[name] = os.lstat(view.path_of(name))
        is_filling = view.clock.lead_ns and (not name or name in view.awaited)
        if is_filling and name not in self._described_exactly:
            return (view.clock.began_ns - 1,) * 2
        return self._statuses[name].st_mtime_ns, self._statuses[name].st_ctime_ns

    def list(self, name: str, tid: int, to_import: bool = False) -> None:
        """Get a directory ready to be listed from its start, and note what that will show."""
        view = self._view
        if view.is_input(name):
            return
        # Shells sort what a glob matches, and nodes may have Python installed in another order.
        program = processes.program_of(tid)
        if view.is_own(name):
            if program not in (*SHELLS, "rm") and not to_import:
                self._list_own(name, tid)
            return
        to_import = to_import or (name.startswith("/") and program.startswith("python"))
        ordered = not (to_import or program in SHELLS)
        if name.startswith("/"):
            view.require_beneath(name)
        listed, ignored = name, set()
        if view.may_hold_own(name):
            listed = self.folder_of(name)
            if name not in self._shown:
                self._fill(name, listed)
            own = self._show_own(name, listed)
            if ordered and own and not self._lists_by_name(name):
                raise _out_of_order(name)
            ignored = own | self._of_other_tasks(name)
            if to_import and name not in self._listed:
                # It keeps only names, and asks about one before it uses it. So it does not
                # matter what an input that is still to come turns out to be.
                ignored |= self._guessed[name]
                if name not in self._imported_from and not name and view.job.has_engine_files:
                    seen = fingerprint.of_modules(listed, ignored)
                    view.observations.note("modules", name, "/".join([seen, *ignored]))
                elif name not in self._imported_from:
                    seen = fingerprint.of_listing(listed, False, ignored)
                    view.observations.note_listing(name, seen, False, ignored)
                self._imported_from.add(name)
                return
        # A folder of stand-ins stays as it is, but a real directory may change and change back.
        if listed == name or name not in self._listed or self._listed[name] < ordered:
            seen = fingerprint.of_listing(listed, ordered, ignored)
            if (name, seen, ordered) not in self._noted:
                self._noted.add((name, seen, ordered))
                view.observations.note_listing(name, seen, ordered, ignored)
            self._listed[name] = ordered or self._listed.get(name, False)

    def on_read(self, name: str) -> None:
        if (directory := name.rpartition("/")[0]) in self._misordered:
            raise _out_of_order(directory)

    def on_remove(self, name: str, tid: int) -> None:
        """The order cannot have mattered to a thread that has only emptied the directory."""
        if self._misordered.get(name) == tid:
            del self._misordered[name]

    def close(self) -> None:
        if self._misordered:
            raise _out_of_order(next(iter(self._misordered)))
        for name, status in self._statuses.items():
            if name and (self._listed.get(name) or name in self._described_exactly):
                self._view.observations.note("status", name, fingerprint.of_status(status))

    def _list_own(self, name: str, tid: int) -> None:
        """It lies on the spool's filesystem, and would plainly lie on its real parent's."""
        view, top = self._view, name
        while top not in view.own:
            top = top.rpartition("/")[0]
        kinds = map(linux.filesystem_of, (os.path.dirname(view.path_of(top)), view.sandbox.path))
        real, spool = kinds
        if real != spool and real in _IN_ORDER_OF_CREATION and os.listdir(view.place_of(name))[1:]:
            if name in self._misordered:
                raise _out_of_order(name)
            self._misordered[name] = tid

    def _fill(self, directory: str, folder: str) -> None:
        view, prefix = self._view, directory + "/" if directory else ""
        with os.scandir(view.path_of(directory)) as entries:
            kinds = {entry.name: fingerprint.kind_of(entry) for entry in entries}
        guessed = self._guessed[directory] = set()
        for name in (*view.job.inputs, *view.neighbours):
            if name.startswith(prefix) and not name.startswith("/"):
                base, deeper, _ = name[len(prefix) :].partition("/")
                if base not in kinds and view.kinds.get(prefix + base) != ABSENT:
                    kinds[base] = DIRECTORY if deeper else "f"
                    guessed.add(base)
                    if not view.is_input(prefix + base) and prefix + base not in view.awaited:
                        view.pretended.add(prefix + base)
        for base, kind in kinds.items():
            _stand_in(f"{folder}/{base}", kind)
        self._shown[directory] = {}

    def _show_own(self, directory: str, folder: str) -> set[str]:
        """Returns the names in the directory that the tool has made its own."""
        shown = self._shown[directory]
        for name in self._view.own if directory in self._view.changed_directories else ():
            parent, _, base = name.rpartition("/")
            if parent == directory and shown.get(base) != (kind := self._view.kind(name)):
                remove_tree(f"{folder}/{base}")
                if kind != ABSENT:
                    _stand_in(f"{folder}/{base}", kind)
                shown[base] = kind
        return set(shown)

    def _of_other_tasks(self, directory: str) -> set[str]:
        """Names in a directory that come and go by right."""
        prefix = directory + "/" if directory else ""
        below = (name[len(prefix) :] for name in self._view.neighbours if name.startswith(prefix))
        bases = {name.partition("/")[0] for name in below}
        return {base for base in bases if prefix + base not in self._view.awaited}

    def _lists_by_name(self, directory: str) -> bool:
        """ext4 lists by a hash of the names; tmpfs and XFS, by when they were made."""
        sandbox = self._view.sandbox
        probe = f"{sandbox.listings}/probe"
        listings = []
        for bases in ("xy", "yx"):
            os.mkdir(probe)
            for base in bases:
                _stand_in(f"{probe}/{base}", "f")
            listings.append(os.listdir(probe))
            remove_tree(probe)
        devices = {os.stat(path).st_dev for path in (sandbox.path, self._view.path_of(directory))}
        return listings[0] == listings[1] and len(devices) == 1


def _out_of_order(name: str) -> Discard:
    return Discard(f'a listing of "{name or "."}" would show new files out of order')


def _stand_in(path: str, kind: str) -> None:
    with suppress(FileExistsError):
        if kind == DIRECTORY:
            os.mkdir(path)
        elif kind == LINK:
            os.symlink("stand-in", path)
        elif kind == "f":
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        else:
            os.mkfifo(path)
