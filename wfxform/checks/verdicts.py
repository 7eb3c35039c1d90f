"""Tell whose fault a difference is.

    plain ---- transformed, in each order ---- plain [---- plain, laid out as the suspect was]...

Plain runs come first and last, so a clock that ticks during a transformed run also ticks between
the plain ones, however coarse it is. Two plain runs of a racy tool can still agree by luck, so an
output is blamed on wfxform only after further plain runs have all agreed too. One of them
is slowed down, for tools that report how long they took: waiting for an input adds to that.
"""

import time
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import cycle, islice
from typing import Literal

from msgspec import Struct

from wfxform.model.workflow import TaskId

Verdict = Literal["identical", "unsteady", "ours"]
"""`unsteady`: differs also between plain runs. `ours`: differs because of wfxform."""

STATUS, STDOUT, STDERR, OTHER_FILES = "(status)", "(stdout)", "(stderr)", "(other files)"
CONFIRMATIONS = 4
# A whole second, and a little for the coarse clock behind time(2) and file times.
_TICK_S = 1.05

Result = Mapping[str, str | None]
"""What one run left: a digest for each output, or None where it is missing."""


class OutputVerdict(Struct, frozen=True):
    name: str
    verdict: Verdict
    orders: tuple[str, ...] = ()
    """For `ours`: the transformed runs in which it differed."""
    exists: bool = True
    """Whether any plain run wrote it."""


class EarlyOutcome(Struct, frozen=True):
    """How one early run fared."""

    order: str
    """In a check of the whole workflow, the reducer's id."""
    adopted: bool
    gate: str | None
    reason: str


class Check(Struct, frozen=True):
    task: TaskId | None
    """None for the whole workflow."""
    name: str
    outputs: tuple[OutputVerdict, ...]
    early_runs: tuple[EarlyOutcome, ...]
    adopted: int
    plain_runs: int
    as_pipes: bool = False
    """Whether the task was shown pipes, on the user's promise."""


class Verification(Struct, frozen=True):
    checks: tuple[Check, ...]
    by_content: bool

    @property
    def verdict(self) -> Verdict:
        return worst(output.verdict for check in self.checks for output in check.outputs)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=("identical", "unsteady", "ours").index, default="identical")


def judge(
    plain: Sequence[Result], transformed: Mapping[str, Result], unsteady: Container[str] = ()
) -> list[OutputVerdict]:
    """`unsteady` names outputs that are known to vary, even if these plain runs agree."""
    verdicts = []
    for name in dict.fromkeys(n for result in (*plain, *transformed.values()) for n in result):
        usual = {result.get(name) for result in plain}
        odd = {order: r.get(name) for order, r in transformed.items() if r.get(name) not in usual}
        varies = len(usual) > 1 or bool(odd and name in unsteady)
        if varies:
            # However its bytes vary, an output that plain runs always write must be there.
            odd = {order: digest for order, digest in odd.items() if digest is None}
        verdict: Verdict = "ours" if odd else "unsteady" if varies else "identical"
        verdicts.append(OutputVerdict(name, verdict, tuple(odd), usual != {None}))
    return verdicts


def settle(
    first: Result,
    first_ended: float,
    transformed: Mapping[str, Result],
    run_plainly: Callable[[str, bool], Result],
    unsteady: Container[str] = (),
) -> tuple[tuple[OutputVerdict, ...], int]:
    """Do the closing plain runs. Returns the verdicts, and the number of plain runs in all.

    `first_ended` is on the monotonic clock. `run_plainly` is told which transformed run's
    inputs to imitate, as some filesystems list a directory in the order in which it was filled,
    and whether to go slowly.
    """
    time.sleep(max(0.0, first_ended + _TICK_S - time.monotonic()))
    plain = [first, run_plainly(next(iter(transformed)), False)]
    suspects = dict.fromkeys(
        o for found in judge(plain, transformed, unsteady) for o in found.orders
    )
    for order in islice(cycle(suspects), max(CONFIRMATIONS, len(suspects))):
        plain.append(run_plainly(order, len(plain) == 2))
        if not any(found.orders for found in judge(plain, transformed, unsteady)):
            break
    return tuple(judge(plain, transformed, unsteady)), len(plain)
