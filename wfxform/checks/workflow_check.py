"""Verify a workflow: as a whole under the executor, and then each split reducer on its own."""

import os
import time
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wfxform.checks.digests import digest_of
from wfxform.checks.isolated_task import IsolatedTask, of_reducer
from wfxform.checks.options import VerifyOptions
from wfxform.checks.scratch import Scratch
from wfxform.checks.task_check import check_task
from wfxform.checks.verdicts import STATUS, Check, EarlyOutcome, Result, settle
from wfxform.engines.local.executor import execute
from wfxform.engines.runs import files
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.jobs import prepare
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.runs.result import RunResult
from wfxform.engines.runs.summary import summarise
from wfxform.model.errors import TaskFailed
from wfxform.model.plan import Split
from wfxform.model.workflow import Workflow

_WHOLE, _TRANSFORMED = "(workflow)", "transformed"


def check_workflow(
    original: Workflow,
    transformed: Workflow,
    splits: Sequence[Split],
    scratch: Scratch,
    running: RunOptions,
    options: VerifyOptions,
) -> list[Check]:
    runs = _WorkflowRuns(original, scratch, running, options)
    first, subjects = runs.plainly(splits)
    first_ended = time.monotonic()
    outcome = runs.execute(transformed, _TRANSFORMED)
    result = runs.conclude(outcome, _TRANSFORMED)
    tasks = [check_task(subject, scratch, options) for subject in subjects]
    outputs, plain_runs = settle(
        first,
        first_ended,
        {_TRANSFORMED: result},
        lambda *_: runs.plainly()[0],
        runs.unsteady(tasks),
    )
    trace = outcome.trace
    early_runs = tuple(
        EarlyOutcome(r.reducer, r.adopted, r.gate, r.reason) for r in trace.early_runs
    )
    return [*tasks, Check(None, original.name, outputs, early_runs, len(trace.adopted), plain_runs)]


def check_reducers(
    original: Workflow,
    splits: Sequence[Split],
    scratch: Scratch,
    running: RunOptions,
    options: VerifyOptions,
) -> list[Check]:
    """Of the workflow, only these reducers and what they depend on are run, and only once."""
    import networkx

    upstream = original.to_networkx().reverse(copy=False)
    layers = networkx.bfs_layers(upstream, [split.reducer for split in splits])
    needed = {task_id for layer in layers for task_id in layer}
    part = replace(
        original,
        tasks={task_id: task for task_id, task in original.tasks.items() if task_id in needed},
        parents={task_id: original.parents[task_id] for task_id in needed},
    )
    _, subjects = _WorkflowRuns(part, scratch, running, options).plainly(splits)
    return [check_task(subject, scratch, options) for subject in subjects]


class _WorkflowRuns:
    def __init__(
        self, original: Workflow, scratch: Scratch, running: RunOptions, options: VerifyOptions
    ) -> None:
        self._original, self._scratch = original, scratch
        self._running, self._options = replace(running, prefix=lambda _: scratch.prefix), options
        self._directory = RunDirectory(scratch.run)
        self._jobs = prepare(original, self._directory, running, os.environ).by_id
        self._outputs = [use for job in self._jobs.values() for use in job.task.outputs]
        self._plain: list[Result] = []

    def plainly(self, splits: Iterable[Split] = ()) -> tuple[Result, list[IsolatedTask]]:
        """Also saves the inputs of these reducers."""
        self._scratch.rehearse(lambda: self.execute(self._original, "rehearsal"))
        label = f"plain {len(self._plain) + 1}"
        outcome = self.execute(self._original, label)
        if outcome.failures:
            raise TaskFailed(f"{summarise(outcome)}\n{self._scratch.hint}")
        written, saved = {use.name for use in self._outputs}, self._scratch.inputs
        subjects = [of_reducer(self._jobs[s.reducer], s, written, saved) for s in splits]
        for name in {name for subject in subjects for name in subject.late + subject.ready}:
            if (self._directory.work / name).exists():
                files.copy(f"{self._directory.work}/{name}", f"{saved}/{name}")
        self._plain.append(self.conclude(outcome, label))
        return self._plain[-1], subjects

    def unsteady(self, checks: Iterable[Check]) -> set[str]:
        """The reducers' files that vary between plain runs, and all that comes after them."""
        found: set[str] = set()
        for check in checks:
            assert check.task
            files_of_task = {use.name for use in self._jobs[check.task].task.outputs}
            found |= files_of_task & {o.name for o in check.outputs if o.verdict == "unsteady"}
        for task in (self._jobs[task_id].task for task_id in self._original.order):
            if any(use.name in found for use in task.inputs):
                found.update(use.name for use in task.outputs)
        return found

    def execute(self, workflow: Workflow, label: str) -> RunResult:
        self._options.say(f"workflow: {label}")
        return execute(workflow, self._directory, self._running)

    def conclude(self, outcome: RunResult, label: str) -> Result:
        staged_out = dict.fromkeys(use.name for use in self._outputs if use.stage_out)
        result = {n: digest_of(outcome.output / n, self._options.by_content) for n in staged_out}
        result[STATUS] = "failed" if outcome.failures else "done"
        self._scratch.clear_run(_WHOLE, label, self._plain[:1] != [result])
        return result
