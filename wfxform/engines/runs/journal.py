"""What a run has finished, one JSON line at a time, so that a crash loses only running tasks.

A run opens by replacing the journal with the entries that still hold, and then only appends.
Nothing is synced: an entry counts only while the files match its stamps.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from wfxform.engines.runs.files import Stamp
from wfxform.formats.atomic import write_atomically
from wfxform.formats.file_scope import note_inputs
from wfxform.formats.versions import check_version
from wfxform.model.trace import EarlyRun, Span
from wfxform.model.workflow import TaskId

JOURNAL_VERSION = 1


class Header(Struct, frozen=True):
    version: int = JOURNAL_VERSION
    tasks: int | None = None
    """How many own tasks the workflow has."""
    workflow: str | None = None
    """A digest of its name, its file and its inputs' folders."""


class Staged(Struct, frozen=True, tag="staged", gc=False):
    """An input or a program was copied into the working directory."""

    file: str
    source: Stamp
    copy: Stamp | None


class Finished(Struct, frozen=True, tag="finished", omit_defaults=True, gc=False):
    task: TaskId
    recipe: str
    """A digest of everything but other tasks' outputs that decides the result."""
    outputs: dict[str, Stamp | None]
    slots: int
    spans: tuple[Span, ...]
    """With earlier attempts and, for a reducer, its added jobs."""
    early_run: EarlyRun | None = None
    named: dict[str, Stamp] | None = None
    """The undeclared files that its command names, as they were before it ran. None if unknown."""


class Cleaned(Struct, frozen=True, tag="cleaned", gc=False):
    """A file was removed on purpose, since no task needed it any more."""

    file: str


class Abandoned(Struct, frozen=True, tag="abandoned", gc=False):
    """What a task that failed or was ended left of an output."""

    file: str
    stamp: Stamp


Entry = Staged | Finished | Cleaned | Abandoned


def last_stamps(entries: Iterable[Entry]) -> dict[str, Stamp | None]:
    """Each file of the working directory as the run left it."""
    stamps: dict[str, Stamp | None] = {}
    for entry in entries:
        match entry:
            case Staged(file, _, stamp) | Abandoned(file, stamp):
                stamps[file] = stamp
            case Finished():
                stamps.update(entry.outputs)
    return stamps


def read_journal(path: Path) -> list[Entry]:
    """Up to the first line that a crash tore."""
    note_inputs(path)  # Whoever collects the run may not have read its workflow.
    entries: list[Entry] = []
    decoder: msgspec.json.Decoder[Entry] = msgspec.json.Decoder(Entry)
    try:
        with path.open("rb") as lines:
            version = msgspec.json.decode(lines.readline(), type=Header).version
            check_version(version, JOURNAL_VERSION, "journal", path)
            for line in lines:
                entries.append(decoder.decode(line))
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        pass
    return entries


def read_header(path: Path) -> Header:
    with (
        suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError),
        path.open("rb") as lines,
    ):
        return msgspec.json.decode(lines.readline(), type=Header)
    return Header()


class Journal:
    def __init__(self, path: Path, kept: Iterable[Entry], header: Header) -> None:
        write_atomically(path, msgspec.json.Encoder().encode_lines([header, *kept]))
        self._file = path.open("ab")

    def append(self, entry: Entry) -> None:
        self._file.write(msgspec.json.encode(entry) + b"\n")
        self._file.flush()

    def close(self) -> None:
        self._file.close()
