r"""Cut one reducer into a start, releases and a finish.

    P ------------------> R.start         The start becomes ready with the anchor, A: the
    |\--------\                           producer of the first input that R reads among its
    A    B    C                           largest family of inputs. Anchoring on a lone header
    |\   |\   |\                          would start R long before there is anything to read.
    | rel.1   | rel.2
    +---- R --+

A release costs one engine job, so neighbours are joined when the work between them is
shorter than the engine's latency. A stream from an anchor that is itself split comes from the
anchor's early run, so then the two starts become ready together.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from wfxform.model.plan import Release, Split, Stream, Touch
from wfxform.model.workflow import TaskId, Workflow

# Looking beyond a reducer's own edges is rationed, so that thousands of reducers below one
# wide task stay linear. Whatever is missed costs time only.
_SPARE_EDGES = 64


def cut(
    workflow: Workflow,
    reducer: TaskId,
    touches: Sequence[Touch],
    *,
    runtime_s: float | None,
    latency_s: float,
    begin_after: int = 0,
    streams: Sequence[Stream] = (),
    earlier: Mapping[TaskId, Split] | None = None,
    stdout_bytes: float = 0.0,
) -> Split:
    """`touches` holds, in read order, every input that another task writes: at least one.

    `begin_after` makes the start later: it then waits for that many producers of the largest
    family, short of the last, and the next one is the anchor. With no `runtime_s`, nothing
    is joined. `earlier` has the splits of the tasks before this one.
    """
    by_producer: dict[TaskId, list[Touch]] = {}
    for touch in touches:
        by_producer.setdefault(workflow.producers[touch.file], []).append(touch)
    family = _largest_family(workflow, by_producer)
    *awaited, anchor = family[: begin_after + 1]
    is_followed = any(stream.producer == anchor for stream in streams)
    chained = earlier.get(anchor) if earlier and is_followed else None
    before_anchor = chained.start_parents if chained else workflow.parents[anchor]
    start_parents = dict.fromkeys(
        (
            *before_anchor[-(_SPARE_EDGES + len(touches)) :],
            *awaited,
            *(parent for parent in workflow.parents[reducer] if parent not in by_producer),
        )
    )
    groups: list[list[TaskId]] = []
    opened_at = 0.0
    for producer, (first, *_) in by_producer.items():
        if producer in start_parents:
            continue
        if not groups or runtime_s is None or (first.share - opened_at) * runtime_s >= latency_s:
            groups.append([])
            opened_at = first.share
        groups[-1].append(producer)
    releases = tuple(
        Release(
            id=_free_id(workflow, f"{reducer}-release-{number}"),
            inputs=tuple(touch.file for producer in group for touch in by_producer[producer]),
            producers=tuple(group),
        )
        for number, group in enumerate(groups, 1)
    )
    late = {name for release in releases for name in release.inputs}
    inputs = workflow.tasks[reducer].inputs
    ended = _ended(workflow, list(start_parents), touches) if streams else set()
    return Split(
        reducer=reducer,
        start_id=_free_id(workflow, f"{reducer}-start"),
        start_parents=tuple(start_parents),
        ready_inputs=tuple(use.name for use in inputs if use.name not in late),
        releases=releases,
        touches=tuple(touch for touch in touches if touch.file in late),
        runtime_s=runtime_s,
        stdout_bytes=stdout_bytes,
        streams=tuple(s for s in streams if s.producer not in ended),
    )


def early_share(workflow: Workflow, split: Split) -> float:
    """The share of the reducer's work that is done before it needs its last release.

    A release whose producers end before the start can begin hides nothing, and is passed over.
    """
    ended = _ended(workflow, split.start_parents, split.touches)
    shares = {touch.file: touch.share for touch in split.touches}
    awaited = (release for release in split.releases if not ended.issuperset(release.producers))
    return max((shares[release.inputs[0]] for release in awaited), default=0.0)


def _largest_family(workflow: Workflow, by_producer: dict[TaskId, list[Touch]]) -> list[TaskId]:
    """The producers, in read order, of the type that writes most inputs; of equals, the first."""
    inputs: Counter[str] = Counter()
    for producer, touches in by_producer.items():
        inputs[workflow.tasks[producer].name] += len(touches)
    [(name, _)] = inputs.most_common(1)
    return [producer for producer in by_producer if workflow.tasks[producer].name == name]


def _ended(workflow: Workflow, parents: Sequence[TaskId], touches: Sequence[Touch]) -> set[TaskId]:
    """A start's parents, and their nearest ancestors."""
    found, queue, edges = set(parents), list(parents), 4 * len(touches) + _SPARE_EDGES
    for task_id in queue:
        for parent in islice(workflow.parents[task_id], edges):
            edges -= 1
            if parent not in found:
                found.add(parent)
                queue.append(parent)
    return found


def _free_id(workflow: Workflow, wanted: str) -> TaskId:
    while wanted in workflow.tasks:
        wanted += "_"
    return wanted
