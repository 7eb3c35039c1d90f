"""The Python API, used as a generator script would use it."""

from pathlib import Path
from unittest.mock import Mock

import pytest
from Pegasus.api import File, Job, Workflow

import wfxform
from tests.planner.shapes import profile


@pytest.fixture
def workflow():
    workflow = Workflow("letters")
    parts = [File(f"{letter}.txt") for letter in "abc"]
    for part in parts:
        workflow.add_jobs(Job("echo").add_args(part.lfn[0]).set_stdout(part, stage_out=False))
    gather = Job("cat", _id="gather").add_args(*parts).add_inputs(*parts)
    workflow.add_jobs(gather.set_stdout(File("all.txt")))
    return workflow


def test_generator_script_needs_one_more_line(workflow, tmp_path):
    wfxform.transform_workflow(workflow, tmp_path / "workflow.yml", split="cat")

    trace = wfxform.run_workflow(tmp_path / "workflow.yml", tmp_path / "run", slots=2)
    assert (tmp_path / "run/output/all.txt").read_text() == "a\nb\nc\n"
    assert [run.reducer for run in trace.early_runs] == ["gather"]


def planned_by(workflow):
    """What Pegasus.api hands to the planner, which is the one part that is stood in for."""
    workflow._client = planner = Mock()
    workflow.plan()
    return Path(planner.plan.call_args.kwargs["abstract_workflow"]).read_text()


@pytest.mark.parametrize("output", ["workflow.yml", "elsewhere/early.yml"])
@pytest.mark.parametrize("written_before", [False, True])
def test_plan_takes_the_transformed_file(workflow, tmp_path, monkeypatch, output, written_before):
    monkeypatch.chdir(tmp_path)
    if written_before:
        workflow.write()
    wfxform.transform_workflow(workflow, output, split="cat")
    assert "gather-start" in planned_by(workflow)
    workflow.write("plain.yml")
    assert "gather-start" not in planned_by(workflow)


def test_verifying_leaves_the_file_to_plan_as_it_was(workflow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wfxform.transform_workflow(workflow, "early.yml", split="cat")
    with pytest.raises(wfxform.BadInput, match="nothing to verify"):
        wfxform.verify_workflow(workflow, split="echo", profiles=[profile("cat", eligible=False)])
    assert planned_by(workflow) == Path("early.yml").read_text()


def test_one_file_needs_no_list_and_a_command_may_hold_paths(tmp_path):
    (tmp_path / "part").write_text("abc")
    files = {"inputs": "part", "outputs": "copy", "cwd": tmp_path}
    found = wfxform.profile_command(["cp", Path("part"), "copy"], tmp_path / "p", **files)
    assert [(read.file, read.size_bytes) for read in found.reads] == [("part", 3)]
    with pytest.raises(wfxform.BadInput, match="list of words"):
        wfxform.profile_command("cp part copy", tmp_path / "p", **files)
    with pytest.raises(wfxform.BadInput, match="list of words"):
        wfxform.verify_command("cp part copy", **files)


def test_a_source_of_another_type_is_told_what_is_expected(tmp_path):
    with pytest.raises(TypeError, match="a path or a Pegasus"):
        wfxform.run_workflow(None, tmp_path)


@pytest.mark.parametrize("name", wfxform.__all__)
def test_public_name_is_documented(name, pytestconfig):
    assert getattr(wfxform, name).__doc__
    assert f"`{name}" in (pytestconfig.rootpath / "docs/reference/api.md").read_text()


def test_bad_input_is_one_exception_with_its_place(tmp_path):
    (tmp_path / "broken.yml").write_text("pegasus: '5.0'\nname: x\njobs: [\n")
    with pytest.raises(wfxform.BadInput) as caught:
        wfxform.transform_workflow(tmp_path / "broken.yml", tmp_path / "out.yml")
    assert (caught.value.file, caught.value.line) == (str(tmp_path / "broken.yml"), 4)
