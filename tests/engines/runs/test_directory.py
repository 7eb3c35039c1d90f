import os

import pytest

from tests.engines.support import eventually, job, running, shell, until, write_workflow
from wfxform.api.run import run
from wfxform.model.errors import BadInput


@pytest.mark.parametrize("name", ["output/o", "work/o", "logs/j.1.out", "trace.json"])
def test_a_users_files_are_never_displaced(tmp_path, name):
    theirs = tmp_path / "mine" / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("precious")
    with pytest.raises(BadInput, match="not a run directory"):
        run(write_workflow(tmp_path, job("j", "touch", "o", writes="o")), tmp_path / "mine")
    assert theirs.read_text() == "precious"
    assert len(os.listdir(tmp_path / "mine")) == 1


def test_a_run_may_share_a_directory_with_its_workflow_and_inputs(tmp_path):
    (tmp_path / "i").write_text("x")
    workflow = write_workflow(tmp_path, job("j", "mv", "i", "o", reads="i", writes="o"))
    run(workflow, tmp_path, input_dir=tmp_path)
    assert (tmp_path / "i").read_text() == (tmp_path / "output/o").read_text() == "x"


def test_inputs_cannot_come_from_the_runs_own_output(tmp_path):
    run(write_workflow(tmp_path, job("j", "touch", "o", writes="o")), tmp_path)
    reader = write_workflow(tmp_path, job("k", "cat", "o", reads="o"))
    with pytest.raises(BadInput, match="overlaps the run directory"):
        run(reader, tmp_path, input_dir=tmp_path / "output")
    assert (tmp_path / "output/o").exists()


def test_a_second_run_at_the_same_time_is_refused(tmp_path):
    d = tmp_path / "run"
    workflow = write_workflow(tmp_path, shell("j", "touch o; " + until("[ -e go ]"), writes="o"))
    with running(workflow, d) as first:
        eventually((d / "work/o").exists)
        with pytest.raises(BadInput, match="another run"):
            run(workflow, d)
        (d / "work/go").touch()
        assert first.wait(20) == 0
