"""Keep the path of an early run's directory, which is not its task's, out of every result.

No search finds a path that has been encoded or digested. But a tool can use only what it knows,
and the gate sees it find out. So the early run of a tool that asks where it is, is discarded.

Shells and Python ask as they start, and keep the answer to themselves unless their code names a
way to it. Since they may still print it in a message, the result is also searched.
"""

from __future__ import annotations

import importlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.engines.nextflow.task_files import CAPTURE, PATH_IN_RESULT, SCRIPT
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.sandbox.listings import SHELLS

_BLOCK_BYTES = 1 << 20
_PACKERS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_VARIABLES = rb"\b(?:OLD)?PWD\b|NXF_TASK_WORKDIR"
_IN_TEXT = re.compile(_VARIABLES)
_IN_SHELL = re.compile(
    _VARIABLES + rb"|\b(?:pwd|dirs|pushd)\b|~\+|(?<![\w./-])(?:printenv|env) *[|>)]"
)
_IN_PYTHON = re.compile(
    _VARIABLES + rb"|\b(?:getcwdb?|cwd|abspath|absolute|realpath|relpath|resolve|inspect|__file__"
    rb"|_getframe|sys\.path|argv(?!\[[1-9-])|environb?(?![\[.]))\b|/proc/self"
)
_PYTHONS_OWN = re.compile(r"/lib(?:64)?/python[\d.]+/(?!site-packages/|dist-packages/)")
_PYTHONS_SCRIPT = re.compile(r"(?:-[BEIOPSsu]+ )*(\S+\.(?:py|sh))(?: |$)")
_OWN_NAME = re.compile(r"\$\{?0|BASH_SOURCE")


class PathLeaks:
    """`token` is the random part of the directory's path."""

    def __init__(self, token: str, script: str) -> None:
        self._token = token
        self._script = script.partition(CAPTURE)[0]
        self._has_python_asked = False
        self._programs: set[str] = set()
        self._files: dict[str, set[str]] = {}
        """Those that the tool looked at, and which programs did."""
        self._python_lines: list[str] = []
        self._scripts: dict[int, str] = {}
        """By process, the name of the script that Python was given."""
        self._in_start_up: set[int] = set()
        """The Pythons that are running their installation's `.pth` files."""

    def note_path(self, tid: int, path: str, file: str) -> None:
        is_told = self._token in path
        if not (is_told or file):
            return
        program = _program_of(tid)
        if is_told and program not in SHELLS:
            self._note_asker(program)
        name = os.path.basename(file)
        if tid in self._scripts and file.endswith(f"-packages/{name}") and name.endswith(".pth"):
            self._in_start_up.add(tid)
        elif tid in self._in_start_up and name == self._scripts[tid]:
            self._in_start_up.remove(tid)
        if file and not (name == SCRIPT or tid in self._in_start_up or _PYTHONS_OWN.search(file)):
            self._files.setdefault(file, set()).add(program)

    def note_program(self, tid: int, path: str) -> None:
        program, words = _program_of(tid), processes.command_of(tid)
        if program in (*SHELLS, "env") and words and words[-1].endswith(f"/{SCRIPT}"):
            words.pop()
        line = " ".join(words)
        self._scripts.pop(tid, None)
        self._in_start_up.discard(tid)
        if program.startswith("python"):
            self._python_lines.append(line)
            if found := _PYTHONS_SCRIPT.match(" ".join(words[1:])):
                self._scripts[tid] = os.path.basename(found[1])
        # Some builds of Python hold OpenSSL, which has the letters PWD, and BusyBox holds a shell.
        elif program not in SHELLS and processes.program_of(tid) != "busybox":
            self._programs.add(path)
        if self._token in line or (program in SHELLS and _IN_SHELL.search(os.fsencode(line))):
            self._note_asker(program)

    def check(self, top: str, streams: Iterable[str]) -> None:
        """Raises Discard unless the files beneath `top` and the streams are free of the path."""
        paths = list(streams)
        for directory, folders, files in os.walk(top):
            paths += (f"{directory}/{name}" for name in (*folders, *files))
        if found := next((path for path in paths if _is_in(path, self._token)), None):
            raise Discard(f'{PATH_IN_RESULT} is in its output "{os.path.basename(found)}"')
        if asker := self._who_may_have_asked():
            raise _refusal(asker)

    def _note_asker(self, program: str) -> None:
        if not program.startswith("python"):
            raise _refusal(program)
        self._has_python_asked = True

    def _who_may_have_asked(self) -> str:
        """Nothing sees a program read $PWD, but it has to name that variable."""
        in_python = _IN_PYTHON if self._has_python_asked else _IN_TEXT
        script = os.fsencode(self._script)
        pattern = in_python if "python" in self._script.partition("\n")[0] else _IN_SHELL
        if _OWN_NAME.search(self._script) or pattern.search(script):
            return "its script"
        # Code on Python's standard input is a part of the task's script.
        codes = [script, *map(os.fsencode, self._python_lines)] if self._python_lines else []
        if any(map(in_python.search, codes)):
            return "python"
        for program in sorted(self._programs):
            with suppress(OSError):
                if _holds(program, b"PWD\0") or _holds(program, b"NXF_TASK_WORKDIR"):
                    return os.path.basename(program)
        for file, readers in self._files.items():
            patterns = {
                _IN_SHELL if name in SHELLS else in_python if name[:6] == "python" else _IN_TEXT
                for name in readers
            }
            with suppress(OSError):
                if 0 < os.path.getsize(file) <= _BLOCK_BYTES and _is_asking(file, patterns):
                    return os.path.basename(file)
        return ""


def _refusal(asker: str) -> Discard:
    return Discard(f"{PATH_IN_RESULT} may be in its output: {asker} asked for it")


def _program_of(tid: int) -> str:
    program = processes.program_of(tid)
    words = processes.command_of(tid) if program == "busybox" else []
    return next((name for name in map(os.path.basename, words) if name != program), program)


def _is_in(path: str, text: str) -> bool:
    """Only the head of a packed file is unpacked."""
    if text in os.path.basename(path):
        return True
    if os.path.islink(path):
        return text in os.readlink(path)
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as raw, suppress(Exception):  # Each packer has errors of its own.
        head = raw.peek(8)
        packer = next((name for magic, name in _PACKERS.items() if head.startswith(magic)), None)
        if packer and text.encode() in importlib.import_module(packer).open(raw).read(_BLOCK_BYTES):
            return True
    return _holds(path, text.encode())


def _is_asking(file: str, patterns: Iterable[re.Pattern[bytes]]) -> bool:
    with open(file, "rb") as stream:
        head = stream.read(512)
        text = b"" if b"\0" in head else head + stream.read()
        return any(pattern.search(text) for pattern in patterns)


def _holds(path: str, needle: bytes) -> bool:
    with open(path, "rb", buffering=0) as stream:
        overlap = b""
        while block := stream.read(_BLOCK_BYTES):
            if needle in block or needle in overlap + block[: len(needle)]:
                return True
            overlap = block[-len(needle) :]
    return False
