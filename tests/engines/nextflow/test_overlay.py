"""The scenarios pipeline, run plainly and then with an overlay, in another directory."""

import gzip
import json
from pathlib import Path

import pytest

from tests.engines.nextflow.support import PIPELINES, nextflow, once, outcomes, submitted
from tests.support import wfxform_json
from wfxform.engines.nextflow.launch_directory import finished_tasks

pytestmark = pytest.mark.timeout(600)
PIPELINE = PIPELINES / "scenarios"
WATCHED = "SORTED SCRATCH RELATIVE PYTHON LEAK WRITER REWORDED VARIABLE CHAINED".split()
FIRST_TURNS = """\
ARRIVAL_PART b after a
ARRIVAL_PART c after b
NUMBERED_PART b after a
NUMBERED_PART c after b
GROUPED_PART x2 after x1
GROUPED_PART y2 after y1
GROUPED_PART y1 after x2
"""
SECOND_TURNS = """\
ARRIVAL_PART a after c
ARRIVAL_PART b after a
ARRIVAL_PART b given ARRIVAL/a.txt
NUMBERED_PART b after c
NUMBERED_PART a after b
NUMBERED_PART a given NUMBERED/b.txt
GROUPED_PART y1 after y2
GROUPED_PART y1 early GROUPED
GROUPED_PART x2 after y1
GROUPED_PART x2 gone GROUPED
GROUPED_PART x1 after x2
GROUPED_PART x1 early GROUPED
RETRIED_PART b fail 1
SHORT_PART d after a
SHORT_PART d after b
SHORT_PART d early SHORT
SHORT_PART d fail 1
SHORT_PART c after d
SHORT_PART c gone SHORT
COUNTED_PART c over COUNTED
TRIM s_L10 early LANES
SORTED_PART a finished NOTED_PART (b)
SORTED_PART b finished NOTED_PART (b)
SORTED_PART a finished COPIED_PART (b)
SORTED_PART b finished COPIED_PART (b)
NOTED_PART c finished SORTED
COPIED_PART c finished SORTED
""" + "".join(f"{name}_PART c early {name}\n" for name in WATCHED)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    def make(root):
        plain = nextflow(PIPELINE, root / "plain", turns=FIRST_TURNS)
        # A name that would end a string in Groovy or in a shell.
        overlay = root / "it's $an overlay"
        # The catalogue knows that their tool, sort, cannot gain.
        options = ["--split", "GROUPED", "--split", "SHORT", "--from", root / "plain"]
        report = wfxform_json("transform", PIPELINE, *options, "-o", overlay)
        assert len(report["split"]) == 18, report
        (root / "overlay").symlink_to(overlay)
        config = overlay / "early.config"
        config.write_text(config.read_text().replace("localRuns: 8", "localRuns: 100"))
        changes = ["--word", "second"]
        early = nextflow(PIPELINE, root / "early", "-c", config, *changes, turns=SECOND_TURNS)
        (root / "said.json").write_text(json.dumps([plain, early, report]))

    return once(tmp_path_factory, "scenarios", make)


def published(runs, name, run="early"):
    return (runs / run / "output" / f"{name.lower()}.txt").read_text()


def directory_of(runs, process):
    tasks = finished_tasks(runs / "early")
    return Path(next(task.directory for task in tasks if task.files.process == process))


@pytest.mark.parametrize("name", ["SORTED", "SCRATCH", "RELATIVE", "PYTHON"])
def test_an_early_run_is_adopted_and_publishes_the_same(runs, name):
    assert outcomes(runs / "overlay")[name] is True
    assert published(runs, name) == published(runs, name, "plain")
    assert published(runs, name).startswith("a\nb\nc\n")


def test_the_reducers_own_directives_and_streams_keep_their_meaning(runs):
    assert published(runs, "SORTED").endswith("hello1\n")
    assert (runs / "early" / "after-scripts").read_text() == "after\n"
    assert (directory_of(runs, "SORTED") / ".command.err").read_text() == "warned\n"


def test_a_before_script_has_its_side_effect_once(runs):
    assert (runs / "early" / "before-scripts").read_text() == "before\n"
    assert (
        "its beforeScript or environment cannot be set up early"
        in outcomes(runs / "overlay")["COUNTED"]
    )
    assert published(runs, "COUNTED") == "a\nb\nc\n"


def test_the_same_tuples_and_key_type_are_emitted_in_the_other_completion_order(runs):
    plain, early = (
        sorted(line for line in said.splitlines() if line.startswith("emitted"))
        for said in json.loads((runs / "said.json").read_text())[:2]
    )
    assert early == plain
    assert len(plain) == 5
    assert "emitted [id:x] nextflow.extension.GroupKey grouped-x.txt X" in plain
    assert [outcomes(runs / "overlay")[f"GROUPED ({key})"] for key in "xy"] == [True, True]
    assert published(runs, "grouped-y") == "y1\ny2\n"


@pytest.mark.parametrize(("name", "order"), [("ARRIVAL", "c\na\nb\n"), ("NUMBERED", "c\nb\na\n")])
def test_files_are_combined_in_this_runs_order_not_the_last(runs, name, order):
    assert published(runs, name, "plain") == "a\nb\nc\n"
    assert published(runs, name) == order
    assert outcomes(runs / "overlay")[name] is True


@pytest.mark.parametrize("name", ["REWORDED", "VARIABLE"])
def test_the_early_run_has_this_runs_parameters(runs, name):
    assert published(runs, name) == "a\nb\nc\nsecond\n"
    assert outcomes(runs / "overlay")[name] is True


def test_a_file_is_foreseen_through_a_task_that_does_not_exist_yet(runs):
    assert outcomes(runs / "overlay")["LANES (s)"] is True
    assert published(runs, "lanes-s") == "s_L1\ns_L10\ns_L2\n" * 2
    assert (runs / "early" / ".nextflow.log").read_text().count("no memory is given") == 4


def test_a_forecast_passes_through_operators_as_the_real_items_do(runs):
    assert outcomes(runs / "overlay")["CHAINED (1)"] is True
    assert published(runs, "CHAINED") == "a\na\nb\nc\nc\nx 3\n"


def test_groovy_with_side_effects_runs_no_more_often_than_in_a_plain_run(runs):
    found = outcomes(runs / "overlay")
    assert (runs / "early" / "notes").read_text() == "once\n"
    assert found["NOTED"].startswith("the script of NOTED uses `<<`")
    assert "emitted 3 names" in json.loads((runs / "said.json").read_text())[1]
    assert found["TALLIED"].startswith("the closure of a `map` before it may change `tally`")


def test_a_result_that_names_its_directory_is_made_again(runs):
    named = gzip.decompress((runs / "early" / "output" / "leak.txt").read_bytes())
    assert named.decode().strip("\0\n") == str(directory_of(runs, "LEAK"))
    assert "path of its directory" in outcomes(runs / "overlay")["LEAK"]


def test_the_early_run_cannot_write_through_an_inputs_link(runs):
    assert published(runs, "WRITER") == "a\nmore\nb\nc\n"
    assert "would write to" in outcomes(runs / "overlay")["WRITER"]


def test_a_producer_and_a_reducer_are_retried(runs):
    assert published(runs, "RETRIED") == "a\nb\nc\n"
    tasks = submitted(runs / "early")
    assert tasks.count("RETRIED") == tasks.count("RETRIED_PART (b)") == 2


def test_a_group_that_stays_short_publishes_nothing(runs):
    # Its third producer ends only once the early run has.
    assert published(runs, "short-all", "plain") == "a\nb\nc\nd\n"
    assert not list((runs / "early" / "output").glob("short*"))


def test_copied_inputs_are_refused_with_the_reason_and_stay_copies(runs):
    report = json.loads((runs / "said.json").read_text())[2]
    (kept,) = report["kept"]
    assert kept["task"] == "COPIED"
    assert "stageInMode 'copy'" in kept["reason"]
    assert "stageInMode 'copy'" in outcomes(runs / "overlay")["COPIED"]
    assert published(runs, "COPIED") == "a.txt\nb.txt\nc.txt\n"


def test_only_links_to_adopting_tasks_are_left(runs):
    left = {path.resolve() for path in (runs / "early" / "work" / "wf").iterdir()}
    adopted = [name for name, outcome in outcomes(runs / "overlay").items() if outcome is True]
    tasks = finished_tasks(runs / "early")
    assert left == {Path(task.directory) for task in tasks if task.files.name in adopted}


def test_advice_has_the_edges_that_were_staged(runs):
    summary = wfxform_json("inspect", runs / "plain")
    assert (summary["tasks"], summary["edges"]) == (81, 63)
    advice = wfxform_json("advise", runs / "plain", "--slots", "2")
    assert {"SORTED", "GROUPED", "SHORT"} <= {gather["name"] for gather in advice["gathers"]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_that_was_saved_on_windows_names_the_same_tasks(runs, tmp_path, encoding):
    log = (runs / "plain" / ".nextflow.log").read_text()
    (tmp_path / ".nextflow.log").write_text(log, encoding, newline="\r\n")
    assert finished_tasks(tmp_path) == finished_tasks(runs / "plain")


def test_a_trace_names_the_tasks_whatever_the_order_of_its_columns(runs, tmp_path):
    first, second, third = (task.directory[-33:-24] for task in finished_tasks(runs / "plain")[:3])
    rows = ["status,name,hash", f"COMPLETED,A,{first}", f"FAILED,A (COMPLETED),{second}"]
    (tmp_path / "trace.csv").write_text("\n".join([*rows, f"Cached,A,{third}"]))
    (tmp_path / "work").symlink_to(runs / "plain" / "work")
    found = [(task.directory[-33:-24], task.is_cached) for task in finished_tasks(tmp_path)]
    assert found == [(first, False), (third, True)]


def test_profiling_a_tool_that_changes_its_input_leaves_the_work_directory_alone(runs, tmp_path):
    def contents():
        paths = (runs / "plain" / "work").rglob("*")
        return {path: (path.lstat().st_ctime_ns, path.lstat().st_size) for path in paths}

    before = contents()
    task = next(t for t in finished_tasks(runs / "plain") if t.files.process == "WRITER")
    (verdict,) = wfxform_json("profile", task.directory, "-o", tmp_path)["verdicts"]
    assert (verdict["name"], verdict["eligible"]) == ("WRITER", False)
    assert "changes its input" in verdict["reason"]
    assert contents() == before
