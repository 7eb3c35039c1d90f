"""Tell a person how a run went, and what to look at if it went wrong."""

from collections.abc import Iterator
from textwrap import indent

from wfxform.engines.runs.progress import printable
from wfxform.engines.runs.result import RunResult, RunStatus
from wfxform.model.trace import EarlyRun

_MOST_LISTED = 10


def summarise(result: RunResult) -> str:
    return printable("\n".join((*_early_runs(result), *_failures(result), *_totals(result))))


def describe_status(status: RunStatus) -> str:
    parts = [f"{status.done}/{'?' if status.total is None else status.total} done"]
    if status.running:
        parts.append(f"{status.running} running")
    if status.early_runs:
        parts.append(f"{status.early_runs} started early")
    parts += (f"{count} queued ({reason})" for reason, count in sorted(status.waiting.items()))
    if status.failed:
        more = ", ..." * (len(status.failed) > _MOST_LISTED)
        parts.append(
            f"{len(status.failed)} failed ({', '.join(status.failed[:_MOST_LISTED])}{more})"
        )
    if status.state == "succeeded":
        parts.append(f"{status.makespan_s:.2f} s")
    is_stopped = status.state in ("failed", "cancelled", "interrupted")
    advice = " Repeat `wfxform run` to resume." * is_stopped
    return printable(f"{status.state.capitalize()} ({status.engine}): {'; '.join(parts)}.{advice}")


def _early_runs(result: RunResult) -> Iterator[str]:
    # Those that gained nothing come first, so that a long list never hides them.
    runs = sorted(result.trace.early_runs, key=lambda run: run.adopted)
    yield from map(_early_run, runs[:_MOST_LISTED])
    if len(runs) > _MOST_LISTED:
        yield f"{len(result.trace.adopted)} of {len(runs)} early runs adopted; --json lists all."


def _early_run(run: EarlyRun) -> str:
    if run.adopted:
        return f"{run.reducer}: early run adopted through {run.gate} ({run.reason})."
    return f"{run.reducer}: early run not adopted: {run.reason.rstrip('.')}."


def _failures(result: RunResult) -> Iterator[str]:
    for failure in result.failures[:_MOST_LISTED]:
        yield f"{failure.task} ({failure.name}) {failure.reason}. Log: {failure.stderr}"
        if failure.stderr_tail:
            yield indent(failure.stderr_tail, "    ")
    if len(result.failures) > _MOST_LISTED:
        yield f"{len(result.failures) - _MOST_LISTED} more failed; --json lists all."


def _totals(result: RunResult) -> Iterator[str]:
    trace, total = result.trace, result.task_count
    tasks = "task" if total == 1 else "tasks"
    if saving := trace.savings:
        yield saving
    if trace.reused:
        yield f"Reused {len(trace.reused)} of {total} {tasks} from an earlier run."
    if trace.failed:
        not_run = f", and {len(result.not_run)} could not run" if result.not_run else ""
        yield f"{len(trace.failed)} of {total} {tasks} failed{not_run}. Run again to resume."
    else:
        yield f"{total} {tasks} done in {trace.makespan_s:.2f} s. Outputs: {result.output}"
