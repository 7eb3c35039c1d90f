"""What happened in a run, a line at a time, so that a restarted server can go on with it."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from wfxform.engines.kubernetes.messages import Edge, Vertex
from wfxform.model.errors import BadInput
from wfxform.model.labels import Observation

JOURNAL_VERSION = 1


class _Line(msgspec.Struct, frozen=True, tag=True):
    """Times are seconds since 1970."""


class Registered(_Line, frozen=True):
    name: str
    strategy: str
    namespace: str | None
    version: int = JOURNAL_VERSION


class GraphChanged(_Line, frozen=True):
    vertices: list[Vertex] = []
    edges: list[Edge] = []
    removed_vertices: list[int] = []
    removed_edges: list[int] = []


class Submitted(_Line, frozen=True):
    number: int
    pod: str
    process: str
    name: str
    work_dir: str | None = None
    input_bytes: int | None = None
    is_retry: bool = False
    parents: tuple[str, ...] = ()


class Withdrawn(_Line, frozen=True):
    pod: str


class PodBound(_Line, frozen=True):
    pod: str
    uid: str
    node: str
    node_cores: int
    size: tuple[int, int]
    at_s: float


class PodEnded(_Line, frozen=True):
    uid: str
    at_s: float
    status: int | None
    """None if the pod is gone and nothing says how it ended."""
    observation: Observation | None = None


Entry = Registered | GraphChanged | Submitted | Withdrawn | PodBound | PodEnded


class _Header(msgspec.Struct):
    version: int


class RunJournal:
    def __init__(self, path: Path) -> None:
        self.path, self._is_failing = path, False

    def append(self, entry: Entry) -> None:
        """A full disk must not fail the workflow, so it costs only the record."""
        try:
            with self.path.open("ab") as stream:
                # The line break comes first, so that it also ends a line that a crash tore.
                stream.write(b"\n" + msgspec.json.encode(entry))
                if isinstance(entry, Registered):
                    stream.flush()
                    os.fsync(stream.fileno())
        except OSError as error:
            if not self._is_failing:
                log = logging.getLogger(__name__)
                log.warning("%s cannot be written: %s.", self.path, error.strerror)
            self._is_failing = True
        else:
            self._is_failing = False

    def entries(self) -> Iterator[Entry]:
        decoder, lines = msgspec.json.Decoder(Entry), self.path.read_bytes().strip().splitlines()
        with suppress(msgspec.DecodeError, UnicodeDecodeError, IndexError):
            if msgspec.json.decode(lines[0], type=_Header).version > JOURNAL_VERSION:
                raise BadInput("was written by a newer wfxform. Upgrade wfxform.", self.path)
        for line in lines:
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                yield decoder.decode(line)
