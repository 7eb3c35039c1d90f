"""The last resort: start the tool when every input is released. It gains nothing.

It sees none of the tool's calls, so it gives the tool a copy of the whole working
directory, and afterwards looks at what changed.
"""

from __future__ import annotations

import os
import re
import shutil

from wfxform_wrapper.errors import Discard, Unavailable
from wfxform_wrapper.gates import relocation
from wfxform_wrapper.protocol import fingerprint
from wfxform_wrapper.sandbox import tool
from wfxform_wrapper.sandbox.directory import remove_tree
from wfxform_wrapper.sandbox.view import DIRECTORY, View

MAX_UNDECLARED_BYTES = 64 << 20
_CLIMBS = re.compile(r"(?<![\w.])\.\.(?![\w.])")


def run(view: View) -> tool.Ending:
    relocation.refuse_ways_round(view)
    if any(map(_CLIMBS.search, view.job.command)):
        raise Unavailable("the command leaves the working directory")
    view.arrivals.wait_for_all(view.job.inputs)
    relocation.note_named_files(view)
    copy = _Copy(view)
    copy.make("")
    status = _run_in_tree(view)
    copy.collect()
    relocation.refuse_leaks(view, os.path.join(*view.sandbox.tree.split("/")[-2:]))
    return tool.Ending(status, filter(os.path.getsize, (view.sandbox.stdout, view.sandbox.stderr)))


def _run_in_tree(view: View) -> int:
    """The copy has the real directory's name, and empty parents that show a write through `..`."""
    sandbox = view.sandbox
    directory = sandbox.tree + view.workdir
    os.makedirs(os.path.dirname(directory))
    os.rename(sandbox.work, directory)
    pid = tool.fork(tool.launcher(view, directory))
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    tool.await_stragglers()
    os.rename(directory, sandbox.work)
    if sum(len(names) + len(files) for _, names, files in os.walk(sandbox.tree)) >= (
        view.workdir.count("/")
    ):
        raise Discard("the tool wrote outside its working directory")
    remove_tree(sandbox.tree)
    return status


class _Copy:
    def __init__(self, view: View) -> None:
        self._view = view
        self._spool = os.path.dirname(view.sandbox.path)
        self._files: dict[str, str] = {}
        self._directories: dict[str, tuple[set[str], int]] = {}
        self._undeclared_bytes = 0

    def make(self, directory: str) -> None:
        view = self._view
        source = view.path_of(directory)
        status = fingerprint.of_directory_status(source)
        bases = os.listdir(source)
        skipped = {base for base in bases if f"{self._spool}/".startswith(f"{source}/{base}/")}
        # tmpfs lists the newest first, and the copy must be listed in the same order.
        inodes = [entry.inode() for entry in os.scandir(source)]
        for base in bases[::-1] if inodes == sorted(inodes, reverse=True) else bases:
            if base not in skipped:
                self._copy(os.path.join(directory, base))
        copy = view.in_sandbox(directory)
        shutil.copystat(source, copy)
        view.observations.note_listing(
            directory, fingerprint.of_listing(copy, True, skipped), True, skipped
        )
        if directory:
            view.observations.note("status", directory, status)
        self._directories[directory] = set(bases), os.stat(copy).st_mode

    def collect(self) -> None:
        view = self._view
        for name, before in self._files.items():
            if fingerprint.of_entry(view.in_sandbox(name)) != before:
                if view.is_input(name) or not view.is_output(name):
                    raise Discard(f'the tool changed "{name}", which is no declared output')
                view.own[name] = None
        for directory, (before_names, mode) in self._directories.items():
            copy = view.in_sandbox(directory)
            new = set(os.listdir(copy)) - before_names
            if os.stat(copy).st_mode != mode or (new and view.is_input(directory)):
                raise Discard(f'the tool changed the directory "{directory or "."}"')
            view.own.update((os.path.join(directory, base), None) for base in sorted(new))

    def _copy(self, name: str) -> None:
        view = self._view
        kind = view.kind(name)
        real, copy = view.path_of(name), view.in_sandbox(name)
        if kind == DIRECTORY:
            os.mkdir(copy)
            self.make(name)
            return
        status = os.lstat(real)
        if kind != "f" or status.st_nlink > 1:
            raise Unavailable(f'"{name}" is a link or a special file, unlike any copy of it')
        if not view.is_input(name):
            self._undeclared_bytes += max(status.st_size, 4096)
            if self._undeclared_bytes > MAX_UNDECLARED_BYTES:
                raise Unavailable("the working directory holds too much else to copy")
        shutil.copy2(real, copy)
        os.chown(copy, status.st_uid, status.st_gid)
        self._files[name] = fingerprint.of_entry(copy)
