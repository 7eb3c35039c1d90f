"""Turn the workers' reports into what a local run leaves: a trace, and entries for the journal.

Time counts from the first launch, and in a resumed run goes on from the last reused task.
"""

import signal
from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct

from wfxform.engines.batch.job_files import Attempt, JobReport
from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.batch.submission import Submission
from wfxform.engines.runs.journal import Finished
from wfxform.model.trace import EarlyRun, Span, Trace, peak_cores
from wfxform.model.workflow import TaskId

_LONGEST_POLL_S = 1.0


class Outcome(Struct, frozen=True):
    trace: Trace
    finished: list[Finished]
    reasons: Mapping[int, str]
    """Why each failed job failed."""
    not_run: tuple[TaskId, ...]


def outcome_of(
    submission: Submission,
    reports: Mapping[int, JobReport],
    reused: Mapping[TaskId, Finished],
    endings: Mapping[int, str],
    *,
    is_cancelled: bool,
) -> Outcome:
    """Nothing of the submission may be running any more, but for starts."""
    jobs = submission.jobs
    own = [number for number, job in enumerate(jobs) if job.role != "start"]
    done = {number for number in own if number in reports and reports[number].succeeded}
    reasons = {
        number: reason
        for number in own
        if number not in done and done.issuperset(jobs[number].after)
        if (reason := _why_failed(reports.get(number), endings.get(number), is_cancelled))
    }
    earlier = [span for entry in reused.values() for span in entry.spans]
    spans = _spans(submission, reports, max((span.end_s for span in earlier), default=0.0))
    early_runs = dict(_early_runs(submission, reports))
    finished = [
        Finished(
            task := jobs[number].task,
            jobs[number].recipe,
            reports[number].outputs or {},
            jobs[number].cores,
            tuple(spans[task]),
            early_runs.get(task),
            jobs[number].named,
        )
        for number in sorted(done)
    ]
    early_runs |= {task: entry.early_run for task, entry in reused.items() if entry.early_run}
    every = [*earlier, *(span for some in spans.values() for span in some)]
    trace = Trace(
        workflow=submission.workflow,
        spans=tuple(sorted(every, key=lambda span: span.start_s)),
        parents=submission.parents,
        machines=peak_cores(every),
        lends_slots=False,
        engine=submission.engine,
        early_runs=tuple(early_runs[task] for task in submission.parents if task in early_runs),
        failed=tuple(jobs[number].task for number in reasons),
        reused=tuple(reused),
    )
    not_run = tuple(jobs[n].task for n in own if n not in done and n not in reasons)
    return Outcome(trace, finished, reasons, not_run)


def _why_failed(report: JobReport | None, ending: str | None, is_cancelled: bool) -> str:
    last = report.attempts[-1] if report else None
    if last and last.status not in (None, -signal.SIGTERM, -signal.SIGKILL):
        return last.reason
    if is_cancelled:
        return ""
    said = f" ({ending})" if ending else ""
    if last:
        return f"{last.reason or 'was killed, or its machine was lost'}{said}"
    return (
        f"left the queue without running{said}. Unless it was removed, check that the workers see "
        "the run directory and this installation of wfxform at the same paths"
    )


def _spans(
    submission: Submission, reports: Mapping[int, JobReport], first_s: float
) -> dict[TaskId, list[Span]]:
    """Added jobs' spans are under their reducer."""
    zero = min((report.attempts[0].began for report in reports.values()), default=0.0) - first_s
    released = {n: report.attempts[-1].seen for n, report in reports.items() if report.succeeded}
    spans: defaultdict[TaskId, list[Span]] = defaultdict(list)
    for number, report in sorted(reports.items()):
        job = submission.jobs[number]
        spans[job.reducer or job.task] += (_span(job, a, released, zero) for a in report.attempts)
    numbers = {job.task: number for number, job in enumerate(submission.jobs)}
    for release in submission.releases:
        producers = [numbers[p] for p in submission.parents[release.task] if p in numbers]
        if producers and all(producer in released for producer in producers):
            last = reports[max(producers, key=released.__getitem__)].attempts[-1]
            instant = Attempt(1, last.machine, last.seen, last.seen, 0)
            spans[release.reducer or release.task].append(_span(release, instant, {}, zero))
    return spans


def _span(job: BatchJob, attempt: Attempt, released: Mapping[int, float], zero: float) -> Span:
    def clipped(time: float) -> float:
        return round(max(0.0, min(max(time, attempt.began), attempt.seen) - zero), 6)

    waits = [(attempt.began, attempt.began + attempt.waited_s)]
    limits = [*(wait.since for wait in attempt.waits[1:]), attempt.seen]
    for wait, limit in zip(attempt.waits, limits, strict=False):
        until = wait.seen if wait.producer is None else released.get(wait.producer, limit)
        waits.append((wait.since, min(max(wait.seen, until), wait.seen + _LONGEST_POLL_S, limit)))
    blocked = ((clipped(since), clipped(until)) for since, until in waits)
    return Span(
        job.task,
        job.name,
        clipped(attempt.began),
        clipped(attempt.seen),
        attempt.machine,
        job.cores,
        -signal.SIGKILL.value if attempt.status is None else attempt.status,
        attempt.number,
        job.role,
        job.reducer,
        tuple(wait for wait in blocked if wait[0] < wait[1]),
    )


def _early_runs(
    submission: Submission, reports: Mapping[int, JobReport]
) -> Iterator[tuple[TaskId, EarlyRun]]:
    starts = {job.reducer: n for n, job in enumerate(submission.jobs) if job.role == "start"}
    for number, report in reports.items():
        if verdict := report.verdict:
            task, reason = submission.jobs[number].task, verdict.reason
            if task not in starts:
                reason = "every input was ready before it could begin"
            elif not verdict.adopted and (start := reports.get(starts[task])):
                reason = start.attempts[-1].reason or reason
            yield task, EarlyRun(task, verdict.adopted, verdict.gate, reason)
