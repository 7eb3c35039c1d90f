"""Choose the inputs that a forecast task reads while they are written, and say where to find them.

The rule is the planner's: the reader's profile and the producer's must both allow a stream, unless
`--stream` names the reader. In place of a prediction, the run's own idle cores decide.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from wfxform.engines.nextflow.forecast import ReducerForecast
from wfxform.planner.pipeline import ProcessJudge
from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory
from wfxform_wrapper.engines.nextflow.task_files import in_task_directory, read_task


class EarlyProducer(NamedTuple):
    process: str
    directory: EarlyDirectory


def growing_inputs(
    forecast: ReducerForecast, judge: ProcessJudge, early: Mapping[str, EarlyProducer]
) -> dict[str, list[str]]:
    """Each with the paths at which its bytes will appear. `early` is by the task's directory."""
    if not judge.may_stream(forecast.process):
        return {}
    late = [each for each in forecast.inputs if not each.is_ready]
    if judge.is_promised(forecast.process):
        words = set(re.split(r"[\s'\"=,<;|&()]+", forecast.script))
        late = [each for each in late if each.name in words] or late
    growing = {}
    for each in late:
        directory, name = in_task_directory(each.source) or ("", "")
        if producer := early.get(directory):
            process, places = producer.process, [producer.directory.spool.sandbox(0).place_of(name)]
        else:
            process, places = _process_in(directory), []
        if process and judge.may_follow(forecast.process, process):
            growing[each.name] = [each.source, *places]
    return growing


def has_room(forecast: ReducerForecast, idle_cores: int, others: Sequence[ReducerForecast]) -> bool:
    """`others` are the streams under way, which the executor does not count. The later tasks of
    a chain share the cores of its first reader, since each mostly waits for the one before.
    """
    if not forecast.awaited().isdisjoint(other.directory for other in others):
        return idle_cores > 0
    readers = {other.directory for other in others}
    heads = (other for other in others if other.awaited().isdisjoint(readers))
    return forecast.cores + sum(head.cores for head in heads) <= idle_cores


def _process_in(directory: str) -> str:
    """Empty until Nextflow has written the task."""
    with suppress(OSError):
        if os.path.isdir(directory):
            return read_task(directory).process
    return ""
