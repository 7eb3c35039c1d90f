"""The processes and workflows that a pipeline's files define and include."""

import re
from collections.abc import Collection, Iterator
from os.path import basename

from msgspec import Struct

from wfxform.engines.nextflow.syntax import PipelineSyntax, SyntaxNode

SORTING = ("sort", "toSorted")
_COLLECTED = "\0"


class Definition(Struct, frozen=True):
    """A process or a workflow. Statements before the first label count as section ''."""

    kind: str
    file: str
    line: int
    sections: dict[str, list[SyntaxNode]]

    def section(self, *labels: str) -> list[SyntaxNode]:
        return [node for label in labels for node in self.sections.get(label, ())]

    def paths_of(self, position: int) -> list[SyntaxNode]:
        """The `path` declarations of one input."""
        inputs = self.section("input")[position : position + 1]
        return [node for line in inputs for node in line.walk() if node.calls("path", "file")]

    def script(self) -> list[SyntaxNode]:
        return self.section("script", "shell") or self.section("", "input", "output", "when")[-1:]

    def sorts(self, position: int) -> bool:
        """Whether the script puts these files in an order of its own."""
        paths = self.paths_of(position)
        patterns = (name for path in paths for name in path.options.values())
        if any(re.search(r"[*?].*/", pattern.text) for pattern in patterns):
            return False  # Numbered folders, which sort as they came.
        names = self._derived(paths)
        nodes = (node for statement in self.script() for node in statement.walk())
        return any(node.calls(*SORTING) and _mentions(node.children[0], names) for node in nodes)

    def names_files(self, position: int) -> bool:
        names = self._derived(self.paths_of(position))
        return any(_mentions(string, names) for string in _results(self.script()))

    def reading_command(self, position: int) -> list[str]:
        """The words of the first shell command that is given these files, if one can be seen."""
        names = self._derived(self.paths_of(position))
        for string in _results(self.script()):
            text = "".join(
                part.text if part.kind == "constant" else _COLLECTED * _mentions(part, names)
                for part in string.children
            )
            for command in re.split(r"[\n|;&]", text.replace("\\\n", " ")):
                words = command.split()
                if _COLLECTED in command and not words[0].startswith(("#", _COLLECTED)):
                    return [basename(words[0]), *words[1:]]
        return []

    def _derived(self, paths: list[SyntaxNode]) -> set[str]:
        """The inputs' variables, and those that the script computes from them."""
        names = {node.text for path in paths for node in path.arguments if node.kind == "variable"}
        for statement in self.script():
            for node in statement.walk():
                if (
                    node.kind == "binary"
                    and node.text == "="
                    and _mentions(node.children[1], names)
                ):
                    names.add(node.children[0].text)
        return names


class Library:
    """What a name means in each file. The entry workflow has the empty name."""

    def __init__(self, syntax: PipelineSyntax) -> None:
        self.problems = [(file, line, text) for file, (line, text) in syntax.errors.items()]
        self._defined = {
            file: dict(_definitions(file, tree)) for file, tree in syntax.trees.items()
        }
        self._included: dict[str, dict[str, tuple[str, str]]] = {}
        for file, tree in syntax.trees.items():
            self._included[file] = {}
            for source, names in _includes(tree):
                self._included[file].update({alias: (source.text, name) for alias, name in names})
                if source.text not in syntax.trees and source.text not in syntax.errors:
                    self.problems.append((file, source.line, "the included file was not found"))

    def defined_in(self, file: str) -> dict[str, Definition]:
        return self._defined.get(file, {})

    def find(self, file: str, name: str) -> Definition | None:
        seen = set()
        while name not in self.defined_in(file) and (file, name) not in seen:
            seen.add((file, name))
            file, name = self._included.get(file, {}).get(name, (file, name))
        return self.defined_in(file).get(name)


def _definitions(file: str, tree: SyntaxNode) -> Iterator[tuple[str, Definition]]:
    for node in tree.children:
        if node.calls("process", "workflow") and node.arguments:
            head = node.arguments[0]
            body = head.arguments[0] if head.kind == "call" and head.arguments else head
            sections: dict[str, list[SyntaxNode]] = {}
            label = ""
            for statement in body.children if body.kind == "closure" else ():
                label = statement.label or label
                sections.setdefault(label, []).append(statement)
            yield head.text, Definition(node.text, file, node.line, sections)


def _includes(tree: SyntaxNode) -> Iterator[tuple[SyntaxNode, list[tuple[str, str]]]]:
    for node in tree.children:
        while node.kind == "call" and node.children[-1].kind != "file":
            node = node.children[0]
        if node.kind == "call" and node.children[0].calls("include"):
            listed = [item for block in node.children[0].arguments for item in block.children]
            names = [(item.text, (item.children or [item])[0].text) for item in listed]
            yield node.children[-1], names


def _results(statements: list[SyntaxNode] | tuple[SyntaxNode, ...]) -> Iterator[SyntaxNode]:
    """The strings that a block can end with."""
    for last in statements[-1:]:
        if last.kind == "string":
            yield last
        elif last.kind == "block":
            yield from _results(last.children)
        elif last.kind == "if":
            for branch in last.children:
                yield from _results([branch])


def _mentions(expression: SyntaxNode, names: Collection[str]) -> bool:
    return any(node.kind == "variable" and node.text in names for node in expression.walk())
