"""Read YAML within limits, and keep every value's spelling and line.

Plain loading turns `1.10`, `010` and `no` into other values, so documents that are written
back are handled as node trees. None of PyYAML's loaders is used, because importing
Pegasus.api changes them.
"""

import gc
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from yaml.constructor import SafeConstructor
from yaml.cyaml import CEmitter, CParser  # type: ignore[attr-defined]
from yaml.resolver import Resolver

from wfxform.formats.file_scope import note_inputs
from wfxform.formats.yaml_tree import (
    MAP,
    MERGE,
    SEQ,
    TAG,
    MappingNode,
    Node,
    ScalarNode,
    SequenceNode,
    repeated_key,
    shared_keys,
)
from wfxform.model.errors import BadInput

T = TypeVar("T")

MAX_BYTES = 128 * 2**20
MAX_VALUES = 20_000_000
"""A workflow of `MAX_BYTES` has fewer. This bounds the memory of text such as `[[],[],…]`."""
MAX_DEPTH = 100
# Aliases may make a document this many times larger, or bring it up to this many characters.
_ALIAS_FACTOR = 20
_ALIAS_ALLOWANCE = 2_000_000

_resolve = lru_cache(maxsize=4096)(Resolver().resolve)


@lru_cache(maxsize=4096)
def _lineless(tag: str | None, value: str, style: str | None, implicit: Hashable) -> ScalarNode:
    """What is spelt alike is held once."""
    if tag in (None, "!"):
        tag = _resolve(yaml.ScalarNode, value, implicit)
    return ScalarNode(str(tag), value, style)


class _Composer:
    """Builds the tree from libyaml's events. Sizes and depths count aliases as written out."""

    def __init__(self, path: Path, content: bytes) -> None:
        self._path = path
        self._next: Callable[[], Any] = CParser(content).get_event
        self._most_characters = max(_ALIAS_ALLOWANCE, _ALIAS_FACTOR * len(content))
        self._anchors: dict[str, tuple[Node, int, int] | None] = {}
        self._line = self._values = self._characters = self._deepest = 0

    def document(self) -> Node | None:
        self._next()
        if isinstance(self._next(), yaml.StreamEndEvent):
            return None
        root = self._node(self._next(), 1)
        self._next()
        if not isinstance(after := self._next(), yaml.StreamEndEvent):
            problem = "broken YAML: a second document begins here. Keep one."
            raise BadInput(problem, self._path, after.start_mark.line + 1)
        return root

    def _node(self, event: Any, depth: int) -> Node:
        if (line := event.start_mark.line + 1) != self._line:
            self._line = line  # The nodes of a line then share one number.
        self._values += 1
        if self._values > MAX_VALUES:
            raise self._error(f"has more than {MAX_VALUES:,} values, the limit for YAML.")
        if event.anchor is None:
            return self._spelt_out(event, depth)
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event.anchor, depth)
        characters, deepest = self._characters, self._deepest
        self._anchors[event.anchor], self._deepest = None, depth
        node = self._spelt_out(event, depth)
        self._anchors[event.anchor] = node, self._characters - characters, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return node

    def _spelt_out(self, event: Any, depth: int) -> Node:
        line, kind = self._line, type(event)
        if depth > self._deepest:
            self._reach(depth)
        if kind is yaml.ScalarEvent:
            like = _lineless(event.tag, event.value, event.style, event.implicit)
            self._characters += len(like.value) + 1
            return ScalarNode(like.tag, like.value, like.style, line)
        self._characters += 1
        tag, values = None if event.tag == "!" else event.tag, []
        if kind is yaml.SequenceStartEvent:
            while type(item := self._next()) is not yaml.SequenceEndEvent:
                values.append(self._node(item, depth + 1))
            return SequenceNode(tag or SEQ, tuple(values), event.flow_style, line)
        keys: list[Node] = []
        names = set()
        while type(key := self._next()) is not yaml.MappingEndEvent:
            if type(key) is yaml.ScalarEvent and key.anchor is None and key.value not in names:
                names.add(key.value)  # Only a repeated key is ever asked for its line.
                self._characters += len(key.value) + 1
                keys.append(_lineless(key.tag, key.value, key.style, key.implicit))
            else:
                keys.append(self._node(key, depth + 1))
            values.append(self._node(self._next(), depth + 1))
        return MappingNode(tag or MAP, shared_keys(*keys), tuple(values), event.flow_style, line)

    def _aliased(self, anchor: str, depth: int) -> Node:
        if anchor not in self._anchors:
            raise self._error(f"broken YAML: the alias *{anchor} has no anchor before it.")
        if not (target := self._anchors[anchor]):
            raise self._error("an alias refers to its own parent. Remove it.")
        node, characters, height = target
        self._reach(depth + height)
        self._characters += characters
        if self._characters > (most := self._most_characters):
            raise self._error(
                f"its aliases expand to more than {most:,} characters. Use fewer aliases."
            )
        return node

    def _reach(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self._error(f"is nested more than {MAX_DEPTH} levels deep. Flatten it.")
        self._deepest = max(depth, self._deepest)

    def _error(self, problem: str) -> BadInput:
        return BadInput(problem, self._path, self._line)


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
        raise _too_large(path)
    return content


def _too_large(path: Path) -> BadInput:
    return BadInput(f"is larger than {MAX_BYTES >> 20} MiB, the limit for YAML.", path)


def compose_yaml(path: Path, content: bytes | None = None, empty: Node | None = None) -> Node:
    """The node tree of the file at `path`, or of `content` if that has been read already.

    A file without a value is refused, unless `empty` is given to stand for it.
    """
    if content is None:
        content = read_limited(path)
    if len(content) > MAX_BYTES:
        raise _too_large(path)
    try:
        with collector_paused():
            root = _Composer(path, content).document() or empty
    except yaml.MarkedYAMLError as error:
        raise _broken(error, path, content) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise BadInput(f"is not text ({error.reason}). Save it as UTF-8.", path, line) from None
    if root is None:
        raise BadInput("is empty.", path)
    return root


def convert_yaml(root: Node, type: type[T], path: Path) -> T:
    """The value of a composed document as a `type`; a misfit is reported with its line."""
    value = _plain(root, path)
    try:
        # Not strict, because YAML 1.1 takes `1e-9` for text.
        return msgspec.convert(value, type, strict=False)
    except msgspec.ValidationError as error:
        _, _, place = str(error).rpartition("`$")
        raise BadInput(f"{error}.", path, _follow(root, place).line) from None


def _plain(node: Node, path: Path) -> object:
    """As `yaml.safe_load` would give it, except that dates stay text."""
    try:
        if isinstance(node, ScalarNode):
            return node.value if node.tag == f"{TAG}timestamp" else _scalar(node.tag, node.value)
        if node.tag not in (SEQ, MAP):
            raise BadInput(f"broken YAML: the tag {node.tag} is not known.", path, node.line)
        if isinstance(node, SequenceNode):
            return [_plain(item, path) for item in node.items]
        if twice := repeated_key(node):
            raise BadInput(f"has the key {twice.value!r} twice. Keep one.", path, twice.line)
        fields: dict[object, object] = {}
        for key, value in zip(node.keys, node.values, strict=True):
            plain: Any = _plain(value, path)
            if key.tag != MERGE:
                fields[_plain(key, path)] = plain
                continue
            for base in plain if isinstance(plain, list) else [plain]:
                fields = base | fields
        return fields
    except (ValueError, LookupError, TypeError, yaml.MarkedYAMLError) as error:
        why = getattr(error, "problem", error)
        raise BadInput(f"holds a value that cannot be read: {why}.", path, node.line) from None


@lru_cache(maxsize=4096)
def _scalar(tag: str, value: str) -> object:
    return SafeConstructor().construct_document(yaml.ScalarNode(tag, value))


def serialize_yaml(root: Node) -> bytes:
    """Scalars keep their spelling. Aliases are written out, so a node may be used many times."""
    stream = BytesIO()
    emit = CEmitter(stream, allow_unicode=True, width=-1).emit
    sequence_end, mapping_end = yaml.SequenceEndEvent(), yaml.MappingEndEvent()

    def walk(node: Node) -> None:
        if isinstance(node, ScalarNode):
            emit(_scalar_event(node.tag, node.value, node.style))
        elif isinstance(node, SequenceNode):
            emit(_start_event(yaml.SequenceNode, node.tag, node.flow_style))
            for item in node.items:
                walk(item)
            emit(sequence_end)
        else:
            emit(_start_event(yaml.MappingNode, node.tag, node.flow_style))
            for key, value in zip(node.keys, node.values, strict=True):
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
    plain, quoted = (_resolve(yaml.ScalarNode, value, (bare, not bare)) for bare in (True, False))
    return yaml.ScalarEvent(None, tag, (tag == plain, tag == quoted), value, style=style)


@lru_cache(maxsize=64)
def _start_event(kind: Hashable, tag: str, flow_style: bool | None) -> yaml.Event:
    event = yaml.SequenceStartEvent if kind is yaml.SequenceNode else yaml.MappingStartEvent
    return event(None, tag, tag == _resolve(kind, None, True), flow_style=flow_style)


def _broken(error: yaml.MarkedYAMLError, path: Path, content: bytes) -> BadInput:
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


def _follow(node: Node, place: str) -> Node:
    """The node at a msgspec path such as `.reads[2].file`, or the nearest one above it."""
    for key, index in re.findall(r"\.([^.\[`]+)|\[(\d+|\.\.\.)\]", place):
        found: Sequence[Node] = ()
        if key and isinstance(node, MappingNode):
            pairs = zip(node.keys, node.values, strict=True)
            found = [v for k, v in pairs if isinstance(k, ScalarNode) and k.value == key]
        elif index.isdigit() and isinstance(node, SequenceNode):
            found = node.items[int(index) : int(index) + 1]
        if not found:
            break
        node = found[-1]
    return node
