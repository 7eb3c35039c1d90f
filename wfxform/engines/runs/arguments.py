"""Turn a job's text into words by the Pegasus planner's rules. No shell is involved."""

import re
import shlex
from collections.abc import Iterable, Mapping

_VARIABLE = re.compile(r"\\(?=\$\{)(?P<escaped>\$)|\$\{(?P<name>[^}]*?)(?::-[^}]*)?\}")


class UnsetVariable(Exception):
    """Its one argument is the variable's name."""


class Variables:
    r"""`${NAME}` matches in any letter case, and `\${NAME}` is the text `${NAME}`."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._values = {name.lower(): value for name, value in environment.items()}
        self._exact = environment

    def in_text(self, text: str) -> str:
        """An unset variable stays as it is written: it may be meant for the tool."""
        return _VARIABLE.sub(self._value_or_text, text) if "${" in text else text

    def in_path(self, path: str) -> str:
        return _VARIABLE.sub(self._value, path) if "${" in path else path

    def _value(self, match: re.Match[str]) -> str:
        if match["escaped"]:
            return "$"
        value = self._exact.get(match["name"], self._values.get(match["name"].lower()))
        if value is None:
            raise UnsetVariable(match["name"])
        return value

    def _value_or_text(self, match: re.Match[str]) -> str:
        try:
            return self._value(match)
        except UnsetVariable:
            return match[0]


def resplit(items: Iterable[str]) -> list[str]:
    """Join with spaces and split again. Raises ValueError on an open quote or a last backslash."""
    lexer = shlex.shlex(" ".join(items), posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escapedquotes = ""  # To the planner a backslash is plain text inside either quote.
    return list(lexer)
