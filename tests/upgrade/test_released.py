"""What the released commit af0fcfe wrote still opens, resumes and runs. See `record.py`.

In each run, `a` has succeeded, while `b` and their reducer `R` are still to do.
"""

import os
from importlib import import_module

import pytest

import wfxform
from tests.engines.nextflow.support import PIPELINES, nextflow, outcomes, write_shards
from tests.engines.support import ran
from tests.support import require
from tests.upgrade.support import ENVIRONMENT, job_of, restore, work_on, write_controller
from wfxform.engines.runs import sources


@pytest.fixture
def written(tmp_path, monkeypatch):
    """A task is reused only with the same program and environment, so those are put back too."""

    def written(scenario):
        shell_stamp, stamp = restore(scenario, tmp_path), sources.source_stamp
        monkeypatch.setattr(
            sources, "source_stamp", lambda path: shell_stamp if path == "/bin/sh" else stamp(path)
        )
        for name in [*os.environ]:
            if name.startswith(("LD_", "PYTHONPATH", "LC_", "LANG", "TZ")):
                monkeypatch.delenv(name)
        for name, value in ENVIRONMENT.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(tmp_path)
        write_controller(tmp_path / "bin")
        (tmp_path / "mended").touch()
        return tmp_path / "run"

    return written


def test_a_transformed_workflow_still_starts_its_reducer_early(written, tmp_path):
    written("local")
    trace = wfxform.run_workflow(tmp_path / "early.yml", tmp_path / "new", slots=3)
    assert trace.adopted == ["R"]
    assert (tmp_path / "new/output/all").read_text() == "a\nb\n"


def test_a_run_directory_shows_its_status_and_opens_as_a_record(written, tmp_path):
    run = written("local")
    status = wfxform.run_status(run)
    assert (status.state, status.done, status.total, status.failed) == ("failed", 1, 3, ("b",))
    assert wfxform.inspect_record(run).kind == "run"


@pytest.mark.parametrize("engine", ["slurm", "dagman"])
def test_a_submission_whose_jobs_have_left_the_queue_shows_its_status(written, engine):
    status = wfxform.run_status(written(engine))
    assert (status.engine, status.done, status.total) == (engine, 1, 3)


@pytest.mark.parametrize("engine", ["local", "slurm", "dagman"])
def test_a_run_resumes_without_repeating_what_was_done(written, engine, tmp_path):
    run = written(engine)
    wfxform.run_status(run)
    assert ran(wfxform.run_workflow(tmp_path / "early.yml", run)) == ["b", "R"]
    assert (run / "output/all").read_text() == "a\nb\n"


def test_queued_jobs_run_once_the_status_has_been_asked_for(written, tmp_path):
    run = written("slurm")
    rows = ("wfx{}-{}-job|{}|PENDING|Priority\n".format(*job_of(run, task)) for task in "bR")
    (tmp_path / "bin/queue").write_text("".join(rows))

    status = wfxform.run_status(run)
    assert (status.state, status.waiting) == ("running", {"Priority": 2})
    for task in "bR":
        work_on(run, task)
    assert wfxform.run_status(run).state == "succeeded"
    assert (run / "output/all").read_text() == "a\nb\n"


@pytest.mark.timeout(600)
def test_a_nextflow_overlay_still_runs_its_pipeline_and_says_how_to_renew_it(tmp_path):
    require("nextflow")
    restore("nextflow", tmp_path)
    write_shards(tmp_path)
    nextflow(PIPELINES / "shards", tmp_path, "-c", tmp_path / "early/early.config")
    assert "run `wfxform transform` again" in outcomes(tmp_path / "early")["GATHER"]
    assert (tmp_path / "output/all.txt").read_text() == "A\nB\nC\n"


@pytest.mark.parametrize(
    "names",
    [
        "wfxform.formats.records:read_record",
        "wfxform.learn.batch.environment:BatchEnv",
        "wfxform.learn.environment:ModelEnv",
        "wfxform.learn.stages:StagesEnv",
        "wfxform.learn.trainer:train,Learner,Searcher",
        "wfxform.model.cluster:Cluster,equal_machines",
        "wfxform.scheduling.jobs:Jobs",
        "wfxform.scheduling.layers:Parameters",
        "wfxform.scheduling.queues:Queue",
        "wfxform.scheduling.validity:violations",
        "wfxform.sim.dag:Simulation,bound_s,ceiling_s,simulate",
        "wfxform_workflows.alignment:generate",
        "wfxform_workflows.animation:generate",
        "wfxform_workflows.montage:generate",
    ],
)
def test_what_the_released_manual_imports_is_where_it_was(names):
    module, _, attributes = names.partition(":")
    assert set(attributes.split(",")) <= set(dir(import_module(module)))
