"""A Pegasus workflow as it was read, kept whole so that it can be written back."""

import os
import re
from collections.abc import Callable, Mapping
from io import StringIO
from pathlib import Path
from typing import Protocol, TextIO

import msgspec

from wfxform.engines.pegasus.api_object import planned_file_kept
from wfxform.engines.pegasus.catalogs import Catalogs
from wfxform.engines.pegasus.labels import stored_steering
from wfxform.engines.pegasus.new_nodes import mapping, text
from wfxform.engines.pegasus.nodes import YamlSource
from wfxform.engines.pegasus.reader import read_workflow, workflow_fields
from wfxform.engines.pegasus.relocate import relocate
from wfxform.engines.pegasus.writer import edit
from wfxform.formats.file_scope import file_scope
from wfxform.formats.outputs import write_outputs
from wfxform.formats.source import Source
from wfxform.formats.text_diff import unified_diff
from wfxform.formats.yaml_comments import with_comments
from wfxform.formats.yaml_nodes import collector_paused, compose_yaml, read_limited, serialize_yaml
from wfxform.formats.yaml_tree import Node
from wfxform.model.advice import Forecast
from wfxform.model.errors import BadInput
from wfxform.model.labels import Steering
from wfxform.model.record import Record
from wfxform.model.workflow import Workflow

# Its first entry, where `Pegasus.api` says who wrote a file and when.
_FORECAST_KEY = "x-wfxform-forecast"
_API_HEADER = re.compile(rb"\Ax-pegasus:.*\n(?: .*\n)*")


class ApiWorkflow(Protocol):
    """A `Pegasus.api.Workflow`."""

    name: str

    def write(self, file: TextIO) -> object: ...


PegasusSource = str | os.PathLike[str] | ApiWorkflow


class PegasusDocument:
    def __init__(self, source: YamlSource, content: bytes) -> None:
        self._source, self._content = source, content
        with collector_paused():
            self._root, self._catalogs, self.workflow = _read(source, content)
        self.last_edit: Callable[[YamlSource, Node], Node] = lambda _, root: root
        """Made to the tree whenever it is written, after the splits."""
        self.latency_s = 0.0
        """The engine's, which a start must allow its producers."""
        self.new_forecast: Forecast | None = None
        """To be stored with the splits."""
        self.split_notes: list[str] = []
        """What the planner will make of the splits that were last written."""

    @property
    def steering(self) -> Steering | None:
        """The labels that `transform --labels` left in it."""
        return stored_steering(self._source, self._root)

    @property
    def forecast(self) -> Forecast | None:
        """What `transform` left in it. It only informs, so one that is broken is passed over."""
        node = self._source.fields(self._root, "the workflow").get(_FORECAST_KEY)
        try:
            stored = self._source.text(node, _FORECAST_KEY) if node else ""
            return msgspec.json.decode(stored, type=Forecast)
        except (BadInput, msgspec.DecodeError):
            return None

    @property
    def notes(self) -> tuple[str, ...]:
        """What the planner would act on, and wfxform does not."""
        at, notes = self._source, list(self._catalogs.notes)
        jobs = at.items(at.fields(self._root, "the workflow")["jobs"], "jobs")
        if b"hooks" in self._content and any(
            "hooks" in at.fields(node, "a job") for node in (self._root, *jobs)
        ):
            notes.append("Its hooks are for Pegasus to run. `wfxform run` does not.")
        return tuple(notes)

    def render(self, changed: Workflow) -> bytes:
        """The document with `changed`'s splits and priorities; without any, the bytes as read."""
        return self._bytes(self._edited(changed))

    def write(self, changed: Workflow, path: Path, beside: Mapping[str, bytes] = {}) -> None:
        """Write it, the files `beside` it, and the catalogs that it needs there: all or none."""
        root = self._edited(changed)
        files = {path.parent / name: content for name, content in beside.items()}
        if path.is_file() or not path.exists():
            root, catalogs = relocate(self._source, root, self._catalogs, path)
            files |= catalogs
        if path in files:
            raise BadInput("is the name of a catalog that the workflow needs. Use another.", path)
        # A script may have called `write()` for the same file, which then holds nothing more.
        with file_scope(force=self._is_saved_as(path)):
            write_outputs([(path, self._bytes(root)), *files.items()])

    def diff(self, changed: Workflow, label: str) -> str:
        """A unified diff. Both sides are laid out alike, so that only real changes show."""
        before, after = (serialize_yaml(root) for root in (self._root, self._edited(changed)))
        return unified_diff(before.decode(), after.decode(), str(self._source.path), label)

    def _is_saved_as(self, path: Path) -> bool:
        if self._source.path.exists() or not (path.is_file() and os.access(path, os.R_OK)):
            return False
        return _API_HEADER.sub(b"", path.read_bytes()) == _API_HEADER.sub(b"", self._content)

    def _edited(self, changed: Workflow) -> Node:
        if changed is self.workflow or changed == self.workflow:
            return self.last_edit(self._source, self._root)
        with collector_paused():
            root, self.split_notes = edit(
                self._source, self._root, self._catalogs, self.workflow, changed, self.latency_s
            )
            return self.last_edit(self._source, self._with_forecast(root))

    def _with_forecast(self, root: Node) -> Node:
        fields = self._source.fields(root, "the workflow")
        fields.pop(_FORECAST_KEY, None)
        if self.new_forecast:
            fields[_FORECAST_KEY] = text(msgspec.json.encode(self.new_forecast).decode())
        return mapping(fields, like=root)

    def _bytes(self, root: Node) -> bytes:
        if root is self._root:
            return self._content
        return with_comments(serialize_yaml(root), root, self._content, self._root)


def _read(source: YamlSource, content: bytes) -> tuple[Node, Catalogs, Workflow]:
    # No `with` may be left before the tree is let go: without memory, CPython 3.11 hangs there.
    try:
        root = compose_yaml(source.path, content)
        fields = workflow_fields(source, root)
        catalogs = Catalogs(source, fields)
        return root, catalogs, read_workflow(source, fields, catalogs)
    except MemoryError:
        pass
    problem = "does not fit in the memory allowed. Reading takes up to 25 times a file's size."
    raise BadInput(problem, source.path)


def read_pegasus(source: PegasusSource) -> PegasusDocument:
    """Read a file, or a `Pegasus.api.Workflow` as if it lay in the current directory."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        content = read_limited(path)
        _refuse_other_forms(path, content[:4096])
        return PegasusDocument(YamlSource(path), content)
    if not hasattr(source, "write"):
        raise TypeError(f"expected a path or a Pegasus.api.Workflow, not {type(source)}")
    stream = StringIO()
    with planned_file_kept(source):
        source.write(stream)
    place = YamlSource(Path(f"<workflow {source.name}>"), Path.cwd())
    return PegasusDocument(place, stream.getvalue().encode())


def _refuse_other_forms(path: Path, head: bytes) -> None:
    """Pegasus users call these their workflow too, and a YAML error would not help them."""
    if head.decode("utf-8-sig", "replace").lstrip().startswith("<") and b"<adag" in head:
        problem = "is a DAX file of Pegasus 4 or older. Turn it into YAML with `wfxform convert`."
        raise BadInput(problem, path)
    if path.suffix.lower() in (".py", ".ipynb"):
        raise BadInput("is Python code. Run it, and give the YAML file that it writes.", path)


def read_description(source: Source) -> Record:
    document = PegasusDocument(YamlSource(source.path), source.data)
    return Record(
        kind="pegasus",
        workflow=document.workflow,
        is_description=True,
        transformed_as="workflow",
        notes=document.notes,
    )
