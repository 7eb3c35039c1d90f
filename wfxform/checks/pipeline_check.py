"""Verify a Nextflow pipeline: as a whole, and then each task that adopted an early run.

Runs name their tasks' directories differently, and need not hand files on in the same order. So
the whole is compared by process, and a process answers for a difference only if it was given the
same files. An adopted task needs no such allowance: it runs again on the very files that it had.
"""

import os
import time
from collections.abc import Container, Sequence
from pathlib import Path
from textwrap import indent

from msgspec import Struct

from wfxform.checks.digests import digest_of
from wfxform.checks.options import VerifyOptions
from wfxform.checks.scratch import Scratch
from wfxform.checks.verdicts import (
    STATUS,
    STDERR,
    STDOUT,
    Check,
    EarlyOutcome,
    Result,
    settle,
)
from wfxform.engines.nextflow import verification
from wfxform.engines.nextflow.adoptions import RUNS
from wfxform.engines.nextflow.launch_directory import finished_tasks
from wfxform.engines.nextflow.outcomes import ReducerOutcome, read_outcomes
from wfxform.engines.nextflow.verification import PipelineRunner, rerun, written_files
from wfxform.engines.runs.progress import printable
from wfxform.engines.runs.result import tail_of
from wfxform.model.errors import BadInput, TaskFailed
from wfxform_wrapper.engines.nextflow.task_files import read_task

_WHOLE, _EARLY = "(pipeline)", "early start"
# The run with early start has hung if it takes this much longer than the first plain one.
_SLACK_S, _SLOWDOWN = 180.0, 150


class Given(Struct, frozen=True):
    """What the tasks of one process were given in one run."""

    files: list[list[tuple[str, str]]]
    """For each task, the staged names and what they held."""
    scripts: list[str]

    def excuses(self, other: "Given") -> bool:
        """Other files, or the same words in another order, may well give another result."""
        letters = [sorted(map(sorted, each.scripts)) for each in (self, other)]
        is_reordered = self.scripts != other.scripts and letters[0] == letters[1]
        return is_reordered or self.files != other.files


class _Run(Struct, frozen=True):
    result: Result
    """By `PROCESS/file`."""
    given: dict[str, Given]

    def excused(self, other: "_Run") -> set[str]:
        shared = self.given.keys() & other.given.keys()
        processes = {name for name in shared if self.given[name].excuses(other.given[name])}
        return {name for name in (*self.result, *other.result) if _process_of(name) in processes}


def check_pipeline(
    name: str,
    runner: PipelineRunner,
    early_options: Sequence[str],
    scratch: Scratch,
    options: VerifyOptions,
) -> list[Check]:
    """Raises TaskFailed if a plain run fails."""
    plain: list[_Run] = []

    def plainly(*_: object) -> Result:
        label = f"plain {len(plain) + 1}"
        options.say(f"pipeline: {label}")
        if status := runner.run(scratch.run):
            problem = (
                f"Nextflow ended with status {status} in a plain run, in a new launch directory. "
                f"Does --input name every file that it reads by a relative path? {scratch.hint}"
            )
            said = indent(tail_of(str(scratch.run / verification.SAID)), "    ")
            raise TaskFailed(printable(f"{problem}\n{said}".rstrip()))
        plain.append(_read_run(scratch.run, options.by_content))
        scratch.clear_run(_WHOLE, label, len(plain) == 1 or plain[0].result != plain[-1].result)
        return plain[-1].result

    began = time.monotonic()
    first = plainly()
    first_ended = time.monotonic()
    options.say(f"pipeline: {_EARLY}")
    status = runner.run(scratch.run, early_options, _SLACK_S + _SLOWDOWN * (first_ended - began))
    early = _read_run(scratch.run, options.by_content) if status == 0 else _Run({}, {})
    outcomes = [
        each for path in (scratch.run / RUNS).glob("*.json") for each in read_outcomes(path)
    ]
    if status == 0 and not outcomes:
        said = tail_of(str(scratch.run / verification.SAID)).splitlines()
        why = next((line for line in said if line.startswith("wfxform: ")), "no reducer ran.")
        raise BadInput(f"there is nothing to verify: {why.removeprefix('wfxform: ')}", name)
    waiting = scratch.run.rename(scratch.root / "early")
    excused = early.excused(plain[0])
    outputs, plain_runs = settle(first, first_ended, {_EARLY: early.result}, plainly, excused)
    waiting.rename(scratch.run)
    # Only the plain runs of the whole lie on both sides of the early one, and so show a slow clock.
    varying = {output.name for output in outputs if output.verdict == "unsteady"}
    varying -= excused.union(*(run.excused(plain[0]) for run in plain))
    tasks = [check_adopted(each, scratch, options, varying) for each in outcomes if each.adopted]
    differs = any(output.verdict != "identical" for task in tasks for output in task.outputs)
    scratch.clear_run(_WHOLE, _EARLY, differs or early.result != first)
    early_runs = tuple(_fate(outcome.task, outcome) for outcome in outcomes)
    return [*tasks, Check(None, name, outputs, early_runs, len(tasks), plain_runs)]


def check_adopted(
    outcome: ReducerOutcome,
    scratch: Scratch | None,
    options: VerifyOptions,
    varying: Container[str] = (),
) -> Check:
    """Run it plainly where it lies. `varying` has `PROCESS/file` for those known to vary."""
    directory, task = outcome.directory, read_task(outcome.directory)
    plain: list[Result] = []

    def result(status: int | None) -> Result:
        files = {name: name for name in sorted(written_files(directory, task))}
        files |= {STDOUT: verification.STDOUT, STDERR: verification.STDERR}
        paths = ((name, Path(directory, file)) for name, file in files.items())
        return {n: digest_of(path, options.by_content) for n, path in paths} | {STATUS: str(status)}

    def plainly(*_: object) -> Result:
        label = f"plain {len(plain) + 1}"
        options.say(f"{outcome.task}: {label}")
        with rerun(directory) as status:
            plain.append(result(status))
            if scratch and plain[-1] != adopted:
                scratch.keep(Path(directory), f"{task.process}-{directory[-30:][:6]}", label)
        return plain[-1]

    adopted = result(0)
    unsteady = [name for name in adopted if f"{task.process}/{name}" in varying]
    outputs, plain_runs = settle(plainly(), time.monotonic(), {_EARLY: adopted}, plainly, unsteady)
    return Check(outcome.task, task.process, outputs, (_fate(_EARLY, outcome),), 1, plain_runs)


def _read_run(launch: Path, by_content: bool) -> _Run:
    digests: dict[str, list[str]] = {STATUS: ["0"]}
    given: dict[str, Given] = {}
    known: dict[str, str] = {}

    def content(path: str) -> str:
        """A file from outside the run is the same in all of them."""
        if path not in known:
            is_inside = Path(path).is_relative_to(launch)
            known[path] = str(digest_of(Path(path), by_content)) if is_inside else path
        return known[path]

    for task in finished_tasks(launch):
        process, inputs = task.files.process, task.files.inputs
        for name in written_files(task.directory, task.files):
            digests.setdefault(f"{process}/{name}", []).append(content(f"{task.directory}/{name}"))
        held = (os.path.realpath(os.path.join(task.directory, each.name)) for each in inputs)
        own = given.setdefault(process, Given([], []))
        own.files.append(
            sorted(zip((each.name for each in inputs), map(content, held), strict=True))
        )
        own.scripts.append(task.files.script)
    return _Run(
        {name: " ".join(sorted(digests[name])) for name in sorted(digests)},
        {name: Given(sorted(own.files), sorted(own.scripts)) for name, own in given.items()},
    )


def _process_of(output: str) -> str:
    return output.partition("/")[0]


def _fate(order: str, outcome: ReducerOutcome) -> EarlyOutcome:
    gate = "ptrace" if outcome.adopted else None
    return EarlyOutcome(order, outcome.adopted, gate, outcome.reason)
