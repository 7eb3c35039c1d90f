"""Find the files that a command names although its job does not declare them.

    sh /lab/step.sh        tool --conf=/lab/a.ini        sh -c 'cd /lab && awk -f x.awk | gzip'

No command is understood. Whatever part of it is the path of a file, or the name of a program,
counts: a wrong guess only runs a task again.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from string import Template

from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.files import Stamp, source_stamp
from wfxform.engines.runs.sources import InputSource
from wfxform.model.workflow import Task

_BARE = r"""(?:\\.|[^\s'"`=,;:|&<>()\[\]\\])+"""
_QUOTED = r"""'[^']*'|"[^"]*\""""
_PARTS = re.compile(_BARE), re.compile(_QUOTED), re.compile(r"(?<==).+")
# A command that writes to a log would otherwise make itself stale.
_REDIRECTION = re.compile(rf">\s*(?:{_QUOTED}|{_BARE})+")
_CHANGE_OF_DIRECTORY = re.compile(rf"\bcd\s+({_QUOTED}|{_BARE})")
_PREFIX = re.compile(r"^(?:@|-\w(?=[/~.]))")
_NO_FILES = ("/dev/fd/", "/dev/std", "/proc/", "/sys/")


class NamedFiles:
    def __init__(
        self,
        directory: RunDirectory,
        sources: Mapping[str, InputSource],
        inherited: Mapping[str, str],
    ) -> None:
        self._directory, self._work = directory, str(directory.work)
        self._sources = sources
        self._inherited = inherited
        self._stamp = cache(self._stamp_of)
        self._programs = cache(_programs_on)

    def of(self, task: Task, argv: Iterable[str]) -> dict[str, Stamp]:
        """By absolute path. The run's own files are left out, since the journal has them."""
        declared = {use.name for use in (*task.inputs, *task.outputs)}
        variables = {**self._inherited, **dict(task.environment)}
        programs = self._programs(variables.get("PATH", os.defpath))
        words = (*argv, *(value for _, value in task.environment))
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
        return {path: stamp for path in sorted(paths) if (stamp := self._stamp(path))}

    def _stamp_of(self, path: str) -> Stamp | None:
        if path.startswith(_NO_FILES) or not os.path.isfile(path) or self._directory.holds(path):
            return None
        return source_stamp(path)


def are_unchanged(named: Mapping[str, Stamp]) -> bool:
    return all(source_stamp(path) == stamp for path, stamp in named.items())


def _names_in(text: str) -> Iterator[str]:
    yield _PREFIX.sub("", text)
    read = _REDIRECTION.sub(" ", text)
    for pattern in _PARTS:
        for part in pattern.findall(read):
            yield _PREFIX.sub("", part.strip("'\"").replace("\\", ""))


def _programs_on(search_path: str) -> dict[str, str]:
    programs: dict[str, str] = {}
    for folder in filter(os.path.isabs, reversed(search_path.split(":"))):
        with suppress(OSError):
            programs.update((name, f"{folder}/{name}") for name in os.listdir(folder))
    return programs
