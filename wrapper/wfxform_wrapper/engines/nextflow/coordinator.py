"""Start, feed and end the early runs of one `nextflow run`, and learn for the next.

It is Nextflow's child and ends with it. It only guesses and releases: if it lags, errs or
dies, the reducers run as they would have.
"""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from wfxform_wrapper.engines.nextflow import forecast as forecasts
from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory
from wfxform_wrapper.engines.nextflow.launch import EarlyLaunch
from wfxform_wrapper.engines.nextflow.log import Event, directory_of, parse_event
from wfxform_wrapper.engines.nextflow.producers import MOST_STARTS, ProducerWatch, recognise, steady
from wfxform_wrapper.engines.nextflow.task_files import (
    PATH_IN_RESULT,
    in_task_directory,
    process_of,
    read_task,
)
from wfxform_wrapper.options import expectation_s
from wfxform_wrapper.sandbox.directory import remove_tree

FORECASTS, OUTCOMES = "forecasts", "outcomes.json"
_POLL_S = 0.025
_SLOT_POLL_S = 0.25
# With no task under way for this long, an awaited producer is not coming.
_IDLE_S = 3.0


class Settings(NamedTuple):
    overlay: str
    work: str
    wrapper: list[str]
    local_runs: int
    """The most early runs at once beside the local executor, which does not count them."""
    is_stub_run: bool
    by_completion: dict[str, bool]
    """For each reducer process, whether its files come in the order that producers end."""
    timeout_s: float


class _EarlyRun(NamedTuple):
    early_dir: EarlyDirectory
    launch: EarlyLaunch
    guess: forecasts.Guess


class Coordinator:
    def __init__(self, settings: Settings, run: str) -> None:
        self._settings = settings
        self._run = run
        self._forecasts = f"{settings.overlay}/{FORECASTS}"
        known = [] if settings.is_stub_run else forecasts.read_forecasts(self._forecasts)
        self._watches = [
            ProducerWatch(forecast, settings.by_completion[forecast.task.process])
            for forecast in known
            if forecast.task.process in settings.by_completion
        ]
        self._awaited: dict[str, dict[str, list[tuple[ProducerWatch, int]]]] = {}
        """By a producer's steady name, and then by the first of its files."""
        for watch in self._watches:
            for at, producer in enumerate(watch.forecast.producers):
                by_file = self._awaited.setdefault(steady(producer.name), {})
                by_file.setdefault(producer.files[0][0], []).append((watch, at))
        self._early: dict[ProducerWatch, _EarlyRun] = {}
        self._reasons: dict[ProducerWatch, str] = {}
        self._paused_by: dict[str, list[ProducerWatch]] = {}
        """By a producer that has failed, and may be tried again."""
        self._served_by: dict[str, ProducerWatch] = {}
        self._active: dict[str, str] = {}
        self._begun: set[str] = set()
        self._learned: Counter[str] = Counter()
        self._outcomes: list[dict[str, object]] = []

    def follow(self, log: BinaryIO, nextflow_lives: Callable[[], bool]) -> None:
        partial = b""
        busy_at = looked_at = time.monotonic()
        self._report()
        try:
            while True:
                is_last_look = not nextflow_lives()
                *lines, partial = (partial + log.read()).split(b"\n")
                events = list(filter(None, map(parse_event, map(os.fsdecode, lines))))
                for event in events:
                    with suppress(OSError):
                        self._handle(event)
                now = time.monotonic()
                if is_last_look:
                    return
                if self._active or events:
                    busy_at = now
                elif now - busy_at > _IDLE_S:
                    self._give_up(self._early, "a producer that it expected did not run")
                if events:
                    self._free_slots()
                if self._active and (events or now - looked_at > _SLOT_POLL_S):
                    looked_at = now
                    self._start_what_is_due()
                time.sleep(_POLL_S)
        finally:
            for watch in list(self._early):
                self._end(watch, "Nextflow has ended")
            if not self._early:
                remove_tree(self._run)

    def _handle(self, event: Event) -> None:
        if event.kind == "submitted":
            self._active[event.short_hash] = event.name
        else:
            self._active.pop(event.short_hash, None)
            self._begun.discard(event.short_hash)
        is_reducer = process_of(event.name) in self._settings.by_completion
        is_awaited = steady(event.name) in self._awaited
        directory = (is_reducer or is_awaited) and directory_of(
            self._settings.work, event.short_hash
        )
        if not directory:
            return
        if is_awaited and event.kind in ("succeeded", "cached"):
            self._arrive(event.name, directory)
        elif is_awaited and event.kind == "failed":
            waiting = [watch for watch in self._early if steady(event.name) in watch.missing()]
            self._give_up(waiting, f"{event.name} failed")
            self._paused_by[event.name] = waiting
        elif event.kind == "submitted":
            for watch in self._paused_by.pop(event.name, ()):
                watch.is_paused = False
        if is_reducer and event.kind in ("submitted", "cached"):
            self._meet(directory)
        if is_reducer and event.kind != "submitted":
            self._conclude(event, directory)

    def _arrive(self, name: str, directory: str) -> None:
        files = {
            os.path.relpath(f"{parent}/{entry}", directory)
            for parent, folders, others in os.walk(directory)
            for entry in (*folders, *others)
        }
        by_file = self._awaited[steady(name)]
        candidates = [pair for file in sorted(files & by_file.keys()) for pair in by_file[file]]
        for watch, producer in recognise(name, files, candidates):
            watch.arrive(producer, directory)
            if watch in self._early:
                guess = watch.guess()
                if guess.is_like(self._early[watch].guess):
                    self._release(watch, guess, [producer])
                else:
                    self._end(
                        watch,
                        "its producers ended in another order than was guessed; sort its files",
                    )

    def _meet(self, directory: str) -> None:
        """The real reducer is here, so an early run of any other command is only in its way."""
        task = read_task(directory)
        origins = filter(None, (in_task_directory(staged.source) for staged in task.inputs))
        feeders = {os.path.basename(origin[0]) for origin in origins}
        for watch in self._watches:
            if watch.is_over or watch.forecast.task.process != task.process:
                continue
            own = (path for at, path in watch.arrived.items() if at in watch.family)
            if not feeders.isdisjoint(map(os.path.basename, own)):
                watch.is_over, self._served_by[directory] = True, watch
                early = self._early.get(watch)
                names = {staged.name for staged in task.inputs}
                if early and (early.guess.script != task.script or early.guess.names() - names):
                    self._end(watch, "its command or its files are not those that were forecast")
                return

    def _conclude(self, event: Event, directory: str) -> None:
        watch = self._served_by.pop(directory, None)
        is_adopted, reason = False, "there was no forecast of its command; the next run has one"
        if self._settings.is_stub_run:
            reason = "this is a stub run"
        if watch:
            unstarted = (
                watch.forecast.refusal or "it could not begin before its last producer ended"
            )
            reason = self._reasons.get(watch, unstarted)
        if watch and (early := self._early.get(watch)):
            outcome = early.early_dir.spool.outcome()
            is_mine = early.early_dir.taker() == os.path.realpath(directory)
            reason = outcome.reason if outcome else "its files are not those that were forecast"
            is_adopted = bool(is_mine and outcome and outcome.adopted)
            self._end(watch, reason, taker_has_ended=is_mine)
        is_real = not self._settings.is_stub_run
        if event.kind != "failed" and (
            is_real or os.path.exists(f"{directory}/{forecasts.UNSTUBBED}")
        ):
            try:
                forecast = forecasts.forecast_of(directory)
                # Such a result is discarded only at its end, and the task has waited for that.
                is_futile = not is_adopted and reason.startswith(PATH_IN_RESULT)
                if is_futile and watch and forecast.has_the_words_of(watch.forecast):
                    forecast = forecast._replace(refusal=reason)
                forecasts.write_forecast(self._forecasts, forecast, self._learned[event.name])
                self._learned[event.name] += 1
            except OSError as error:
                reason = str(error)
        if event.kind != "cached":
            reason = "" if is_adopted else reason
            self._outcomes.append({"task": event.name, "adopted": is_adopted, "reason": reason})
            self._report()

    def _report(self) -> None:
        with suppress(OSError):
            report = {"version": 1, "gathers": self._outcomes}
            forecasts.write_json(f"{self._settings.overlay}/{OUTCOMES}", report)

    def _start_what_is_due(self) -> None:
        running = None
        for watch in self._watches:
            if watch in self._early or not watch.is_due():
                continue
            here = sum(early.launch.is_running_here() for early in self._early.values())
            if watch.forecast.task.executor == "local" and here >= self._settings.local_runs:
                self._reasons[watch] = f"{here} other early runs were under way; raise localRuns"
                continue
            if watch.awaits_slots():
                running = self._running() if running is None else running
                if not watch.all_have_slots(running):
                    continue
            early_dir = EarlyDirectory(self._run, os.urandom(15).hex())
            try:
                self._start(watch, early_dir)
            except OSError as error:
                watch.starts, self._reasons[watch] = MOST_STARTS, str(error)
                self._end(watch, str(error))
                early_dir.remove()

    def _free_slots(self) -> None:
        """A batch job that waits for a task which is not under way may be in that task's way."""
        in_the_way = (
            watch
            for watch in self._early
            if watch.forecast.task.executor != "local"
            and not watch.all_have_slots(self._active.values())
        )
        self._give_up(in_the_way, "a producer ended without the files that were forecast")

    def _running(self) -> list[str]:
        for short_hash, name in self._active.items():
            if short_hash not in self._begun and steady(name) in self._awaited:
                directory = directory_of(self._settings.work, short_hash)
                if directory and os.path.exists(f"{directory}/.command.begin"):
                    self._begun.add(short_hash)
        return [self._active[short_hash] for short_hash in self._begun]

    def _start(self, watch: ProducerWatch, early_dir: EarlyDirectory) -> None:
        guess, task = watch.guess(), watch.forecast.task
        producer = next(path for at, path in watch.arrived.items() if at in watch.family)
        live = read_task(producer)
        if live.executor != task.executor:
            # A forecast from a local run must not put a cluster's job on its login node.
            raise OSError("its forecast is for another executor than its producers now have")
        ready = {staged.name: staged.source for staged in task.inputs}
        task = task._replace(script=guess.script).with_exports_of(live)
        each_s = max(_runtime_s(path) for at, path in watch.arrived.items() if at in watch.family)
        expect_s = expectation_s(watch.remaining_s(each_s, self._running()))
        control = early_dir.create(
            task,
            [*ready, *guess.names()],
            self._settings.wrapper,
            self._settings.timeout_s,
            expect_s,
        )
        early_dir.release(ready, watch.forecast.link_mode)
        watch.starts += 1
        self._early[watch] = _EarlyRun(early_dir, EarlyLaunch(control, task.executor), guess)
        self._release(watch, guess, watch.arrived)

    def _release(
        self, watch: ProducerWatch, guess: forecasts.Guess, producers: Iterable[int]
    ) -> None:
        sources = {
            name: f"{watch.arrived[at]}/{source}"
            for at in producers
            for (source, _), name in zip(watch.forecast.producers[at].files, guess.staged[at])
        }
        early_dir = self._early[watch].early_dir
        if not early_dir.taker():
            early_dir.release(sources, watch.forecast.link_mode)

    def _give_up(self, watches: Iterable[ProducerWatch], reason: str) -> None:
        for watch in list(watches):
            if watch.missing():
                watch.is_paused = True
                self._end(watch, reason)

    def _end(self, watch: ProducerWatch, reason: str, taker_has_ended: bool = False) -> None:
        """An early run that a task has taken is left to that task."""
        early = self._early.get(watch)
        if not early:
            return
        with suppress(OSError):
            if not (taker_has_ended or early.early_dir.take("the coordinator")):
                return
            early.early_dir.spool.cancel()
        early.launch.end()
        early.early_dir.remove()
        self._reasons[watch] = reason
        del self._early[watch]


def _runtime_s(directory: str) -> float:
    """Of a task that has ended, in this run or in the one that it is cached from."""
    try:
        began = os.stat(f"{directory}/.command.begin").st_mtime
        return os.stat(f"{directory}/.exitcode").st_mtime - began
    except OSError:
        return 0.0
