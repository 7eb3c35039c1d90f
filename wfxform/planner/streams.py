"""Find the inputs that a task may read while they are written, and predict the pace of both ends.

A stream needs the word of two profiles: that the reader never asks for its input's size, and that
the producer never goes back on what it wrote. `--stream` stands in for the first, and lets the
second be assumed.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from wfxform.model.plan import Stream
from wfxform.model.profile import Profile
from wfxform.model.read_order import named_inputs
from wfxform.model.workflow import Task, Workflow

EVEN = (0.0, 1.0)
"""The curve of a tool that reads or writes at one pace from its beginning to its end."""

# Each step is an event in every simulated run, and one input of many is little of the work.
_STEPS, _STEPS_AMONG_MANY, _MANY = 10, 2, 8


class Writing(NamedTuple):
    curve: tuple[float, ...]
    runtime_s: float | None


def growing_inputs(
    workflow: Workflow, task: Task, writing_of: Callable[[Task], Writing | None], as_pipes: bool
) -> dict[str, Writing]:
    """A pipe stands only for a file that the command names, and not for an index beside it."""
    names = named_inputs(task) if as_pipes else []
    growing = {}
    for name in names or (use.name for use in task.inputs):
        producer = workflow.tasks[workflow.producers.get(name, task.id)]
        if producer is not task and (writing := writing_of(producer)):
            growing[name] = writing
    return growing


def predict_streams(
    workflow: Workflow,
    amounts: Mapping[str, float],
    profile: Profile | None,
    growing: Mapping[str, Writing],
) -> Iterator[Stream]:
    """`amounts` has the bytes of every late input, in read order."""
    streaming = profile and profile.streaming
    reading = (streaming and streaming.reading) or EVEN
    steps = _STEPS if len(growing) <= _MANY else _STEPS_AMONG_MANY
    parts = [step / steps for step in range(steps + 1)]
    weights = [max(1.0, amount) for amount in amounts.values()]
    total = sum(weights)
    for name, weight, before in zip(amounts, weights, accumulate([0.0, *weights]), strict=False):
        if name in growing:
            yield Stream(
                name,
                workflow.producers[name],
                reading=tuple(_at(reading, (before + part * weight) / total) for part in parts),
                writing=tuple(_at(growing[name].curve, part) for part in parts[:-1]),
                size_bytes=amounts[name],
                batch_s=streaming.batch_s if streaming else 0.0,
            )


def even_streams(
    workflow: Workflow, late: Sequence[str], growing: Sequence[str]
) -> tuple[Stream, ...]:
    writings = dict.fromkeys(growing, Writing(EVEN, None))
    return tuple(predict_streams(workflow, dict.fromkeys(late, 0.0), None, writings))


def stream_overlap_s(stream: Stream, runtime_s: float, producer_s: float) -> float:
    """How much sooner the reader ends, if both ends have a slot throughout."""
    steps = zip(stream.reading, (*stream.writing, 1.0), strict=True)
    paced_s = min(read * runtime_s + (1 - written) * producer_s for read, written in steps)
    return min(paced_s, max(0.0, runtime_s - stream.batch_s))


def _at(curve: Sequence[float], part: float) -> float:
    """The share of the runtime by which that part of the bytes is done."""
    step, rest = divmod(min(1.0, part) * (len(curve) - 1), 1)
    here, after = curve[int(step)], curve[min(int(step) + 1, len(curve) - 1)]
    return here + rest * (after - here)
