"""A command that the catalogue measures, and the other ways to write it."""

from typing import NamedTuple

from catalogue import inputs
from wfxform.model.profile import Syntax


class Entry(NamedTuple):
    name: str
    command: str
    """As for a shell, with `FILES` for the inputs; `I=FILES` repeats the prefix.
    It may end in `> out`.
    """
    make_inputs: inputs.Maker
    package: str
    """Debian's, unless it begins with `pypi:`."""
    syntax: Syntax | None
    verbs: int = 0
    """How many leading words name a subcommand."""
    tables: tuple[str, ...] = ()
    """Inputs that no producer writes, if not all other files are."""
    sidecar: tuple[str, str] | None = None
    """A suffix of the inputs, and what takes its place in the name of a second file."""
    prepare: str = ""
    """A shell command that makes what the tool needs besides, such as an index."""
    processes: str = ""
    """Patterns for the names of nf-core's processes that spend their time in this command."""
    known_as: str = ""
    """The program's usual name, where Debian gives it another."""


def only(deciding: str = "", synonyms: str = "", valued: str = "") -> Syntax:
    """For a tool with many options, of which few change how it reads."""
    pairs = dict(pair.split("=") for pair in synonyms.split())
    return Syntax(synonyms=pairs, valued_letters=valued, deciding=tuple(deciding.split()))
