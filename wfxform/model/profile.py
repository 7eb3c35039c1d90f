"""How a tool uses its inputs, in terms that carry over from a small run to a large one.

A profile decides speed only: nothing here is trusted for correctness.
"""

from collections.abc import Iterable
from statistics import median
from typing import Annotated, Literal

from msgspec import Meta, Struct

PROFILE_VERSION = 1
ELIGIBLE_SHARE = 0.25
DIFFERS_AS_PIPE = "did not give the same bytes with a pipe"
"""Ends the reason of a streaming verdict that speaks against `--stream`."""

Rule = Literal["arguments", "list-file", "name", "number", "declared"]
Amount = Annotated[float, Meta(ge=0, le=1e18)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Verdict(Struct, frozen=True):
    name: str
    eligible: bool
    reason: str


class ReadOrder(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The rule that best predicts the order of first touches."""

    rule: Rule
    reverse: bool = False
    agreement: float = 1.0
    """Rank correlation between the rule and the measured order."""
    list_position: Annotated[int, Meta(ge=0)] | None = None
    """For `list-file`: which of the inputs that the command names holds the list, from 0."""
    otherwise: "ReadOrder | None" = None
    """For `list-file`: the next best rule, for when the list is not written yet."""


class Costs(Struct, frozen=True, forbid_unknown_fields=True):
    """runtime = startup_s + bytes * (reading_s_per_byte + closing_s_per_byte)"""

    startup_s: Amount
    """Before the first touch of a late input."""
    reading_s_per_byte: Amount
    """Work that is spread between the first touches."""
    closing_s_per_byte: Amount
    """Work that is left when every input has been read."""
    mean_input_bytes: Amount


class FileAccess(Struct, frozen=True, omit_defaults=True):
    file: str
    first_touch_s: float
    last_use_s: float
    size_bytes: int
    read_bytes: int = 0
    written_bytes: int = 0
    sequential: bool = True


class Usage(Struct, frozen=True):
    """Resources of the command and all its children."""

    runtime_s: float
    cpu_s: float
    peak_memory_bytes: int
    read_bytes: int
    written_bytes: int
    machine_speed: Annotated[float, Meta(ge=0.01, le=100)] | None = None
    """Of the machine that ran it, where 1 is that for which the wrapper's costs are stated."""


class Syntax(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The other ways to write a command that its profile also holds for."""

    neutral: tuple[str, ...] = ()
    """Options that make no difference to the verdict."""
    synonyms: dict[str, str] = {}
    """Another spelling of an option, and the one that `flags` or `neutral` has."""
    valued_letters: str = ""
    """Short options that take the rest of their word as a value, as in `-Oz`."""
    bare_letters: bool = False
    """The first argument may be options without a dash, as in `tar cf`."""
    deciding: tuple[str, ...] | None = None
    """If given, the only options that make a difference to the verdict."""
    processes: tuple[str, ...] = ()
    """Patterns for the names of nf-core's processes that run the command, as `SAMTOOLS_SORT*`."""


class Streaming(Struct, frozen=True, forbid_unknown_fields=True):
    """How the tool would do at either end of a stream.

    A curve has eleven shares of the runtime: at the first byte, and after each tenth of the bytes.
    """

    verdict: Literal["safe", "as-pipe", "no"]
    """Whether it can read a growing input: as it is, only with `--stream`, or not at all."""
    reason: str
    reading: tuple[Share, ...] = ()
    """When it reads its late inputs, one after the other in read order."""
    writing: tuple[Share, ...] = ()
    """When it writes its outputs. Empty if it goes back to change what it has written."""
    batch_s: Annotated[float, Meta(ge=0, le=1e9)] = 0.0
    """If it reads in batches, how long it works on one."""


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int = PROFILE_VERSION
    name: str
    tool: str
    tool_version: str | None = None
    flags: tuple[str, ...] = ()
    """The subcommand and option names that the verdict holds for; never their values."""
    syntax: Syntax | None = None
    eligible: bool
    reason: str
    early_share: Share
    """Share of the runtime spent before the last first touch of a late input."""
    read_order: ReadOrder
    costs: Costs
    lists_directory: bool = False
    streaming: Streaming | None = None
    usage: Usage
    reads: tuple[FileAccess, ...] = ()
    """Evidence from the profiled run, in order of first touch. Plans use the rule instead."""
    writes: tuple[FileAccess, ...] = ()

    @property
    def can_stream(self) -> bool:
        """With no flag."""
        return bool(self.streaming and self.streaming.verdict == "safe")

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.name, self.eligible, self.reason)


def machine_speed_of(profiles: Iterable[Profile]) -> float:
    return median([speed for one in profiles if (speed := one.usage.machine_speed)] or [1.0])
