"""Find in the record of a run the engine's limits on the tasks of a type, such as `maxForks`.

No record states them. They show as tasks that were ready long before another of their type ended,
and waited for that although slots were free.
"""

from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate

from wfxform.model.record import Record
from wfxform.model.trace import Span


def estimate_limits(record: Record, slots: int) -> dict[str, int]:
    tasks, parents = record.workflow.tasks, record.workflow.parents
    every = record.trace.spans if record.trace else ()
    last = {s.task: s for s in every if s.task in tasks and s.role in ("plain", "finish")}
    spans = sorted(last.values(), key=lambda span: span.start_s)
    uses = spans + (record.trace.early_slot_uses if record.trace else [])
    steps = sorted([(s.start_s, s.cores) for s in uses] + [(s.end_s, -s.cores) for s in uses])
    times_s, used = [at_s for at_s, _ in steps], [0, *accumulate(cores for _, cores in steps)]
    types: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        types[tasks[span.task].name].append(span)

    def was_held(span: Span, by: Span) -> bool:
        middle_s = (by.start_s + by.end_s) / 2
        was_ready = all(last[one].end_s < middle_s for one in parents[span.task] if one in last)
        busy = max(used[bisect_left(times_s, at_s)] for at_s in (middle_s, by.end_s))
        return was_ready and busy + span.cores <= slots

    limits = {}
    for name, alike in types.items():
        changes = sorted([(s.start_s, 1) for s in alike] + [(s.end_s, -1) for s in alike])
        most = max(1, *accumulate(change for _, change in changes))
        later = alike[most:]
        held = sum(map(was_held, later, sorted(alike, key=lambda span: span.end_s)))
        if 2 * held > len(later):
            limits[name] = most
    return limits
