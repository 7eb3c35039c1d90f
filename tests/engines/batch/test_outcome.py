"""From the workers' reports to a trace."""

from wfxform.api.report import report
from wfxform.engines.batch.job_files import Attempt, FinishOutcome, JobReport, Wait
from wfxform.engines.batch.outcome import outcome_of
from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.batch.submission import Submission
from wfxform.engines.runs.journal import Finished
from wfxform.formats.trace import write_trace
from wfxform.model.trace import Span
from wfxform.scheduling.validity import violations

SUBMISSION = Submission(
    engine="slurm",
    token="0",
    request="",
    workflow="w",
    jobs=(
        BatchJob(task="b", name="make"),
        BatchJob(task="R", name="cat", role="finish", reducer="R", after=(0,)),
        BatchJob(task="start", name="cat-start", role="start", reducer="R", after_begun=(0,)),
    ),
    parents={"a": (), "b": (), "R": ("a", "b"), "start": (), "release": ("b",)},
    releases=(BatchJob(task="release", name="cat-release", role="release", reducer="R", cores=0),),
    reused=("a",),
)
REUSED = {"a": Finished("a", "", {}, 1, (Span("a", "make", 0, 5),))}


def outcome(reports, endings=(), is_cancelled=False):
    return outcome_of(SUBMISSION, reports, REUSED, dict(endings), is_cancelled=is_cancelled)


def test_a_resumed_trace_goes_on_from_the_reused_tasks_and_shows_who_waited(tmp_path):
    reports = {
        0: JobReport((Attempt(1, "n1", 1000, 1010, 0),), {}),
        1: JobReport(
            (Attempt(1, "n1", 1012, 1014, 0, waited_s=1),), {}, FinishOutcome(True, "ptrace", "")
        ),
        2: JobReport((Attempt(1, "n1", 1001, 1013, 0, waits=(Wait(0, 1003, 1009.5),)),), {}),
    }
    trace = outcome(reports).trace
    assert [(span.task, span.start_s, span.end_s, span.blocked) for span in trace.spans] == [
        ("a", 0, 5, ()),
        ("b", 5, 15, ()),
        ("start", 6, 18, ((8, 15),)),
        ("release", 15, 15, ()),
        ("R", 17, 19, ((17, 18),)),
    ]
    assert (trace.machines, trace.adopted, violations(trace)) == ({"local": 1, "n1": 2}, ["R"], [])
    write_trace(trace, tmp_path / "trace.json")
    report([tmp_path / "trace.json"], tmp_path / "report.html")
    assert "n1" in (tmp_path / "report.html").read_text()


def test_a_job_that_vanishes_has_failed_unless_the_run_was_cancelled():
    lost = {0: JobReport((Attempt(1, "n1", 1000, 1005),))}
    failed = outcome(lost, {0: "Slurm job 7 is NODE_FAIL"})
    assert failed.reasons == {0: "was killed, or its machine was lost (Slurm job 7 is NODE_FAIL)"}
    assert (failed.trace.failed, failed.not_run, failed.finished) == (("b",), ("R",), [])
    cancelled = outcome(lost, is_cancelled=True)
    assert (cancelled.trace.failed, cancelled.not_run) == ((), ("b", "R"))
