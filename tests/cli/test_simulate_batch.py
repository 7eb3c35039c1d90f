import json

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import wfxform
from tests.planner.shapes import profile
from wfxform.cli.main import main
from wfxform.formats.profile import read_catalogue, write_profile
from wfxform.model.profile import Usage

SACCT = """JobID|JobName|Submit|Elapsed|Timelimit|AllocCPUS
1|scan|2024-03-01T09:00:00|01:40|10:00|1
2|scan|2024-03-01T09:00:00|01:40|10:00|1
"""
DAX = """<adag version="2.1" name="two">
<job id="a" name="part" runtime="200"/><job id="b" name="part" runtime="1000"/>
<job id="r" name="join" runtime="800"/>
<child ref="r"><parent ref="a"/><parent ref="b"/></child></adag>"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sacct.txt").write_text(SACCT)
    (tmp_path / "two.xml").write_text(DAX)
    (tmp_path / "scripts").mkdir()


def run(words, status=0):
    done = CliRunner().invoke(main, words.split(), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def results(words):
    output = json.loads(run(f"simulate batch {words} --json").stdout)
    return {one["strategy"]: one for one in output["results"]}


def test_generated_jobs_play_the_same_from_their_saved_log_and_from_python():
    found = results("--generate 200 --procs 16 --seed 3 --save-log own.swf")
    assert list(found) == ["fcfs", "sjf", "f1", "wfp3", "unicep", "slurm"]
    assert results("own.swf") == found
    assert wfxform.simulate_batch("own.swf").results[1].mean_bsld == found["sjf"]["mean_bsld"]
    assert found["sjf"]["mean_bsld"] < found["fcfs"]["mean_bsld"]
    assert results("own.swf --noise 0.5") == results("own.swf --noise 0.5") != found
    assert "200 jobs; processors 16" in run("simulate batch own.swf --strategy SJF").stdout


def test_windows_start_empty_and_are_averaged():
    options = "--generate 200 --procs 16 --strategy fcfs"
    windows = "--window 0:50", "--window 100:100"
    first, second = (results(f"{options} {window}")["fcfs"] for window in windows)
    both = results(f"{options} {' '.join(windows)}")["fcfs"]
    assert both["jobs"] == 150
    assert both["mean_bsld"] == pytest.approx((first["mean_bsld"] + second["mean_bsld"]) / 2)


def test_schedule_can_be_reported(tmp_path):
    run("simulate batch sacct.txt --procs 1 --strategy fcfs --trace t.json")
    assert json.loads(run("inspect t.json --json").stdout)["makespan_s"] == 200
    run("report t.json -o page.html")
    assert "scan" in (tmp_path / "page.html").read_text()


def test_generated_jobs_get_gpus_on_a_cluster_that_has_some(tmp_path):
    (tmp_path / "slurm.conf").write_text("NodeName=g[1-2] CPUs=8 RealMemory=900 Gres=gpu:1\n")
    options = "--generate 60 --slurm-conf slurm.conf --strategy fcfs"
    on_nodes, in_a_pool = results(options)["fcfs"], results(f"{options} --procs 16")["fcfs"]
    assert on_nodes["mean_wait_s"] > in_a_pool["mean_wait_s"]


@pytest.mark.parametrize("source", ["directive", "profile"])
def test_declared_or_profiled_demand_makes_heavy_jobs_take_turns(tmp_path, source):
    directive = "#WFXFORM --io=100\n" * (source == "directive")
    (tmp_path / "scripts/scan.sh").write_text(f"#!/bin/sh\n{directive}srun grep x big\n")
    options = "sacct.txt --procs 2 --strategy fcfs --filesystem 100 --io-aware --scripts scripts"
    if source == "profile":
        usage = Usage(2.0, 1.0, 0, 150_000_000, 50_000_000)
        write_profile(replace(read_catalogue()[0], tool="grep", usage=usage), tmp_path / "own")
        options += " --profiles own"
    found = results(options)
    assert {name: one["mean_response_s"] for name, one in found.items()} == {
        "fcfs": 200,
        "fcfs+io": 150,
    }


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("", "give either a LOG"),
        ("--generate 5", "Give --procs"),
        ("--generate 99999999 --procs 2", "from 1 to 5,000,000 jobs"),
        ("--generate 5 --procs 2 --load nan", "the load is"),
        ("sacct.txt", "Give --procs"),
        ("sacct.txt --procs 2 --strategy best", "no strategy 'best'"),
        ("sacct.txt --procs 2 --window 1:2", "not within the 2 jobs"),
        ("sacct.txt --procs 2 --window 1", "such as 2000:1024"),
        ("sacct.txt --procs 2 --preset rlscheduler --backfill conservative", "none or easy"),
        ("sacct.txt --procs 2 --io-aware", "Give --filesystem"),
        ("sacct.txt --procs 2 --filesystem 0", "a bandwidth is"),
        ("sacct.txt --procs 2 --scripts nowhere", "nowhere: cannot be listed"),
        ("sacct.txt --procs 2 --slurm-conf two.xml", "is not a slurm.conf"),
        ("sacct.txt --procs 2 --save-log sacct.txt", "is an input"),
    ],
)
def test_bad_request_is_refused_with_its_cause(words, problem):
    assert problem in run(f"simulate batch {words}", status=2).stderr


def advice_among(tmp_path, rows, procs):
    lines = (f"1 {at} 0 {s} {n} -1 -1 {n} {s} -1 1 1 1 1 1 1 -1 -1\n" for at, n, s in rows)
    (tmp_path / "log.swf").write_text("".join(lines))
    write_profile(profile("join"), tmp_path / "p")
    words = f"advise two.xml --profiles p --slots 4 --queue log.swf --procs {procs}"
    advice = json.loads(run(f"{words} --json").stdout)
    assert advice["queue"]["verdict"] in run(words).stdout
    return advice


def test_advice_holds_in_an_idle_queue(tmp_path):
    advice = advice_among(tmp_path, [(at, 1, 1) for at in range(0, 5000, 1000)], procs=8)
    queue = advice["queue"]
    assert queue["original_s"] == advice["original_s"] == 1800
    assert queue["forecasts"][0]["mean_gain"] == pytest.approx(advice["gain"])
    assert advice["gain"] > 0.2 and "still pays" in queue["verdict"]


def test_advice_is_withdrawn_where_no_start_gets_a_processor(tmp_path):
    advice = advice_among(tmp_path, [(0, 3, 1e6), *((at, 1, 1) for at in range(1, 5))], procs=4)
    assert advice["gain"] > 0.2
    assert advice["queue"]["verdict"] == "In this queue, early start does not pay."


def test_cluster_of_a_log_needs_the_log():
    assert "Give --queue" in run("advise two.xml --procs 4", status=2).stderr


def test_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    (tmp_path / "zoë.txt").write_text(SACCT)
    words = ["simulate", "batch", "zoë.txt", "--procs", "1"]
    done = CliRunner(charset="ascii").invoke(main, words, catch_exceptions=False)
    assert done.stdout.startswith("zo\\xeb: 2 jobs")


def advice_under(tmp_path, partitions, logged="main"):
    """Jobs of 1,000 s come every 400 s, to a node of two processors."""
    rows = (f"{n}|{logged}|{1_700_000_000 + 400 * n}|16:40|20:00|1\n" for n in range(1, 60))
    (tmp_path / "log").write_text(
        f"JobID|Partition|Submit|Elapsed|Timelimit|AllocCPUS\n{''.join(rows)}"
    )
    nodes = "NodeName=small CPUs=2\nNodeName=big CPUs=64\nPartitionName=gpu Nodes=big"
    (tmp_path / "conf").write_text(f"{nodes}\nPartitionName=main Nodes=small {partitions}\n")
    return json.loads(run("advise two.xml --slots 4 --queue log --slurm-conf conf --json").stdout)


@pytest.mark.parametrize(
    "setting", ["", "Default=YES PriorityTier=10", "Default=yes\nPriorityWeightPartition=10000"]
)
def test_workflow_queues_in_the_partition_of_the_logged_jobs_as_their_equal(tmp_path, setting):
    plain, other = advice_under(tmp_path, "Default=YES"), advice_under(tmp_path, setting)
    assert other["queue"] == plain["queue"]
    assert plain["queue"]["original_s"] > 2 * plain["original_s"]
    assert "The workflow is submitted to the partition main." in other["notes"]


def test_advice_names_an_unknown_partition_and_no_flag_that_it_lacks(tmp_path):
    notes = advice_under(tmp_path, "Default=YES\nPriorityWeightQOS=5", logged="old")["notes"]
    assert "Jobs that may use any node, since their partition has none here (old): 59." in notes
    assert "No job's QOS counts here." in notes


def test_report_ranks_batch_strategies_by_slowdown_though_their_makespans_are_level(tmp_path):
    rows = (0, 100), (1, 900), (2, 100)
    lines = (f"{at} {at} 0 {s} 1 -1 -1 1 {s} -1 1 1 1 1 1 1 -1 -1\n" for at, s in rows)
    (tmp_path / "log.swf").write_text("".join(lines))
    run("simulate batch log.swf --procs 1 --strategy fcfs --strategy sjf --trace traces")
    said = json.loads(run("report traces -o page.html --json").stdout)
    # Slowdowns of 1, 1.98 and 1.22 under sjf; and of 1, 1.11 and 10.98 under fcfs.
    assert said["headline"] == "Mean bounded slowdown: 1.40 under sjf, and 4.36 under fcfs"
    assert [one["measure"]["value"] for one in said["runs"]] == pytest.approx(
        [4.363, 1.4], abs=1e-3
    )
    assert '<td class="number">4.36</td>' in (tmp_path / "page.html").read_text()
