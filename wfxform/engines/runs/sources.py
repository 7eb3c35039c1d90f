"""Find a workflow's own inputs and its programs on this machine."""

import os
import re
import shutil
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from wfxform.engines.runs.arguments import Variables
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.files import Stamp, source_stamp
from wfxform.model.workflow import Executable, FileUse

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
_LONGEST_NAME_BYTES = 255


class Unrunnable(Exception):
    """Why a job cannot run, worded to follow "job ID"."""


class InputSource(Struct, frozen=True, gc=False):
    path: str
    stamp: Stamp
    is_program: bool = False


def check_name(name: str) -> str:
    """A file's name in its shortest spelling, if it lies inside the working directory."""
    parts = name.split("/")
    if name.startswith("/") or ".." in parts or "\0" in name or os.path.normpath(name) == ".":
        raise Unrunnable(
            f"uses the file {name!r}, which is not inside the working directory. "
            'Give it a relative name without "..".'
        )
    try:
        longest = max(map(len, os.fsencode(name).split(b"/")))
    except UnicodeEncodeError as error:
        raise Unrunnable(f"uses the file {name!r}, which this locale cannot encode.") from error
    if longest > _LONGEST_NAME_BYTES:
        raise Unrunnable(f"uses a file whose name is too long: {name[:40]!r}... Shorten it.")
    return os.path.normpath(name)


class Sources:
    """Each lookup returns the stamp of what it found, and notes what has to be copied."""

    def __init__(
        self,
        replicas: Mapping[str, str],
        input_dir: Path | None,
        directory: RunDirectory,
        variables: Variables,
    ) -> None:
        self._replicas = {
            os.path.normpath(variables.in_text(name)): place for name, place in replicas.items()
        }
        self._input_dir = input_dir and os.path.abspath(input_dir)
        self._directory = directory
        self._variables = variables
        self._programs: dict[tuple[str, str], tuple[str, Stamp | None]] = {}
        self.found: dict[str, InputSource] = {}

    def input(self, use: FileUse) -> Stamp | None:
        if use.name in self.found:
            return self.found[use.name].stamp
        if self._input_dir and os.path.exists(path := f"{self._input_dir}/{use.name}"):
            return self._note(use.name, path)
        if use.name in self._replicas:
            path = self._local(self._replicas[use.name], f'reads "{use.name}" from')
            if os.path.exists(path):
                return self._note(use.name, path)
            problem = f"but its replica {path!r} does not exist. Mend the replica catalog"
        else:
            problem = "which no job writes and no replica lists. Add it to the replica catalog"
        if use.optional:
            return None
        remedy = f"put it in {self._input_dir}" if self._input_dir else "pass --input-dir"
        raise Unrunnable(f'reads "{use.name}", {problem}, or {remedy}.')

    def executables(self, executables: Iterable[Executable]) -> list[Stamp | None]:
        """The catalog's entries for a task, with all that they require."""
        stamps: list[Stamp | None] = []
        for executable in executables:
            if executable.container:
                raise Unrunnable(
                    f"needs the container {executable.container!r}, and `wfxform run` "
                    "starts none. Run it with Pegasus."
                )
            path = self._local(executable.path, "runs")
            if executable.staged_name:
                stamps.append(self._staged_program(check_name(executable.staged_name), path))
            else:
                stamps.append(source_stamp(path) if os.path.isabs(path) else None)
            stamps += self.executables(executable.requires)
        return stamps

    def program(
        self, word: str, search_path: str, written: Container[str]
    ) -> tuple[str, Stamp | None]:
        """What to execute for a command's first word."""
        if "/" in word and not os.path.isabs(word) and os.path.normpath(word) in written:
            return word, None
        if (word, search_path) not in self._programs:
            self._programs[word, search_path] = self._find_program(word, search_path)
        return self._programs[word, search_path]

    def _find_program(self, word: str, search_path: str) -> tuple[str, Stamp | None]:
        if "/" not in word:
            folders = [str(self._directory.work / folder) for folder in search_path.split(":")]
            found = shutil.which(word, path=":".join(folders))
            if not found:
                raise Unrunnable(
                    f"runs {word!r}, which is not on PATH. Install it, or give its path in the "
                    "transformation catalog."
                )
            program = path = found
        else:
            staged = self.found.get(os.path.normpath(word))
            program, path = word, staged.path if staged else str(self._directory.work / word)
            if not os.path.exists(path):
                raise Unrunnable(
                    f"runs {word!r}, which does not exist. Install it, or mend the "
                    "transformation catalog."
                )
            may_run = os.access(path, os.X_OK) or (staged and staged.is_program)
            if not may_run or not os.path.isfile(path):
                raise Unrunnable(f"runs {path!r}, which is not an executable file. Try chmod +x.")
        _check_interpreter(path)
        return program, source_stamp(path)

    def _staged_program(self, name: str, path: str) -> Stamp:
        known = self.found.get(name)
        if known and known.is_program and known.path == path:
            return known.stamp
        if known and os.path.realpath(known.path) != os.path.realpath(path):
            raise Unrunnable(
                f'needs {path!r} as "{name}", but {known.path!r} has that name. Rename one.'
            )
        if not os.path.isfile(path):
            raise Unrunnable(
                f"runs {path!r}, which does not exist. Mend the transformation catalog."
            )
        return self._note(name, path, is_program=True)

    def _local(self, place: str, verb: str) -> str:
        path = self._variables.in_path(place).removeprefix("file://")
        if _URL.match(path):
            raise Unrunnable(
                f"{verb} {path!r}, and `wfxform run` fetches nothing. "
                "Download it, then give its path in the catalog or pass --input-dir."
            )
        return path

    def _note(self, name: str, path: str, *, is_program: bool = False) -> Stamp:
        if self._directory.holds(path) or (
            os.path.isdir(path) and self._directory.root.is_relative_to(os.path.realpath(path))
        ):
            raise Unrunnable(
                f"reads {path!r}, which overlaps the run directory and could be overwritten. "
                "Pass another --dir."
            )
        is_copyable = os.path.isfile(path) or os.path.isdir(path)
        stamp = source_stamp(path) if is_copyable and os.access(path, os.R_OK) else None
        if stamp is None:
            raise Unrunnable(f"reads {path!r}, which is not a readable file or directory.")
        self.found[name] = InputSource(path, stamp, is_program)
        return stamp


def _check_interpreter(path: str) -> None:
    """The kernel reports a script's missing interpreter as if the script were missing."""
    if not os.access(path, os.R_OK):
        return
    with open(path, "rb") as program:
        shebang = re.match(rb"#![ \t]*([^ \t\n\0]+)", program.read(256))
    if shebang and not os.path.exists(interpreter := os.fsdecode(shebang[1])):
        remedy = "Save it with Unix line ends" if interpreter.endswith("\r") else "Install it"
        raise Unrunnable(
            f"runs {path!r}, whose interpreter {interpreter!r} does not exist. {remedy}."
        )
