"""Put each forecast to the planner, as a workflow of the task and its producers.

Only its own profile, or an earlier task of its process, says how long a script takes. Without
either, a task that could gain gets an early run, which is then that measurement.
"""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wfxform.engines.nextflow import ENGINE
from wfxform.engines.nextflow.cpu_load import CpuLoad
from wfxform.engines.nextflow.forecast import ReducerForecast, Settings
from wfxform.engines.nextflow.outcomes import write_privately
from wfxform.engines.nextflow.overlay import PROFILES
from wfxform.formats.profile import read_catalogue
from wfxform.model.cluster import available_cores
from wfxform.model.flags import commands_of
from wfxform.model.plan import BUSY, KEPT, Kept
from wfxform.model.profile import ELIGIBLE_SHARE, Profile, machine_speed_of
from wfxform.model.read_order import named_inputs
from wfxform.model.workflow import FileUse, Task, Workflow
from wfxform.planner.candidates import Eligible
from wfxform.planner.pipeline import ProcessJudge, task_of
from wfxform.planner.splits import LOCAL_LATENCY_S, plan_candidates
from wfxform_wrapper.engines.nextflow.task_files import in_task_directory, read_task
from wfxform_wrapper.protocol.usage import EarlyUsage

# An early run in a container starts one more of them, and Python twice more.
_CONTAINER_LATENCY_S = 0.4
# While other tasks wait for a core, early runs may delay the run by this share of its time so far.
_DELAY_SHARE = 0.01
_NO_STREAM = "no profiles show that it can read its input while that is written"


class _Measurement(msgspec.Struct):
    """Of the last task of a process."""

    runtime_s: float = 0.0
    input_bytes: float = 0.0
    refusal: str = ""


class ForecastPlanner:
    def __init__(self, settings: Settings) -> None:
        own = Path(settings.overlay, PROFILES)
        profiles = msgspec.json.decode(own.read_bytes(), type=list[Profile]) if own.exists() else []
        self.judge = ProcessJudge(profiles, read_catalogue(), settings.split, settings.stream)
        self._latency_s = _CONTAINER_LATENCY_S if settings.uses_containers else LOCAL_LATENCY_S
        self._speed = machine_speed_of(profiles)
        self._settings, self._began = settings, time.monotonic() - settings.elapsed
        self._load = CpuLoad()
        self._spent_s = 0.0
        """The core seconds that early runs have taken from waiting tasks."""
        self._file = f"{settings.records}/measurements.json"
        self._measured: dict[str, _Measurement] = {}
        """By the digest of a process's source."""
        with suppress(OSError, msgspec.DecodeError):
            stored = Path(self._file).read_bytes()
            self._measured = msgspec.json.decode(stored, type=dict[str, _Measurement])

    def postponement(self, forecast: ReducerForecast) -> str:
        """Why it may not start yet. On busy cores, early work only changes places with other work,
        and a split's own cost is lost. Few splits pay even so, and only a plan knows which.
        """
        if self._plan_holds and forecast.process in self._settings.kept:
            return KEPT
        if self._is_planned(forecast) or self.judge.is_forced(forecast.process):
            return ""
        allowed_s = available_cores() * _DELAY_SHARE * (time.monotonic() - self._began)
        lost_s = self._displaced_s(forecast)
        return BUSY if lost_s and self._spent_s + lost_s > allowed_s else ""

    def note_start(self, forecast: ReducerForecast) -> None:
        self._spent_s += self._displaced_s(forecast)

    @property
    def has_exemptions(self) -> bool:
        """Whether any process starts early however full the cores are."""
        return bool(self._settings.split or (self._plan_holds and self._settings.planned))

    @property
    def _plan_holds(self) -> bool:
        return time.monotonic() - self._began < self._settings.plan_for

    def _is_planned(self, forecast: ReducerForecast) -> bool:
        return self._plan_holds and forecast.process in self._settings.planned

    def _displaced_s(self, forecast: ReducerForecast) -> float:
        if not (self._load.is_full() and forecast.queued):
            return 0.0
        if forecast.queued <= len(list(forecast.unbegun())):
            return 0.0
        return self._cost_s(forecast, len(forecast.awaited()))

    def _cost_s(self, forecast: ReducerForecast, releases: int) -> float:
        costs = ENGINE.split_costs(forecast.executor == "local", self._speed)
        return costs.start_s + costs.finish_s + costs.gate_s(releases, 0)

    def plan(
        self, forecast: ReducerForecast, early: Mapping[str, ReducerForecast]
    ) -> Eligible | Kept:
        """`early` has the tasks whose early runs are under way, by their directories."""
        name, measured = forecast.name, self._measured.get(forecast.code)
        if measured and measured.refusal and not self.judge.is_forced(forecast.process):
            return Kept(name, f"in an earlier task, {measured.refusal}")
        workflow = _workflow_of(forecast, early, measured)
        candidate = self.judge.candidate(workflow, name)
        if forecast.is_chained and not (isinstance(candidate, Eligible) and candidate.growing):
            return Kept(name, _NO_STREAM)
        if isinstance(candidate, Kept):
            return candidate
        if candidate.as_pipes:  # Any command of the script may be the one that names the file.
            named = named_inputs(replace(candidate.task, arguments=(forecast.script,)))
            growing = {name: each for name, each in candidate.growing.items() if name in named}
            candidate = replace(candidate, growing=growing or candidate.growing)
        is_timed = measured or (candidate.profile and not candidate.from_catalogue)
        if is_timed and not self._is_planned(forecast):
            cost_s = self._cost_s(forecast, len(workflow.parents[name]))
            kept = plan_candidates(workflow, [candidate], self._latency_s, wrapper_s=cost_s).kept
            return kept[0] if kept else candidate
        return candidate

    def note_runtime(self, task: ReducerForecast, runtime_s: float) -> None:
        measured = self._measured.setdefault(task.code, _Measurement())
        measured.runtime_s, measured.input_bytes = runtime_s, task.collected_bytes()
        write_privately(self._file, self._measured)

    def note_refusal(self, task: ReducerForecast, reason: str) -> None:
        self._measured.setdefault(task.code, _Measurement()).refusal = reason
        write_privately(self._file, self._measured)

    def note_early_run(self, task: ReducerForecast, usage: EarlyUsage) -> None:
        """Its last wait shows how much the tool can do early, if that was for its last input."""
        self.note_runtime(task, usage.busy_s)
        if task.is_chained or not (usage.blocked and usage.busy_s):
            return
        resumed_s = usage.blocked[-1][1]
        share = max(0.0, 1 - (usage.ended_s - resumed_s) / usage.busy_s)
        with suppress(OSError):
            ends = [_ended_s(source) for source in task.collected]
            if share < ELIGIBLE_SHARE and max(ends) == ends[-1] <= resumed_s:
                self.note_refusal(
                    task, f"it did only {share:.0%} of its work before its last input"
                )


def _workflow_of(
    forecast: ReducerForecast, early: Mapping[str, ReducerForecast], measured: _Measurement | None
) -> Workflow:
    total_bytes, collected = forecast.collected_bytes(), set(forecast.collected)
    size = int(total_bytes / len(collected)) if total_bytes else None
    written: dict[str, list[FileUse]] = {}
    running = forecast.awaited()
    for each in forecast.inputs:
        origin = in_task_directory(each.source)
        if origin and (each.source in collected or not each.is_ready):
            written.setdefault(origin[0], []).append(FileUse(each.name, size))
    tasks = {
        directory: replace(
            _producer(directory, early.get(directory), uses[0].name)
            if directory in running
            else Task("", ""),
            id=directory,
            outputs=tuple(uses),
        )
        for directory, uses in written.items()
    }
    runtime_s = None
    if measured:  # Less input may take as long, as when the time goes into starting up.
        runtime_s = measured.runtime_s * max(1.0, total_bytes / (measured.input_bytes or 1))
    tasks[forecast.name] = replace(
        task_of(forecast.process, forecast.reading_command()),
        id=forecast.name,
        inputs=tuple(use for uses in written.values() for use in uses),
        runtime_s=runtime_s,
    )
    parents = dict.fromkeys(written, ()) | {forecast.name: tuple(written)}
    return Workflow(forecast.process, tasks, parents)


def _producer(directory: str, early: ReducerForecast | None, file: str) -> Task:
    """Known by the command that ends the first line that names its file, once it has a script."""
    try:
        task = early or read_task(directory)
    except OSError:
        return Task("", "")
    lines = task.script.replace("\\\n", " ").splitlines()
    line = next((line for line in lines if os.path.basename(file) in line), "")
    return task_of(task.process, next(reversed(list(commands_of(line))), []))


def _ended_s(source: str) -> float:
    directory, _ = in_task_directory(source) or ("", "")
    return os.stat(f"{directory}/.exitcode").st_mtime
