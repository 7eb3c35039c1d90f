import jsonschema
import pytest
import referencing
import yaml
from referencing.jsonschema import DRAFT7

from tests.engines.pegasus.samples import (
    gather,
    job,
    jobs_of,
    load,
    replicas,
    save,
    sites,
    tool,
    tools,
)
from wfxform.api.transform import transform
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.model.errors import BadInput
from wfxform.model.workflow import Executable

WRAPPER = "/opt/bin/wfxform-wrap"


def split(source, output=None, names=("cat",)):
    output = output or source.with_name("out.yml")
    transform(source, output, split=names, wrapper=WRAPPER)
    return output


def corpus(shared):
    files = (shared / "corpus/pegasus").rglob("*.*")
    return [path for path in sorted(files) if b"\njobs:" in path.read_bytes()]


def test_every_workflow_of_the_corpus_comes_back_byte_for_byte(shared, tmp_path):
    assert len(corpus(shared)) >= 12
    for index, path in enumerate(corpus(shared)):
        result = transform(path, tmp_path / str(index) / "out.yml")
        assert result.path.read_bytes() == path.read_bytes()
        again, first = read_pegasus(result.path).workflow, read_pegasus(path).workflow
        assert (again.tasks, again.replicas) == (first.tasks, first.replicas)


def test_splitting_the_corpus_breaks_no_rule_of_the_schema(shared, tmp_path):
    schemas = {path.name: load(path) for path in (shared / "corpus/pegasus/schema").iterdir()}
    registry = referencing.Registry().with_resources(
        (name, DRAFT7.create_resource(schema)) for name, schema in schemas.items()
    )
    validator = jsonschema.Draft7Validator(schemas["wf-5.0.yml"], registry=registry)

    def faults(path):
        return {tuple(error.path)[:1] for error in validator.iter_errors(load(path))}

    valid_and_split = 0
    for index, path in enumerate(corpus(shared)):
        ids = list(read_pegasus(path).workflow.tasks)
        result = transform(path, tmp_path / str(index) / "out.yml", split=ids)
        assert faults(result.path) <= faults(path), path
        assert read_pegasus(result.path).workflow.parents == result.workflow.parents
        valid_and_split += bool(result.plan.splits) and not faults(result.path)
    assert valid_and_split >= 4


def test_all_that_a_split_does_not_need_is_left_alone(tmp_path):
    hooks = {"shell": [{"_on": "end", "cmd": "/bin/true"}]}
    document = gather(metadata={"k": "v"}, hooks=hooks, replicaCatalog=replicas(x="/x"))
    document["x-mine"] = {"deep": [1, {"er": None}]}
    document["jobs"][-1] |= {"hooks": hooks, "metadata": {"who": "me"}, "nodeLabel": "All"}
    document["jobs"][-1]["name"] = "join"  # A tool that the catalogue does not know.
    document["jobs"][-1]["uses"][0]["metadata"] = {"colour": "red"}
    sub = {"type": "pegasusWorkflow", "file": "s.yml", "id": "sub", "arguments": []}
    document["jobs"].append(sub | {"uses": job("", inputs=["a", "b"])["uses"]})
    source = save(tmp_path / "w.yml", document)

    assert split(source, names=["sub"]).read_bytes() == source.read_bytes()
    output = split(source, names=["join", "sub"])
    written, jobs = load(output), jobs_of(output)
    assert all(written[key] == document[key] for key in document if key != "jobs")
    assert jobs["sub"] == document["jobs"][-1]
    changed = {key for key, value in jobs["all"].items() if value != document["jobs"][3].get(key)}
    assert changed == {"namespace", "arguments", "metadata", "uses", "profiles"}
    assert jobs["all"]["uses"][:4] == document["jobs"][3]["uses"]
    assert jobs["all"]["metadata"]["who"] == "me"
    assert "hooks" not in jobs["all-start"]


def test_inference_on_the_output_leaves_the_early_run_free(tmp_path):
    workflow = read_pegasus(split(save(tmp_path / "w.yml", gather()))).workflow
    assert workflow.parents["all"] == ("p0", "p1", "p2")
    assert workflow.parents["all-start"] == ()
    assert [workflow.parents[f"all-release-{n}"] for n in (1, 2, 3)] == [("p0",), ("p1",), ("p2",)]
    assert [workflow.tasks[f"p{n}"].priority for n in range(3)] == [83, 82, 81]
    assert (workflow.tasks["all-start"].role, workflow.tasks["all"].role) == ("start", "finish")


def test_nothing_is_tied_where_data_reuse_is_off(tmp_path):
    save(tmp_path / "pegasus.properties", "pegasus.data.reuse.scope = none")
    output = split(save(tmp_path / "w.yml", gather()))
    assert jobs_of(output)["all"]["uses"] == gather()["jobs"][-1]["uses"]
    assert not any("all" in edge["children"] for edge in load(output)["jobDependencies"])


def test_zipapp_is_staged_and_the_jobs_stay_on_the_tools_site(tmp_path):
    catalog = tools(tool("cat", "/bin/cat", site="pool"))
    source = save(tmp_path / "w.yml", gather(transformationCatalog=catalog))
    output = transform(source, tmp_path / "out.yml", split="cat", wrapper="/here/w.pyz").path
    _, *entries = load(output)["transformationCatalog"]["transformations"]
    staged = [{"name": "local", "pfn": "/here/w.pyz", "type": "stageable"}]
    assert [entry["sites"] for entry in entries] == [staged] * 3
    for name in ("all", "all-start", "all-release-1"):
        assert jobs_of(output)[name]["profiles"]["selector"] == {"execution.site": "pool"}


def test_zipapp_is_refused_for_a_tool_on_several_sites(tmp_path):
    catalog = tools(*(tool("cat", "/bin/cat", site=site) for site in ("one", "two")))
    source = save(tmp_path / "w.yml", gather(transformationCatalog=catalog))
    with pytest.raises(BadInput, match=r"w\.yml:\d+: 'cat' is installed on several sites"):
        transform(source, tmp_path / "out.yml", split="cat", wrapper="/here/w.pyz")
    assert not (tmp_path / "out.yml").exists()


def test_job_with_a_renamed_clustering_label_is_kept(tmp_path):
    save(tmp_path / "pegasus.properties", "pegasus.clusterer.label.key = Bunch")
    document = gather()
    document["jobs"][-1]["profiles"] = {"pegasus": {"Bunch": "one"}}
    source = save(tmp_path / "w.yml", document)
    assert split(source).read_bytes() == source.read_bytes()


def test_timeout_reaches_the_start_alone_and_must_be_positive(tmp_path):
    source, output = save(tmp_path / "w.yml", gather()), tmp_path / "out.yml"
    tasks = transform(source, output, split="cat", wrapper=WRAPPER, timeout_s=7).workflow.tasks
    assert [task.id for task in tasks.values() if "--timeout=7" in task.arguments] == ["all-start"]
    with pytest.raises(BadInput, match="at least 1 s"):
        transform(source, output, split="cat", timeout_s=0)


def test_failure_of_an_added_job_is_ignored_unless_the_user_has_a_post_script(tmp_path):
    source = save(tmp_path / "w.yml", gather())
    jobs = jobs_of(split(source))
    arguments = [jobs[n]["profiles"]["dagman"]["POST.ARGUMENTS"] for n in ("all-start", "all")]
    assert arguments == ["--return 0 --no-invocations", " "]
    save(tmp_path / "pegasus.properties", "dagman.post = mine")
    assert "POST.ARGUMENTS" not in split(source).read_text()


@pytest.mark.parametrize(
    ("quote", "padding", "is_split", "has_file"),
    [
        ("", 10, True, False),
        ("'", 10, True, True),
        ("'", 3500, False, False),
        ("'", 4100, True, False),
    ],
)
def test_a_quoted_command_never_grows_past_kickstarts_limit(
    tmp_path, quote, padding, is_split, has_file
):
    save(tmp_path / "pegasus.properties", "pegasus.data.configuration = sharedfs")
    document = gather([f"{number:0100}" for number in range(40)])
    document["jobs"][-1]["arguments"] = [quote + "x" * padding + quote]
    jobs = jobs_of(split(save(tmp_path / "w.yml", document)))
    assert ("all-start" in jobs) == is_split
    assert any(word.startswith("@") for word in jobs["all"]["arguments"]) == has_file


def test_reducer_still_declares_a_file_that_a_sibling_reads_so_cleanup_spares_it(tmp_path):
    document = gather()
    document["jobs"].append(job("quick", inputs=["a"]))
    jobs = jobs_of(split(save(tmp_path / "w.yml", document)))
    readers = {key for key, entry in jobs.items() if {"lfn": "a", "type": "input"} in entry["uses"]}
    assert readers == {"all", "all-release-1", "quick"}


def test_arguments_keep_their_spelling_and_no_alias_is_made(tmp_path):
    spelt = "1.10, 010, no, ~, '', \"a b\", '${X}', --, 1e3"
    document = gather()
    document["jobs"][-1]["arguments"] = "HERE"
    text = yaml.safe_dump(document, sort_keys=False).replace("HERE", f"[{spelt}]")
    written = split(save(tmp_path / "w.yml", text)).read_text()
    assert written.count(f", --, cat, {spelt}]") == 2
    assert "&" not in written


def test_priority_does_not_leak_through_a_shared_node(tmp_path):
    document = gather()
    shared = {"condor": {"request_disk": 1}}
    document["jobs"].append(job("other"))
    for entry in document["jobs"]:
        entry["profiles"] = shared
    source = save(tmp_path / "w.yml", document)
    assert "*id001" in source.read_text()
    jobs = jobs_of(split(source))
    assert jobs["other"]["profiles"] == shared
    assert jobs["p0"]["profiles"]["condor"] == {"request_disk": 1, "priority": 83}


def test_start_and_finish_get_the_tools_environment_and_only_finish_can_fail(tmp_path):
    checks = {"dagman": {"RETRY": 2}, "pegasus": {"exitcode.successmsg": "done", "cores": 2}}
    entry = tool("cat", "/bin/cat", profiles={"env": {"A": "tool"}, **checks})
    entry["hooks"] = {"shell": [{"_on": "end", "cmd": "/bin/true"}]}
    save(tmp_path / "transformations.yml", tools(entry))
    document = gather()
    document["jobs"][-1]["profiles"] = {"env": {"A": "job", "B": "job"}, **checks}
    output = split(save(tmp_path / "w.yml", document))
    tasks = read_pegasus(output).workflow.tasks
    for task in tasks["all"], tasks["all-start"]:
        assert (dict(task.environment), task.cores) == ({"A": "tool", "B": "job"}, 2)
        assert task.executable == Executable(WRAPPER)
    assert (tasks["all"].retries, tasks["all-start"].retries) == (2, None)
    assert tasks["all-release-1"].cores == 1
    assert output.read_text().count("successmsg") == 2
    assert output.read_text().count("_on:") == 1


def test_staged_tool_is_required_by_a_staged_wrapper(tmp_path):
    catalog = tools(
        tool("cat", "/src/cat.py", "stageable", requires=["lib"], checksum={"sha256": "0"}),
        tool("lib", "/src/lib", "stageable"),
    )
    output = split(save(tmp_path / "w.yml", gather(transformationCatalog=catalog)))
    tasks = read_pegasus(output).workflow.tasks
    for task in tasks["all"], tasks["all-start"]:
        assert task.executable.path == WRAPPER
        assert [need.staged_name for need in task.executable.requires] == ["cat", "lib"]
        assert task.arguments[-5:] == ("--", "./cat", "a", "b", "c")
        assert {"lfn": "lib", "type": "input"} in jobs_of(output)[task.id]["uses"]
        assert "lib" not in [use.name for use in task.inputs]
    assert read_pegasus(output).workflow.replicas == {"cat": "/src/cat.py", "lib": "/src/lib"}
    assert output.read_text().count("checksum") == 1


def test_tools_of_one_name_keep_their_own_profiles(tmp_path):
    document = gather()
    document["jobs"].append(job("too", "cat", ["a", "b"], namespace="other"))
    document["transformationCatalog"] = tools(
        tool("cat", "/bin/cat", profiles={"env": {"WHO": "plain"}}),
        tool("cat", "/opt/cat", namespace="other", profiles={"env": {"WHO": "other"}}),
    )
    tasks = read_pegasus(split(save(tmp_path / "w.yml", document))).workflow.tasks
    assert tasks["all"].environment == (("WHO", "plain"),)
    assert tasks["too"].environment == tasks["too-start"].environment == (("WHO", "other"),)


@pytest.fixture
def project(tmp_path):
    home = tmp_path / "home"
    save(home / "replicas.yml", replicas(x="data/x"))
    save(home / "lists/tc.yml", tools(tool("make", "bin/make", "stageable"), tool("cat", "/cat")))
    save(home / "sites.yml", sites(local={"env": {"SITE": "ours"}}))
    save(home / "pegasus.properties", "pegasus.catalog.transformation.file lists/tc.yml\n")
    return save(home / "w.yml", gather(replicaCatalog=replicas(y="y")))


@pytest.mark.parametrize("names", [(), ("cat",)])
@pytest.mark.parametrize("occupied", [False, True])
def test_catalogs_apply_in_another_directory_and_overwrite_nothing(project, occupied, names):
    there = project.parent.parent / "there"
    theirs = {
        "replicas.yml": replicas(x="/theirs"),
        "transformations.yml": tools(tool("make", "/theirs")),
        "sites.yml": sites(local={"env": {"SITE": "theirs"}}),
        "pegasus.properties": "# none\n",
    }
    before = {save(there / n, d): (there / n).read_bytes() for n, d in theirs.items() if occupied}
    output = split(project, there / "out.yml", names)
    first = output.read_bytes()
    moved, original = read_pegasus(output).workflow, read_pegasus(project).workflow
    assert moved.replicas == original.replicas
    assert moved.tasks["p0"].executable == original.tasks["p0"].executable
    assert moved.tasks["all"].environment == (("SITE", "ours"),)
    assert all(path.read_bytes() == content for path, content in before.items())
    assert split(project, output, names).read_bytes() == first


def test_other_properties_in_the_way_are_refused_before_anything_is_written(project, tmp_path):
    save(project.with_name("pegasus.properties"), "env.MODE = exact\n")
    theirs = save(tmp_path / "there/pegasus.properties", "env.MODE = rough\n")
    with pytest.raises(BadInput, match="another directory"):
        split(project, theirs.with_name("out.yml"))
    assert list(theirs.parent.iterdir()) == [theirs]


def test_repeating_a_transform_renews_its_copies_of_catalogs_and_properties(project, tmp_path):
    properties, output = project.with_name("pegasus.properties"), tmp_path / "there/out.yml"
    first = properties.read_text()
    save(properties, f"{first}env.MODE = rough\nenv.GONE = 1\n")
    save(project.with_name("replicas.yml"), replicas(x="data/x", gone="data/gone"))
    split(project, output)
    save(properties, f"{first}env.MODE = exact\n").chmod(0o600)
    save(project.with_name("replicas.yml"), replicas(x="data/new"))
    moved, original = (read_pegasus(path).workflow for path in (split(project, output), project))
    assert moved.replicas == original.replicas
    assert moved.tasks["all"].environment == original.tasks["all"].environment
    copy = output.with_name(properties.name)
    assert ("GONE" in copy.read_text(), copy.stat().st_mode & 0o077) == (False, 0)


def test_a_copy_that_another_workflow_needs_is_not_renewed(project, tmp_path):
    output = split(project, tmp_path / "there/out.yml")
    other = split(project, output.with_name("other.yml"))
    before = read_pegasus(other).workflow.replicas
    save(project.with_name("replicas.yml"), replicas(x="/new"))
    assert read_pegasus(split(project, output)).workflow.replicas["x"] == "/new"
    assert read_pegasus(other).workflow.replicas == before


def test_a_refused_workflow_leaves_no_companions(project, tmp_path):
    notes = save(tmp_path / "there/out.yml", "notes")
    with pytest.raises(BadInput, match="--force"):
        split(project, notes)
    assert list(notes.parent.iterdir()) == [notes]


def test_comments_are_kept_in_the_workflow_and_in_a_catalog_that_is_moved(tmp_path):
    text = yaml.safe_dump(gather(), sort_keys=False).replace("id: all", "id: all # the slow one")
    catalog = yaml.safe_dump(tools(tool("make", "./make")))
    save(tmp_path / "transformations.yml", f"# ours\n{catalog}")
    output = transform(save(tmp_path / "w.yml", text), tmp_path / "there/w.yml", split="all").path
    assert "  id: all  # the slow one\n" in output.read_text()
    assert output.with_name("transformations.yml").read_text().startswith("# ours\n")
