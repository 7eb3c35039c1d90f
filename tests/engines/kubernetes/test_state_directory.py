"""What the server keeps on disk outlasts it, and costs nobody a file."""

from contextlib import closing

import pytest

from wfxform.engines.kubernetes.journal import PodBound, PodEnded, Registered, Submitted
from wfxform.engines.kubernetes.state_directory import StateDirectory
from wfxform.formats.history import read_history
from wfxform.model.errors import BadInput
from wfxform.model.labels import Observation


def finished_run(state, name):
    run = state.new_run(Registered(name, "tarema", None))
    run.record(Submitted(1, "pod", "STEP", "STEP (1)"))
    run.record(PodBound("pod", "uid", "node", 4, (1000, 0), 10.0))
    run.record(PodEnded("uid", 12.0, 0, Observation(name, 2.0, "node")))
    return run


def test_a_run_learns_from_those_that_have_ended_and_those_that_have_not(tmp_path):
    with closing(StateDirectory(tmp_path, {})) as state:
        state.end_run(finished_run(state, "ended"))
        finished_run(state, "open")
    with closing(StateDirectory(tmp_path, {})) as state:
        [resumed] = state.resumed_runs()
        fresh = state.new_run(Registered("fresh", "tarema", None))
    assert (resumed.name, resumed.trace().makespan_s) == ("open", 2)
    assert [seen.name for seen in fresh.learner.observations] == ["ended", "open"]


def test_a_file_that_takes_the_place_of_the_learned_one_is_kept_and_so_is_the_run(tmp_path):
    with closing(StateDirectory(tmp_path, {})) as state:
        (tmp_path / "learned.json").write_text("notes")
        state.end_run(finished_run(state, "run"))
    assert (tmp_path / "learned.json").read_text() == "notes"
    (tmp_path / "learned.json").unlink()
    with closing(StateDirectory(tmp_path, {})) as state:
        state.end_run(*state.resumed_runs())
    assert len(read_history(tmp_path)) == 1


def test_a_full_disk_does_not_fail_the_run(tmp_path, caplog):
    with closing(StateDirectory(tmp_path, {})) as state:
        run = finished_run(state, "run")
        (tmp_path / "runs/run/journal").unlink()
        (tmp_path / "runs/run/journal").symlink_to("/dev/full")
        run.record(Submitted(2, "next", "STEP", "STEP (2)"))
    assert ("next" in run.unbound, "No space left" in caplog.text) == (True, True)


def test_a_journal_of_a_newer_version_is_refused(tmp_path):
    with closing(StateDirectory(tmp_path, {})) as state:
        state.new_run(Registered("run", "fifo", None, version=2))
        with pytest.raises(BadInput, match="newer wfxform"):
            list(state.resumed_runs())
