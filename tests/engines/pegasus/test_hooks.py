"""What the written workflow says to Pegasus alone: hooks in producers, and ties to the finish."""

import os
import shlex
import subprocess

import pytest

from tests.engines.pegasus.samples import gather, job, jobs_of, load, save, sites, tool, tools
from tests.engines.support import chain_of_streams, write_workflow
from wfxform.api.transform import transform
from wfxform.engines.pegasus import hooks
from wfxform.engines.pegasus.document import read_pegasus
from wfxform_wrapper.engines.kickstart import LEASE_VARIABLE, UNAIDED_VARIABLE
from wfxform_wrapper.engines.kickstart_metadata import OUTCOME_VARIABLE
from wfxform_wrapper.protocol import records
from wfxform_wrapper.protocol.spool import Spool

HOOKS = ("KICKSTART_SETUP", "KICKSTART_POSTJOB")
RELEASES = {f"all-release-{n}" for n in (1, 2, 3)}


def split(tmp_path, document, **options):
    source = save(tmp_path / "w.yml", document)
    return transform(source, tmp_path / "out.yml", split="cat", **options).path


def variables(output, job_id):
    return jobs_of(output)[job_id].get("profiles", {}).get("env", {})


def tied(output):
    by_edge = {edge["id"] for edge in load(output)["jobDependencies"] if "all" in edge["children"]}
    by_file = {use["lfn"] for use in jobs_of(output)["all"]["uses"] if use.get("optional")}
    assert by_file == {f"{job_id}.wfxform-tie" for job_id in by_edge}
    return by_edge


def with_first_producer(**profiles):
    document = gather()
    document["jobs"][0]["profiles"] = profiles
    return document


def test_only_the_start_comes_before_the_finish_and_the_model_sees_none_of_it(tmp_path):
    output = split(tmp_path, gather())
    assert tied(output) == {"all-start"}
    for name in {"all-start", *RELEASES}:
        [tie] = [use for use in jobs_of(output)[name]["uses"] if use["type"] == "output"]
        assert (tie["optional"], tie["stageOut"]) == (True, False)
    workflow = read_pegasus(output).workflow
    assert [use.name for use in workflow.tasks["all"].inputs] == ["a", "b", "c"]
    assert not any(
        workflow.tasks[n].outputs or workflow.children[n] for n in ("all-start", *RELEASES)
    )
    assert not any(task.environment for task in workflow.tasks.values())


@pytest.mark.parametrize("key", [None, "exitcode.successmsg", "exitcode.failuremsg"])
def test_a_finish_adds_nothing_to_a_record_that_pegasus_searches(tmp_path, key):
    document = gather()
    document["jobs"][-1]["profiles"] = {"pegasus": {key or "cores": "1"}}
    assert (OUTCOME_VARIABLE in variables(split(tmp_path, document), "all")) == (not key)


@pytest.mark.parametrize("name", ["a", 'it\'s, a; $(touch x) `b` "c" %41 é'])
def test_a_hook_releases_its_producers_file_whatever_the_name(tmp_path, name):
    output = split(tmp_path, gather([name, "b"]))
    for hook in HOOKS:
        subprocess.run(shlex.split(variables(output, "p0")[hook]), cwd=tmp_path, check=True)
    assert [*records.read(Spool(tmp_path / ".wfxform/all").release_record(0))] == [name]
    assert {path.name for path in tmp_path.iterdir()} == {"w.yml", "out.yml", ".wfxform"}


def test_a_hook_without_its_wrapper_succeeds_in_silence(tmp_path):
    output = split(tmp_path, gather(), wrapper="/nowhere/wfxform-wrap")
    for hook in HOOKS:
        done = subprocess.run(shlex.split(variables(output, "p0")[hook]), capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
@pytest.mark.parametrize("fault", ["kill -SEGV $$", "cat; echo x; exit 1", "exec sleep 60"])
def test_a_broken_wrapper_neither_fails_nor_holds_up_the_job_nor_touches_its_streams(
    tmp_path, monkeypatch, shell, fault
):
    monkeypatch.setattr(hooks, "_LIMIT_S", 1)
    wrapper = save(tmp_path / "broken", f"#!/bin/sh\n: >ran; ulimit -c 0; {fault}\n")
    wrapper.chmod(0o755)
    hook = variables(split(tmp_path, gather(), wrapper=wrapper), "p0")["KICKSTART_SETUP"]
    with save(tmp_path / "stdin", "the tool's").open() as stdin:
        done = subprocess.run(
            shlex.split(hook.replace("/bin/sh", shell)),
            stdin=stdin,
            cwd=tmp_path,
            env={**os.environ, "LC_ALL": "xx_XX.UTF-8"},
            capture_output=True,
            timeout=30,
        )
        assert stdin.read() == "the tool's"
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert (tmp_path / "ran").exists()


def test_a_hook_without_a_time_limit_is_no_variable_in_the_model_either(tmp_path):
    hook = "/bin/sh -c '/w kickstart done .wfxform/all,a >/dev/null 2>/dev/null; exit 0'"
    source = save(tmp_path / "w.yml", with_first_producer(env={"KICKSTART_POSTJOB": hook}))
    assert not read_pegasus(source).workflow.tasks["p0"].environment


def test_a_hook_never_displaces_one_that_the_producer_has_on_another_site(tmp_path):
    shared = {"pegasus": {"data.configuration": "sharedfs"}}
    catalog = sites(one=shared, two=shared | {"env": {"GRIDSTART_POSTJOB": "/bin/mine"}})
    assert not variables(split(tmp_path, gather(siteCatalog=catalog)), "p0")


@pytest.mark.parametrize("unread", ["transformation", "site"])
def test_a_producer_that_may_have_hooks_in_a_catalog_that_is_not_read_gets_none(tmp_path, unread):
    save(tmp_path / "pegasus.properties", f"pegasus.catalog.{unread} = org.example.Own")
    output = split(tmp_path, gather(transformationCatalog=tools(tool("cat", "/bin/cat"))))
    assert not variables(output, "p0")
    assert tied(output) == {"all-start", *RELEASES}


def test_a_zipapp_is_staged_for_the_hooks_and_is_no_input_in_the_model(tmp_path):
    output = split(tmp_path, gather(), wrapper="/here/w.pyz")
    [replica] = load(output)["replicaCatalog"]["replicas"]
    assert replica["pfns"] == [{"site": "local", "pfn": "/here/w.pyz"}]
    assert {"lfn": replica["lfn"], "type": "input"} in jobs_of(output)["p0"]["uses"]
    assert not read_pegasus(output).workflow.tasks["p0"].inputs


def test_a_producer_that_may_be_clustered_only_shows_life_so_release_jobs_stay(tmp_path):
    output = split(tmp_path, with_first_producer(pegasus={"clusters.size": 2}))
    assert tied(output) == {"all-start", *RELEASES}
    assert [*variables(output, "p0")] == [*variables(output, "p1")] == ["KICKSTART_SETUP"]
    assert variables(output, "all-start")[LEASE_VARIABLE] == "60"
    assert UNAIDED_VARIABLE not in variables(output, "all-start")


@pytest.mark.parametrize(
    "profiles",
    [
        {"env": {"GRIDSTART_POSTJOB": "/bin/mine"}},
        {"env": {"KICKSTART_SETUP": "/bin/mine"}},
        {"pegasus": {"gridstart": "NoGridStart"}},
        {"condor": {"universe": "docker"}},
        {"pegasus": {"exitcode.successmsg": "done"}},
        {"pegasus": {"exitcode.failuremsg": "null"}},
        {"dagman": {"POST.ARGUMENTS": "-s done"}},
    ],
)
@pytest.mark.parametrize(("runtime", "lease"), [({}, "300"), ({"runtime": 50}, "210")])
def test_a_producer_that_can_have_no_hook_is_left_alone_and_its_runtime_sets_the_lease(
    tmp_path, profiles, runtime, lease
):
    stated = profiles | {"pegasus": profiles.get("pegasus", {}) | runtime}
    output = split(tmp_path, with_first_producer(**stated))
    assert variables(output, "p0") == profiles.get("env", {})
    assert tied(output) == {"all-start", *RELEASES}
    assert variables(output, "all-start").get(LEASE_VARIABLE) == lease


def test_only_the_users_own_timeout_lets_a_start_wait_long_for_a_producer_without_hooks(tmp_path):
    slow = with_first_producer(pegasus={"gridstart": "NoGridStart", "runtime": 2000})
    result = transform(save(tmp_path / "w.yml", slow), tmp_path / "out.yml", split="all")
    assert variables(result.path, "all-start")[LEASE_VARIABLE] == "300"
    assert "--timeout allows more" in " ".join(result.notes)
    assert variables(split(tmp_path, slow, timeout_s=9000), "all-start")[LEASE_VARIABLE] == "6060"


def test_the_lease_allows_for_a_slow_engine(tmp_path):
    assert variables(split(tmp_path, gather(), latency_s=100), "all-start")[LEASE_VARIABLE] == "300"


def test_a_producer_of_more_files_than_a_hook_can_name_keeps_the_release_jobs(tmp_path):
    document, many = gather(), [f"f{number:0200}" for number in range(100)]
    document["jobs"][0]["uses"] += job("", outputs=many)["uses"]
    document["jobs"][-1]["uses"] += job("", inputs=many)["uses"]
    output = split(tmp_path, document)
    assert tied(output) == {"all-start", *RELEASES}
    assert len(variables(output, "p0")["KICKSTART_SETUP"]) < 1000


def test_a_start_never_takes_over_the_hooks_of_a_reducer_that_is_a_producer_too(tmp_path):
    document = gather()
    document["jobs"].append(job("last", "tail", ["whole", "a"], ["end"], ["whole", "a"]))
    first = transform(save(tmp_path / "w.yml", document), tmp_path / "1.yml", split="last").path
    second = transform(first, tmp_path / "2.yml", split="all").path
    assert set(HOOKS) <= variables(second, "all").keys()
    assert not set(HOOKS) & variables(second, "all-start").keys()


def test_the_head_of_a_chain_of_streams_shows_life_to_every_early_run(tmp_path):
    source = write_workflow(
        tmp_path,
        *chain_of_streams(),
        transformationCatalog=tools(tool("tr", "/bin/tr"), tool("grep", "/bin/grep")),
    )
    output = transform(source, tmp_path / "out.yml", stream=["b", "c"]).path
    begin, done = (variables(output, "a")[hook] for hook in HOOKS)
    assert "begin .wfxform/b,a .wfxform/c;" in begin
    assert "done .wfxform/b,a;" in done
