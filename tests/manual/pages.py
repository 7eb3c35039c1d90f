"""Read the code blocks of the manual's pages."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tests.support import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


class Block(NamedTuple):
    file: str
    """The name under which the reader is told to save it, if any."""
    language: str
    text: str


def blocks(page) -> Iterator[Block]:
    pattern = r"(?ms)(?:Save it as `(\S+)`:\n\n)?^```(\w*)\n(.*?)^```$"
    for file, language, text in re.findall(pattern, page.read_text()):
        yield Block(file, language, text.replace("\\\n", ""))


def commands_with_output(block: Block) -> list[tuple[str, str]]:
    return re.findall(r"(?ms)^\$ ([^\n]*)\n(.*?)(?=^\$ |\Z)", block.text)
