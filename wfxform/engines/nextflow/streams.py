"""Where a forecast task finds the inputs that it reads while they are written, and when it may.

The planner chooses those inputs. In place of its prediction, the run's own idle cores decide.
"""

import os
from collections.abc import Container, Mapping, Sequence

from wfxform.engines.nextflow.forecast import ReducerForecast
from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory
from wfxform_wrapper.engines.nextflow.task_files import in_task_directory


def growing_sources(
    forecast: ReducerForecast, names: Container[str], early: Mapping[str, EarlyDirectory]
) -> dict[str, list[str]]:
    """The paths at which each input's bytes will appear. `early` is by the task's directory."""
    growing = {}
    for each in forecast.inputs:
        if each.name in names and not each.is_ready:
            directory, name = in_task_directory(each.source) or ("", "")
            if directory in early:
                growing[each.name] = [each.source, early[directory].spool.sandbox(0).place_of(name)]
            elif os.path.isdir(directory):
                growing[each.name] = [each.source]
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
