"""Find the files that a command names although its job does not declare them.

    sh /lab/step.sh        tool --conf=/lab/a.ini        sh -c 'cd /lab && awk -f x.awk | gzip'

No command is understood. Whatever part of it is the path of a file or a directory, a pattern
of paths, or the name of a program, counts: a wrong guess only runs a task again.
"""

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from itertools import islice
from string import Template
from typing import NamedTuple

from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.files import Stamp, source_stamp
from wfxform.engines.runs.sources import InputSource
from wfxform.model.workflow import Task

MOST_FILES = 50_000
"""In one directory or pattern. Looking at more would hold up the start of every run."""
TOO_MANY = "too many files"

_BARE = r"""(?:\\.|[^\s'"`=,;:|&<>()\[\]\\])+"""
_QUOTED = r"""'[^']*'|"[^"]*\""""
_WORD = rf"(?:{_QUOTED}|{_BARE}|\[[\w-]+\])+"
_PARTS = *map(re.compile, (_BARE, _QUOTED, _WORD)), re.compile(r"(?<==).+")
# A command that writes to a log would otherwise make itself stale.
_REDIRECTION = re.compile(rf">\s*(?:{_QUOTED}|{_BARE})+")
_CHANGE_OF_DIRECTORY = re.compile(rf"\bcd\s+({_QUOTED}|{_BARE})")
_QUOTING = re.compile(r"""['"\\]""")
_PREFIX = re.compile(r"^(?:@|-\w(?=[/~.]))")
_NO_FILES = ("/dev/fd/", "/dev/std", "/proc/", "/sys/")
_BEFORE_WILDCARD = re.compile(r"(/[^*?[]+)/[^/]*[*?[]")
# Everybody writes to these, or they are no path at all, as in `awk '{print $1 / 2}'`.
_SCRATCH = ("/", "/dev", "/dev/shm", "/tmp", "/var/tmp")
_SCRATCH_VARIABLES = ("HOME", "PWD", "TMPDIR")
_CACHES = {"__pycache__", ".git"}


class _Look(NamedTuple):
    stamp: Stamp
    changed_ns: int
    """When the newest of its files last changed."""


class NamedFiles:
    def __init__(
        self,
        directory: RunDirectory,
        sources: Mapping[str, InputSource],
        inherited: Mapping[str, str],
        workflow_file: str | None,
    ) -> None:
        self._directory, self._work = directory, str(directory.work)
        self._sources = sources
        self._inherited = inherited
        # Both change between two runs, and the journal accounts for that.
        self._passed_over = {str(directory.root), os.path.realpath(workflow_file or "/")}
        self._scratch = {*map(os.path.realpath, (*_SCRATCH, inherited.get("TMPDIR") or "/"))}
        self._look = cache(self._look_at)
        self._programs = cache(_programs_on)

    def of(self, task: Task, argv: Iterable[str]) -> dict[str, Stamp]:
        """By absolute path or pattern. The run's own files are left out: the journal has them."""
        declared = {use.name for use in (*task.inputs, *task.outputs)}
        variables = {**self._inherited, **dict(task.environment)}
        values = (value for name, value in task.environment if name not in _SCRATCH_VARIABLES)
        # A variable often points at a whole installation, which must not prevent all reuse.
        named = self._stamps(values, declared, variables)
        named = {path: stamp for path, stamp in named.items() if stamp != TOO_MANY}
        return named | self._stamps(argv, declared, variables)

    def changed_ns(self, path: str) -> int:
        return look.changed_ns if (look := self._look(path)) else 0

    def _stamps(
        self, words: Iterable[str], declared: set[str], variables: Mapping[str, str]
    ) -> dict[str, Stamp]:
        programs = self._programs(variables.get("PATH", os.defpath))
        texts = [
            Template(word).safe_substitute(variables) if "$" in word else word
            for word in words
            if word not in declared
        ]
        folders = [m[1].strip("'\"") for text in texts for m in _CHANGE_OF_DIRECTORY.finditer(text)]
        paths: set[str] = set()
        for name in {name for text in texts for name in _names_in(text)} - declared:
            if source := self._sources.get(os.path.normpath(name)):
                paths.add(os.path.abspath(source.path))
            elif name in programs:
                paths.add(programs[name])
            for folder in ["", *folders] if "/" in name else folders:
                place = os.path.join(self._work, *map(os.path.expanduser, (folder, name)))
                paths.add(os.path.normpath(place))
        return {path: look.stamp for path in sorted(paths) if (look := self._look(path))}

    def _look_at(self, path: str) -> _Look | None:
        if f"{path}/".startswith(_NO_FILES):
            return None
        if os.path.isfile(path):
            stamp = None if self._directory.holds(path) else source_stamp(path)
            return _Look(stamp, os.stat(path).st_ctime_ns) if stamp else None
        if os.path.isdir(path):
            is_scratch = os.path.realpath(path) in self._scratch
            return None if is_scratch or self._directory.holds(path) else self._look_below([path])
        # A pattern begins in a real folder, as a regular expression or a comment of C does not.
        if (fixed := _BEFORE_WILDCARD.match(path)) and os.path.isdir(folder := fixed[1]):
            return None if self._directory.holds(folder) else self._look_below(glob.iglob(path))
        return None

    def _look_below(self, roots: Iterable[str]) -> _Look:
        """Links are followed, and each folder is listed once."""
        paths = sorted(map(os.path.realpath, islice(roots, MOST_FILES + 1)))
        files, listed = [], set()
        for path in paths:
            if len(paths) > MOST_FILES:
                return _Look(TOO_MANY, 0)
            if path in self._passed_over:
                continue
            with suppress(OSError):
                status = os.stat(path)
                if stat.S_ISREG(status.st_mode):
                    files.append((status.st_ctime_ns, status.st_mtime_ns, status.st_size, path))
                elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in listed:
                    listed.add((status.st_dev, status.st_ino))
                    paths += (f"{path}/{name}" for name in sorted({*os.listdir(path)} - _CACHES))
        digest = blake2b(ascii(files).encode(), digest_size=16).hexdigest()
        return _Look(digest, max(files)[0] if files else 0)


def first_change(before: Mapping[str, Stamp], now: Mapping[str, Stamp]) -> str | None:
    """A path that is not as it was, or is too large to tell."""
    return next((p for p, was in before.items() if was == TOO_MANY or was != now.get(p)), None)


def _names_in(text: str) -> Iterator[str]:
    yield _PREFIX.sub("", text)
    read = _REDIRECTION.sub(" ", text)
    for pattern in _PARTS:
        for part in pattern.findall(read):
            yield _PREFIX.sub("", part.strip("'\"").replace("\\", ""))
            yield _PREFIX.sub("", _QUOTING.sub("", part))


def _programs_on(search_path: str) -> dict[str, str]:
    programs: dict[str, str] = {}
    for folder in filter(os.path.isabs, reversed(search_path.split(":"))):
        with suppress(OSError):
            programs.update((name, f"{folder}/{name}") for name in os.listdir(folder))
    return programs
