"""Derive task edges from a graph that only links processes.

For each link from process P to process Q, a task of Q waits for:

    through collect and its like   every task of P
    through first                  the task of P that ended first
    otherwise                      P's tasks with its tag; else those whose tag is a part of
                                   its own, or the reverse (s1 and s1_L2); and where the two
                                   processes share no tags, those that had just ended

Only a task that had ended when its child started is ever a parent. Where times alone choose
among children, it is their submission that counts, since other tasks end while they queue.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from wfxform.engines.nextflow.dag import Flow
from wfxform.model.workflow import TaskId

_TAG_WORDS = 12

Moment = tuple[float, int]
"""A time, then a serial number that orders simultaneous tasks and so rules out cycles."""


class Timed(Struct, frozen=True, gc=False):
    id: TaskId
    tag: str | None
    submitted: Moment
    started: Moment
    ended: Moment


_Links = Iterator[tuple[Timed, Sequence[Timed]]]


def derive_edges(
    tasks: Mapping[str, Sequence[Timed]],
    upstream: Mapping[str, Sequence[tuple[str, Flow]]],
    skipped: Counter[str],
) -> _Links:
    """Yields a task and some of its parents. Both mappings are by process."""
    by_end = {name: sorted(own, key=lambda task: task.ended) for name, own in tasks.items()}
    for process, own in tasks.items():
        consumers = sorted(own, key=lambda task: task.submitted)
        for feeder, flow in upstream.get(process, ()):
            producers = by_end.get(feeder, [])
            if flow == "each" and len(producers) > 1:
                yield from _by_tag(producers, consumers)
            else:
                wanted = producers[:1] if flow == "first" else producers
                for task in consumers:
                    count = _ended_before(task.started, wanted)
                    if count < len(wanted):
                        skipped["edge that contradicts the recorded times"] += len(wanted) - count
                    yield task, wanted[:count]


def _ended_before(moment: Moment, producers: Sequence[Timed]) -> int:
    return bisect_left(producers, moment, key=lambda producer: producer.ended)


def _by_tag(producers: Sequence[Timed], consumers: Sequence[Timed]) -> _Links:
    whole: dict[str, list[Timed]] = {}
    containing: dict[str, list[Timed]] = {}
    for producer in producers:
        if producer.tag:
            whole.setdefault(producer.tag, []).append(producer)
    groups: dict[str | None, list[Timed]] = {}
    for consumer in consumers:
        groups.setdefault(consumer.tag, []).append(consumer)
    for tag, tagged in whole.items():
        for part in _parts(tag) & groups.keys():
            containing.setdefault(part, []).extend(tagged)
    for tagged in containing.values():
        tagged.sort(key=lambda task: task.ended)
    matched = False
    for own_tag, group in groups.items():
        if own_tag is None:
            continue
        if own_tag in whole:
            related = [whole[own_tag]]
        else:
            related = [whole[part] for part in sorted(_parts(own_tag)) if part in whole]
            related += [containing[own_tag]] if own_tag in containing else []
        for candidates in related:
            matched = True
            yield from _by_time(candidates, group)
    yield from _by_time(producers, groups.get(None, []) if matched else consumers)


def _parts(tag: str) -> set[str]:
    """Every run of whole words: s1_L2 has s1, L2 and s1_L2."""
    words = [word.span() for word in re.finditer(r"[^\W_]+", tag[:200])][:_TAG_WORDS]
    return {tag[start:end] for at, (start, _) in enumerate(words) for _, end in words[at:]}


def _by_time(producers: Sequence[Timed], consumers: Sequence[Timed]) -> _Links:
    """Equal numbers pair off in order; else each takes the last batch that ended before it."""
    pairs = list(zip(consumers, producers, strict=False))
    if len(producers) == len(consumers) and all(p.ended < task.started for task, p in pairs):
        yield from ((task, [producer]) for task, producer in pairs)
        return
    begin = end = 0
    for consumer in consumers:
        moment = consumer.started if len(consumers) == 1 else consumer.submitted
        if (count := _ended_before(moment, producers)) > end:
            begin, end = end, count
        # A worker's clock that runs ahead makes a parent end just after the submission.
        yield (
            consumer,
            producers[begin:end] or [p for p in producers[:1] if p.ended < consumer.started],
        )
