"""`status`, `cancel` and `run --on`, as far as they need no engine."""

import json
import os
import subprocess
import sys

import pytest

from tests.engines.batch.support import Submitted
from tests.engines.support import eventually, running, shell, until, write_workflow
from tests.support import require, wfxform, wfxform_json
from wfxform.api.run import run
from wfxform.api.status import status
from wfxform.model.errors import BadInput


@pytest.mark.parametrize("command", ["status", "cancel"])
def test_a_directory_with_no_run_is_refused_and_left_alone(tmp_path, command):
    assert "holds no run" in wfxform_json(command, tmp_path, status=2)["error"]
    assert list(tmp_path.iterdir()) == []


def test_status_follows_a_local_run_too(tmp_path):
    path = write_workflow(tmp_path, shell("a", f"touch began; {until('[ -e ../go ]')}"))
    with running(path, tmp_path / "run") as process:
        eventually((tmp_path / "run/work/began").exists)
        assert wfxform("status", tmp_path / "run").stdout == "Running (local): 0/1 done.\n"
        assert "Ctrl-C" in wfxform_json("cancel", tmp_path / "run", status=2)["error"]
        process.terminate()
        process.wait(30)
    assert status(tmp_path / "run").state == "interrupted"
    (tmp_path / "run/go").touch()
    run(path, tmp_path / "run")
    assert wfxform_json("status", tmp_path / "run", "--wait")["state"] == "succeeded"


def test_status_of_a_failed_run_names_the_task(tmp_path):
    run(write_workflow(tmp_path, shell("a", "true"), shell("b", "false")), tmp_path / "run")
    done = wfxform("status", tmp_path / "run")
    assert (done.returncode, done.stdout[:39]) == (1, "Failed (local): 1/2 done; 1 failed (b).")


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--on=slurm"], "sbatch is not on PATH"),
        (["--on=DAGMan"], "condor_submit_dag is not on PATH"),
        (["--on=slurm", "--site-option=array=1-2"], "cut the jobs off"),
        (["--site-option=partition=a"], "for a batch engine"),
        (["--detach"], "drop --detach"),
    ],
)
def test_a_run_that_cannot_be_submitted_leaves_nothing(tmp_path, options, problem):
    words = (write_workflow(tmp_path, shell("a", "true")), "--dir", tmp_path / "run", *options)
    refusal = wfxform_json("run", *words, status=2, env={**os.environ, "PATH": str(tmp_path)})
    assert problem in refusal["error"]
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("content", "problem"),
    [(json.dumps({"version": 2}), "Upgrade wfxform"), ('{"vers', "is damaged"), ("[]", "damaged")],
)
def test_an_unreadable_submission_is_never_taken_for_none(tmp_path, content, problem):
    submitted = Submitted(write_workflow(tmp_path, shell("a", "true")))
    (submitted.directory.submission / "submission").write_text(content)
    with pytest.raises(BadInput, match=problem):
        status(tmp_path / "run")


def status_without_writing(directory, *options):
    """Root gives up its right to write anywhere."""
    subprocess.run(["chmod", "-R", "a-w", directory], check=True)
    words = [sys.executable, "-m", "wfxform", "status", "--json", directory, *options]
    if os.geteuid() == 0:
        require("setpriv")
        words = ["setpriv", "--bounding-set=-dac_override", *words]
    try:
        done = subprocess.run(words, capture_output=True, timeout=60)
    finally:
        subprocess.run(["chmod", "-R", "u+w", directory], check=True)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("options", [[], ["--wait"]])
def test_status_needs_no_right_to_write(tmp_path, options):
    run(write_workflow(tmp_path, shell("a", "true")), tmp_path / "run")
    assert status_without_writing(tmp_path / "run", *options)["state"] == "succeeded"
