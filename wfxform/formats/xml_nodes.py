"""XML as small nodes that know their line, without entities and within a nesting limit."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError
from msgspec import Struct

from wfxform.model.errors import BadInput

MAX_DEPTH = 100
_CHUNK_BYTES = 1 << 20


class XmlNode(Struct, gc=False):
    tag: str
    """Without its namespace."""
    attributes: dict[str, str]
    line: int
    content: list["XmlNode | str"]

    @property
    def text(self) -> str:
        return "".join(part for part in self.content if isinstance(part, str)).strip()

    def all(self, *tags: str) -> list["XmlNode"]:
        return [part for part in self.content if isinstance(part, XmlNode) and part.tag in tags]

    def first(self, tag: str) -> "XmlNode":
        """An absent element reads as an empty one."""
        return next(iter(self.all(tag)), None) or XmlNode(tag, {}, self.line, [])


class _Builder:
    """Hands over each child of the root as it closes, so that the tree is never whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.open: list[XmlNode] = []
        self.ready: list[XmlNode] = []
        self.parser: Any = DefusedXMLParser(target=self)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        node = XmlNode(tag.rpartition("}")[2], attributes, self.parser.parser.CurrentLineNumber, [])
        if len(self.open) == MAX_DEPTH:
            raise BadInput(f"nests deeper than the limit of {MAX_DEPTH}.", self.path, node.line)
        if not self.open:
            self.ready.append(node)
        elif len(self.open) > 1:
            self.open[-1].content.append(node)
        self.open.append(node)

    def data(self, text: str) -> None:
        if len(self.open) > 1:
            self.open[-1].content.append(text)

    def end(self, _: str) -> None:
        node = self.open.pop()
        if len(self.open) == 1:
            self.ready.append(node)

    def close(self) -> None:
        pass


def stream_xml(data: bytes, path: Path) -> Iterator[XmlNode]:
    """First the root, without content; then each of its children, whole."""
    if data[:1].isspace():  # Nothing may precede the declaration; moved past it, lines still count.
        stripped = data.lstrip()
        blank, (declaration, mark, rest) = data[: -len(stripped)], stripped.partition(b">")
        data = declaration + mark + blank + rest
    builder = _Builder(path)
    try:
        for offset in range(0, len(data), _CHUNK_BYTES):
            builder.parser.feed(data[offset : offset + _CHUNK_BYTES])
            yield from builder.ready
            builder.ready.clear()
        builder.parser.close()
        yield from builder.ready
    except DefusedXmlException:
        raise BadInput(
            "declares XML entities, which are not read. Write their values out.",
            path,
            builder.parser.parser.CurrentLineNumber,
        ) from None
    except ParseError as error:
        problem = f"is not well-formed XML: {ErrorString(error.code)}."
        raise BadInput(problem, path, error.position[0]) from None
    except (LookupError, ValueError) as error:
        raise BadInput(f"has an encoding that is not read ({error}). Use UTF-8.", path, 1) from None
