import os

import pytest

from tests.engines.pegasus.samples import gather, job, replicas, save
from tests.planner.shapes import profile
from tests.support import wfxform, wfxform_json
from wfxform.api.transform import transform
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.formats.profile import write_profile
from wfxform.model.errors import BadInput
from wfxform.model.profile import ReadOrder


@pytest.fixture
def source(tmp_path):
    document = gather()
    document["jobs"].append(job("other", "[bold]mix\x1b[2J", ["a", "b"]))
    return save(tmp_path / "w.yml", document)


def test_each_candidate_is_reported_and_a_second_transformation_changes_nothing(source, tmp_path):
    write_profile(profile("cat"), tmp_path / "profiles")
    once, twice = tmp_path / "once.yml", tmp_path / "twice.yml"
    report = wfxform_json("transform", source, "--profiles", tmp_path / "profiles", "-o", once)
    assert report["split"] == ["all"]
    assert [(kept["task"], "no profile" in kept["reason"]) for kept in report["kept"]] == [
        ("other", True)
    ]
    assert os.access(read_pegasus(once).workflow.tasks["all"].executable.path, os.X_OK)

    done = wfxform("transform", once, "--split", "cat", "-o", twice)
    assert "kept  cat (all): it is split already" in done.stdout
    assert r"kept  [bold]mix\x1b[2J (other)" in done.stdout
    assert twice.read_bytes() == once.read_bytes()


def test_diff_alone_is_on_stdout(source, tmp_path):
    done = wfxform("transform", source, "--split", "all", "--diff", "-o", tmp_path / "out.yml")
    assert done.stdout.startswith(f"--- {source}\n+++ {tmp_path}/out.yml\n@@ ")
    assert "\n+  id: all-start\n" in done.stdout
    assert "\n-" not in done.stdout
    assert "split cat (all)" in done.stderr


def test_bad_input_gives_one_line_and_leaves_the_old_output(source, tmp_path):
    output = save(tmp_path / "out.yml", "earlier")
    save(source, gather(jobDependencies=[{"id": "all", "children": ["p1"]}]))
    done = wfxform("transform", source, "-o", output)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith(f"{source}:") and "cycle" in done.stderr
    assert output.read_text() == "earlier"


@pytest.mark.parametrize("name", ["w.yml", "link.yml", "replicas.yml", "."])
def test_input_is_never_overwritten(source, name):
    catalog = save(source.with_name("replicas.yml"), replicas())
    source.with_name("link.yml").symlink_to(source)
    before = source.read_bytes(), catalog.read_bytes()
    with pytest.raises(BadInput, match="Name"):
        transform(source, source.parent / name, split="cat")
    assert (source.read_bytes(), catalog.read_bytes()) == before


@pytest.mark.parametrize("as_replica", [False, True])
def test_list_file_is_found_as_a_replica_or_in_the_input_directory(tmp_path, as_replica):
    listing = save(tmp_path / "inputs/order.txt", "\ufeffc\r\na\r\nb\r\n")
    document = gather(replicaCatalog=replicas(**{"order.txt": str(listing)} if as_replica else {}))
    document["jobs"][-1] = job("all", "cat", ["a", "b", "c", "order.txt"], [], ["order.txt"])
    result = transform(
        save(tmp_path / "w.yml", document),
        tmp_path / "out.yml",
        profiles=[profile("cat", read_order=ReadOrder("list-file", list_position=0))],
        input_dir=None if as_replica else listing.parent,
    )
    assert [touch.file for touch in result.plan.splits[0].touches] == ["c", "a", "b"]


def test_option_files_are_written_beside_the_output_and_listed(tmp_path):
    source = save(tmp_path / "w.yml", gather([f"{'long' * 50}{n}" for n in range(200)]))
    result = transform(source, tmp_path / "there/out.yml", split="cat")
    workflow = read_pegasus(result.path).workflow
    name = workflow.tasks["all"].inputs[-1].name
    assert workflow.replicas[name] == str(tmp_path / "there" / name)
    assert (tmp_path / "there" / name).read_text().count("--input=") == 200


def test_pegasus_api_workflow_is_taken_directly(tmp_path, monkeypatch):
    from Pegasus.api import Job, Workflow

    monkeypatch.chdir(tmp_path)
    generated = Workflow("generated")
    generated.add_jobs(*(Job("make").add_outputs(part) for part in "ab"))
    generated.add_jobs(Job("cat", _id="all").add_args("b", "a").add_inputs("a", "b"))
    generated.write("plain.yml")
    result = transform(generated, "early.yml", split="cat")
    assert [touch.file for touch in result.plan.splits[0].touches] == ["b", "a"]
    assert read_pegasus("early.yml").workflow.tasks["all"].role == "finish"
    assert {task.role for task in read_pegasus(generated).workflow.tasks.values()} == {"plain"}


def test_a_generator_script_is_not_taken_for_its_workflow(tmp_path):
    script = save(tmp_path / "generate.py", "def main():\n    pass\n")
    with pytest.raises(BadInput, match="Run it, and give the YAML file"):
        transform(script, tmp_path / "out.yml")


def test_a_directory_without_profiles_is_pointed_out(source, tmp_path):
    (tmp_path / "empty").mkdir()
    options = [source, "-o", tmp_path / "out.yml", "--gate", "FUSE"]
    assert "No profile of yours" not in wfxform("transform", *options).stdout
    done = wfxform("transform", *options, "--profiles", tmp_path / "empty")
    assert "No profile of yours" in done.stdout


def timed(*runtimes_s):
    document = gather()
    for entry, runtime_s in zip(document["jobs"], runtimes_s, strict=True):
        entry["profiles"] = {"pegasus": {"runtime": runtime_s}}
    return document


def test_the_gain_is_printed_and_a_split_that_does_not_pay_needs_forcing(tmp_path):
    source, output = save(tmp_path / "w.yml", timed(1, 2, 30, 30)), tmp_path / "out.yml"
    write_profile(profile("cat"), tmp_path / "p")
    flags = [source, "--profiles", tmp_path / "p", "-o", output, "--slots"]
    line = "most likely 33.1%, from 60.00 s to 40.14 s."
    assert line in wfxform("transform", *flags, 4).stdout
    assert wfxform_json("transform", *flags, 1)["split"] == []
    forced = wfxform_json("transform", *flags, 1, "--split", "cat")
    assert forced["split"] == ["all"] and forced["predicted"]["gain"] < 0


def test_a_second_transformation_does_not_split_what_the_search_kept(tmp_path):
    document = timed(1, 2, 30, 30)
    aside = job("aside", "cat", ["a", "b"], profiles={"pegasus": {"runtime": 5}})
    document["jobs"].append(aside)
    options = {"profiles": [profile("cat")], "slots": 8}
    once = transform(save(tmp_path / "w.yml", document), tmp_path / "once.yml", **options)
    assert [split.reducer for split in once.plan.splits] == ["all"]
    twice = transform(once.path, tmp_path / "twice.yml", **options)
    assert twice.path.read_bytes() == once.path.read_bytes()
    forced = transform(once.path, tmp_path / "forced.yml", split="aside", **options)
    assert [split.reducer for split in forced.plan.splits] == ["aside"]


def test_profiled_runtimes_overrule_the_simple_rule_only_on_a_named_cluster(tmp_path):
    source, output = save(tmp_path / "w.yml", gather()), tmp_path / "out.yml"
    profiles = [profile("cat"), profile(gather()["jobs"][0]["name"], eligible=False)]
    assert not transform(source, output, profiles=profiles, slots=8).plan.splits
    unnamed = transform(source, output, profiles=profiles)
    assert unnamed.plan.splits and unnamed.forecast
    unknown = transform(source, output, profiles=profiles[:1], slots=8)
    assert unknown.plan.splits and not unknown.forecast
    assert "3 of 4 tasks have no runtime" in unknown.notes[0]


def test_runtimes_of_a_record_guide_the_plan_and_are_not_written(tmp_path):
    source, output = save(tmp_path / "w.yml", gather()), tmp_path / "out.yml"
    record = save(tmp_path / "record.yml", timed(1, 2, 30, 30))
    result = transform(source, output, profiles=[profile("cat")], slots=8, runtimes=record)
    assert (result.forecast.original_s, len(result.plan.splits)) == (60, 1)
    assert "runtime" not in output.read_text()
    with pytest.raises(BadInput, match="an input of this command"):
        transform(source, record, runtimes=record)


def test_nothing_is_split_for_a_cluster_without_shared_files(source, tmp_path):
    file = save(tmp_path / "c.yml", "machines: [{count: 4}]\nstorage: link\ntransfers_mb_per_s: 9")
    plan = transform(source, tmp_path / "out.yml", profiles=[profile("cat")], cluster=file).plan
    assert not plan.splits and "share no filesystem" in plan.kept[0].reason
