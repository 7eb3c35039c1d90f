"""Take values out of a YAML node tree, naming file and line when its shape is wrong."""

from collections.abc import Set
from pathlib import Path

from wfxform.formats.yaml_tree import (
    NULL,
    MappingNode,
    Node,
    ScalarNode,
    SequenceNode,
    repeated_key,
)
from wfxform.model.errors import BadInput

Fields = dict[str, Node]

_TRUE, _FALSE = ("true", "yes", "on"), ("false", "no", "off")


class YamlSource:
    """One YAML file. An absent or empty value counts as an empty list or mapping."""

    def __init__(self, path: Path, directory: Path | None = None) -> None:
        self.path = path
        self.directory = directory or path.absolute().parent

    def error(self, node: Node, problem: str) -> BadInput:
        return BadInput(problem, self.path, node.line)

    def fields(self, node: Node | None, what: str) -> Fields:
        if not isinstance(node, MappingNode):
            if node is None or node.tag == NULL:
                return {}
            raise self.error(node, f"{what} must be a mapping of keys to values.")
        pairs = zip(node.keys, node.values, strict=True)
        fields = {key.value: value for key, value in pairs if isinstance(key, ScalarNode)}
        if len(fields) < len(node.keys):
            if twice := repeated_key(node):
                raise self.error(twice, f"{what} has the key {twice.value!r} twice. Keep one.")
            raise self.error(node, f"{what} has a key that is not plain text.")
        if "<<" in fields:
            merged = fields.pop("<<")
            for base in merged.items if isinstance(merged, SequenceNode) else [merged]:
                fields = self.fields(base, what) | fields
        return fields

    def refuse_unknown(self, fields: Fields, known: Set[str], what: str) -> None:
        """A misspelt key would otherwise take an edge or a setting away in silence."""
        for key in () if fields.keys() <= known else fields:
            if key not in known and not key.startswith("x-"):
                raise self.error(fields[key], f"{what} has no key {key!r}. Check its spelling.")

    def items(self, node: Node | None, what: str) -> list[Node]:
        if isinstance(node, SequenceNode):
            return list(node.items)
        if node is None or node.tag == NULL:
            return []
        raise self.error(node, f"{what} must be a list.")

    def text(self, node: Node, what: str) -> str:
        """As it is spelt: `010` stays `010`."""
        if not isinstance(node, ScalarNode):
            raise self.error(node, f"{what} must be a single value. Put it in quotes.")
        if "\0" in node.value:
            raise self.error(node, f"{what} holds a NUL character. Remove it.")
        return node.value

    def optional(self, fields: Fields, key: str) -> str | None:
        node = fields.get(key)
        return None if node is None else self.text(node, key) or None

    def required(self, fields: Fields, key: str, owner: Node, what: str) -> str:
        node = fields.get(key)
        if node is None or not (value := self.text(node, key)):
            raise self.error(owner, f'{what} has no "{key}". Add one.')
        return value

    def flag(self, fields: Fields, key: str, default: bool) -> bool:
        node = fields.get(key)
        if node is None:
            return default
        word = node.value.lower() if isinstance(node, ScalarNode) else None
        if word not in _TRUE and word not in _FALSE:
            raise self.error(node, f"{key} must be true or false.")
        return word in _TRUE
