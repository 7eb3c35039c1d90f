import os
import pty
import subprocess
import sys
from contextlib import suppress

from tests.engines.support import catalog, job, shell, write_workflow
from tests.support import wfxform, wfxform_json


def test_json_is_one_object_and_progress_is_on_stderr(tmp_path):
    workflow = write_workflow(tmp_path, shell("j", "echo noise; touch o", writes="o"))
    first = wfxform("run", workflow, "--dir", tmp_path / "d", "--on", "local")
    assert first.stdout.startswith("1 task done in ")
    assert first.stderr.splitlines()[-1] == "1/1 done"
    result = wfxform_json("run", workflow, "--dir", tmp_path / "d")
    assert result["makespan_s"] > 0
    assert (result["adopted"], result["failed"], result["early_runs"]) == ([], [], [])
    assert result["reused"] == ["j"]


def test_a_failure_names_the_log_and_shows_its_end_as_text(tmp_path):
    script = r"seq 100 >&2; printf '[red]no \033[2J disk\n' >&2; exit 4"
    workflow = write_workflow(tmp_path, shell("j", script, keeps="a"), job("k", "true", reads="a"))
    done = wfxform("run", workflow, "--dir", tmp_path / "d")
    assert done.returncode == 1
    assert f"j (sh) exited with status 4. Log: {tmp_path}/d/logs/j.1.err\n    92\n" in done.stderr
    assert r"[red]no \x1b[2J disk" in done.stderr
    assert "1 of 2 tasks failed, and 1 could not run" in done.stderr
    result = wfxform_json("run", workflow, "--dir", tmp_path / "d", status=1)
    assert (result["failed"], result["not_run"]) == (["j"], ["k"])


def test_bad_input_is_one_line_and_status_2(tmp_path):
    workflow = write_workflow(tmp_path, job("j", "cat", "i", reads="i"))
    done = wfxform("run", workflow, "--dir", tmp_path / "d")
    assert done.returncode == 2
    assert done.stderr == (
        f'{workflow}:2: job j reads "i", which no job writes and no replica lists. '
        "Add it to the replica catalog, or pass --input-dir.\n"
    )


def test_a_terminal_gets_a_bar_in_which_names_stay_text(tmp_path):
    workflow = write_workflow(
        tmp_path, job("j", "[/bold]"), transformationCatalog=catalog("[/bold]", "/bin/true")
    )
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "wfxform", "run", workflow, "--dir", tmp_path / "d"]
    shown = b""
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while data := terminal.read(4096):
                shown += data
    assert process.returncode == 0
    assert b"0/1 done; running [/bold]" in shown
    assert b"\x1b[" in shown
