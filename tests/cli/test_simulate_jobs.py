import json
import random

import pytest
from click.testing import CliRunner

from wfxform.api.report import report
from wfxform.cli.main import main
from wfxform.formats.job_traces import write_job_trace
from wfxform.formats.trace import read_trace
from wfxform.sim.job_streams.workloads import invented

EXAMPLE = "5 M1,J5_3,R2_1,M3_2,J4_3 0 9,155,40,144,158\n"
DAX = """<adag version="2.1" name="two">
<job id="a" name="part" runtime="2"/><job id="b" name="part" runtime="10"/>
<job id="r" name="join" runtime="8"/>
<child ref="r"><parent ref="a"/><parent ref="b"/></child></adag>"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.tr").write_text(EXAMPLE)
    (tmp_path / "two.xml").write_text(DAX)


def run(words, status=0):
    done = CliRunner().invoke(main, words.split(), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def results(words):
    return {one["strategy"]: one for one in json.loads(run(f"{words} --json").stdout)["results"]}


@pytest.mark.parametrize("strategy", ["megha", "fedsort"])
def test_fedsorts_worked_example_comes_out_to_the_digit(tmp_path, strategy):
    found = results(f"simulate federated own.tr --workers 20 --strategy {strategy} --trace t.json")
    assert [found[strategy][key] for key in ("makespan_s", "mean_delay_s", "inconsistencies")] == [
        351.006,
        0.006,
        0,
    ]
    heard_s = {s.task: round(s.end_s + 0.0005, 9) for s in read_trace(tmp_path / "t.json").spans}
    assert heard_s == {
        "1/M1": 9.0015,
        "1/R2_1": 49.003,
        "1/M3_2": 193.0045,
        "1/J4_3": 351.006,
        "1/J5_3": 348.006,
    }


def test_workflow_plays_under_every_federated_strategy_and_is_reported():
    found = results("simulate federated two.xml --workers 8 --message-delay 0 --trace out")
    makespans_s = {name: one["makespan_s"] for name, one in found.items()}
    assert makespans_s == {
        "megha": 18,
        "fedsort": 18,
        "critical": 16,
        "centralized": 18,
        "fewest-tasks": 18,
        "sparrow": 18,
    }
    report(["out"], "page.html", csv="tasks.csv")
    with open("tasks.csv") as table:
        assert len(table.readlines()) == 1 + 6 * 3 + 1
    assert "their tools can: 1" in run("simulate federated two.xml --workers 8").stdout


def test_workflow_plays_under_every_stages_strategy_and_is_reported():
    found = results("simulate stages two.xml --processors 2 --fetch-ratio 0 --trace out")
    assert list(found) == ["default", "johnson", "delaystage", "rl"]
    for one in found.values():
        assert (one["makespan_s"], one["network_utilisation"]) == (18, 0)
        assert one["cpu_utilisation"] == pytest.approx(20 / 36)
    report(["out"], "page.html", csv="tasks.csv")
    with open("tasks.csv") as table:
        assert len(table.readlines()) == 1 + 4 * 6
    assert "55.6%" in run("simulate stages two.xml --processors 2 --fetch-ratio 0").stdout


def test_workload_writes_what_the_simulators_would_play(tmp_path):
    options = "--jobs 30 --inter-arrival 2 --seed 4"
    assert "90 tasks in 30 jobs" in run(f"workload two.xml {options} -o w.tr --demand d.csv").stdout
    command = "simulate federated --workers 6 --strategy fedsort --seed 4"
    assert results(f"{command} w.tr") == results(f"{command} two.xml {options}")
    assert (tmp_path / "d.csv").read_text().startswith("time_s,nodes\n0.0,2\n")


def test_tables_have_every_published_row_and_delay_falls_with_workers(tmp_path):
    write_job_trace(invented(300, random.Random(0)), tmp_path / "jobs.tr")
    cells = json.loads(run("simulate fedsort jobs.tr --strategy fedsort --json").stdout)["results"]
    assert len(cells) == 24
    assert (cells[0]["configuration"], cells[0]["published_delay_s"]) == ("G2L2S20", 4515.958)
    assert cells[0]["mean_delay_s"] > cells[1]["mean_delay_s"] > 1 > cells[7]["mean_delay_s"]


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("simulate federated own.tr --workers 2 --local-masters 3", "need from 3"),
        ("simulate federated own.tr --workers 2 --heartbeat nan", "heartbeat"),
        ("simulate federated own.tr --workers 2 --strategy yarn", "no strategy 'yarn'"),
        ("simulate federated own.tr --workers 2 --trace own.tr", "is an input"),
        ("simulate stages own.tr --jobs 99999999", "--jobs is from 1"),
        ("simulate stages own.tr --fetch-ratio -1", "fetch ratio"),
        ("simulate stages own.tr --weights two.xml", "not a file that `wfxform train` wrote"),
        ("workload missing.tr", "cannot be read"),
    ],
)
def test_bad_input_is_one_line(tmp_path, words, problem):
    (line,) = run(words, status=2).stderr.splitlines()
    assert problem in line
    assert (tmp_path / "own.tr").read_text() == EXAMPLE
