"""Say how a task would do at either end of a stream. Nothing here reads a file or a clock."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise
from math import floor
from operator import itemgetter
from statistics import median

from wfxform.model.profile import DIFFERS_AS_PIPE, ELIGIBLE_SHARE, Streaming
from wfxform.profiling.recording import FileEvents

_TENTHS = 10
_REREAD = 1.2
_LEAST_BATCHES = 3


def judge(
    late: Sequence[FileEvents],
    written: Sequence[FileEvents],
    runtime_s: float,
    agrees_as_pipe: bool | None,
) -> Streaming:
    is_followable = all(f.sequential and f.written_bytes <= f.size_bytes for f in written)
    writing = curve(written, runtime_s) if is_followable else ()
    reading = curve(late, runtime_s)
    if obstacle := _obstacle(late, reading, runtime_s):
        return Streaming("no", obstacle, reading, writing)
    pace = reading, writing, batch_s(late)
    spread = f"reads its input over {floor(100 * (reading[-1] - reading[0]))}% of its runtime"
    if not _asks_size(late):
        return Streaming("safe", f"{spread}, and does not ask for the size", *pace)
    if agrees_as_pipe:
        reason = f"{spread} and asks for the size, but gave the same bytes with a pipe"
        return Streaming("as-pipe", reason, *pace)
    tried = "" if agrees_as_pipe is None else f", and {DIFFERS_AS_PIPE}"
    return Streaming("no", f"asks for the size of its input{tried}", *pace)


def needs_a_trial(late: Sequence[FileEvents], runtime_s: float) -> bool:
    """Whether only the question for a size stands between the task and a stream."""
    return _asks_size(late) and not _obstacle(late, curve(late, runtime_s), runtime_s)


def curve(files: Sequence[FileEvents], runtime_s: float) -> tuple[float, ...]:
    """The share of the runtime at the first byte, and after each tenth. Linear between samples."""
    rate_changes: defaultdict[float, float] = defaultdict(float)
    for events in files:
        for (since_s, before), (until_s, after) in pairwise(_progress(events)):
            if after > before:
                until_s = max(until_s, since_s + 1e-6)
                rate_changes[since_s] += (after - before) / (until_s - since_s)
                rate_changes[until_s] -= (after - before) / (until_s - since_s)
    if not rate_changes or runtime_s <= 0:
        return ()
    times = sorted(rate_changes)
    rates = list(accumulate(rate_changes[time] for time in times))
    steps = (max(rate, 0) * (b - a) for rate, (a, b) in zip(rates, pairwise(times), strict=False))
    totals = [0.0, *accumulate(steps)]
    moments = [times[0]]
    for wanted in (totals[-1] * 0.9999 * tenth / _TENTHS for tenth in range(1, _TENTHS + 1)):
        at = bisect_left(totals, wanted) - 1
        moments.append(times[at] + (wanted - totals[at]) / rates[at])
    return tuple(round(min(max(moment / runtime_s, 0), 1), 3) for moment in moments)


def batch_s(files: Sequence[FileEvents]) -> float:
    """The usual time from one burst of reading to the next, if it mostly stands still between.

    A curve shows only a few long batches. Those shorter than the pause between samples count as 0.
    """
    stands_s, moving_s = [], 0.0
    for events in files:
        levels = [list(same) for _, same in groupby(_progress(events), key=itemgetter(1))]
        for level, following in pairwise(levels[1:]):
            taken_s = following[0][0] - level[0][0]
            if len(level) > 1:
                stands_s.append(taken_s)
            else:
                moving_s += taken_s
    is_batched = len(stands_s) >= _LEAST_BATCHES and sum(stands_s) > moving_s
    return round(median(stands_s), 3) if is_batched else 0.0


def _progress(events: FileEvents) -> list[tuple[float, int]]:
    total = min(events.size_bytes, max(events.read_bytes, events.written_bytes))
    began_s = events.first_touch_s if events.first_open_s is None else events.first_open_s
    samples = [(began_s, 0), *events.positions, (events.last_use_s, total)]
    times = accumulate((time for time, _ in samples), max)
    return list(zip(times, accumulate((min(at, total) for _, at in samples), max), strict=True))


def _obstacle(late: Sequence[FileEvents], reading: Sequence[float], runtime_s: float) -> str:
    if not reading:
        return "reads nothing that another task writes"
    if not all(f.sequential and f.read_bytes <= _REREAD * f.size_bytes + 2**17 for f in late):
        return "does not read its input once, from front to back"
    # Work between two files overlaps the producers with no stream.
    open_s = sum(f.last_use_s - (f.first_open_s or f.first_touch_s) for f in late)
    if min(reading[-1] - reading[0], open_s / runtime_s) < ELIGIBLE_SHARE:
        return "does little of its work while it reads"
    return ""


def _asks_size(late: Sequence[FileEvents]) -> bool:
    return any(events.size_was_asked for events in late)
