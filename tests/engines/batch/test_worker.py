"""What an engine's job does, also when the engine repeats, stops or loses it."""

import os
import signal

import pytest

from tests.engines.batch.support import Submitted
from tests.engines.support import eventually, job, shell, survivors, until, write_workflow
from wfxform.api.run import run
from wfxform.engines.batch.job_files import Order


def gathering(folder, late_script):
    late = shell("b", f"{late_script}; echo b >b", keeps="b")
    gather = job("R", "cat", "a", "b", reads="ab", writes="R", stdout="R")
    return write_workflow(folder, shell("a", "echo a >a", keeps="a"), late, gather)


def await_early_run(submitted):
    eventually((submitted.directory.work / ".wfxform/R/bell").exists)


@pytest.mark.parametrize("engine_jobs", [("7", "7"), ("7", "8")], ids=["requeued", "duplicate"])
def test_a_task_that_succeeded_never_runs_again(tmp_path, engine_jobs):
    submitted = Submitted(write_workflow(tmp_path, shell("a", "echo >>../count")))
    assert [submitted.work("a", engine_job) for engine_job in engine_jobs] == [0, 0]
    assert (tmp_path / "run/count").read_text() == "\n"


def test_only_the_owner_of_two_jobs_for_one_task_runs_it(tmp_path):
    submitted = Submitted(write_workflow(tmp_path, shell("a", "true")))
    submitted.job_files.own(0, "8")
    assert (submitted.work("a", "7"), submitted.report("a")) == (0, None)
    assert (submitted.work("a", "8"), submitted.report("a").succeeded) == (0, True)


@pytest.mark.parametrize("order", ["abc", "acb", "cba"])
def test_only_the_last_producer_to_begin_prompts_slurm_and_it_needs_no_answer(tmp_path, order):
    (tmp_path / "scontrol").write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/calls; exec sleep 600')
    (tmp_path / "scontrol").chmod(0o755)
    waits = {order[-1]: until(f"grep -qs JobId={order[-1]} {tmp_path}/calls")}
    parts = [
        shell(name, f"{waits.get(name, 'sleep 0.2')}; : >{name}", keeps=name) for name in "abc"
    ]
    gather = job("R", "cat", *"abc", reads="abc", writes="R", stdout="R")
    submitted = Submitted(write_workflow(tmp_path, *parts, gather), split="R")
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SLURM_JOB_NAME": "mine"}
    assert [submitted.work(name, name, env=environment) for name in order] == [0, 0, 0]
    calls = (tmp_path / "calls").read_text().splitlines()
    assert calls == [f"update JobId={order[-1]} JobName=mine"]


def test_a_producer_runs_although_it_cannot_be_counted_as_begun(tmp_path):
    submitted = Submitted(gathering(tmp_path, "true"), split="R")
    [(start, _)] = submitted.job_files.read(f"orders/{submitted.number['a']}", Order).awaited_by
    submitted.job_files.remove(f"orders/{start}")
    assert (submitted.work("a", "7"), submitted.report("a").succeeded) == (0, True)


def test_a_task_refuses_to_run_before_its_parents_whatever_the_engine_says(tmp_path):
    submitted = Submitted(gathering(tmp_path, "false"))
    submitted.work("a")
    assert (submitted.work("R"), submitted.report("R")) == (1, None)


def test_a_job_of_a_cancelled_run_does_nothing(tmp_path):
    submitted = Submitted(write_workflow(tmp_path, shell("a", "true")))
    submitted.job_files.mark("cancelled")
    assert (submitted.work("a"), submitted.report("a")) == (1, None)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("exit 3", "exited with status 3"),
        ("true", 'exited with status 0 but did not write "a"'),
        ("kill -SEGV $$", "was ended by signal 11 (Segmentation fault)"),
    ],
)
def test_every_attempt_at_a_failing_task_is_told(tmp_path, script, reason):
    submitted = Submitted(write_workflow(tmp_path, shell("a", script, writes="a")), retries=1)
    assert submitted.work("a") == 1
    assert [(a.number, a.reason) for a in submitted.report("a").attempts] == [
        (1, reason),
        (2, reason),
    ]


def test_a_retry_begins_without_the_files_and_processes_of_the_last_attempt(tmp_path):
    script = "[ -e ../failed ] || { touch ../failed a; sleep 60 & exit 1; }"
    submitted = Submitted(write_workflow(tmp_path, shell("a", script, writes="a")), retries=1)
    assert submitted.work("a") == 1
    assert "did not write" in submitted.report("a").attempts[1].reason
    assert survivors(tmp_path) == []


def test_a_preempted_task_has_not_succeeded_even_if_it_exits_zero(tmp_path):
    script = f"trap 'exit 0' TERM; echo half >a; {until('[ -e ../go ]')}; echo whole >a"
    submitted = Submitted(write_workflow(tmp_path, shell("a", script, writes="a")))
    with submitted.begin("a") as worker:
        eventually((tmp_path / "run/work/a").exists)
        worker.terminate()
    assert (worker.returncode, list(submitted.directory.output.iterdir())) == (1, [])
    (tmp_path / "run/go").touch()
    assert submitted.work("a") == 0
    assert [attempt.status for attempt in submitted.report("a").attempts] == [-signal.SIGTERM, 0]
    assert (tmp_path / "run/output/a").read_text() == "whole\n"


@pytest.mark.parametrize("fate", ["preempted", "lost", "failed"])
def test_an_early_run_gives_up_its_slot_when_its_producer_stops(tmp_path, fate):
    late = f"{until('[ -e ../go ]')}; [ ! -e ../fail ] || exit 1"
    submitted = Submitted(gathering(tmp_path, late), split="R")
    if fate == "lost":
        submitted.amend("R-start", beat_s=0.5)
    submitted.work("a")
    with submitted.begin("b", start_new_session=True) as late, submitted.begin("R-start") as start:
        await_early_run(submitted)
        eventually(lambda: submitted.report("b"))
        if fate == "failed":
            (tmp_path / "run/fail").touch()
            (tmp_path / "run/go").touch()
        else:
            os.killpg(late.pid, signal.SIGTERM if fate == "preempted" else signal.SIGKILL)
        assert start.wait(30) == 0
    (tmp_path / "run/fail").unlink(missing_ok=True)
    (tmp_path / "run/go").touch()
    assert (submitted.work("b"), submitted.work("R")) == (0, 0)
    assert not submitted.report("R").verdict.adopted
    assert (tmp_path / "run/output/R").read_text() == "a\nb\n"


def test_a_running_producer_keeps_showing_that_it_is_alive(tmp_path):
    submitted = Submitted(gathering(tmp_path, until("[ -e ../go ]")), split="R")
    submitted.amend("b", beat_s=0.05)
    with submitted.begin("b") as late:
        eventually(
            lambda: (b := submitted.report("b")) and b.attempts[0].seen > b.attempts[0].began
        )
        assert late.poll() is None
        (tmp_path / "run/go").touch()


def test_an_early_run_gets_an_input_that_an_earlier_run_wrote(tmp_path):
    path = gathering(tmp_path, "[ -e ../mended ] || exit 1")
    assert run(path, tmp_path / "run").failed == ("b",)
    (tmp_path / "run/mended").touch()
    submitted = Submitted(path, split="R")
    assert submitted.submission.reused == ("a",)
    assert [submitted.work(task) for task in ("b", "R-start", "R")] == [0, 0, 0]
    assert submitted.report("R").verdict.adopted


def test_under_htcondor_a_task_has_the_users_variables_and_the_jobs_own(tmp_path, monkeypatch):
    monkeypatch.setenv("COLOUR", "r\udcffd")
    monkeypatch.setenv("TMPDIR", "/on/the/head")
    task = shell("a", "echo $COLOUR $TMPDIR $PWD >a", writes="a")
    submitted = Submitted(write_workflow(tmp_path, task), on="dagman")
    assert submitted.work("a", env={"TMPDIR": "/scratch"}) == 0
    work = os.fsencode(submitted.directory.work)
    assert (tmp_path / "run/output/a").read_bytes() == b"r\xffd /scratch %s\n" % work
    assert os.stat(submitted.job_files.folder).st_mode & 0o077 == 0


def test_a_tool_that_hears_of_a_cancellation_before_its_worker_has_not_succeeded(tmp_path):
    script = "echo half >a; echo true >../.wfxform-run/submission/cancelled"
    run = Submitted(write_workflow(tmp_path, shell("a", script, writes="a")))
    assert (run.work("a"), run.report("a").succeeded) == (1, False)
