"""The working directory as the early run sees it. Every gate enforces these same rules.

    an input           the real file, once it is released; never written
    a new name         the tool's own, kept in the sandbox until finish commits it
    a directory        a mirror in the sandbox, whose listing has the inputs still to come
    any other file     the real one, noted so that finish can look at it again; never written

Paths here are absolute and free of symbolic links. A name is a path relative to the working
directory (itself the empty name), or an absolute one outside it.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import fingerprint
from wfxform_wrapper.protocol.arrivals import Arrivals
from wfxform_wrapper.protocol.job import Job
from wfxform_wrapper.protocol.observations import Observations, of_other_file
from wfxform_wrapper.sandbox.directory import Sandbox, remove_tree

ABSENT, DIRECTORY, LINK = "a", "d", "l"
_DEFAULT_ACL = "system.posix_acl_default"
SHELLS = ("sh", "dash", "bash", "ksh", "zsh", "mksh")


class View:
    def __init__(
        self, job: Job, sandbox: Sandbox, arrivals: Arrivals, neighbours: Iterable[str]
    ) -> None:
        self.job = job
        self.sandbox = sandbox
        self.arrivals = arrivals
        self.observations = Observations(sandbox.observations)
        self.own: dict[str, None] = {}
        """The topmost names that the tool has made its own."""
        self.kinds: dict[str, str] = {"": DIRECTORY}
        """The kind of each real entry that has been looked at."""
        self.workdir = job.workdir
        self._prefix = job.workdir + "/"
        self._spool = self.name_of(os.path.dirname(sandbox.path))
        self._outputs = set(job.outputs)
        self._neighbours = set(neighbours)
        self._input_directories: set[str] = set()
        self._mirrors: dict[str, str] = {}
        self._filled: set[str] = set()
        self._filled_late: set[str] = set()
        """Mirrors in which the tool's own files are older than the stand-ins."""
        self._listed: dict[str, bool] = {}
        """Whether the order of each listing can have mattered."""
        self._described: set[str] = set()
        self._pretended: set[str] = set()
        self._followed: set[str] = set()
        """Inputs that are links, and so far noted only by what they lead to."""
        self._awaited: dict[str, str] = {}
        """For each directory above an input, the first input beneath it."""
        for name in job.inputs:
            parent = name
            while (parent := parent.rpartition("/")[0]) and parent not in self._awaited:
                self._awaited[parent] = name

    def name_of(self, path: str) -> str:
        return "" if path == self.workdir else path.removeprefix(self._prefix)

    def path_of(self, name: str) -> str:
        return name if name.startswith("/") else self._prefix + name if name else self.workdir

    def in_sandbox(self, name: str) -> str:
        return f"{self.sandbox.work}/{name}" if name else self.sandbox.work

    def is_own(self, name: str) -> bool:
        return _is_within(name, self.own)

    def is_input(self, name: str) -> bool:
        return name in self.arrivals.names or _is_within(name, self._input_directories)

    def is_output(self, name: str) -> bool:
        return _is_within(name, self._outputs)

    def holds_inputs(self, name: str) -> bool:
        return name in self._awaited

    def kind(self, name: str) -> str:
        """The first letter of the entry's fingerprint. Raises Pending for an input to come."""
        if self.own and self.is_own(name):
            return fingerprint.of_entry(self.in_sandbox(name), with_content=False)[0]
        known = self.kinds.get(name)
        if known is None:
            known = self.kinds[name] = self._first_look(name)[0]
        return known

    def for_reading(self, name: str, kind: str) -> str:
        """Where the entry really is."""
        if name.startswith("/"):
            return name
        if self.own and self.is_own(name):
            return self.in_sandbox(name)
        if kind == DIRECTORY and not self.is_input(name):
            return self._mirror(name)
        return self.path_of(name)

    def for_writing(self, name: str, kind: str, keeps_content: bool = True) -> str:
        """The entry's place in the sandbox. Raises Discard if it may not be changed."""
        if self.is_own(name):
            return self.in_sandbox(name)
        if self.is_input(name):
            raise Discard(f'the tool would change its input "{name}"')
        if name.startswith("/"):
            raise Discard(f'the tool would write to "{name}", outside its working directory')
        real, early = self.path_of(name), self.in_sandbox(name)
        parent = name.rpartition("/")[0]
        if not os.access(self.path_of(parent), os.W_OK | os.X_OK):
            raise Discard(f'the directory of "{name}" is not writable')
        self._mirror(parent)
        if kind != ABSENT:
            self._check_replaceable(name, kind)
        remove_tree(early)
        if kind != ABSENT:
            import shutil

            if keeps_content:
                shutil.copyfile(real, early)
            else:
                open(early, "wb").close()
            shutil.copystat(real, early)
        self.own[name] = None
        return early

    def describe(self, name: str, exactly: bool = False) -> None:
        """The tool asks for a directory's status. Archivers do so `exactly`, to store it."""
        if not name or name.startswith("/") or self.is_own(name) or self.is_input(name):
            return
        self._described.add(name)
        if exactly and name not in self._filled:
            self._require_beneath(name)
            self._mirrors.pop(name, None)
            self._fill(name)
            self.observations.note("status", name, self._mirrors[name])

    def examine_link(self, name: str, for_its_time: bool) -> None:
        """The tool looks at a link itself, and may learn its text or that text's length."""
        if for_its_time and self.job.links_may_differ and name in self.arrivals.names:
            raise Discard(f'the tool asks when the link "{name}" was made')
        if name in self._followed:
            self._followed.remove(name)
            self.observations.note("link", name, fingerprint.of_entry(self.path_of(name)))

    def list(self, name: str, tid: int, to_import: bool = False) -> None:
        """Get a directory ready to be listed, and note what the listing will show."""
        if self.is_own(name) or self.is_input(name):
            return
        # Shells sort what a glob matches, and nodes may have Python installed in another order.
        program = processes.program_of(tid)
        to_import = to_import or (name.startswith("/") and program.startswith("python"))
        ordered = not (to_import or program in SHELLS)
        if name in self._listed and self._listed[name] >= ordered:
            return
        if name.startswith("/"):
            self._require_beneath(name)
            self.observations.note_listing(name, fingerprint.of_listing(name, ordered), ordered)
        else:
            if name not in self._filled:
                self._fill(name)
            if ordered and name in self._filled_late and not self._lists_by_name(name):
                raise Discard(f'a listing of "{name or "."}" would show new files out of order')
            ignored = self._unsteady(name)
            seen = fingerprint.of_listing(self.in_sandbox(name), ordered, ignored)
            self.observations.note_listing(name, seen, ordered, ignored)
        self._listed[name] = ordered

    def close(self) -> None:
        for name in self._described:
            if self._listed.get(name):
                self.observations.note("status", name, self._mirrors[name])
        self.observations.close()

    def _first_look(self, name: str) -> str:
        if name in self.arrivals.names:
            seen = self.arrivals.require(name)
            if seen[0] == LINK and self.job.links_may_differ:
                self._followed.add(name)
                self.observations.note("target", name, fingerprint.behind_link(seen))
            else:
                self.observations.note("input", name, seen)
            if seen[0] == DIRECTORY:
                self._input_directories.add(name)
            return seen
        real = self.path_of(name)
        if self._input_directories and self.is_input(name):
            return fingerprint.of_entry(real, with_content=False)
        if name == self._spool:
            raise Discard("the tool looked into the spool")
        if name in self._pretended:
            raise Discard(f'the tool looked at "{name}", which is no declared input')
        seen = of_other_file(real, self.workdir)
        if seen == fingerprint.ABSENT and name in self._awaited:
            self.arrivals.require(self._awaited[name])
            seen = of_other_file(real, self.workdir)
        self.observations.note("entry", name, seen)
        return seen

    def _check_replaceable(self, name: str, kind: str) -> None:
        """An output that an earlier attempt left is copied; nothing else that exists changes."""
        if not self.is_output(name):
            raise Discard(f'the tool would change "{name or "."}", which is no declared output')
        status = os.lstat(self.path_of(name))
        if kind != "f" or status.st_nlink > 1 or status.st_uid != os.geteuid():
            raise Discard(f'the output "{name}" exists already, and not as a plain file')

    def _require_beneath(self, directory: str) -> None:
        if directory in self._awaited:
            for name in self.job.inputs:
                if name.startswith(directory + "/"):
                    self.kind(name)

    def _mirror(self, name: str) -> str:
        mirror = self.in_sandbox(name)
        if name not in self._mirrors:
            if name:
                parent = name.rpartition("/")[0]
                self._mirror(parent)
                with suppress(FileExistsError):
                    os.mkdir(mirror)
                    self._dress(parent)
            self._mirrors[name] = fingerprint.of_directory_status(self.path_of(name))
            _copy_default_acl(self.path_of(name), mirror)
            self._dress(name)
        return mirror

    def _dress(self, name: str) -> None:
        """Give a mirror the real directory's status. Where that fails, the status is not met."""
        mirror = self.in_sandbox(name)
        mode, owner, group, modified_ns = self._mirrors[name].split()
        with suppress(OSError):
            os.chown(mirror, int(owner), int(group))
        os.chmod(mirror, stat.S_IMODE(int(mode, 8)) | 0o700)
        os.utime(mirror, ns=(int(modified_ns), int(modified_ns)))
        self._mirrors[name] = fingerprint.of_directory_status(mirror)

    def _fill(self, directory: str) -> None:
        """Stand-ins that only a listing shows; any other call is sent to the real file."""
        mirror = self._mirror(directory)
        prefix = directory + "/" if directory else ""
        with os.scandir(self.path_of(directory)) as entries:
            kinds = {entry.name: fingerprint.kind_of(entry) for entry in entries}
        for name in (*self.job.inputs, *self._neighbours):
            if name.startswith(prefix) and not name.startswith("/"):
                base, deeper, _ = name[len(prefix) :].partition("/")
                if base not in kinds and self.kinds.get(prefix + base) != ABSENT:
                    kinds[base] = DIRECTORY if deeper else "f"
                    if not self.is_input(prefix + base) and prefix + base not in self._awaited:
                        self._pretended.add(prefix + base)
        if any(name.rpartition("/")[0] == directory for name in self.own):
            self._filled_late.add(directory)
        for base, kind in kinds.items():
            if prefix + base not in self.own:
                with suppress(FileExistsError):
                    _stand_in(f"{mirror}/{base}", kind)
        self._dress(directory)
        self._filled.add(directory)

    def _lists_by_name(self, directory: str) -> bool:
        """ext4 lists by a hash of the names; tmpfs and XFS, by when they were made."""
        probe = f"{self.sandbox.path}/probe"
        listings = []
        for bases in ("xy", "yx"):
            os.mkdir(probe)
            for base in bases:
                _stand_in(f"{probe}/{base}", "f")
            listings.append(os.listdir(probe))
            remove_tree(probe)
        devices = {os.stat(path).st_dev for path in (self.sandbox.path, self.path_of(directory))}
        return listings[0] == listings[1] and len(devices) == 1

    def _unsteady(self, directory: str) -> set[str]:
        """Names in a directory that come and go by right: the tool's own, and other tasks'."""
        prefix = directory + "/" if directory else ""
        unsteady = {name[len(prefix) :] for name in self.own if name.startswith(prefix)}
        unsteady.update(
            base
            for name in self._neighbours
            if name.startswith(prefix)
            and prefix + (base := name[len(prefix) :].partition("/")[0]) not in self._awaited
        )
        return {base for base in unsteady if "/" not in base}


def default_acl(directory: str) -> bytes | None:
    """Where there is one, it decides the permissions of new files, and the umask does not."""
    try:
        return os.getxattr(directory, _DEFAULT_ACL)
    except OSError:
        return None


def _copy_default_acl(source: str, target: str) -> None:
    if acl := default_acl(source):
        os.setxattr(target, _DEFAULT_ACL, acl)
    elif default_acl(target):
        os.removexattr(target, _DEFAULT_ACL)


def _stand_in(path: str, kind: str) -> None:
    if kind == DIRECTORY:
        os.mkdir(path)
    elif kind == LINK:
        os.symlink("stand-in", path)
    elif kind == "f":
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    else:
        os.mkfifo(path)


def _is_within(name: str, tops: Iterable[str]) -> bool:
    while name:
        if name in tops:
            return True
        name = name.rpartition("/")[0]
    return False
