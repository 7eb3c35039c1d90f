import pytest
import yaml

from tests.engines.pegasus.samples import gather, job, load, replicas, save, sites, tool, tools
from wfxform.api.convert import convert
from wfxform.api.inspect import inspect
from wfxform.api.transform import transform
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.model.errors import BadInput
from wfxform.model.workflow import Executable, FileUse

HEAD = "pegasus: '5.0'\nname: w\njobs:\n"


@pytest.fixture
def read(tmp_path):
    return lambda document: read_pegasus(save(tmp_path / "w.yml", document)).workflow


def test_edges_are_inferred_from_files_and_added_to_the_stated_ones(read):
    assert read(gather()).parents == {"p0": (), "p1": (), "p2": (), "all": ("p0", "p1", "p2")}
    stated = [{"id": "p0", "children": ["p1", "all", "all"]}]
    assert read(gather(jobDependencies=stated)).edge_count == 4


def test_arguments_and_names_are_read_as_they_are_spelt(read):
    task = read(
        HEAD + "- {id: 010, name: no, arguments: [1.10, 010, no, ~, '', a b, '${X}', 1e3]}\n"
    ).tasks["010"]
    assert task.name == "no"
    assert task.arguments == ("1.10", "010", "no", "~", "", "a b", "${X}", "1e3")
    assert task.executable is None


def test_each_kind_of_link_is_understood(read):
    uses = [
        {"lfn": "in", "type": "input", "optional": True, "size": "12"},
        {"lfn": "kept", "type": "output", "metadata": {"size": 7}},
        {"lfn": "scratch", "type": "output", "stageOut": False},
        {"lfn": "mentioned", "type": "none"},
    ]
    task = read(gather(jobs=[job("j", uses=uses)])).tasks["j"]
    assert task.inputs == (FileUse("in", 12, optional=True),)
    assert task.outputs == (FileUse("kept", 7, stage_out=True), FileUse("scratch"))


@pytest.mark.parametrize("link", ["inout", "checkpoint"])
def test_job_that_changes_a_file_in_place_follows_its_writer_and_is_unsplittable(read, link):
    jobs = [job("first", outputs=["f"]), job("next", uses=[{"lfn": "f", "type": link}])]
    workflow = read(gather(jobs=jobs))
    assert workflow.parents["next"] == ("first",)
    assert "in place" in workflow.tasks["next"].unsplittable


def test_merge_keys_and_aliases_are_followed(read):
    workflow = read(HEAD + "- &a {id: a, name: t, arguments: [x]}\n- {<<: *a, id: b}\n")
    assert workflow.tasks["b"].arguments == ("x",)


def test_catalog_profiles_override_the_jobs_which_override_the_workflows(read, tmp_path):
    def env(level, names):
        return {"env": dict.fromkeys(names, level)}

    save(tmp_path / "pegasus.properties", "".join(f"env.{n} = properties\r\n" for n in "ABCDEF"))
    save(tmp_path / "sites.yml", sites(local=env("site", "DEF")))
    entry = tool("t", "/bin/t", profiles=env("tool", "EF"))
    entry["sites"][0]["profiles"] = env("tool's site", "F")
    task = read(
        gather(
            jobs=[job("j", "t", profiles=env("job", "CDEF"))],
            profiles=env("workflow", "BCDEF"),
            transformationCatalog=tools(entry),
        )
    ).tasks["j"]
    levels = ["properties", "workflow", "job", "site", "tool", "tool's site"]
    assert task.environment == tuple(zip("ABCDEF", levels, strict=True))


def test_resources_come_from_profiles(read):
    profiles = {
        "dagman": {"RETRY": "2"},
        "condor": {"priority": -5, "request_cpus": "ifThenElse(a, 1, 2)"},
        "pegasus": {"cores": 4, "memory": "2 GB", "runtime": "12.5"},
    }
    task = read(gather(jobs=[job("j", profiles=profiles)])).tasks["j"]
    assert (task.retries, task.priority, task.cores) == (2, -5, 4)
    assert (task.memory_bytes, task.runtime_s) == (2 << 30, 12.5)


def test_inline_catalogs_merge_with_those_beside_and_win(read, tmp_path):
    save(tmp_path / "pegasus.properties", "pegasus.catalog.replica.file=lists/rc.yml\n")
    save(tmp_path / "lists/rc.yml", replicas(a="data/a", b="/old", c="${HOME}/c", d="http://h/d"))
    save(tmp_path / "transformations.yml", tools(tool("make", "bin/make"), tool("cat", "/old")))
    workflow = read(
        gather(
            replicaCatalog=replicas(b="file:///new b"),
            transformationCatalog=tools(tool("cat", "file:///bin/cat")),
        )
    )
    assert workflow.replicas == {
        "a": f"{tmp_path}/lists/data/a",
        "b": "/new b",
        "c": "${HOME}/c",
        "d": "http://h/d",
    }
    assert workflow.tasks["p0"].executable == Executable(f"{tmp_path}/bin/make")
    assert workflow.tasks["all"].executable == Executable("/bin/cat")


def test_replica_pattern_covers_the_inputs_that_match(read):
    catalog = replicas(**{r"(\w+)\.in": "/data/[1]/[0]"})
    catalog["replicas"][0]["regex"] = True
    workflow = read(gather(jobs=[job("j", inputs=["x.in", "y.txt"])], replicaCatalog=catalog))
    assert workflow.replicas == {"x.in": "/data/x/x.in"}


def test_staged_program_has_the_planners_file_name_and_brings_what_it_requires(read):
    full = {"namespace": "ex", "version": "1.0"}
    catalog = tools(
        tool("t", "/src/t.py", "stageable", requires=["lib.py", "sh"], **full),
        tool("lib.py", "/src/lib.py", "stageable"),
        tool("sh", "/bin/sh"),
    )
    workflow = read(gather(jobs=[job("j", "t", **full)], transformationCatalog=catalog))
    assert workflow.tasks["j"].executable == Executable(
        "/src/t.py", "ex-t-1.0", (Executable("/src/lib.py", "lib.py"),)
    )


def on_sites(*entries):
    entries = [{"name": f"s{n}", "type": "installed", **e} for n, e in enumerate(entries)]
    return {"transformationCatalog": tools({"name": "tool", "sites": entries})}


@pytest.mark.parametrize(
    ("own", "catalogs", "reason"),
    [
        ({"type": "pegasusWorkflow", "file": "sub.yml"}, {}, "sub-workflow"),
        ({}, on_sites({"pfn": "/t", "container": "c"}), "container c"),
        ({"profiles": {"condor": {"universe": "docker"}}}, {}, "container"),
        ({"profiles": {"globus": {"jobtype": "mpi"}}}, {}, "MPI"),
        ({"profiles": {"pegasus": {"nodes": 4}}}, {}, "MPI"),
        ({}, on_sites({"pfn": "/usr/bin/mpirun"}), "MPI"),
        ({"profiles": {"pegasus": {"clusters.size": 3}}}, {}, "cluster"),
        ({"profiles": {"selector": {"pfn": "/t"}}}, {}, "a pfn profile chooses"),
        ({}, on_sites({"pfn": "/a/t"}, {"pfn": "/b/t"}), "different paths"),
        ({}, on_sites({"pfn": "https://host/t", "type": "stageable"}), "not an executable"),
        ({}, {"siteCatalog": sites(local={}, pool={})}, "early start is unavailable"),
        ({}, {"profiles": {"pegasus": {"data.configuration": "nonsharedfs"}}}, "unavailable"),
        ({}, {"siteCatalog": sites(hpc={"pegasus": {"data.configuration": "sharedfs"}})}, None),
        ({}, on_sites({"pfn": "/t"}, {"pfn": "/t"}), None),
    ],
)
def test_job_that_cannot_run_behind_the_wrapper_says_why(read, own, catalogs, reason):
    found = read(gather(jobs=[job("j", **own)], **catalogs)).tasks["j"].unsplittable
    assert reason in found if reason else found is None


def test_program_in_a_catalog_that_is_not_read_is_not_guessed_at(read, tmp_path):
    save(tmp_path / "pegasus.properties", "pegasus.catalog.transformation = Directory")
    assert "Directory" in read(gather()).tasks["all"].unsplittable


A, B = "- {id: a, name: t}\n", "- {id: b, name: t}\n"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEAD + A + B + A, ":6: the id a is taken by the job on line 4"),
        (HEAD + A + "jobDependencies:\n- {id: a, children: [z]}", ":6: a dependency names 'z'"),
        (HEAD + A + "jobDependencies:\n- {id: a, children: [a]}", ":4: .* cycle: a -> a"),
        (
            HEAD + "- {id: a, name: t, uses: [{lfn: x, type: input}, {lfn: y, type: output}]}\n"
            "- {id: b, name: t, uses: [{lfn: y, type: input}, {lfn: x, type: output}]}\n",
            ":4: .* cycle: a -> b -> a",
        ),
        (HEAD + "- {name: t}", ':4: a job has no "id"'),
        (HEAD + "- {id: ../up, name: t}", ":4: '../up' cannot be an id"),
        (HEAD + "- {id: a}", ':4: job a has no "name"'),
        (HEAD + "- {id: a, name: t, argumnts: []}", ":4: a job has no key 'argumnts'"),
        (HEAD + "- {id: a, name: t, arguments: -x y}", ":4: arguments must be a list"),
        (HEAD + "- {id: a, name: t, arguments: [{}]}", ":4: an argument must be a single value"),
        (HEAD + '- {id: a, name: t, arguments: ["\\0"]}', ":4: .* NUL"),
        (HEAD + "- {id: a, name: t, uses: [{lfn: f, type: in}]}", ":4: 'f' has the type 'in'"),
        (HEAD + "- {id: a, name: t, metadata: {wfxform.role: x, wfxform.format: 2}}", "newer"),
        (HEAD + "- just words", ":4: a job must be a mapping"),
        (HEAD + A + "jobs:\n" + B, ":5: .* the key 'jobs' twice"),
        (HEAD, "has no jobs"),
        ('\ufeff<?xml version="1.0"?>\n<!-- a: b -->\n<adag/>', "is a DAX file.*wfxform convert"),
        (HEAD.replace("5.0", "6.1") + A, ":1: is of Pegasus '6.1'"),
        ("pegasus: '5.0'\nreplicas: []\n", "is not a Pegasus workflow"),
    ],
)
def test_bad_workflow_is_refused_with_its_file_and_line(read, text, complaint):
    with pytest.raises(BadInput, match=f"w.yml.*{complaint}"):
        read(text)


def test_fault_in_a_catalog_names_that_file(read, tmp_path):
    save(tmp_path / "transformations.yml", "transformations:\n- name: t\n  sites: [{name: s}]\n")
    with pytest.raises(BadInput, match=r'transformations.yml:3: .* has no "pfn"'):
        read(gather())


@pytest.mark.parametrize("name", ["transformations.yml", "replicas.yml", "sites.yml"])
@pytest.mark.parametrize("content", ["", "\ufeff\r\n", "# none yet\n", "---\n"])
def test_an_empty_catalog_file_lists_nothing(read, tmp_path, name, content):
    save(tmp_path / name, content)
    workflow = read(gather(transformationCatalog=tools(tool("cat", "/bin/cat"))))
    assert workflow.tasks["all"].executable == Executable("/bin/cat")
    assert transform(tmp_path / "w.yml", tmp_path / "out" / "w.yml", split=["cat"]).path.exists()


@pytest.mark.parametrize(
    ("document", "key"),
    [
        (gather(jobDependencies=[{"id": "p0", "child": ["p1"]}]), "child"),
        (gather(jobs=[job("a", uses=[{"lfn": "x", "type": "output", "stageout": 0}])]), "stageout"),
        (gather(replicaCatalog={"replica": []}), "replica"),
    ],
)
def test_a_misspelt_key_is_refused_not_passed_over(read, document, key):
    with pytest.raises(BadInput, match=rf"w\.yml:\d+: .* has no key '{key}'"):
        read(document)


def test_a_site_catalog_given_by_reference_holds_wherever_the_workflow_is_written(tmp_path):
    save(tmp_path / "pool.yml", sites(local={"env": {"SITE": "pool"}}))
    path = save(tmp_path / "w.yml", gather(siteCatalog={"$ref": "pool.yml"}))
    for place in (path, transform(path, tmp_path / "out" / "w.yml").path):
        assert read_pegasus(place).workflow.tasks["all"].environment == (("SITE", "pool"),)


def test_what_only_pegasus_acts_on_is_named(tmp_path):
    assert inspect(save(tmp_path / "w.yml", gather())).notes == ()
    save(tmp_path / "pegasus.properties", "pegasus.catalog.replica = JDBCRC")
    hooks = {"shell": [{"_on": "end", "cmd": "true"}]}
    document = gather(jobs=[job("a", hooks=hooks)], siteCatalog={"$ref": "https://example.org/s"})
    notes = " ".join(inspect(save(tmp_path / "w.yml", document)).notes)
    assert all(word in notes for word in ("JDBCRC", "example.org", "hooks"))


@pytest.mark.parametrize("start", ["", "--- ", "# by hand\n", "\ufeff"])
@pytest.mark.parametrize("width", [40, 10_000])
def test_flow_style_converts_as_block_style_does(tmp_path, start, width):
    flow = start + yaml.safe_dump(gather(), default_flow_style=True, width=width)
    for name, document in {"block": gather(), "flow": flow}.items():
        convert(save(tmp_path / f"{name}.yml", document), tmp_path / f"{name}.json")
    block, flow = (load(tmp_path / f"{name}.json")["workflow"] for name in ("block", "flow"))
    assert block == flow
