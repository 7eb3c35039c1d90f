"""Read YAML within limits, and keep every value's spelling and line.

Plain loading turns `1.10`, `010` and `no` into other values, so documents that are written
back are handled as node trees. The classes here are private ones, because importing
Pegasus.api changes PyYAML's own loaders.
"""

import gc
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.constructor import SafeConstructor
from yaml.cyaml import CEmitter, CParser  # type: ignore[attr-defined]
from yaml.resolver import Resolver

from wfxform.formats.file_scope import note_inputs
from wfxform.model.errors import BadInput

T = TypeVar("T")

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 100
# Aliases may make a document this many times larger, or bring it up to this many characters.
_ALIAS_FACTOR = 20
_ALIAS_ALLOWANCE = 2_000_000

_resolve = lru_cache(maxsize=4096)(Resolver().resolve)


class _TooDeep(Exception):
    def __init__(self, node: Node) -> None:
        self.node = node


class _Composer(CParser):
    """libyaml's composer recurses in C, so the depth is checked on the way down."""

    resolve = staticmethod(_resolve)
    depth = 0

    def descend_resolver(self, parent: Node, index: object) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _TooDeep(parent)

    def ascend_resolver(self) -> None:
        self.depth -= 1


class _Constructor(SafeConstructor):
    """Dates stay text."""

    yaml_constructors = SafeConstructor.yaml_constructors | {
        "tag:yaml.org,2002:timestamp": SafeConstructor.construct_yaml_str
    }


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large tree holds no garbage, yet scanning it again and again costs more than parsing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def read_limited(path: Path) -> bytes:
    note_inputs(path)
    try:
        with path.open("rb") as stream:
            too_large = path.stat().st_size > MAX_BYTES
            content = b"" if too_large else stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot be read: {error.strerror}.", path) from error
    if too_large or len(content) > MAX_BYTES:
        raise BadInput(f"is larger than {MAX_BYTES >> 20} MiB, the limit for YAML.", path)
    return content


def compose_yaml(path: Path, content: bytes | None = None) -> Node:
    """The node tree of the file at `path`, or of `content` if that has been read already."""
    if content is None:
        content = read_limited(path)
    try:
        with collector_paused():
            root: Node | None = _Composer(content).get_single_node()
        if root is None:
            raise BadInput("is empty.", path)
        if b"&" in content and b"*" in content:
            _check_aliases(root, max(_ALIAS_ALLOWANCE, _ALIAS_FACTOR * len(content)), path)
    except _TooDeep as error:
        problem = f"is nested more than {MAX_DEPTH} levels deep. Flatten it."
        raise BadInput(problem, path, line_of(error.node)) from None
    except yaml.MarkedYAMLError as error:
        raise _broken(error, path, content) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise BadInput(f"is not text ({error.reason}). Save it as UTF-8.", path, line) from None
    return root


def load_yaml(path: Path, type: type[T]) -> T:
    return convert_yaml(compose_yaml(path), type, path)


def convert_yaml(root: Node, type: type[T], path: Path) -> T:
    """The value of a composed document as a `type`; a misfit is reported with its line."""
    _check_keys(root, path)
    try:
        value = _Constructor().construct_document(root)
    except yaml.MarkedYAMLError as error:
        raise _broken(error, path) from None
    except (ValueError, KeyError) as error:
        raise BadInput(f"holds a value that cannot be read: {error}.", path) from None
    try:
        # Not strict, because YAML 1.1 takes `1e-9` for text.
        return msgspec.convert(value, type, strict=False)
    except msgspec.ValidationError as error:
        _, _, place = str(error).rpartition("`$")
        raise BadInput(f"{error}.", path, line_of(_follow(root, place))) from None


def serialize_yaml(root: Node) -> bytes:
    """Scalars keep their spelling. Aliases are written out, so a node may be used many times."""
    stream = BytesIO()
    emit = CEmitter(stream, allow_unicode=True, width=-1).emit
    sequence_end, mapping_end = yaml.SequenceEndEvent(), yaml.MappingEndEvent()

    def walk(node: Node) -> None:
        if isinstance(node, ScalarNode):
            emit(_scalar_event(node.tag, node.value, node.style))
        elif isinstance(node, SequenceNode):
            emit(_start_event(SequenceNode, node.tag, node.flow_style))
            for item in node.value:
                walk(item)
            emit(sequence_end)
        elif isinstance(node, MappingNode):
            emit(_start_event(MappingNode, node.tag, node.flow_style))
            for key, value in node.value:
                walk(key)
                walk(value)
            emit(mapping_end)

    emit(yaml.StreamStartEvent(encoding="utf-8"))
    emit(yaml.DocumentStartEvent())
    walk(root)
    emit(yaml.DocumentEndEvent())
    emit(yaml.StreamEndEvent())
    return stream.getvalue()


@lru_cache(maxsize=4096)
def _scalar_event(tag: str, value: str, style: str | None) -> yaml.Event:
    plain, quoted = (_resolve(ScalarNode, value, how) for how in ((True, False), (False, True)))
    return yaml.ScalarEvent(None, tag, (tag == plain, tag == quoted), value, style=style)


@lru_cache(maxsize=64)
def _start_event(kind: Hashable, tag: str, flow_style: bool | None) -> yaml.Event:
    event = yaml.SequenceStartEvent if kind is SequenceNode else yaml.MappingStartEvent
    return event(None, tag, tag == _resolve(kind, None, True), flow_style=flow_style)


def line_of(node: Node) -> int | None:
    return node.start_mark.line + 1 if node.start_mark else None


def _broken(error: yaml.MarkedYAMLError, path: Path, content: bytes = b"") -> BadInput:
    mark, opened = error.problem_mark, error.context_mark
    context = f" ({error.context} from line {opened.line + 1})" if error.context and opened else ""
    line = mark.line + 1 if mark else None
    cause = _unseen_cause(content, line) if line else ""
    return BadInput(f"broken YAML: {error.problem}{context}.{cause}", path, line)


def _unseen_cause(content: bytes, line: int) -> str:
    """Characters that look like spaces. The parser may stumble only on the line after."""
    lines = content.split(b"\n", line)[:line]
    for number, text in list(enumerate(lines[-2:], max(1, len(lines) - 1)))[::-1]:
        if re.match(rb" *\t", text):
            return f" Line {number} is indented with a tab: use spaces."
        if "\N{NO-BREAK SPACE}".encode() in text:
            return f" Line {number} has a no-break space: use a plain one."
    return ""


def _check_keys(node: Node, path: Path) -> None:
    """PyYAML lets the last of two equal keys win, which would silently undo an edit."""
    if isinstance(node, SequenceNode):
        for item in node.value:
            _check_keys(item, path)
    elif isinstance(node, MappingNode):
        seen = set()
        for key, value in node.value:
            if isinstance(key, ScalarNode):
                if key.value in seen:
                    problem = f"has the key {key.value!r} twice. Keep one."
                    raise BadInput(problem, path, line_of(key))
                seen.add(key.value)
            _check_keys(value, path)


def _check_aliases(root: Node, limit: int, path: Path) -> None:
    measured: dict[Node, tuple[int, int] | None] = {}

    def measure(node: Node) -> tuple[int, int]:
        """Size and depth with the aliases written out. An alias's target is measured already."""
        if isinstance(node, ScalarNode):
            return len(node.value) + 1, 1
        if node in measured:
            if known := measured[node]:
                return known
            raise BadInput("an alias refers to its own parent. Remove it.", path, line_of(node))
        measured[node] = None
        size, depth = 1, 0
        is_list = isinstance(node, SequenceNode)
        for child in node.value if is_list else (part for pair in node.value for part in pair):
            child_size, child_depth = measure(child)
            size, depth = size + child_size, max(depth, child_depth)
        if size > limit:
            problem = f"its aliases expand to more than {limit:,} characters. Use fewer aliases."
            raise BadInput(problem, path, line_of(node))
        if depth >= MAX_DEPTH:
            raise _TooDeep(node)
        measured[node] = size, depth + 1
        return size, depth + 1

    measure(root)


def _follow(node: Node, place: str) -> Node:
    """The node at a msgspec path such as `.reads[2].file`, or the nearest one above it."""
    for key, index in re.findall(r"\.([^.\[`]+)|\[(\d+|\.\.\.)\]", place):
        found: list[Any] = []
        if key and isinstance(node, MappingNode):
            found = [value for name, value in node.value if name.value == key]
        elif index.isdigit() and isinstance(node, SequenceNode):
            found = node.value[int(index) : int(index) + 1]
        if not found:
            break
        node = found[-1]
    return node
