"""The files as the early run sees them.

    an input           the real file, once it is released; never written
    a new name         the tool's own, kept in the sandbox until finish commits it; it may lie in
                       the working directory, or directly in a temporary one
    any other file     the real one, noted so that finish can look at it again; never written

Paths here are absolute and free of symbolic links. A name is a path relative to the working
directory (itself the empty name), or an absolute one outside it.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress

from wfxform_wrapper.errors import Discard, Unavailable
from wfxform_wrapper.protocol import fingerprint
from wfxform_wrapper.protocol.absence import is_unlisted
from wfxform_wrapper.protocol.arrivals import Arrivals
from wfxform_wrapper.protocol.job import Job
from wfxform_wrapper.protocol.observations import Observations, is_replaceable, of_other_file
from wfxform_wrapper.sandbox.directory import TEMPORARIES, Sandbox, copy_file, remove_tree
from wfxform_wrapper.sandbox.temporaries import Temporaries
from wfxform_wrapper.sandbox.time.clock import Clock
from wfxform_wrapper.sandbox.time.file_times import ACCESSED, MODIFIED, FileTimes
from wfxform_wrapper.tracer.syscalls import OVERWRITE, WRITE

ABSENT, DIRECTORY, LINK = "a", "d", "l"
_DEFAULT_ACL = "system.posix_acl_default"


class View:
    def __init__(
        self,
        job: Job,
        sandbox: Sandbox,
        arrivals: Arrivals,
        neighbours: Iterable[str],
        clock: Clock,
    ) -> None:
        os.mkdir(sandbox.work, 0o700)
        self.job = job
        self.sandbox = sandbox
        self.arrivals = arrivals
        self.neighbours = set(neighbours)
        self.clock = clock
        self.times = FileTimes(clock, sandbox.work)
        self.temporaries = Temporaries(job.environment)
        self.observations = Observations(sandbox.observations, job.restate)
        self.workdir = job.workdir
        self.is_overlaid = False
        """Whether the kernel shows the tool its own files in the working directory itself."""
        self.own: dict[str, None] = {}
        """The topmost names that the tool has made its own."""
        self.changed_directories: set[str] = set()
        self.kinds: dict[str, str] = {"": DIRECTORY}
        """The kind of each real entry that has been looked at."""
        self.folders: dict[str, str] = {}
        """The directory that each folder of stand-ins is listed for."""
        self.stand_ins: dict[str, str] = {}
        """The growing input that each empty file is open for."""
        self.pretended: set[str] = set()
        """Other tasks' files that a listing has shown before they exist."""
        self.overwritten: dict[str, int | None] = {}
        """Temporary files that were first touched by being made anew, and the mode they got."""
        self.awaited: dict[str, str] = {}
        """For each directory above an input, the first input beneath it."""
        self._prefix = job.workdir + "/"
        self._hidden = (self.name_of(os.path.dirname(sandbox.path)), TEMPORARIES)
        self._outputs = set(job.outputs)
        self._input_directories: set[str] = set()
        self._mirrors: dict[str, int] = {}
        """The real directories that the sandbox has too, and how many such lie in each."""
        self._link_texts: dict[str, str] = {}
        self._followed: set[str] = set()
        """Inputs that are links, and so far noted only by what they lead to."""
        for name in job.inputs:
            parent = name
            while (parent := parent.rpartition("/")[0]) and parent not in self.awaited:
                self.awaited[parent] = name
        for root in self.temporaries.declared:
            self._take_for_granted(root)
            self._take_for_granted(os.path.realpath(root))
        self.mirror("")

    def name_of(self, path: str) -> str:
        return "" if path == self.workdir else path.removeprefix(self._prefix)

    def path_of(self, name: str) -> str:
        return name if name.startswith("/") else self._prefix + name if name else self.workdir

    def place_of(self, name: str) -> str:
        """Where the entry really is."""
        is_private = self.is_own(name) or (name[:1] == "/" and self.temporaries.is_disposable(name))
        return self.sandbox.place_of(name) if is_private else self.path_of(name)

    def for_tool(self, place: str) -> str:
        """The path by which the tool's calls reach a place."""
        work = self.sandbox.work
        is_shown = self.is_overlaid and f"{place}/".startswith(f"{work}/")
        return self.workdir + place[len(work) :] if is_shown else place

    def as_seen(self, path: str) -> str:
        """The path by which the tool knows a file that the kernel has in the sandbox."""
        if path in self.folders:
            return self.path_of(self.folders[path])
        if path in self.stand_ins:
            return self.path_of(self.stand_ins[path])
        if f"{path}/".startswith(f"{self.sandbox.work}/"):
            path = self.workdir + path[len(self.sandbox.work) :]
        _, is_temporary, rest = path.partition(f"{self._prefix}{TEMPORARIES}/")
        return f"/{rest}" if is_temporary else path

    def is_own(self, name: str) -> bool:
        return bool(self.own) and _is_within(name, self.own)

    def is_input(self, name: str) -> bool:
        return name in self.arrivals.names or _is_within(name, self._input_directories)

    def is_output(self, name: str) -> bool:
        return _is_within(name, self._outputs)

    def may_hold_own(self, name: str) -> bool:
        """Whether this real directory is one in which the tool may make files."""
        is_open = not name.startswith("/") or name in self.temporaries.roots
        return is_open and not self.is_own(name) and not self.is_input(name)

    def kind(self, name: str) -> str:
        """The first letter of the entry's fingerprint. Raises Pending for an input to come."""
        if self.is_own(name):
            return fingerprint.kind_at(self.sandbox.place_of(name))
        known = self.kinds.get(name)
        if known is None:
            known = self.kinds[name] = self._first_look(name)[0]
            # An overlay must find its upper directory from the first lookup on.
            if known == DIRECTORY and self.is_overlaid and self._is_writable(name):
                self.mirror(name)
        return known

    def note_input(self, name: str) -> str:
        """Its fingerprint, which finish will compare. Raises Pending until it is released."""
        seen = self.arrivals.require(name)
        if seen[0] == LINK and self.job.links_may_differ:
            self._followed.add(name)
            self.observations.note("target", name, fingerprint.behind_link(seen))
        else:
            self.observations.note("input", name, seen)
        return seen

    def overwrite(self, name: str) -> None:
        """The tool makes a temporary file anew, so it cannot matter what others keep there."""
        is_new = name not in self.kinds and name not in self.arrivals.names
        is_temporary = name[:1] == "/" and self.temporaries.holds(name)
        if is_new and is_temporary and (is_unlisted(name) or is_replaceable(name)):
            self.for_writing(name, ABSENT)
            self.kinds[name] = "f"
            self.overwritten[name] = None

    def for_writing(self, name: str, kind: str, use: str = WRITE) -> str:
        """The entry's place in the sandbox. Raises Discard if it may not be changed."""
        early = self.sandbox.place_of(name)
        if self.is_own(name):
            return early
        if self.is_input(name):
            raise Discard(f'the tool would change its input "{name}"')
        if name.startswith("/") and not (kind == ABSENT and self.temporaries.holds(name)):
            raise Discard(f'the tool would write to "{name}", outside its working directory')
        parent = name.rpartition("/")[0]
        if not self._is_writable(parent):
            raise Discard(f'the directory of "{name}" is not writable')
        self.mirror(parent)
        if kind != ABSENT:
            self._check_replaceable(name, use)
            copy_file(self.path_of(name), early, with_content=use != OVERWRITE)
            self.times.note_chosen(os.lstat(early), (ACCESSED, MODIFIED))
        self.own[name] = None
        self.changed_directories.add(parent)
        return early

    def mirror(self, name: str) -> str:
        """A real directory's counterpart in the sandbox, whose new files get the same rights."""
        mirror, real = self.sandbox.place_of(name), self.path_of(name)
        if name not in self._mirrors:
            if name.startswith("/"):
                self._mirrors[""] += not os.path.isdir(self.sandbox.place_of("/"))
            elif name:
                parent = name.rpartition("/")[0]
                self.mirror(parent)
                self._mirrors[parent] += 1
            os.makedirs(mirror, 0o700, exist_ok=True)
            status = os.stat(real)
            with suppress(OSError):
                os.chown(mirror, -1, status.st_gid)
            if status.st_mode & stat.S_ISGID and os.stat(mirror).st_gid != status.st_gid:
                raise Discard(f'new files in "{name or "."}" get a group that is not the user\'s')
            _copy_default_acl(real, mirror)
            os.chmod(mirror, stat.S_IMODE(status.st_mode) | 0o700)
            self._mirrors[name] = 0
        return mirror

    def is_mirrored(self, name: str) -> bool:
        return name in self._mirrors

    def was_absent(self, name: str) -> bool:
        """If so it stays absent for the tool, although another task may have it for a while."""
        return self.kinds.get(name) == ABSENT or name in self.overwritten

    def extra_directories(self, name: str) -> int:
        """How many more than now a plain run would find in a real directory."""
        own = 0
        if name in self.changed_directories:
            own = max(os.stat(self.sandbox.place_of(name)).st_nlink - 2 - self._mirrors[name], 0)
        below = (each for each in self.awaited if each.rpartition("/")[0] == name)
        return own + sum(
            self._is_unlisted(each) or not os.path.isdir(self.path_of(each))
            for each in below
            if each[0] != "/"
        )

    def link_text(self, name: str) -> str:
        text = os.readlink(self.place_of(name))
        is_watched = name in self.kinds and not self.is_own(name)
        if is_watched and self._link_texts.setdefault(name, text) != text:
            raise Discard(f'the link "{name}" changed since the early run began')
        return text

    def examine_link(self, name: str, by_descriptor: bool) -> None:
        """The tool looks at a link itself, and may learn its text or that text's length."""
        if by_descriptor and self.job.links_may_differ and name in self.arrivals.names:
            raise Discard(f'the tool asks when the link "{name}" was made')
        if name in self.kinds:
            self.link_text(name)
        if name in self._followed:
            self._followed.remove(name)
            self.observations.note("link", name, fingerprint.of_entry(self.path_of(name)))

    def require_beneath(self, directory: str) -> None:
        if directory in self.awaited:
            for name in self.job.inputs:
                if name.startswith(directory + "/"):
                    self.kind(name)

    def results(self) -> Iterator[str]:
        """The topmost names that the tool has made, replaced or removed for good."""
        for name in self.own:
            if name.startswith("/") and self.temporaries.is_disposable(name):
                remove_tree(self.sandbox.place_of(name))
            elif self.kinds.get(name, ABSENT) != ABSENT or self.kind(name) != ABSENT:
                yield name

    def close(self) -> None:
        for name, mode in self.overwritten.items():
            self.observations.note("overwritten", name, f"{mode or 0:o}")
        self.observations.close()

    def _first_look(self, name: str) -> str:
        real = self.path_of(name)
        if name in self.arrivals.names:
            seen = self.note_input(name)
            self.times.check_input(name, real)
            if seen[0] == DIRECTORY:
                self._input_directories.add(name)
            return seen
        if self._input_directories and self.is_input(name):
            return fingerprint.kind_at(real)
        if name in self._hidden:
            raise Discard("the tool looked into the spool")
        if name in self.pretended:
            raise Discard(f'the tool looked at "{name}", which is no declared input; declare it')
        if name.startswith("/") and self.temporaries.is_disposable(name):
            self.mirror(name.rpartition("/")[0])
            return ABSENT
        seen = fingerprint.ABSENT if self._is_unlisted(name) else of_other_file(real, self.workdir)
        if seen == fingerprint.ABSENT and name in self.awaited:
            self.arrivals.require(self.awaited[name])
            seen = of_other_file(real, self.workdir)
        self.observations.note("entry", name, seen)
        if seen[0] == LINK:
            self._link_texts[name] = seen[2:]
        return seen

    def _is_unlisted(self, name: str) -> bool:
        """Elsewhere the workflow makes no files, so a failed lookup does no harm."""
        may_come = name[:1] != "/" or self.temporaries.holds(name) or name in self.awaited
        return may_come and is_unlisted(name, self.workdir)

    def _is_writable(self, directory: str) -> bool:
        real = self.path_of(directory)
        return self.may_hold_own(directory) and os.access(real, os.W_OK | os.X_OK)

    def _check_replaceable(self, name: str, use: str) -> None:
        """Other tasks may be appending to a file that is no output, and a copy would lose that."""
        if not self.is_output(name) and (use == WRITE or self.kinds[name] != "f"):
            raise Discard(
                f'the tool would change "{name or "."}", which is no declared output; declare it'
            )
        if not is_replaceable(self.path_of(name)):
            raise Discard(f'"{name}" exists already, and not as a plain file')
        if self.is_overlaid:
            raise Unavailable(f'the tool changes "{name}", which exists already')

    def _take_for_granted(self, path: str) -> None:
        """An engine gives each job its own temporary directory, and removes it with the job."""
        while len(path) > 1 and (name := self.name_of(path)).startswith("/"):
            if os.path.isdir(path) and not self.is_input(name) and name not in self.awaited:
                self.kinds[name] = fingerprint.kind_at(path)
            path = path.rpartition("/")[0]


def _copy_default_acl(source: str, target: str) -> None:
    """Where there is one, it decides the permissions of new files, and the umask does not."""
    with suppress(OSError):
        os.removexattr(target, _DEFAULT_ACL)
    try:
        acl = os.getxattr(source, _DEFAULT_ACL)
    except OSError:
        return
    os.setxattr(target, _DEFAULT_ACL, acl)


def _is_within(name: str, tops: Container[str]) -> bool:
    while name:
        if name in tops:
            return True
        name = name.rpartition("/")[0]
    return False
