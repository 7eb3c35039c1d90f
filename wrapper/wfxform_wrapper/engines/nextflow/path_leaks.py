"""Keep the path of an early run's directory, which is not its task's, out of every result.

No search finds a path in a format that it cannot unpack. But a tool can write only what it
knows, and the gate sees it find out. So a result is good if the path is not found in it, and
either the tool never asked or the search was complete.
"""

from __future__ import annotations

import codecs
import importlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO

from wfxform_wrapper import processes
from wfxform_wrapper.engines.nextflow.task_files import CAPTURE, PATH_IN_RESULT, SCRIPT
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.sandbox.listings import SHELLS

_BLOCK_BYTES = 1 << 20
_CHANCE_BYTES = 4
_PACKERS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
# Binary formats that hold their text as it is.
_PLAIN_FORMATS = (b"BAM\1", b"BCF\2", b"BAI\1", b"CSI\1", b"TBI\1")
_VARIABLES = rb"\b(?:OLD)?PWD\b|NXF_TASK_WORKDIR"
_IN_TEXT = re.compile(_VARIABLES)
_IN_SHELL = re.compile(_VARIABLES + rb"|\b(?:pwd|dirs|pushd)\b|~\+")
_OWN_NAME = re.compile(r"\$\{?0|BASH_SOURCE")
# Unpacking may take this long, and half of the tool's own CPU time: else a plain run is quicker.
_SEARCH_S = 1.0


class PathLeaks:
    """`token` is the random part of the directory's path.

    If the task `is_elsewhere`, as under `scratch`, then a way from this directory to another is
    wrong for it, too.
    """

    def __init__(self, token: str, script: str, is_elsewhere: bool = False) -> None:
        self._token = token
        self._is_elsewhere = is_elsewhere
        self._script = script.partition(CAPTURE)[0]
        self._asker = ""
        self._programs: set[str] = set()
        self._files: dict[str, bool] = {}
        """Those that the tool looked at, and whether a shell did."""

    def note_path(self, tid: int, path: str, file: str) -> None:
        """Every shell looks its directory up as it starts, and uses it only if a script says so."""
        is_told = self._token in path
        if self._asker or not (is_told or file):
            return
        program = processes.program_of(tid)
        if is_told and program not in SHELLS:
            self._asker = program
        elif file and os.path.basename(file) != SCRIPT:
            self._files[file] = self._files.get(file) or program in SHELLS

    def note_program(self, tid: int, path: str) -> None:
        program, words = os.path.basename(path), processes.command_of(tid)
        if program in (*SHELLS, "env") and words and words[-1].endswith(f"/{SCRIPT}"):
            words.pop()
        # Python does not read $PWD, but some builds hold OpenSSL, which has those letters.
        if program not in SHELLS and not program.startswith("python"):
            self._programs.add(path)
        line = " ".join(words)
        if self._token in line or (program in SHELLS and _IN_SHELL.search(os.fsencode(line))):
            self._asker = self._asker or program

    def check(self, top: str, streams: Iterable[str]) -> None:
        """Raises Discard unless the files beneath `top` and the streams are free of the path."""
        paths = list(streams)
        for directory, folders, files in os.walk(top):
            paths += (f"{directory}/{name}" for name in (*folders, *files))
        asker = self._who_asked()
        spent = os.times()
        deadline = time.process_time() + _SEARCH_S + (spent[2] + spent[3]) / 2
        for path in paths:
            try:
                is_found = _is_in(path, self._token, deadline if asker else None)
                if asker and self._is_elsewhere and _is_in(path, "../", deadline):
                    raise _Unsearchable("has a relative path, which scratch would change")
            except _Unsearchable as why:
                raise Discard(
                    f"{PATH_IN_RESULT} may be in its output: {asker} asked for it, "
                    f'and "{os.path.basename(path)}" {why}'
                ) from None
            if is_found:
                raise Discard(f'{PATH_IN_RESULT} is in its output "{os.path.basename(path)}"')

    def _who_asked(self) -> str:
        """Nothing sees a program read $PWD, but it has to name that variable."""
        if self._asker:
            return self._asker
        if _OWN_NAME.search(self._script) or _IN_SHELL.search(os.fsencode(self._script)):
            return "its script"
        for program in sorted(self._programs):
            with suppress(OSError):
                if _holds(program, b"PWD\0") or _holds(program, b"NXF_TASK_WORKDIR"):
                    return os.path.basename(program)
        for file, by_shell in self._files.items():
            with suppress(OSError):
                if 0 < os.path.getsize(file) <= _BLOCK_BYTES and _is_asking_script(file, by_shell):
                    return os.path.basename(file)
        return ""


class _Unsearchable(Exception):
    pass


def _is_in(path: str, text: str, deadline: float | None) -> bool:
    """Without a deadline, only the head of a packed file is unpacked."""
    needle = text.encode()
    if text in os.path.basename(path):
        return True
    if os.path.islink(path):
        return text in os.readlink(path)
    # A short text turns up in packed bytes by chance; a search in full sees all of it unpacked.
    if (deadline is None or len(needle) > _CHANCE_BYTES) and _holds(path, needle):
        return True
    if not os.path.isfile(path):
        return False
    if deadline is None:
        with suppress(_Unsearchable):
            return any(needle in block for block in islice(_unpacked(path), 1))
        return False
    overlap = b""
    for block in _legible(_unpacked(path)):
        if needle in overlap + block:
            return True
        if time.process_time() > deadline:
            raise _Unsearchable("would take too long to search")
        overlap = block[-len(needle) :]
    return False


def _is_asking_script(file: str, by_shell: bool) -> bool:
    with open(file, "rb") as stream:
        head = stream.read(512)
        pattern = _IN_SHELL if by_shell else _IN_TEXT
        return b"\0" not in head and bool(pattern.search(head + stream.read()))


def _unpacked(path: str) -> Iterator[bytes]:
    with open(path, "rb") as raw:
        head = raw.peek(8)
        packer = next((name for magic, name in _PACKERS.items() if head.startswith(magic)), None)
        try:
            stream: BinaryIO = importlib.import_module(packer).open(raw) if packer else raw
            while block := stream.read(_BLOCK_BYTES):
                yield block
        except Exception:  # noqa: BLE001 - each packer has errors of its own, and may be missing
            raise _Unsearchable("cannot be unpacked") from None


def _legible(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Anything but text and the known formats may hold compressed parts."""
    first = next(blocks, b"")
    is_known = first.startswith(_PLAIN_FORMATS)
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    for block in chain([first], blocks):
        yield block
        if not is_known and (b"\0" in block or "\ufffd" in decoder.decode(block)):
            raise _Unsearchable("is in a format that cannot be searched")


def _holds(path: str, needle: bytes) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb", buffering=0) as stream:
        overlap = b""
        while block := stream.read(_BLOCK_BYTES):
            if needle in block or needle in overlap + block[: len(needle)]:
                return True
            overlap = block[-len(needle) :]
    return False
