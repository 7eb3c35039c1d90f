"""Make nodes. One that was read may be shared through an alias, so none is changed in place."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from wfxform.formats.yaml_tree import (
    MAP,
    SEQ,
    STR,
    TAG,
    MappingNode,
    Node,
    ScalarNode,
    SequenceNode,
    shared_keys,
)


@lru_cache(maxsize=1024)
def text(value: str) -> Node:
    # The planner's YAML takes more words for numbers and booleans than PyYAML does.
    ambiguous = value in ("y", "Y", "n", "N") or value.lstrip("+-.")[:1].isdigit()
    return ScalarNode(STR, value, style="'" if ambiguous else None)


def number(value: int) -> Node:
    return ScalarNode(f"{TAG}int", str(value))


def flag(value: bool) -> Node:
    return ScalarNode(f"{TAG}bool", str(value).lower())


def sequence(items: Iterable[Node], like: Node | None = None) -> Node:
    return SequenceNode(SEQ, tuple(items), flow_style=_flows(like))


def mapping(fields: Mapping[str, Node | str | None], like: Node | None = None) -> Node:
    """Keys whose value is None are left out. Those that `like` has keep their spelling."""
    stated = like.keys if isinstance(like, MappingNode) else ()
    spelt = {key.value: key for key in stated if isinstance(key, ScalarNode)}
    kept = {key: value for key, value in fields.items() if value is not None}
    keys = shared_keys(*(spelt.get(key) or text(key) for key in kept))
    values = tuple(text(value) if isinstance(value, str) else value for value in kept.values())
    return MappingNode(MAP, keys, values, flow_style=_flows(like))


def _flows(like: Node | None) -> bool:
    if isinstance(like, SequenceNode):
        return bool(like.flow_style and like.items)
    return isinstance(like, MappingNode) and bool(like.flow_style and like.values)
