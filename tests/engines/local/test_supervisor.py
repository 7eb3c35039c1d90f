import signal

import psutil
import pytest

from tests.engines.support import (
    eventually,
    job,
    ran,
    running,
    shell,
    survivors,
    until,
    write_workflow,
)
from wfxform.api.run import run
from wfxform.formats.trace import read_trace

# One child stays in the task's process group; the other leaves it, and is orphaned.
STRAYS = "sleep 60 & (setsid sh -c 'touch away; exec sleep 60' &); " + until("[ -e away ]")


@pytest.mark.parametrize("status", [0, 1])
def test_background_children_end_with_the_run(tmp_path, status):
    trace = run(write_workflow(tmp_path, shell("j", f"{STRAYS}; exit {status}")), tmp_path / "run")
    assert trace.spans[0].status == status
    assert survivors(tmp_path / "run") == []


def slow_workflow(folder, prelude=""):
    script = f"{prelude}cat a >>o; [ -e go ] && exit; {STRAYS}; touch begun; sleep 60"
    return write_workflow(
        folder, shell("first", "echo x >a", keeps="a"), shell("slow", script, reads="a", writes="o")
    )


@pytest.mark.parametrize(
    ("name", "status"), [("SIGINT", 130), ("SIGTERM", -15), ("SIGHUP", -1), ("SIGKILL", -9)]
)
def test_a_signal_leaves_no_process_and_the_same_command_resumes(tmp_path, name, status):
    d, workflow = tmp_path / "run", slow_workflow(tmp_path)
    number = signal.Signals[name]

    def as_from_a_terminal():
        for ignorable in (signal.SIGINT, signal.SIGHUP):
            signal.signal(ignorable, signal.SIG_DFL)

    with running(workflow, d, preexec_fn=as_from_a_terminal) as process:
        eventually((d / "work/begun").exists)
        assert len(survivors(d)) >= 4
        process.send_signal(number)
        assert process.wait(20) == status
    if number == signal.SIGKILL:
        eventually(lambda: not survivors(d))
    else:
        assert survivors(d) == []
        assert [span.status for span in read_trace(d).spans] == [0, -15]
    (d / "work/go").touch()
    assert ran(run(workflow, d)) == ["slow"]
    assert (d / "output/o").read_text() == "x\n"


def test_a_rerun_right_after_a_kill_waits_for_tasks_that_ignore_term(tmp_path):
    d, workflow = tmp_path / "run", slow_workflow(tmp_path, "trap '' TERM; ")
    with running(workflow, d) as process:
        eventually((d / "work/begun").exists)
        process.kill()
    (d / "work/go").touch()
    assert ran(run(workflow, d)) == ["slow"]
    assert survivors(d) == []


def test_a_run_under_nohup_ignores_hup(tmp_path):
    d = tmp_path / "run"
    workflow = write_workflow(tmp_path, shell("j", "touch begun; " + until("[ -e go ]")))
    with running(
        workflow, d, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    ) as process:
        eventually((d / "work/begun").exists)
        process.send_signal(signal.SIGHUP)
        (d / "work/go").touch()
        assert process.wait(20) == 0


def test_losing_the_supervisor_ends_the_run_and_its_tasks(tmp_path):
    d = tmp_path / "run"
    workflow = write_workflow(tmp_path, shell("j", "sleep 0.1; touch begun; sleep 60"))
    with running(workflow, d) as process:
        eventually((d / "work/begun").exists)
        (supervisor,) = psutil.Process(process.pid).children()
        supervisor.kill()
        assert process.wait(20) == 1
    eventually(lambda: not survivors(d))


def test_hundreds_of_slots_do_not_clog_the_supervisors_socket(tmp_path):
    workflow = write_workflow(tmp_path, *(job(f"j{n}", "true", "x" * 2000) for n in range(500)))
    assert len(ran(run(workflow, tmp_path / "run", slots=500))) == 500
