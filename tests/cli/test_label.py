"""`benchmark`, `label` and the simulator's options for unequal nodes."""

import json
import os

import pytest
from click.testing import CliRunner

from tests.engines.support import job, write_workflow
from tests.support import require, wfxform_json
from wfxform.api.benchmark import benchmark
from wfxform.cli.main import main
from wfxform.formats.labels import read_benchmarks, read_labels
from wfxform.labels.scores import MEASURES

NODES = """version: 1
nodes:
- {name: old, cores: 4, scores: {builtin: {cpu_events_per_s: 100}}}
- {name: new, cores: 4, scores: {builtin: {cpu_events_per_s: 300}}}
"""
TRACE = """name\tstatus\thostname\trealtime\t%cpu
ALIGN (1)\tCOMPLETED\told\t1m 30s\t390.5%
ALIGN (2)\tCOMPLETED\tnew\t30s\t392%
ALIGN (3)\tCOMPLETED\tnew\t31s\t392%
ALIGN (4)\tCOMPLETED\told\t1m 31s\t392%
COUNT (1)\tCOMPLETED\told\t6s\t80%
COUNT (2)\tCOMPLETED\tnew\t2s\t-
COUNT (3)\tFAILED\tnew\t9h\t100%
COUNT (4)\tCOMPLETED\tnew\t0ms\t-
CRASH\tFAILED\tnew\t1s\t100%
"""


@pytest.fixture
def call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("wfxform.engines.slurm.labels.slurm_features", lambda: None)
    (tmp_path / "nodes.yml").write_text(NODES)
    (tmp_path / "trace.txt").write_text(TRACE)

    def call(words, status=0):
        done = CliRunner().invoke(main, words.split(), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return json.loads(done.stdout) if "--json" in words else done.output

    return call


def test_benchmark_uses_the_real_tools_and_leaves_only_its_file(tmp_path):
    require("sysbench", "fio")
    path = tmp_path / "nodes.yml"
    wfxform_json("benchmark", "-o", path, "--scratch", tmp_path, "--seconds", 0.05, "--name", "n")
    [node] = read_benchmarks([path])
    every = {measure for own in MEASURES.values() for measure in own}
    assert set(node.scores["builtin"]) == {*node.scores["sysbench"], *node.scores["fio"]} == every
    assert os.listdir(tmp_path) == ["nodes.yml"]


def test_benchmark_needs_neither_tool(tmp_path, monkeypatch):
    (tmp_path / "fio").write_text("#!/bin/sh\necho broken\n")
    (tmp_path / "fio").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    result = benchmark(seconds=0.01, name="n")
    assert list(result.nodes[0].scores) == ["builtin"]
    assert "fio failed" in result.notes[0]


@pytest.mark.parametrize("nodes", ["--nodes nodes.yml", ""])
def test_the_heavy_process_prefers_the_fast_node_benchmarked_or_learned(call, tmp_path, nodes):
    said = call(f"label -o out --history trace.txt {nodes} --json")
    assert [group["nodes"] for group in said["groups"]] == [["new"], ["old"]]
    assert said["prefers"] == {"ALIGN": ["g1", "g2"], "COUNT": ["g2", "g1"]}
    assert read_labels(tmp_path / "out").tasks == said["tasks"]
    assert "NodeName=new Features=wfxform_g1" in (tmp_path / "out/nodes-slurm.txt").read_text()
    assert "ALIGN" in call(f"label -o out --history trace.txt {nodes}")


def test_the_config_beside_the_pipeline_keeps_its_account_and_feature(call, tmp_path):
    (tmp_path / "nextflow.config").write_text("process.clusterOptions = '-A lab -C avx2'\n")
    call("label -o out --history trace.txt --nodes nodes.yml")
    once = {path: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert (
        "'-A lab -C avx2 --prefer=avx2&wfxform_g1'" in once[tmp_path / "out/nextflow-slurm.config"]
    )
    assert "-A lab" not in once[tmp_path / "out/nextflow-condor.config"]
    call("label -o out --history trace.txt --nodes nodes.yml")
    assert once == {path: path.read_text() for path in (tmp_path / "out").iterdir()}


@pytest.mark.parametrize(
    ("rows", "note"),
    [("A,n1,0", "alike"), ("A,n1,5000\nB,n2,9000", "Too few task types")],
)
def test_too_little_data_steers_nothing_and_says_so(call, tmp_path, rows, note):
    (tmp_path / "t.csv").write_text(f"process,hostname,realtime\n{rows}\n")
    said = call("label -o out --history t.csv --json")
    assert note in said["notes"][0]
    assert not any(said["prefers"].values())


def test_profiles_and_runs_of_our_own_give_labels(call, tmp_path):
    busy = "i=0; while [ $((i+=1)) -lt 50000 ]; do :; done; sleep 0.3"
    write_workflow(tmp_path, job("a", "sh", "-c", busy), job("b", "true"))
    call("profile workflow.yml -o profiles --dir run")
    assert call("label -o out --nodes nodes.yml --history run --json")["prefers"]["sh"][0] == "g1"
    tasks = call("label -o out --nodes nodes.yml --history profiles --json")["tasks"]
    assert {name: set(label) for name, label in tasks.items()} == {
        name: {"cpu", "memory", "io"} for name in ("sh", "true")
    }


@pytest.mark.parametrize(
    ("content", "words", "problem"),
    [
        ("process,realtime\nA,1000\n", "label -o out --history x", "which nodes there are"),
        ("name,duration\nA,1s\n", "label -o out --history x", "realtime"),
        ("process,hostname,realtime\nA,$(x),1\n", "label -o out --history x", "no host name"),
        (NODES.replace("100", ".nan"), "label -o out --nodes x", "x:3"),
        (NODES.replace("old", "'a;b'"), "label -o out --nodes x", "x:3"),
        (NODES.replace("old", "new"), "label -o out --nodes x", "twice"),
        (NODES.replace("version: 1", "version: 2"), "label -o out --nodes x", "Upgrade"),
        ('{"version": 2, "observations": []}', "label -o out --history x", "Upgrade"),
        (NODES, "transform w.yml -o out --labels x", "wfxform label"),
        ("", "transform w.yml -o out --require", "--labels"),
        ("", "run w.yml --dir out --strategy online-tarema", "--on"),
        (NODES, "run w.yml --dir out --strategy predictive --nodes x", "--on"),
        ("", "benchmark -o out --seconds nan", "--seconds"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(call, tmp_path, content, words, problem):
    (tmp_path / "x").write_text(content)
    [line] = call(words, status=2).splitlines()
    assert problem in line
    assert not (tmp_path / "out").exists()


def test_what_a_simulated_run_learned_makes_the_next_one_faster(call, tmp_path):
    runtime = {"profiles": {"pegasus": {"runtime": 10}}}
    links = (job(f"t{n}", "t", reads=[f"f{n - 1}"], writes=[f"f{n}"], **runtime) for n in range(20))
    write_workflow(tmp_path, *links)
    (tmp_path / "c.yml").write_text("machines: [{name: a}, {name: b, cpu_speed: 4}]")
    words = "simulate dag workflow.yml --cluster c.yml --strategy Online-Tarema-Strict --json"
    [first] = call(f"{words} --save-learned learned.json")["results"]
    [second] = call(f"{words} --history learned.json")["results"]
    assert first["makespan_s"] > second["makespan_s"] == pytest.approx(50)
    call(f"{words} --save-learned c.yml", status=2)
    assert "no machine of the simulated" in call(f"{words} --nodes nodes.yml", status=2)["error"]


@pytest.mark.parametrize(
    ("site", "engine", "line"),
    [
        ("-A lab --constraint=avx2", "slurm", "#SBATCH --prefer=avx2&wfxform_g1"),
        ("Rank = Memory", "condor", "rank = ifThenElse(isUndefined(Memory), 0, Memory) + MY."),
    ],
)
def test_lines_for_hand_written_jobs_keep_the_sites_options(call, tmp_path, site, engine, line):
    (tmp_path / "nextflow.config").write_text(f"process.clusterOptions = '{site}'\n")
    call("label -o out --history trace.txt --nodes nodes.yml")
    assert line in (tmp_path / f"out/jobs-{engine}.txt").read_text()


def test_history_that_is_cut_short_or_of_another_workflow_is_noted(call, tmp_path):
    (tmp_path / "trace.txt").write_text(f"{TRACE}MERGE (1)\tCOMP")
    said = call("label -o out --history trace.txt --nodes nodes.yml --json")
    assert "Skipped in trace.txt, short row: 1" in said["notes"]
    (tmp_path / "w.xml").write_text('<adag name="w"><job id="a" name="other" runtime="1"/></adag>')
    said = call("simulate dag w.xml --machines 2 --strategy tarema --history trace.txt --json")
    assert any("none of this workflow's task types" in note for note in said["notes"])


def test_inspect_takes_the_files_about_nodes(call, tmp_path):
    call("label -o out --history trace.txt --nodes nodes.yml")
    (tmp_path / "cluster.yml").write_text("machines: [{name: a, cores: 2}]\n")
    (tmp_path / "w.xml").write_text('<adag name="w"><job id="a" name="cut" runtime="1"/></adag>')
    call("simulate dag w.xml --cluster cluster.yml --strategy tarema --save-learned learned")
    found = (
        call(f"inspect {f} --json") for f in "nodes.yml out/labels.yml cluster.yml learned".split()
    )
    assert {s["kind"]: [*(m["name"] for m in s["machines"]), *s["entries"]] for s in found} == {
        "node-benchmark": ["old", "new"],
        "label-file": ["new", "old", "ALIGN", "COUNT"],
        "cluster-file": ["a"],
        "learned-history": ["a", "cut"],
    }
    assert "is a label file. Give a workflow" in call("advise out/labels.yml", status=2)
