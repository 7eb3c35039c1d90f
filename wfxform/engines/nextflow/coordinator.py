"""Start, feed and end the early runs of one `nextflow run`, by the plugin's forecasts.

It only guesses and releases: if it lags, errs or dies, the reducers run as they would have.
"""

import os
import re
import shlex
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from math import ceil
from pathlib import Path

import msgspec

from wfxform.engines.nextflow.forecast import ReducerForecast, Settings, Update, has_begun
from wfxform.engines.nextflow.outcomes import (
    OUTCOMES,
    ReducerOutcome,
    RunOutcomes,
    closing_lines,
    read_prediction,
    write_privately,
)
from wfxform.engines.nextflow.overlay import PREDICTION
from wfxform.engines.nextflow.planning import ForecastPlanner
from wfxform.engines.nextflow.streams import growing_sources, has_room
from wfxform.model.plan import BUSY, KEPT, Kept
from wfxform.planner.candidates import Eligible
from wfxform.planner.pipeline import SHARED
from wfxform_wrapper.engines.nextflow.commands import hook
from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory
from wfxform_wrapper.engines.nextflow.launch import LocalLaunch
from wfxform_wrapper.engines.nextflow.task_files import PATH_IN_RESULT, RUNNER, TaskFiles, read_task
from wfxform_wrapper.options import expectation_s
from wfxform_wrapper.sandbox.directory import remove_tree

# Each wrong guess wastes an early run, so there is an end to trying.
_MOST_STARTS = 4
# An item that is between two operators is in no forecast, so one that lacks a file may be wrong.
_DOUBT_S = 1.0
# For Nextflow to submit a task, and a batch system to begin it.
_HANDOVER_S = 60.0
# From a task's launch until its wrapper has taken the early run, if it ever does.
_TAKING_S = 10.0
_LAST_SLURM_OPTION = re.compile(r"^#SBATCH .*\n(?!#SBATCH )", re.M)
_MAIL_OPTION = re.compile(r"^#(?:(?:\$|PBS) .*(?<!\S)-m (?!n\b)|BSUB .*(?<!\S)-[uBN]\b)", re.M)
_SLURM_OPTIONS = "#SBATCH --job-name=wfxform-early\n#SBATCH --mail-type=NONE\n"
_NO_TIME = "it could not begin before its last producer ended"
_NOT_TAKEN = "its task ran without it"


class _EarlyRun(msgspec.Struct):
    forecast: ReducerForecast
    directory: EarlyDirectory
    control: str
    link_mode: str
    launch: LocalLaunch | None = None
    """None for a batch job."""
    released: dict[str, str] = {}
    doubted_since: float | None = None
    done_since: float | None = None
    passed_since: float | None = None

    def was_passed_by(self, task: ReducerForecast, run: str) -> bool:
        """The task came before it, or has no working wrapper, so both now do the same work."""
        if not (task.is_real and has_begun(task.directory)):
            return False
        with suppress(OSError):
            if os.fsencode(os.path.basename(run)) not in Path(task.directory, RUNNER).read_bytes():
                return True  # Nextflow wrote it before there was a hook.
        if not os.path.exists(f"{task.directory}/.command.out"):
            return False
        self.passed_since = self.passed_since or time.monotonic()
        return time.monotonic() - self.passed_since > _TAKING_S

    def stands_for_its_task(self) -> bool:
        """Whether it has a slot, or has just left that slot to the task that will adopt it."""
        spool = self.directory.spool
        if not (result := spool.sandbox(0).result()):
            return spool.has("lease.0")
        self.done_since = self.done_since or time.monotonic()
        return "discarded" not in result and time.monotonic() - self.done_since < _HANDOVER_S


class _Reducer:
    """One task, known by its process and by any file that has arrived for it."""

    def __init__(self) -> None:
        self.early: _EarlyRun | None = None
        self.starts = 0
        self.is_refused = False
        self.reason = _NO_TIME


class Coordinator:
    """`ask` has the plugin write, submit or kill a job, and raises OSError if it could not."""

    def __init__(self, settings: Settings, ask: Callable[..., None]) -> None:
        self._settings = settings
        self._ask = ask
        self._run = f"{settings.work}/wf/run.{os.urandom(6).hex()}"
        self._forecasts: list[ReducerForecast] = []
        self._idle_cores: dict[str, int] = {}
        self._early_tasks: dict[str, tuple[ReducerForecast, _Reducer]] = {}
        """By the directory that the latest forecast gives each."""
        self._by_file: dict[tuple[str, str], _Reducer] = {}
        self._started: set[_Reducer] = set()
        self._crowded_out: set[str] = set()
        """The processes that now have to leave the cores to waiting tasks."""
        self._rested_for: set[str] = set()
        """Those of which some tasks may therefore have been in no forecast."""
        self._outcomes: list[ReducerOutcome] = []
        self._record = f"{settings.records}/runs/{settings.run_name}.json"
        self._planner = ForecastPlanner(settings)
        self._predicted = read_prediction(Path(settings.overlay, PREDICTION))
        self._report()

    def update(self, update: Update) -> None:
        for task in update.ended:
            self._conclude(task)
        if update.ended:
            self._report()
        if update.forecasts is not None:
            self._forecasts = update.forecasts
        known: dict[_Reducer, list[int]] = {}
        for number, forecast in enumerate(self._forecasts):
            if forecast.arrived() or forecast.is_chained:
                known.setdefault(self._reducer_of(forecast), []).append(number)
        for reducer in list(self._started):
            self._follow(reducer, [self._forecasts[number] for number in known.get(reducer, ())])
        self._idle_cores = update.idle_cores
        latest = ((self._forecasts[known[each][0]], each) for each in self._started & known.keys())
        self._early_tasks = {forecast.directory: (forecast, each) for forecast, each in latest}
        if update.is_resting:  # The forecasts are too old to start anything by.
            self._rested_for |= self._crowded_out
            return
        self._crowded_out.clear()
        for reducer, numbers in known.items():
            if not (reducer.early or reducer.is_refused):
                self._consider(reducer, numbers[0], is_shared=len(numbers) > 1)

    def is_busy(self) -> bool:
        return bool(self._started)

    def may_rest(self) -> bool:
        """Whether forecasts would only take more time from the tasks that wait for a core."""
        runs = (each.early for each in self._started if each.early)
        awaits_inputs = any(len(run.released) < len(run.forecast.inputs) for run in runs)
        return bool(self._crowded_out) and not (awaits_inputs or self._planner.has_exemptions)

    def close(self) -> None:
        for reducer in list(self._started):
            self._end(reducer, "Nextflow has ended")
        if not self._started:
            remove_tree(self._run)

    def closing_lines(self) -> str:
        return closing_lines(self._outcomes, self._record)

    def _reducer_of(self, forecast: ReducerForecast) -> _Reducer:
        keys = [(forecast.process, source) for source in forecast.arrived()]
        if forecast.is_chained:
            keys = [(forecast.name, forecast.script)]
        reducer = next(filter(None, map(self._by_file.get, keys)), None) or _Reducer()
        self._by_file.update(dict.fromkeys(keys, reducer))
        return reducer

    def _follow(self, reducer: _Reducer, forecasts: list[ReducerForecast]) -> None:
        """Release what has arrived, or end an early run that the forecasts no longer bear out."""
        early = reducer.early
        assert early
        if early.directory.taker():
            return
        if fitting := next((each for each in forecasts if _is_served_by(each, early)), None):
            if early.was_passed_by(fitting, self._run):
                self._end(reducer, _NOT_TAKEN)
                return
            with suppress(OSError):
                self._release(early, fitting)
            if early.launch or self._all_have_slots(fitting):
                early.doubted_since = None
                return
            reason = "it was in the way of the jobs that it waited for"
        elif not forecasts or len(forecasts[0].inputs) < len(early.forecast.inputs):
            reason = "a producer that it expected did not run, or failed"
        else:
            self._end(reducer, _difference(early.forecast, forecasts[0]))
            return
        early.doubted_since = early.doubted_since or time.monotonic()
        is_certain = any(each.is_real for each in forecasts)
        if is_certain or time.monotonic() - early.doubted_since > _DOUBT_S:
            self._end(reducer, reason)

    def _consider(self, reducer: _Reducer, number: int, is_shared: bool) -> None:
        forecast = self._forecasts[number]
        awaited = forecast.awaited()
        if forecast.is_real or not awaited or reducer.starts >= _MOST_STARTS + (len(awaited) == 1):
            return
        if is_shared and not self._planner.judge.is_forced(forecast.process):
            reducer.reason, reducer.is_refused = SHARED, True
            return
        # A batch job could take a producer's slot, and an order that was wrong settles only late.
        if (forecast.executor != "local" or reducer.starts) and not self._all_have_slots(forecast):
            return
        if reason := self._planner.postponement(forecast) or self._lack_of_room(forecast):
            reducer.reason = reason
            if reason == BUSY:
                self._crowded_out.add(forecast.process)
            return
        plan = self._plan(forecast)
        if isinstance(plan, Kept):
            reducer.reason, reducer.is_refused = plan.reason, True
            return
        directory = EarlyDirectory(self._run, os.urandom(15).hex())
        try:
            reducer.early = self._start(number, directory, plan)
        except OSError as error:
            reducer.reason, reducer.is_refused = str(error), True
            directory.remove()
        else:
            reducer.starts += 1
            self._planner.note_start(forecast)
            self._started.add(reducer)
            self._early_tasks[forecast.directory] = forecast, reducer

    def _lack_of_room(self, forecast: ReducerForecast) -> str:
        if forecast.is_chained:
            if any(each not in self._early_tasks for each in forecast.unbegun()):
                return _NO_TIME
            others = [task for task, _ in self._early_tasks.values() if task.is_chained]
            if not has_room(forecast, self._idle_cores.get(forecast.process, 0), others):
                return "no core was idle for its stream"
        launches = (each.early.launch for each in self._started if each.early)
        here = sum(launch.is_running() for launch in launches if launch)
        if forecast.executor == "local" and here >= self._settings.local_runs:
            return f"{here} other early runs were under way"
        return ""

    def _plan(self, forecast: ReducerForecast) -> Eligible | Kept:
        if forecast.executor not in ("local", "grid"):
            return Kept(forecast.name, "its executor is neither local nor a batch system")
        early = {directory: task for directory, (task, _) in self._early_tasks.items()}
        return self._planner.plan(forecast, early)

    def _start(self, number: int, directory: EarlyDirectory, plan: Eligible) -> _EarlyRun:
        forecast, settings = self._forecasts[number], self._settings
        os.makedirs(self._run, 0o700, exist_ok=True)
        task = self._written_by_nextflow(number)
        upstream = {at: r.early.directory for at, (_, r) in self._early_tasks.items() if r.early}
        growing = growing_sources(forecast, plan.growing, upstream)
        expect_s = expectation_s(_remaining_s(forecast), has_streams=bool(growing))
        names = [staged.name for staged in task.inputs]  # In the order of staging.
        control = directory.create(task, names, settings.wrapper, settings.timeout, expect_s)
        if growing:
            directory.note_streams(growing, plan.as_pipes)
        early = _EarlyRun(forecast, directory, control, task.inputs[0].mode)
        self._release(early, forecast)
        if forecast.executor == "local":
            early.launch = LocalLaunch(control)
        else:
            self._ask("submit", forecast=number, directory=control)
        return early

    def _all_have_slots(self, forecast: ReducerForecast) -> bool:
        """In a chain of streams, a producer's early run counts as the producer."""
        chained = self._early_tasks if forecast.is_chained else {}
        runs = (chained[each][1].early if each in chained else None for each in forecast.unbegun())
        return all(early and early.stands_for_its_task() for early in runs)

    def _written_by_nextflow(self, number: int) -> TaskFiles:
        """With the container, the environment and the executor's options of the real task."""
        draft = f"{self._settings.work}/wf/{os.urandom(15).hex()}"
        os.mkdir(draft, 0o700)
        try:
            adoption = hook(self._run, shlex.join(self._settings.wrapper))
            self._ask("write", forecast=number, directory=draft, hook=adoption)
            task = read_task(draft)
            if os.path.exists(f"{draft}/.command.condor"):
                raise OSError("its executor is HTCondor")
        finally:
            remove_tree(draft)
        if obstacle := task.obstacle():
            raise OSError(obstacle)
        if not task.inputs:
            raise OSError("its .command.run is not laid out as expected")
        if _MAIL_OPTION.search(task.runner):
            raise OSError("its job asks for mail, which an early run would send too")
        runner = _LAST_SLURM_OPTION.sub(lambda line: line[0] + _SLURM_OPTIONS, task.runner, 1)
        return task._replace(runner=runner)

    def _release(self, early: _EarlyRun, forecast: ReducerForecast) -> None:
        ready = forecast.ready()
        if fresh := {name: ready[name] for name in ready if name not in early.released}:
            early.directory.release(fresh, early.link_mode)
            early.released |= fresh

    def _conclude(self, task: ReducerForecast) -> None:
        if not task.collected:
            return
        reducer = self._reducer_of(task)
        reason = reducer.reason
        if reason == _NO_TIME:
            reason = task.obstacle or (KEPT if task.process in self._settings.kept else reason)
        if not (reducer.starts or reducer.is_refused or task.is_chained or reason == BUSY):
            plan = self._plan(task)  # To remove an obstacle is no use if the tool cannot gain.
            reason = plan.reason if isinstance(plan, Kept) else reason
        if reason == _NO_TIME and task.process in self._rested_for:
            reason = BUSY
        result = ReducerOutcome(task.name, False, reason, task.directory)
        if early := reducer.early:
            outcome = early.directory.spool.outcome()
            is_mine = early.directory.taker() == os.path.realpath(task.directory)
            if outcome:
                reason = outcome.reason
            elif _is_served_by(task, early):
                reason = _NOT_TAKEN
            else:
                reason = _difference(early.forecast, task)
            result = ReducerOutcome(task.name, False, reason, task.directory)
            if is_mine and outcome and outcome.adopted:
                usage = outcome.usage
                saved_s = max(usage.busy_s - outcome.waited_s, 0.0) if usage else 0.0
                facts = usage._asdict() if usage else None
                result = ReducerOutcome(task.name, True, "", task.directory, saved_s, facts)
                reason = "its early run served another task"
                if usage:
                    self._planner.note_early_run(task, usage)
            self._end(reducer, reason, taker_has_ended=is_mine)
            if reason.startswith(PATH_IN_RESULT):
                self._planner.note_refusal(task, reason)
        if task.runtime_s is not None and not result.adopted:
            self._planner.note_runtime(task, task.runtime_s)
        reducer.is_refused = True
        is_asked_for = self._settings.stream or self._settings.safe_streams
        if reducer.starts or is_asked_for or not task.is_chained:
            self._outcomes.append(result)

    def _report(self) -> None:
        for path in (self._record, f"{self._settings.overlay}/{OUTCOMES}"):
            write_privately(path, RunOutcomes(1, self._outcomes, self._predicted))

    def _end(self, reducer: _Reducer, reason: str, taker_has_ended: bool = False) -> None:
        """An early run that a task has taken is left to that task."""
        early = reducer.early
        assert early
        with suppress(OSError):
            if not (taker_has_ended or early.directory.take("the coordinator")):
                return
            early.directory.spool.cancel()
        if early.launch:
            early.launch.end()
        else:
            with suppress(OSError):  # The job also ends by itself, once its spool is closed.
                self._ask("kill", directory=early.control)
        early.directory.remove()
        reducer.early, reducer.reason = None, reason
        self._started.remove(reducer)


def _is_served_by(forecast: ReducerForecast, early: _EarlyRun) -> bool:
    """The inputs that are still to come are only names so far."""
    sources = {each.name: each.source for each in forecast.inputs}
    is_same = forecast.script == early.forecast.script and sources.keys() == early.forecast.names()
    return is_same and early.released.items() <= sources.items()


def _difference(guess: ReducerForecast, truth: ReducerForecast) -> str:
    guessed, real = ([*map(os.path.basename, each.collected)] for each in (guess, truth))
    if Counter(guessed) == Counter(real) and guessed != real:
        return "its producers ended in another order than was guessed"
    return "its command or its files are not those that were forecast"


def _remaining_s(forecast: ReducerForecast) -> float:
    """Until the last producer ends, if the one that has just ended left a slot for them."""
    each_s, awaited = 0.0, forecast.awaited()
    for directory in {os.path.dirname(source) for source in forecast.arrived()}:
        with suppress(OSError):
            began = os.stat(f"{directory}/.command.begin").st_mtime
            each_s = max(each_s, os.stat(f"{directory}/.exitcode").st_mtime - began)
    return each_s * ceil(len(awaited) / (1 + sum(map(has_begun, awaited))))
