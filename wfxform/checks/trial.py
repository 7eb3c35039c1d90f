"""Run one task on a stage: plainly, or behind the real wrapper with its inputs arriving late."""

import os
import signal
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from random import Random
from urllib.parse import quote

from wfxform.checks.arrival_orders import ArrivalOrder
from wfxform.checks.trial_directory import TrialDirectory
from wfxform.checks.verdicts import EarlyOutcome
from wfxform.planner.apply import SPOOL_DIRECTORY
from wfxform.profiling.trial_start import awaited, started, wrapped
from wfxform_wrapper.protocol.spool import Spool

START_LOG = "start.log"
_GRACE_S = 5.0
# Any third of a run then lasts more than a second.
_PAUSES, _PAUSE_S = 12, 0.3


def run_plainly(
    stage: TrialDirectory, order: ArrivalOrder, usual_s: float | None = None
) -> tuple[int, float]:
    """The task's exit status and runtime.

    Given the runtime that is usual, the task is paused throughout, as on a crowded node.
    """
    for name in order.inputs:
        stage.deliver(name)
    with _as_the_task(stage, stage.subject.command) as process:
        began = time.monotonic()
        for _ in range(2 * _PAUSES if usual_s else 0):
            time.sleep((usual_s or 0.0) / _PAUSES)
            if process.poll() is not None:
                break
            os.killpg(process.pid, signal.SIGSTOP)
            try:
                time.sleep(_PAUSE_S)
            finally:
                os.killpg(process.pid, signal.SIGCONT)
        return process.wait(), time.monotonic() - began


def run_early(
    stage: TrialDirectory, order: ArrivalOrder, gate: str | None, limit_s: float
) -> tuple[int | None, EarlyOutcome]:
    """The finish's exit status, or None if it hung, and how the early run fared.

    `limit_s` bounds the early run, and then the finish's wait for it, and then its plain run.
    """
    spool = Spool(stage.work / SPOOL_DIRECTORY / quote(stage.subject.id, safe=""))
    with ExitStack() as stack:
        stack.callback(_cancel, spool)
        options = [f"--gate={gate or 'auto'}", f"--timeout={limit_s}"]
        options += ["--pipes"] * stage.subject.as_pipes
        start, command = _wrapped(stage, spool, "start", options), stage.subject.command
        log = stack.enter_context(open(stage.root / START_LOG, "wb"))
        _, line = stack.enter_context(started(start, command, stage.work, stage.environment, log))
        _feed(stage, order, spool, awaited(line, limit_s))
        line.close()
        status = None
        finish = [*_wrapped(stage, spool, "finish", [f"--max-wait={limit_s}"]), "--", *command]
        with _as_the_task(stage, finish) as process, suppress(subprocess.TimeoutExpired):
            status = process.wait(2 * limit_s)
        outcome = spool.outcome()
    if not outcome:
        return status, EarlyOutcome(order.name, False, None, "the finish could not use its spool")
    return status, EarlyOutcome(order.name, outcome.adopted, outcome.gate, outcome.reason)


def _feed(stage: TrialDirectory, order: ArrivalOrder, spool: Spool, waits: Iterator[str]) -> None:
    """Returns with every input complete. The last release is followed by the finish at once."""

    def release(names: Sequence[str]) -> None:
        for name in names:
            stage.deliver(name)
        with suppress(OSError):  # The finish then runs plainly, and says why.
            spool.release(stage.work, names)

    to_come, everything = iter(order.inputs), len(stage.delivered) + len(order.inputs)
    random = Random(order.seed)
    steps = {name: random.randint(3, 8) for name in stage.subject.growing}
    for wanted in waits:
        if order.pace == "streamed" and steps.get(wanted) and wanted not in stage.delivered:
            steps[wanted] -= 1
            stage.grow(wanted, random.random() ** 2)
            continue
        if order.pace == "never":
            break
        if order.pace == "in turn" and wanted not in stage.delivered:
            for name in takewhile(wanted.__ne__, to_come):
                release([name])
        release(order.inputs if order.pace == "together" else [wanted])
        if len(stage.delivered) >= everything:
            break
    for name in order.inputs:
        stage.deliver(name)


def _wrapped(stage: TrialDirectory, spool: Spool, verb: str, options: Iterable[str]) -> list[str]:
    subject, is_start = stage.subject, verb == "start"
    lists = {
        "spool": [spool.path],
        "input": subject.late if is_start else subject.late + subject.ready,
        "ready": subject.ready if is_start else (),
        "growing": subject.growing if is_start else (),
        "neighbour": subject.neighbours if is_start else (),
        "output": [n for n in subject.outputs if n not in (subject.stdout, subject.stderr)],
        "stdin": [subject.stdin] if subject.stdin else (),
        "env": [name for name, _ in subject.environment],
    }
    return wrapped(verb, options, lists, stage.root)


@contextmanager
def _as_the_task(
    stage: TrialDirectory, command: Sequence[str]
) -> Iterator[subprocess.Popen[bytes]]:
    """On leaving, end the process and what remains of its group."""
    with (
        open(stage.work / (stage.subject.stdin or os.devnull), "rb") as stdin,
        open(stage.stdout, "wb") as stdout,
        open(os.devnull if stage.stderr == stage.stdout else stage.stderr, "wb") as stderr,
    ):
        process = subprocess.Popen(
            [*stage.prefix, *command],
            cwd=stage.work,
            env=stage.environment,
            stdin=stdin,
            stdout=stdout,
            stderr=stdout if stage.stderr == stage.stdout else stderr,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, number)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_S)


def _cancel(spool: Spool) -> None:
    with suppress(OSError):
        spool.cancel()
