"""The page of reasons keeps up with the source."""

import re

from tests.manual.pages import DOCS
from tests.manual.reasons import all_strings, reasons

PAGE = DOCS / "guide/not-started-early.md"


def quotations():
    """From the first column of each table of reasons."""
    cells = re.findall(r"(?m)^\| (`.*?`) \|", PAGE.read_text())
    return [quoted.strip("`") for cell in cells for quoted in cell.split("<br>")]


def is_quoted(text, quotation):
    return quotation in text.replace('"', "")


def test_every_reason_in_the_source_is_explained():
    found, quoted = reasons(), quotations()
    assert len(found) > 150
    missing = [text for text in sorted(found) if not any(is_quoted(text, q) for q in quoted)]
    assert not missing, f"Add these to {PAGE.name}:\n" + "\n".join(missing)


def test_every_reason_that_is_explained_is_in_the_source():
    strings = all_strings()
    assert [q for q in quotations() if not any(is_quoted(text, q) for text in strings)] == []
