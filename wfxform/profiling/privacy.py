"""Keep secrets out of a profile, which people share.

No variable is ever recorded, but a shell may have put its value into a path or an argument. And
nothing tells a subcommand from a password, so only words that are known to be names are spelt out.
"""

import re
from collections.abc import Container, Mapping

from wfxform.model.flags import hidden
from wfxform.model.text import printable

# Values such as 1, C, cat or true turn up everywhere by chance and give nothing away.
_SHORTEST_VALUE = 4
_SWITCHES = frozenset(("true", "false"))
_OPTION_OR_DIGEST = re.compile(r"--?[A-Za-z][\w-]*|#[0-9a-f]{12}")
_COMMON_WORDS = frozenset(
    "cat concat merge mapmerge join sort view index seq sum mean stats convert filter "
    "MergeVcfs cd echo export for printf set test [".split()
)


class Censor:
    def __init__(self, environment: Mapping[str, str], programs: Container[str]) -> None:
        """`programs` are the file names of those that the command ran, and of its script."""
        self._programs = programs
        by_name = sorted(environment.items(), reverse=True)
        self._names = {
            value: name
            for name, value in by_name
            if len(value) >= _SHORTEST_VALUE and value.lower() not in _SWITCHES
        }

    def path(self, path: str) -> str:
        """With `$HOME` in place of its value, and with no character that a terminal obeys."""
        found = sorted((value for value in self._names if value in path), key=len, reverse=True)
        if found:
            values = "|".join(map(re.escape, found))
            path = re.sub(values, lambda match: f"${{{self._names[match[0]]}}}", path)
        return printable(path)

    def flag(self, flag: str) -> str:
        is_known = all(
            _OPTION_OR_DIGEST.fullmatch(word) or word in _COMMON_WORDS or word in self._programs
            for word in flag.split(" ")
        )
        return flag if is_known and self.path(flag) == flag else hidden(flag)
