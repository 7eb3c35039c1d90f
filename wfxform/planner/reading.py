"""Predict when a task first touches each input that another task writes."""

from collections.abc import Mapping
from itertools import accumulate

from msgspec import Struct

from wfxform.model.plan import Stream, Touch
from wfxform.model.profile import Costs, Profile, ReadOrder
from wfxform.model.read_order import ListReader, in_read_order
from wfxform.model.workflow import Task, Workflow
from wfxform.planner.streams import Writing, predict_streams

_SLOWEST = 3
"""By this factor at most, a slower machine is taken to lengthen a tool's start-up."""


class Reading(Struct, frozen=True):
    touches: tuple[Touch, ...]
    runtime_s: float | None
    streams: tuple[Stream, ...] = ()
    stdout_bytes: float = 0.0


def predict_reading(
    workflow: Workflow,
    task: Task,
    profile: Profile | None,
    read_list: ListReader | None = None,
    growing: Mapping[str, Writing] | None = None,
) -> Reading:
    """Without a profile: argument order, even work, and the runtime that the task states."""
    sizes = _late_sizes(workflow, task)
    order = profile.read_order if profile else ReadOrder("arguments")
    files = in_read_order(order, task, sizes, read_list)
    mean_bytes = profile.costs.mean_input_bytes if profile else 0.0
    amounts = [mean_bytes if (size := sizes[name]) is None else size for name in files]
    runtime_s = _runtime_s(profile.costs, sum(amounts)) if profile else 0.0
    is_timed = 0 < runtime_s < float("inf")
    streams: tuple[Stream, ...] = ()
    if growing:
        scale = 1.0
        if is_timed and task.runtime_s and all(size is None for size in sizes.values()):
            # Only the runtime tells how much larger the inputs are than the profiled ones.
            scale = task.runtime_s / runtime_s
        by_name = {name: scale * amount for name, amount in zip(files, amounts, strict=True)}
        streams = tuple(predict_streams(workflow, by_name, profile, growing))
    stdout_bytes = _stdout_bytes(task, profile)
    if profile is None:
        return Reading(even_touches(files), task.runtime_s, streams, stdout_bytes)
    if not is_timed:
        return Reading(even_touches(files), 0.0, streams, stdout_bytes)
    costs = profile.costs
    startup, pace = costs.startup_s / runtime_s, costs.reading_s_per_byte / runtime_s
    if task.runtime_s and task.runtime_s > _SLOWEST * runtime_s:
        # A task that takes this much longer has more to do, but no more to load.
        scaled = _SLOWEST * costs.startup_s / task.runtime_s
        startup, pace = scaled, pace * (1 - scaled) / ((1 - startup) or 1)
    touches = (
        Touch(name, startup + before * pace)
        for name, before in zip(files, accumulate(amounts, initial=0.0), strict=False)
    )
    return Reading(tuple(touches), runtime_s, streams, stdout_bytes)


def _stdout_bytes(task: Task, profile: Profile | None) -> float:
    """As stated or, where stdout is all that the task writes, at the pace of the profiled run."""
    sizes = {use.name: use.size_bytes for use in task.outputs}
    if task.stdout and (size := sizes.get(task.stdout)) is not None:
        return size
    if not (task.stdout and profile and sizes.keys() <= {task.stdout, task.stderr}):
        return 0.0
    usage = profile.usage
    scale = task.runtime_s / usage.runtime_s if task.runtime_s and usage.runtime_s > 0 else 1.0
    return usage.written_bytes * scale


def even_touches(files: list[str]) -> tuple[Touch, ...]:
    return tuple(Touch(name, index / len(files)) for index, name in enumerate(files))


def profiled_runtime_s(workflow: Workflow, task: Task, profile: Profile) -> float | None:
    """The profile's costs applied to the task's late inputs; with none, the profiled runtime."""
    costs, sizes = profile.costs, _late_sizes(workflow, task).values()
    late_bytes = sum(costs.mean_input_bytes if size is None else size for size in sizes)
    runtime_s = _runtime_s(costs, late_bytes) if sizes else profile.usage.runtime_s
    return runtime_s if 0 <= runtime_s < float("inf") else None


def _runtime_s(costs: Costs, late_bytes: float) -> float:
    return costs.startup_s + late_bytes * (costs.reading_s_per_byte + costs.closing_s_per_byte)


def _late_sizes(workflow: Workflow, task: Task) -> dict[str, int | None]:
    producers = workflow.producers
    return {
        use.name: use.size_bytes
        for use in task.inputs
        if producers.get(use.name, task.id) != task.id
    }
