"""`verify` on a pipeline under real Nextflow, and `report` on the runs that it keeps."""

import csv
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engines.nextflow.support import PIPELINES, once
from tests.support import require, wfxform_json
from tests.wrapper.support import snapshot
from wfxform import BadInput, VerifyOptions, verify_pipeline, write_report
from wfxform.checks.pipeline_check import Given, check_adopted
from wfxform.engines.nextflow.adoptions import RUNS
from wfxform.engines.nextflow.outcomes import read_outcomes
from wfxform.formats.records import read_record

pytestmark = pytest.mark.timeout(600)
PIPELINE = PIPELINES / "verified"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    def make(root):
        for (
            name
        ) in "texts/a.in texts/b.in texts/c.in footer.txt real/all.txt real/copy.txt".split():
            (root / "user" / name).parent.mkdir(parents=True, exist_ok=True)
            (root / "user" / name).write_text(f"{name}\n")
        before, real = snapshot(root / "user"), root / "user/real"
        arguments = ["--texts", "texts/{a,b,c}.in", "--precious", real, f"--outdir={real}"]
        options = ["--dir", root / "verify", "--input", "footer.txt", "--", *arguments]
        result = wfxform_json("verify", PIPELINE, *options, cwd=root / "user", timeout=550)
        result["is_untouched"] = snapshot(root / "user") == before
        (root / "result.json").write_text(json.dumps(result))

    return once(tmp_path_factory, "verified", make)


@pytest.fixture
def result(root):
    return json.loads((root / "result.json").read_text())


def kept(root, label):
    return root / "verify/kept/%28pipeline%29" / label


def verdicts(check):
    return {output["name"]: output["verdict"] for output in check["outputs"]}


def test_adopted_task_and_whole_pipeline_are_compared(result):
    task, whole = result["checks"]
    assert (task["task"], whole["adopted"], result["verdict"]) == ("PACK", 1, "unsteady")
    names = ["all.txt", "busy", "(stdout)", "(stderr)", "(status)"]
    assert verdicts(task) == dict.fromkeys(names, "identical")
    names = ["(status)", "PACK/all.txt", "PACK/busy", "PART/a.part", "PART/b.part", "PART/c.part"]
    assert verdicts(whole) == dict.fromkeys(names, "identical") | {"STAMP/stamp.txt": "unsteady"}


def test_nothing_is_published_or_stored_among_the_users_files(root, result):
    assert result["is_untouched"]
    assert (kept(root, "early-start") / "results/copy.txt").read_text().count("footer.txt") == 3


def test_wrong_byte_in_an_adopted_result_is_blamed_on_wfxform(root):
    launch = shutil.copytree(kept(root, "early-start"), root / "verify/run", symlinks=True)
    (outcome,) = read_outcomes(next((launch / RUNS).iterdir()))
    with open(f"{outcome.directory}/all.txt", "a") as output:
        output.write("!")
    before = snapshot(launch)
    check = check_adopted(outcome, None, VerifyOptions())
    assert [(o.name, o.verdict) for o in check.outputs if o.orders] == [("all.txt", "ours")]
    assert snapshot(launch) == before


@given(st.permutations("abc"))
def test_process_answers_for_its_outputs_unless_its_files_or_their_order_differ(order):
    def tasks(words, held="1"):
        return Given([[("a", held)]], [" ".join(words)])

    assert tasks(order).excuses(tasks("abc")) == (order != list("abc"))
    assert tasks(order, held="2").excuses(tasks("abc"))
    assert not tasks([*order, "--fast"]).excuses(tasks("abc"))


@pytest.mark.parametrize(
    ("arguments", "inputs", "problem"),
    [
        (["-resume"], [], "Leave out -resume"),
        (["-w=elsewhere"], [], "Leave out -w"),
        (["--texts", ".."], [], "Give it as an absolute path"),
        ([], ["missing.txt"], "Check --input"),
    ],
)
def test_arguments_that_lead_out_of_verifys_directory_are_refused(
    tmp_path, monkeypatch, arguments, inputs, problem
):
    require("nextflow")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match=problem):
        verify_pipeline(PIPELINE, arguments, inputs=inputs)


def test_report_pairs_launch_directories_and_shows_what_the_early_run_used(root, tmp_path):
    launches = [kept(root, "plain-1"), kept(root, "early-start")]
    plain, early = write_report(launches, tmp_path / "r.html", csv=tmp_path / "r.csv").runs
    assert (plain.adopted, early.original, early.tasks) == ([], "plain-1", 5)
    with open(tmp_path / "r.csv") as table:
        rows = {row["role"]: row for row in csv.DictReader(table) if row["run"] == "early-start"}
    start, finish = rows["start"], rows["finish"]
    assert early.adopted == [finish["task"]] == [start["reducer"]]
    assert 0.3 <= float(finish["cpu_s"]) <= float(start["busy_s"]) + 0.05
    assert 60 << 20 < int(finish["peak_memory_bytes"]) < 120 << 20
    assert float(start["start_s"]) < float(finish["start_s"]) - 0.3


def test_adopted_task_keeps_its_runtime_when_a_later_run_takes_it_from_the_cache(root, tmp_path):
    launch = shutil.copytree(kept(root, "early-start"), tmp_path / "launch", symlinks=True)
    (record,) = (launch / RUNS).iterdir()
    record.rename(record.with_name("earlier.json"))
    (outcome,) = read_outcomes(launch / RUNS / "earlier.json")
    short_hash = outcome.directory[-33:][:9]
    log = (launch / ".nextflow.log").read_text().splitlines(keepends=True)
    log = [line for line in log if not ("Task completed" in line and short_hash in line)]
    cached = "".join(log).replace("Submitted process > PACK", "Cached process > PACK")
    (launch / ".nextflow.log").write_text(cached)
    record = read_record(launch)
    pack = next(task for task in record.workflow.tasks.values() if task.name == "PACK")
    assert (pack.runtime_s >= 0.29, pack.memory_bytes > 60 << 20) == (True, True)
    assert record.trace.early_runs == ()


def test_damaged_record_of_early_runs_is_named(root, tmp_path):
    launch = shutil.copytree(kept(root, "early-start"), tmp_path / "launch", symlinks=True)
    (record,) = (launch / RUNS).iterdir()
    record.write_text(record.read_text().replace('"cpu_s"', '"cpu"'))
    with pytest.raises(BadInput, match=f"{record.name}.*cpu_s"):
        write_report(launch, tmp_path / "r.html")
