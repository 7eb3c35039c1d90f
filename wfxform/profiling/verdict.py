"""Say whether a task can gain from an early start, in words that its user understands.

`late` holds the late inputs that the task touched, in order of first touch.
"""

from collections.abc import Sequence
from math import ceil, floor
from statistics import median
from typing import Literal

from wfxform.model.profile import ELIGIBLE_SHARE, ReadOrder
from wfxform.model.read_order import describe
from wfxform.profiling.recording import FileEvents

SHORT_RUN_S = 0.02
_CLOSE_AGREEMENT, _SOME_AGREEMENT = 0.9, 0.5

Manner = Literal["in turn", "checks", "headers", "twice", "together"]

_WORDS: dict[Manner, str] = {
    "in turn": "reads all {} inputs",
    "checks": "checks that all {} inputs exist",
    "headers": "reads all {} headers",
    "twice": "makes a first pass over all {} inputs",
    "together": "opens all {} inputs at once",
}


def early_share(late: Sequence[FileEvents], runtime_s: float) -> float:
    return min(1.0, late[-1].first_touch_s / runtime_s) if late and runtime_s > 0 else 0.0


def manner_of(late: Sequence[FileEvents]) -> Manner:
    """What it has done with most of the other inputs by the time that it touches the last."""
    *earlier, last = late
    moment = last.first_touch_s
    earlier = [f for f in earlier if f.first_open_s is not None] or earlier
    unopened = [f for f in earlier if f.first_open_s is None or f.first_open_s > moment]
    if 2 * len(unopened) > len(earlier):
        return "checks"
    unfinished = [f for f in earlier if f.last_use_s > moment]
    if 2 * len(unfinished) <= len(earlier):
        return "in turn"
    # mAdd closes a tile after its header, but reopens it at once and keeps it for several rows.
    closed = [
        f
        for f in unfinished
        if f.first_close_s is not None and f.first_close_s <= moment < f.last_open_s
    ]
    if 2 * len(closed) <= len(unfinished):
        return "together"
    part = median(f.read_bytes_at_first_close / max(f.size_bytes, 1) for f in closed)
    return "checks" if part == 0 else "headers" if part < 0.5 else "twice"


def explain(late: Sequence[FileEvents], runtime_s: float, order: ReadOrder) -> str:
    share = early_share(late, runtime_s)
    reason = _why(late, share, order) if share >= ELIGIBLE_SHARE else _why_not(late, share)
    if runtime_s < SHORT_RUN_S and len(late) > 1:
        return f"{reason}; it ran for only {ceil(1000 * runtime_s)} ms, so try larger inputs"
    return reason


def _why(late: Sequence[FileEvents], share: float, order: ReadOrder) -> str:
    count, manner = len(late), manner_of(late)
    starting = share * late[0].first_touch_s / late[-1].first_touch_s
    startup = f"spends {floor(100 * starting)}% of its runtime starting up"
    if count == 1:
        return f"{startup}, before it needs its only late input"
    before_last = f"does {floor(100 * share)}% of its work before it touches the last"
    is_mostly_startup = starting > share / 2
    if manner in ("checks", "headers") or (manner == "together" and is_mostly_startup):
        if starting >= ELIGIBLE_SHARE:
            return f"{startup}, then {_WORDS[manner].format(count)}"
        return f"{_WORDS[manner].format(count)} first, but {before_last}"
    sequence = describe(order)
    if order.agreement < _CLOSE_AGREEMENT:
        is_rough = order.agreement >= _SOME_AGREEMENT
        sequence = f"roughly {sequence}" if is_rough else "in no order that can be foreseen"
    reason = f"reads its {count} inputs {sequence}, and {before_last}"
    return f"{reason} ({floor(100 * starting)}% is start-up)" if is_mostly_startup else reason


def _why_not(late: Sequence[FileEvents], share: float) -> str:
    moment = f"in its first {max(1, ceil(100 * share))}%"
    if len(late) == 1:
        return f"needs its only late input {moment}"
    manner = manner_of(late)
    if manner == "in turn":
        return f"reaches the last of its {len(late)} inputs {moment}, and does the rest afterwards"
    return f"{_WORDS[manner].format(len(late))} {moment}"
