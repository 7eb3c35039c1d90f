"""The nodes of a YAML document, with each value's spelling and line.

PyYAML's own nodes, each with a dictionary and two marks, take about a hundred times the size of
their text. These take a tenth of that. Nodes are equal only to themselves, and never changed.
"""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

TAG = "tag:yaml.org,2002:"
NULL, STR, SEQ, MAP, MERGE = (TAG + name for name in ("null", "str", "seq", "map", "merge"))


class ScalarNode(Struct, frozen=True, gc=False, eq=False):
    tag: str
    value: str
    style: str | None = None
    line: int | None = None


class SequenceNode(Struct, frozen=True, gc=False, eq=False):
    tag: str
    items: "Sequence[Node]"
    flow_style: bool | None = None
    line: int | None = None


class MappingNode(Struct, frozen=True, gc=False, eq=False):
    tag: str
    keys: "tuple[Node, ...]"
    values: "tuple[Node, ...]"
    flow_style: bool | None = None
    line: int | None = None


Node = ScalarNode | SequenceNode | MappingNode


@lru_cache(maxsize=1024)
def shared_keys(*keys: Node) -> tuple[Node, ...]:
    """Mappings of one shape hold one tuple of keys."""
    return keys


def repeated_key(node: MappingNode) -> ScalarNode | None:
    """PyYAML lets the last of two equal keys win, which would silently undo an edit."""
    seen = set()
    for key in node.keys:
        if isinstance(key, ScalarNode):
            if key.value in seen:
                return key
            seen.add(key.value)
    return None
