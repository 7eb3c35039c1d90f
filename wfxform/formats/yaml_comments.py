"""Carry a YAML file's comments over to an edited form of it. libyaml itself drops them.

A comment stays with the value on its line, or else on the next. A value is known by the keys that
lead to it, and an item of a list by its name, so that added items displace no comment.
"""

import codecs
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import yaml
from yaml.cyaml import CParser  # type: ignore[attr-defined]

from wfxform.formats.yaml_tree import MappingNode, Node, ScalarNode

Place = tuple[Hashable, ...]
_LINE = re.compile(r"[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029]|\Z)")
_COMMENT = re.compile(r"(?:^|(?<=[ \t]))#[^\r\n\x85\u2028\u2029]*")
_HEADER = re.compile(rb"(?:[ \t]*(?:#[ -~\t]*)?\r?\n)*+")
_NAMING_KEYS = ("id", "lfn", "name")


class _Value(NamedTuple):
    place: Place
    line: int
    end: tuple[int, int]
    """Line and column."""
    is_block: bool


def with_comments(written: bytes, edited: Node, original: bytes, root: Node) -> bytes:
    """`written` is `edited` as it was serialised, and `root` was composed from `original`."""
    header = _HEADER.match(original)
    if b"#" not in original:
        return written
    if header and original.find(b"#", header.end()) < 0:  # As in most files that are large.
        return header[0].replace(b"\r", b"") + written
    above, after, last = _comments(original, root)
    lines = _LINE.findall(written.decode())
    wanted = {place[:length] for place in (*above, *after) for length in range(len(place) + 1)}
    line_of: dict[Place, int] = {}
    begun_on: dict[int, int] = {}  # For the further lines of a value that has several.
    for value in _values(written, edited):
        for length in range(1, len(value.place) + 1):
            if value.place[:length] not in wanted:
                break
            line_of.setdefault(value.place[:length], value.line)
        further = range(value.line + 1, value.end[0] + (not value.is_block))
        begun_on |= dict.fromkeys(further, begun_on.get(value.line, value.line))

    def line_for(place: Place) -> int:
        while place and place not in line_of:
            place = place[:-1]
        return begun_on.get(line := line_of.get(place, 0), line)

    before: defaultdict[int, list[str]] = defaultdict(list)
    for place, comments in above.items():
        before[line_for(place)] += comments
    taken = set()
    for place, comment in after.items():
        if (line := line_for(place)) in taken or line + 1 in begun_on:
            before[line].append(comment)
        else:
            taken.add(line)
            lines[line] = f"{lines[line].rstrip()}  {comment}\n"
    for line, comments in before.items():
        indent = " " * (len(lines[line]) - len(lines[line].lstrip(" ")))
        lines[line] = "".join(f"{indent}{comment}\n" for comment in comments) + lines[line]
    return "".join([*lines, *(f"{comment}\n" for comment in last)]).encode()


def _comments(
    content: bytes, root: Node
) -> tuple[dict[Place, list[str]], dict[Place, str], list[str]]:
    """Those above a value, those after one, and those at the file's end."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = _LINE.findall(content.decode("utf-16" if is_wide else "utf-8-sig"))
    marked = {number for number, line in enumerate(lines) if "#" in line}
    first: dict[int, Place] = {}
    free_from: dict[int, int] = {}  # The column past a line's values.
    previous = -1
    for value in _values(content, root):
        if value.line > previous and not marked.isdisjoint(range(previous + 1, value.line + 1)):
            first[value.line] = value.place
        previous = value.line
        for line in range(value.line + value.is_block, value.end[0] + 1):
            if line in marked:
                free_from[line] = value.end[1] if line == value.end[0] else len(lines[line])
    above: dict[Place, list[str]] = {}
    after: dict[Place, str] = {}
    pending: list[str] = []
    for line in sorted({*marked, *first}):
        found = _COMMENT.search(lines[line][free_from.get(line, 0) :])
        if line in first:
            above.setdefault(first[line], []).extend(pending)
            pending = []
        if found and line in first and first[line] not in after:
            after[first[line]] = found[0].rstrip()
        elif found:
            pending.append(found[0].rstrip())
    return above, after, pending


def _values(content: bytes, root: Node) -> Iterator[_Value]:
    """Every key, scalar, alias and empty collection, in order."""
    next_event: Callable[[], Any] = CParser(content).get_event

    def walk(node: Node, place: Place) -> Iterator[_Value]:
        event = next_event()
        is_leaf = isinstance(event, yaml.ScalarEvent | yaml.AliasEvent)
        children = [] if is_leaf else list(_children(node))
        if not children:
            end = event.end_mark.line, event.end_mark.column
            is_block = getattr(event, "style", None) in ("|", ">")
            yield _Value(place, event.start_mark.line, end, is_block)
        for name, child in children:
            yield from walk(child, (*place, name))
        if not is_leaf:
            next_event()

    next_event(), next_event()
    return walk(root, ())


def _children(node: Node) -> Iterator[tuple[Hashable, Node]]:
    if isinstance(node, MappingNode):
        for key, value in zip(node.keys, node.values, strict=True):
            yield from ((_name(key), key), (_name(key), value))
    elif not isinstance(node, ScalarNode):
        seen = Counter[str]()
        for item in node.items:
            seen[name := _name(item)] += 1
            yield (name, seen[name]), item


def _name(node: Node) -> str:
    if isinstance(node, MappingNode):
        fields = dict(zip(map(_name, node.keys), node.values, strict=True))
        return next((_name(fields[key]) for key in _NAMING_KEYS if key in fields), "")
    return node.value if isinstance(node, ScalarNode) else ""
