"""The gate that needs no privilege and no device: a thread is held where the tracer stops it.

The tool runs in the real working directory, so paths, sizes and speed are those of a plain run.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from wfxform_wrapper.errors import Discard, Outdated, Pending
from wfxform_wrapper.gates.progress import ProgressCheck
from wfxform_wrapper.processes import has_unreaped_children
from wfxform_wrapper.sandbox import tool
from wfxform_wrapper.sandbox.rules import Rules
from wfxform_wrapper.sandbox.time.clock import trap_cycle_counter
from wfxform_wrapper.sandbox.view import View
from wfxform_wrapper.tracer.loop import Tracer
from wfxform_wrapper.tracer.tracee import Tracee

# Most threads come to rest by themselves as soon as the one that feeds them is held.
_SETTLE_STEPS, _SETTLE_STEP_S = 10, 0.001


def run(view: View) -> tool.Ending:
    return Gate(Rules(view)).run()


class Gate:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.view = rules.view
        self.progress = ProgressCheck(rules.view, rules.files)

    def run(self) -> tool.Ending:
        rules = self.rules
        self.tracer = tracer = Tracer(rules, tool.launcher(self.view, self.stdin()), self.prepare)
        rules.threads.add(tracer.pid)
        while tracer.status is None:
            self.step(None)
        grace_ns = self.view.clock.now_ns() + tool.STRAGGLER_GRACE_S * 1e9
        while tracer.tracees or has_unreaped_children():
            if self.view.clock.now_ns() > grace_ns:
                raise Discard("the tool left processes running; let it wait for them")
            self.step(0.01)
        rules.files.listings.close()
        files = rules.files
        need_files = files.open_files.need_files
        return tool.Ending(tracer.status, need_files, files.looked_for_gpus, files.archived_ns)

    def stdin(self) -> str:
        if not (name := self.view.job.stdin):
            return os.devnull
        self.view.arrivals.await_one(name)
        self.view.kind(name)
        return self.view.path_of(name)

    def prepare(self) -> None:
        """Runs in the process that becomes the tool."""
        # If memory runs out, the kernel is to end an early run before any real task.
        with suppress(OSError), open("/proc/self/oom_score_adj", "wb", buffering=0) as score:
            score.write(b"1000")
        trap_cycle_counter()

    def hold(self, tracee: Tracee, pending: Pending) -> None:
        self.await_release(pending)
        self.tracer.offer(tracee)

    def await_release(self, pending: Pending) -> None:
        """The whole tool stands still meanwhile, and so does its time."""
        view, tracer = self.view, self.tracer
        is_alone = len(tracer.tracees) == 1
        view.clock.pause(list(tracer.tracees.values()))
        for _ in range(_SETTLE_STEPS):
            if is_alone or not tracer.running():
                break
            time.sleep(_SETTLE_STEP_S)
        while True:
            tracer.stand_still()
            if tracer.status is not None:
                raise Discard("the tool ended while a part of it waited for an input")
            if view.arrivals.wait(pending):
                break
            is_late = pending.shows_times and time.time_ns() > view.clock.began_ns
            if is_late and not view.arrivals.are_all_released():
                raise Outdated  # At once, so that the work is redone before the input comes.
        view.clock.resume(list(tracer.tracees.values()))

    def step(self, limit_s: float | None) -> None:
        if held := self.rules.held:
            self.rules.held = None
            self.hold(*held)
            return
        if pending := self.progress.check():
            self.await_release(pending)
        limits_s = (limit_s, self.rules.timers.fire(self.tracer.tracees), self.progress.due_s)
        self.tracer.step(min((each for each in limits_s if each is not None), default=None))
