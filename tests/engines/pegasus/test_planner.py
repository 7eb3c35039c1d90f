"""Transformed workflows under the real planner and a real pool. Each run takes about a minute."""

import json
import shlex
from hashlib import sha256

import pytest
import yaml

from tests.cluster.support import started
from tests.engines.pegasus.planner import Project, needs_planner
from tests.engines.pegasus.samples import job, load, replicas, save, tool, tools
from tests.planner.shapes import profile
from wfxform.formats.profile import write_profile

pytestmark = [needs_planner, pytest.mark.timeout(900)]

WHOLE = {"whole": b"a\nb\nc\n"}
OWN = {"pa", "pb", "pc", "all"}


def script(project, name, body):
    path = save(project.folder / name, f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def gather(project, before=""):
    """Producers that first run `before`, and a `cat` whose output alone is staged out."""
    parts = "abc"
    jobs = [job(f"p{part}", "make", outputs=[part], arguments=[part]) for part in parts]
    for producer in jobs:
        producer["uses"][0] |= {"stageOut": False, "registerReplica": False}
    jobs.append(job("all", "cat", parts, ["whole"], parts, stdout="whole"))
    jobs[-1]["uses"][-1] |= {"stageOut": True, "registerReplica": False}
    make = script(project, "make", f'{before}\necho "$1" > "$1"')
    catalog = tools(tool("make", make, site="pool"), tool("cat", "/bin/cat", site="pool"))
    return {"pegasus": "5.0", "name": "gather", "transformationCatalog": catalog, "jobs": jobs}


def split(project, document, *options):
    save(project.folder / "workflow.yml", document)
    assert project.transform("--split", "cat", *options)["split"] == ["all"]


def assert_adopted(plan, outputs=WHOLE):
    assert plan.run() == 0
    assert plan.outputs() == outputs
    assert plan.adopted() == {"all"}, plan.outcomes


def test_montage_gives_the_same_outputs_and_its_early_runs_are_adopted(condor):
    project = Project(condor)
    condor.run("python", "-m", "wfxform_workflows.montage", "-o", ".", "--grid=2", "--pixels=100")
    document = load(project.folder / "workflow.yml")
    for entry in document["transformationCatalog"]["transformations"]:
        entry["sites"][0]["name"] = "pool"
    save(project.folder / "workflow.yml", document)
    project.transform("--split", "mAdd", "--split", "mConcatFit")
    original, transformed = project.plan("workflow.yml", name="plain"), project.plan("split.yml")
    condor.run("pegasus-run", original.submit)
    assert (transformed.run(), original.wait()) == (0, 0)
    assert set(original.outputs()) == {"corrections.tbl", "mosaic.fits", "mosaic.png"}
    assert transformed.outputs() == original.outputs()
    assert transformed.adopted() == {"mAdd", "mConcatFit"}, transformed.outcomes


def test_advice_on_a_submit_directory_leads_to_a_run_that_is_set_beside_it(condor):
    project = Project(condor)
    document = gather(project, before='[ "$1" != c ] || sleep 12')
    slow = script(project, "slow", 'for part; do cat "$part"; sleep 3; done')
    document["transformationCatalog"]["transformations"][1] = tool("cat", slow, site="pool")
    save(project.folder / "workflow.yml", document)
    write_profile(profile("cat", tool="slow"), project.folder / "profiles")
    assert project.plan("workflow.yml", name="plain").run() == 0
    advice = condor.wfxform_json("advise", "submit/plain", "--profiles", "profiles")
    assert advice["split"] == ["all"]
    changed = json.loads(condor.run(*shlex.split(advice["next_command"]), "--json").stdout)
    assert changed["predicted"]["gain"] == advice["gain"]
    assert_adopted(project.plan("early.yml"))
    compared = condor.wfxform_json("report", "submit/plain", "submit/run", "-o", "runs.html")
    assert [run["adopted"] for run in compared["runs"]] == [[], ["cat_all"]]
    assert any("Predicted saving" in note for note in compared["notes"])
    learned = condor.wfxform_json("advise", "submit/run", "--profiles", "profiles")
    assert learned["original_s"] == advice["original_s"]
    assert any("is averaged with the simulated gain" in note for note in learned["notes"])


def test_three_jobs_stream_at_once(condor):
    project = Project(condor)
    # The first ends only when its first line has come through both early runs.
    seen = "seq 2000 >> a; grep -qs ONE .wfxform/last/run.0/stdout"
    write = f"echo one > a; n=0; until {seen}; do [ $((n+=1)) != 900 ] || exit 1; sleep 0.1; done"
    jobs = [
        job("first", "write", outputs=["a"]),
        job("middle", "upper", ["a"], ["b"], ["a-z", "A-Z"], stdin="a", stdout="b"),
        job("last", "words", ["b"], ["c"], ["b"], stdout="c"),
    ]
    for each in jobs:
        each["uses"][-1] |= {"stageOut": each["id"] == "last", "registerReplica": False}
    catalog = tools(
        tool("write", script(project, "write", f"{write}; echo two >> a"), site="pool"),
        tool("upper", "/usr/bin/tr", site="pool"),
        tool("words", script(project, "words", "grep --line-buffered '[A-Z]' $1"), site="pool"),
    )
    document = {"pegasus": "5.0", "name": "chain", "transformationCatalog": catalog, "jobs": jobs}
    save(project.folder / "workflow.yml", document)
    options = [f"--{flag}={name}" for flag in ("split", "stream") for name in ("upper", "words")]
    assert project.transform(*options)["split"] == ["middle", "last"]
    plan = project.plan("split.yml")
    assert plan.run() == 0
    assert plan.outputs() == {"c": b"ONE\nTWO\n"}
    assert plan.adopted() == {"middle", "last"}, plan.outcomes


def test_cleanup_spares_what_a_quick_sibling_read_and_kickstart_checksums_the_adopted(condor):
    project = Project(condor)
    document = gather(project, before='[ "$1" = a ] || sleep 10')
    document["jobs"].append(job("quick", "make", inputs=["a"], arguments=["/dev/null"]))
    split(project, document)
    plan = project.plan("split.yml", "--cleanup", "inplace")
    assert any('/a"' in path.read_text() for path in plan.submit.rglob("clean_up_*.in"))
    assert_adopted(plan)
    assert not plan.work.exists()
    [record] = plan.records("all")
    assert record["files"]["whole"]["sha256"] == sha256(WHOLE["whole"]).hexdigest()


def test_the_staged_zipapp_adopts_after_reused_clustered_and_retried_producers(condor):
    project = Project(condor, **{"dagman.retry": 1})
    condor.run("wfxform", "zipapp", "-o", "wrap.pyz")
    once = f'[ "$1" = c ] && mkdir {project.folder}/failed && echo partial > c && exit 1'
    document = gather(project, before=once)
    for producer in document["jobs"][:-1]:
        producer["profiles"] = {"pegasus": {"clusters.size": 2}}
    # So many inputs that, named on the command line, they would undo the quoting.
    more = {f"{number:0200}": str(project.folder / "make") for number in range(25)}
    document["jobs"][-1]["uses"] += [{"lfn": name, "type": "input"} for name in more]
    document["jobs"][-1]["arguments"] = ["'two words'"]
    join = script(project, "join", 'cat a b c; echo "$1"')
    document["transformationCatalog"]["transformations"][1] = tool("cat", join, site="pool")
    document["replicaCatalog"] = replicas(b=str(save(project.folder / "b", "kept\n")), **more)
    split(project, document, "--wrapper", "./wrap.pyz")
    plan = project.plan("split.yml", "--cluster", "horizontal", "--cleanup", "none")
    assert_adopted(plan, {"whole": b"a\nkept\nc\ntwo words\n"})
    assert len(list(plan.submit.rglob("merge_*.out.*"))) == 2
    assert plan.records("all")[0]["mainjob"]["executable"]["file_name"].startswith(str(plan.work))


def test_a_staged_tool_with_a_long_list_of_inputs_is_adopted(condor):
    project = Project(condor)
    condor.run("wfxform", "zipapp", "-o", "wrap.pyz")
    document = gather(project)
    catalog = document["transformationCatalog"]["transformations"]
    catalog[1] = tool("cat", script(project, "join", 'cat "$@"'), "stageable")
    more = [f"f{number:0200}" for number in range(170)]
    document["jobs"][0]["uses"] += [
        {"lfn": name, "type": "output", "stageOut": False, "registerReplica": False}
        for name in more
    ]
    document["jobs"][-1]["uses"] += [{"lfn": name, "type": "input"} for name in more]
    document["jobs"][-1]["arguments"] += more[:25]  # Past what kickstart takes on its command line.
    script(project, "make", f'[ "$1" != a ] || touch {" ".join(more)}; echo "$1" > "$1"')
    split(project, document, "--wrapper", "./wrap.pyz")
    assert list(project.folder.glob("wfxform-*.args"))
    assert_adopted(project.plan("split.yml", "--cleanup", "none"))


def test_hooks_release_after_reuse_a_retry_and_a_run_that_outlasts_the_lease(condor):
    project = Project(condor, **{"dagman.retry": 1})
    condor.run("wfxform", "zipapp", "-o", "wrap.pyz")
    once = f'[ "$1" = c ] && mkdir {project.folder}/failed && echo partial > c && exit 1'
    document = gather(project, before=f'{once}\n[ "$1" != a ] || {{ echo partial > a; sleep 70; }}')
    document["replicaCatalog"] = replicas(b=str(save(project.folder / "b", "kept\n")))
    split(project, document, "--wrapper", "./wrap.pyz")
    plan = project.plan("split.yml")
    assert plan.compute_jobs() == {"pa", "pc", "all", "all-start"}
    assert not plan.parents("cat-start_all-start") & {"make_pa", "make_pc"}
    assert_adopted(plan, {"whole": b"a\nkept\nc\n"})


def test_hooks_leave_a_producers_streams_alone_even_when_kickstart_traces_it(condor):
    project = Project(condor)
    document = gather(project)
    script(project, "make", 'cat; echo "$1"')
    document["replicaCatalog"] = replicas(seed=str(save(project.folder / "seed", "-")))
    for producer in document["jobs"][:-1]:
        producer |= {"stdin": "seed", "stdout": producer["arguments"][0]}
        producer["uses"].append({"lfn": "seed", "type": "input"})
    document["jobs"][0]["profiles"] = {"pegasus": {"gridstart.arguments": "-t"}}
    document["jobs"][1]["profiles"] = {"pegasus": {"gridstart.arguments": "-Z"}}
    split(project, document)
    assert_adopted(project.plan("split.yml", "--cleanup", "none"), {"whole": b"-a\n-b\n-c\n"})


def test_a_producer_that_exits_zero_without_its_success_message_is_still_retried(condor):
    project = Project(condor, **{"dagman.retry": 1})
    once = f'[ "$1" = c ] && mkdir {project.folder}/failed && echo partial > c && exit 0'
    document = gather(project, before=f"{once}\necho done")
    document["jobs"][2]["profiles"] = {"pegasus": {"exitcode.successmsg": "done"}}
    split(project, document)
    plan = project.plan("split.yml", "--cleanup", "none")
    assert_adopted(plan)
    assert len(plan.records("pc")) == 2


def test_a_file_released_by_an_attempt_that_pegasus_then_fails_reaches_no_output(condor):
    project = Project(condor, **{"dagman.retry": 1})
    document = gather(project, before='[ "$1" = a ] && [ ! -e seen ] && echo partial > a && exit')
    check = script(project, "check", "[ -e seen ] || { : >seen; sleep 5; exit 1; }")
    document["jobs"][0]["profiles"] = {"env": {"KICKSTART_CLEANUP": check}}
    split(project, document)
    plan = project.plan("split.yml", "--force", "--cleanup", "none")
    assert "all-release-1" in plan.compute_jobs()
    assert plan.parents("cat_all") <= {"make_pa", "make_pb", "make_pc", "cat-start_all-start"}
    assert plan.run() == 0
    assert [("postjob" in record) for record in plan.records("pa")] == [True, True]
    assert plan.outputs() == WHOLE
    assert not plan.adopted()


def test_a_start_in_the_only_slot_gives_way_to_its_producers():
    with started("condor", slots=(1,)) as pool:
        project = Project(pool)
        document = gather(project)
        # The start takes the slot while the first input's producer is kept waiting.
        began = f"{project.folder}/scratch/run/.wfxform/all/lease.0"
        hold = script(project, "hold", f"for _ in $(seq 200); do [ -e {began} ] || sleep 1; done")
        document["jobs"][0]["profiles"] = {"dagman": {"PRE": hold}}
        split(project, document)
        plan = project.plan("split.yml", "--cleanup", "none")
        assert plan.run() == 0
        assert plan.outputs() == WHOLE
        assert "no producer ran for 60 s" in plan.outcomes["all"]


@pytest.mark.parametrize("failure", ["exit 1", "kill -9 $PPID $$"])
def test_a_failed_workflow_ends_within_the_lease_and_its_rescue_completes_it(condor, failure):
    project = Project(condor)
    broken = f'[ "$1" != b ] || [ -e {project.folder}/mended ] || {{ echo half > b; {failure}; }}'
    split(project, gather(project, before=broken))
    plan = project.plan("split.yml")
    assert plan.run() == 1
    assert "no producer ran for 60 s" in plan.records("all-start")[0]["files"]["stderr"]["data"]
    assert not (plan.work / "whole").exists()
    (project.folder / "mended").touch()
    assert plan.run() == 0
    assert plan.outputs() == WHOLE
    assert [len(plan.records(name)) for name in ("pa", "all")] == [1, 1]


def test_a_failed_producer_without_hooks_ends_the_workflow_within_minutes(condor):
    project = Project(condor)
    document = gather(project, before='[ "$1" != b ] || exit 1')
    document["jobs"][1]["profiles"] = {"pegasus": {"exitcode.failuremsg": "wrong"}}
    split(project, document)
    plan = project.plan("split.yml")
    assert plan.run() == 1
    assert "no producer ran for 300 s" in plan.records("all-start")[0]["files"]["stderr"]["data"]


def test_older_catalogs_and_every_source_of_properties_mean_the_same_to_both(condor):
    project, folder = Project(condor), condor.directory
    document = gather(project)
    del document["transformationCatalog"]
    document["jobs"][-1]["uses"].append({"lfn": "d", "type": "input"})
    join = script(project, "join", 'cat "$@" d; echo "$GREETING $TOOL"')
    entry = 'tr {} {{ profile env "TOOL" "tc" site pool {{ pfn "{}" os "LINUX" }} }}\n'
    save(folder / "tc.txt", entry.format("make", folder / "make") + entry.format("cat", join))
    save(folder / "rc.txt", f'd file://{save(folder / "seed", "d")} site="local"\n')
    project.save_sites_as_xml()
    stated = (folder / "pegasus.properties").read_text().replace("sharedfs", "condorio")
    save(folder / "own.conf", f"{stated}env.GREETING:\\u0068el\\\n   lo\n")
    save(folder / "pegasus.properties", "env.GREETING = not this")
    save(folder / "sub/w.yml", f"# by hand\n{yaml.safe_dump(document)}# end\n")
    shared = ["env", "_PEGASUS__DATA__CONFIGURATION=sharedfs"]
    ours = ["--conf=own.conf", "--split=cat", "-o", "sub/split.yml"]
    condor.run(*shared, "wfxform", "transform", "sub/w.yml", *ours)
    condor.run(*shared, "wfxform", "run", "sub/split.yml", "--conf=own.conf", "--dir=ours")
    plan = project.plan("sub/split.yml", "--conf", "own.conf", behind=shared)
    assert_adopted(plan, {"whole": b"a\nb\nc\ndhello tc\n"})
    assert (folder / "ours/output/whole").read_bytes() == plan.outputs()["whole"]


def test_killed_added_jobs_do_not_fail_the_workflow(condor):
    project = Project(condor)
    dying = '[ "$1" = finish ] || kill -9 $$; exec /run/cluster/python/bin/wfxform-wrap "$@"'
    split(project, gather(project), "--wrapper", script(project, "dying", dying))
    plan = project.plan("split.yml")
    assert plan.run() == 0
    assert plan.outputs() == WHOLE
    assert plan.records("all-start")[0]["mainjob"]["status"]["signalled_signal"] == 9


@pytest.mark.parametrize("scope", ["full", "partial"])
def test_reuse_of_the_result_prunes_the_added_jobs_and_the_producers(condor, scope):
    project = Project(condor, **{"pegasus.data.reuse.scope": scope})
    document = gather(project)
    document["jobs"][-1]["profiles"] = {"pegasus": {"enable_for_data_reuse": "true"}}
    document["jobs"].append(job("after", "make", inputs=["whole"], arguments=["/dev/null"]))
    split(project, document)
    assert project.plan("split.yml").compute_jobs() == {*OWN, "after", "all-start"}
    save(project.folder / "kept" / "whole", "a\nb\nc\n")
    assert project.plan("split.yml", "--input-dir", "kept", name="next").compute_jobs() == {"after"}


def test_without_data_reuse_the_finish_waits_for_no_added_job(condor):
    project = Project(condor, **{"pegasus.data.reuse.scope": "none"})
    split(project, gather(project, before="sleep 5"))
    plan = project.plan("split.yml")
    assert plan.parents("cat_all") == {"make_pa", "make_pb", "make_pc"}
    assert_adopted(plan)


def test_a_workflow_clustered_into_one_job_does_not_wait_for_itself(condor):
    project = Project(condor)
    split(project, gather(project))
    plan = project.plan("split.yml", "--cluster", "whole")
    assert "--no-invocations" not in plan.dag.read_text()
    assert plan.run() == 0
    assert plan.outputs() == WHOLE
    [output] = plan.submit.rglob("merge_*.out.*")
    assert "steps aside: Pegasus clustered this job" in output.read_text()


def test_a_workflow_planned_without_the_shared_filesystem_that_it_stated_still_ends_right(condor):
    project = Project(condor)
    split(project, gather(project))
    properties = project.folder / "pegasus.properties"
    properties.write_text(properties.read_text().replace("sharedfs", "condorio"))
    plan = project.plan("split.yml")
    assert plan.run() == 0
    assert plan.outputs() == WHOLE
    [output] = plan.submit.rglob("*all-start.out.*")
    assert "a directory of its own" in output.read_text()


@pytest.mark.parametrize("obstacle", ["shared filesystem", "container", "cluster"])
def test_what_cannot_be_split_is_kept_with_the_reason_and_still_plans(condor, obstacle):
    stated = "sharedfs" if obstacle != "shared filesystem" else "condorio"
    project = Project(condor, **{"pegasus.data.configuration": stated})
    document = gather(project)
    catalog = document["transformationCatalog"]
    if obstacle == "container":
        image = f"file://{save(project.folder / 'box.sif', '')}"
        catalog["containers"] = [
            {"name": "box", "type": "singularity", "image": image, "image.site": "local"}
        ]
        catalog["transformations"][1]["sites"][0]["container"] = "box"
    if obstacle == "cluster":
        document["jobs"][-1]["profiles"] = {"pegasus": {"label": "one"}}
    save(project.folder / "workflow.yml", document)
    result = project.transform("--split", "cat")
    assert result["split"] == []
    assert obstacle in result["kept"][0]["reason"]
    assert project.plan("split.yml").compute_jobs() == OWN
