"""Labels and Online Tarema on real HTCondor and Slurm daemons.

The fast worker is the middle one, which neither engine would choose by itself. Tasks here sleep
according to their host; benchmarks/labels_cluster.py uses workers with real CPU limits.
"""

import json

import pytest

from tests.cluster.support import eventually
from tests.engines.label_samples import labels_for
from tests.engines.pegasus.planner import Project, needs_planner
from tests.engines.pegasus.samples import load
from tests.engines.support import job, write_workflow
from tests.support import require
from wfxform.engines.runs.directory import RunDirectory
from wfxform.formats.labels import read_benchmarks, render_benchmarks, render_labels
from wfxform.formats.trace import read_trace
from wfxform.model.labels import NodeBenchmark

pytestmark = pytest.mark.timeout(300)

LABELS = labels_for(["worker2"], ["worker1", "worker3"], heavy=2)

# Waits until the client has steered two waiting jobs, however slow this machine is.
STEERED = (
    "n=0; until grep -qs worker2 ../.wfxform-run/submission/engine/*.sub || "
    '{ [ "$SLURM_JOB_ID" ] && [ $(squeue -t PD -ho %x | grep -c "1,.*3") -ge 2 ]; }; do '
    "sleep 0.2; [ $((n+=1)) != 300 ] || exit 1; done"
)


def task(task_id, name, script="true", after=(), **fields):
    return job(
        task_id, name, "-c", f"{script}; : >{task_id}", reads=after, keeps=[task_id], **fields
    )


def write(cluster, *jobs, site="local"):
    sites = [{"name": site, "pfn": "/bin/sh", "type": "installed"}]
    tools = {"transformations": [{"name": name, "sites": sites} for name in ("heavy", "other")]}
    (cluster.directory / "labels.yml").write_bytes(render_labels(LABELS))
    write_workflow(cluster.directory, *jobs, transformationCatalog=tools)


def on(cluster):
    return "--on=slurm" if cluster.engine == "slurm" else "--on=dagman"


def placed(cluster, *words, directory="run"):
    cluster.wfxform_json("run", *words, "--dir", directory, on(cluster))
    return {span.task: span.machine for span in read_trace(cluster.directory / directory).spans}


def test_benchmark_measures_every_node_through_the_engine(mini_cluster):
    said = mini_cluster.wfxform_json("benchmark", on(mini_cluster), "--seconds=0.02", "-o", "n.yml")
    assert {node["name"]: node["cores"] for node in said["nodes"]} == mini_cluster.slots
    assert [path.name for path in mini_cluster.directory.iterdir()] == ["n.yml"]


def test_on_an_unlabelled_cluster_names_steer_and_a_full_node_holds_nothing_up(mini_cluster):
    # worker2 has three slots, and these four end only once all have begun.
    meet = (
        "mktemp begunXXXX; n=0; until [ $(ls begun* | wc -l) = 4 ]; do "
        "sleep 0.1; [ $((n+=1)) != 600 ] || exit 1; done"
    )
    write(
        mini_cluster,
        task("gate", "other", STEERED),
        task("first", "heavy", after=["gate"]),
        task("too-wide", "heavy", after=["gate"], profiles={"pegasus": {"cores": 5}}),
        *(task(f"crowd{n}", "heavy", meet, after=["first"]) for n in range(4)),
    )
    mini_cluster.run("wfxform", "transform", "workflow.yml", "-o", "l.yml", "--labels=labels.yml")
    assert placed(mini_cluster, "l.yml")["first"] == "worker2"


@pytest.fixture
def features(mini_cluster):
    """On Slurm: the labels, and a feature of the site's that only worker3 has."""

    def give(*each):
        for node, own in zip(mini_cluster.slots, each, strict=True):
            words = (f"NodeName={node}", f"AvailableFeatures={own}", f"ActiveFeatures={own}")
            if mini_cluster.engine == "slurm":
                mini_cluster.run("scontrol", "update", *words, root=True)

    give("a,wfxform_g2", "b,wfxform_g1", "a,c,wfxform_g2")
    yield
    give("", "", "")


@pytest.mark.parametrize("mini_cluster", ["slurm"], indirect=True)
def test_slurm_prefers_a_feature_and_keeps_the_sites_constraint(mini_cluster, features):
    wide = task("wide", "heavy", profiles={"pegasus": {"cores": 5}})
    write(mini_cluster, task("t", "heavy"), wide)
    words = ("workflow.yml", "--labels=labels.yml", "--site-option")
    assert placed(mini_cluster, *words, "constraint=a|b") == {"t": "worker2", "wide": "worker3"}
    assert placed(mini_cluster, *words, "constraint=c", directory="again")["t"] == "worker3"


def test_online_tarema_learns_the_fast_node_and_steers_the_jobs_still_waiting(mini_cluster):
    by_host = "if [ $(hostname) = worker2 ]; then sleep 1; else sleep 4; fi"
    wave = [f"wave{n}" for n in range(12)]
    write(
        mini_cluster,
        *(task(name, "heavy", by_host) for name in wave),
        task("gate", "other", STEERED, after=wave),
        task("late1", "heavy", after=["gate"]),
        task("late2", "heavy", after=["late1"]),
    )
    machines = placed(mini_cluster, "workflow.yml", "--strategy=online-tarema", "--no-benchmark")
    assert [machines["late1"], machines["late2"]] == ["worker2", "worker2"]
    said = mini_cluster.wfxform_json("label", "-o", "labels", "--history", "run")
    assert said["groups"][0]["nodes"] == ["worker2"]


def test_predictive_gives_the_fast_node_to_the_critical_path_from_the_first_job_on(mini_cluster):
    def taking(task_id, runtime_s, after=()):
        return task(task_id, "other", after=after, profiles={"pegasus": {"runtime": runtime_s}})

    # All are of one type, and the one with slack is the heavier, so no label could do this.
    write(mini_cluster, taking("bulky", 12), taking("link", 9), taking("end", 900, ["link"]))
    speeds = {"worker1": 1, "worker2": 4, "worker3": 1}
    nodes = [
        NodeBenchmark(name, slots, {"builtin": {"cpu_events_per_s": speeds[name]}})
        for name, slots in mini_cluster.slots.items()
    ]
    (mini_cluster.directory / "n.yml").write_bytes(render_benchmarks(nodes))
    machines = placed(mini_cluster, "workflow.yml", "--strategy=predictive", "--nodes=n.yml")
    assert machines["link"] == machines["end"] == "worker2" != machines["bulky"]


@pytest.mark.parametrize("mini_cluster", ["slurm"], indirect=True)
def test_a_strategy_measures_the_nodes_first_and_only_once(mini_cluster):
    write(mini_cluster, task("t", "heavy"))
    words = ("wfxform", "run", "workflow.yml", "--dir=run", "--on=slurm", "--strategy=predictive")
    assert "Measuring 3 nodes" in mini_cluster.run(*words).stderr
    measured = read_benchmarks([RunDirectory(mini_cluster.directory / "run").benchmarks])
    assert {node.name for node in measured} == mini_cluster.slots.keys()
    assert "Measuring" not in mini_cluster.run(*words).stderr


def test_online_tarema_lets_the_type_with_the_fewest_finished_go_first(mini_cluster):
    def until(file):
        return f"n=0; until [ -e {file} ]; do sleep 0.1; [ $((n+=1)) != 1200 ] || exit 1; done"

    # Only one worker has room for a wide task. `hold` keeps it until the queue has been edited.
    wide, edited = {"profiles": {"pegasus": {"cores": 8}}}, mini_cluster.directory / "edited"
    write(
        mini_cluster,
        task("hold", "heavy", f": >held; {until(edited)}", **wide),
        task("first", "heavy", until("held")),
        task("again", "heavy", after=["first"], **wide),
        task("new", "other", after=["first"], **wide),
    )
    ask, moved = ("squeue", "-t", "PD", "-ho", "%y"), "1"
    if mini_cluster.engine == "condor":
        ask, moved = ("condor_q", "-constraint", "JobStatus == 1", "-af", "PostJobPrio1"), "-1"

    def both_wait_and_one_is_moved():
        waiting = mini_cluster.run(*ask).stdout.split()
        return len(waiting) > 1 and moved in waiting

    words = ("run", "workflow.yml", "--dir=run", on(mini_cluster), "--strategy=online-tarema")
    words += ("--no-benchmark",)
    with (
        (mini_cluster.directory / "said").open("w") as said,
        mini_cluster.popen("wfxform", *words, stderr=said) as client,
    ):
        try:
            # While `hold` still waits, it may be moved too.
            eventually(lambda: any(mini_cluster.directory.glob("run/*/held")), "hold's start")
            eventually(both_wait_and_one_is_moved, "an edit")
        finally:
            edited.touch()
        assert client.wait(120) == 0
    assert "BadConstraints" not in (mini_cluster.directory / "said").read_text()
    began = {span.task: span.start_s for span in read_trace(mini_cluster.directory / "run").spans}
    assert began["new"] < began["again"]


@needs_planner
def test_the_planner_joins_the_label_to_the_sites_requirement(condor):
    project = Project(condor)
    sites = load(project.folder / "sites.yml")
    sites["sites"][1]["profiles"]["condor"]["requirements"] = "Cpus >= 1"
    (project.folder / "sites.yml").write_text(json.dumps(sites))
    write(condor, job("t", "heavy", "-c", "true"), site="pool")
    project.transform("--labels=labels.yml", "--hosts", "--require")
    plan = project.plan("split.yml")
    [submit_file] = plan.submit.rglob("heavy_t.sub")
    assert "(Cpus >= 1) && MY.WfxformFits" in submit_file.read_text()
    assert plan.run() == 0
    assert plan.records("t")[0]["machine"]["uname_nodename"] == "worker2"


def test_nextflow_submits_with_the_label_and_the_sites_options(mini_cluster, features):
    require("nextflow")
    folder, engine = mini_cluster.directory, mini_cluster.engine
    site = {"slurm": "--comment=lab", "condor": "+Lab = 1"}[engine]
    (folder / "nextflow.config").write_text(
        f"process {{ executor = '{engine}'; clusterOptions = '{site}' }}\n"
        "executor.pollInterval = '200ms'\n"
    )
    (folder / "main.nf").write_text(
        "process HEAVY {\n output: stdout\n script: '/bin/hostname'\n}\n"
        "process WIDE {\n cpus 5\n input: val host\n script: 'true'\n}\n"
        # One after the other, or HTCondor may give HEAVY what WIDE leaves of its machine.
        "workflow INNER { HEAVY() | view { host -> 'ran on ' + host } | WIDE }\n"
        "workflow { INNER() }\n"
    )
    runs = ((1, 9001), (2, 3001), (3, 9001))
    rows = [f"INNER:{name},worker{n},{ms}\n" for name in ("HEAVY", "WIDE") for n, ms in runs]
    (folder / "trace.csv").write_text("process,hostname,realtime\n" + "".join(rows * 3))
    words = ("label", "-o", "labels", "--history=trace.csv")
    mini_cluster.wfxform_json(*words, *["--hosts"] * (engine == "condor"))
    config = f"labels/nextflow-{engine}.config"
    assert "ran on worker2" in mini_cluster.run("nextflow", "run", "main.nf", "-c", config).stdout
    submitted = ".command.run" if engine == "slurm" else ".command.condor"
    assert site in next(folder.glob(f"work/*/*/{submitted}")).read_text()
