"""`advise`, `transform` and `report` on submit directories, which name jobs as the planner does."""

import shlex
import shutil
from textwrap import indent

import pytest

from tests.engines.pegasus.samples import gather, save
from tests.planner.shapes import profile
from tests.support import wfxform_json
from wfxform.api.advise import advise
from wfxform.api.report import report
from wfxform.api.transform import transform
from wfxform.formats.profile import write_profile
from wfxform.formats.records import read_record
from wfxform.report.reducers import reducers
from wfxform.report.sources import find_records, read_runs
from wfxform_wrapper.engines.kickstart_metadata import OUTCOME_VARIABLE, leave_outcome
from wfxform_wrapper.protocol.spool import Outcome
from wfxform_wrapper.protocol.usage import EarlyUsage

ZERO = 1714557600
KNOWN = {"profiles": [profile("cat")]}
RECORD = """- invocation: True
  start: 2024-05-01T10:00:00.000+00:00
  duration: {runtime_s}
  transformation: "{name}"
  derivation: "{job}"
  hostname: {host}
  mainjob:
    status:
      raw: 0
  machine:
    cpu_count: {cores}
  files:
    stdout:
      data: |
        wfxform.adopted=yes
    metadata:
      data: |
{metadata}
"""
# Each node's type, jobs in the workflow, start, end and parents. Pegasus's own have no jobs.
PRODUCERS = {
    "stage_in": ("transfer", [], 0, 600, []),
    "make_p0": ("make", ["p0"], 600, 700, ["stage_in"]),
    "make_p1": ("make", ["p1"], 600, 1100, ["stage_in"]),
    "move": ("transfer", [], 700, 701, ["make_p0"]),
}
PLAIN = PRODUCERS | {
    "cat_all": ("cat", ["all"], 1100, 1600, ["move", "make_p1"]),
    "clean_up_1": ("cleanup", [], 1600, 1800, ["cat_all"]),
    "clean_up_2": ("cleanup", [], 1800, 2000, ["clean_up_1", "make_p0"]),
}
EARLY = PRODUCERS | {
    "cat-start_all-start": ("cat-start", ["all-start"], 700, 1350, ["stage_in"]),
    "cat_all": ("cat", ["all"], 1350, 1350, ["move", "make_p1", "cat-start_all-start"]),
    "clean_up_1": ("cleanup", [], 1350, 1800, ["cat_all"]),
}
USAGE = EarlyUsage(ZERO + 700, ZERO + 1350, 500, 1, ((ZERO + 950, ZERO + 1100),))
ADOPTED = Outcome(True, "ptrace", "the fastest gate", 0.0, USAGE)


def write_run(directory, source, nodes, metadata="", ending="DAGMAN_FINISHED 0"):
    dag, log = [], [f"{ZERO} INTERNAL *** DAGMAN_STARTED 1.0 ***"]
    for number, (node, (name, jobs, start_s, end_s, parents)) in enumerate(nodes.items(), 2):
        dag += [f"JOB {node} {node}.sub", *(f"PARENT {one} CHILD {node}" for one in parents)]
        log += [f"{ZERO + start_s} {node} EXECUTE {number}.0"]
        log += [f"{ZERO + end_s} {node} JOB_TERMINATED {number}.0"]
        save(directory / f"{node}.sub", f"+pegasus_job_class = {1 if jobs else 2}")
        facts = {"host": "worker", "cores": 2} if jobs else {"host": "head", "cores": 16}
        facts |= {"name": name, "runtime_s": (end_s - start_s) / max(1, len(jobs))}
        facts["metadata"] = indent(metadata if jobs == ["all"] else "", " " * 8)
        records = (RECORD.format(job=job, **facts) for job in jobs or ["null"])
        save(directory / f"{node}.out.000", "".join(records))
    log.append(f"{ZERO + end_s + 2} INTERNAL *** {ending} ***")
    save(directory / "jobstate.log", "\n".join(log))
    save(directory / "gather-0.dag", "\n".join(dag))
    save(directory / "braindump.yml", {"dax": str(source)})
    shutil.copy(source, directory)
    return directory


@pytest.fixture
def plain(tmp_path):
    return write_run(tmp_path / "plain", save(tmp_path / "w.yml", gather("ab")), PLAIN)


@pytest.fixture
def early(tmp_path, plain, monkeypatch):
    path = transform(tmp_path / "w.yml", tmp_path / "early.yml", runtimes=plain, **KNOWN).path

    def write(outcome=ADOPTED, nodes=EARLY, **more):
        metadata = save(tmp_path / "metadata", "")
        monkeypatch.setenv("KICKSTART_METADATA", str(metadata))
        monkeypatch.setenv(OUTCOME_VARIABLE, "1")
        if outcome:
            leave_outcome(outcome)
        return write_run(tmp_path / "early", path, nodes, metadata.read_text(), **more)

    return write


def test_the_printed_transform_predicts_what_advice_did_as_a_share_of_the_whole_run(plain):
    write_profile(profile("cat"), plain.parent / "profiles")
    advice = advise(plain, profiles=plain.parent / "profiles")
    assert (advice.tasks, advice.cluster.slots, advice.split) == (3, 2, ("all",))
    assert advice.forecast.original_s == 2000
    assert advice.forecast.gain == pytest.approx(250 / 2000, abs=0.01)
    changed = wfxform_json(*shlex.split(advice.next_command)[1:], cwd=plain.parent)
    assert changed["predicted"]["gain"] == advice.forecast.gain


def test_an_edge_through_a_job_of_pegasus_stays_and_a_cluster_stays_one_task(plain):
    assert read_record(plain).for_planning.workflow.parents["all"] == ("p1", "p0")
    nodes = {
        "merge_make": ("make", ["p0", "p1"], 0, 600, []),
        "cat_all": ("cat", ["all"], 600, 1100, ["merge_make"]),
    }
    clustered = write_run(plain.with_name("clustered"), plain.with_name("w.yml"), nodes)
    tasks = read_record(clustered).for_planning.workflow.tasks
    assert {one.id: one.runtime_s for one in tasks.values()} == {"merge_make": 600, "all": 500}
    changed = transform(plain.with_name("w.yml"), plain.with_name("e.yml"), runtimes=clustered)
    assert not changed.forecast and any("lacks 2 of the tasks" in one for one in changed.notes)


def test_a_report_pairs_the_runs_and_sets_the_saving_beside_the_prediction(plain, early):
    made = report([plain, early()], plain.with_name("r.html"))
    assert made.headline == "With early start, the workflow finished 10.0% sooner"
    assert made.runs[1].adopted == ["cat_all"]
    assert any("Predicted saving" in note and "Measured: 200.00 s" in note for note in made.notes)
    assert not any("different machines" in note or "same tasks" in note for note in made.notes)
    [start] = (span for span in read_record(early()).trace.spans if span.role == "start")
    assert (start.reducer, start.blocked) == ("cat_all", ((950, 1100),))


def test_the_next_advice_learns_and_still_counts_the_time_of_staging(plain, early):
    before, learned = advise(plain, **KNOWN).forecast, advise(early(), **KNOWN).forecast
    assert read_record(early()).for_planning.workflow.tasks["all"].runtime_s == 500
    assert learned.original_s == 2000 and advise(early(), **KNOWN).cluster.latency_s == 0
    assert learned.gain == pytest.approx((before.gain + 0.1) / 2, abs=0.002)


def test_a_discarded_early_run_is_not_planned_again_and_its_reason_is_one_line(early):
    advice = advise(early(Outcome(False, "ptrace", "it opened\n/dev/x", 0.0)), **KNOWN)
    assert not advice.split and r"it opened\n/dev/x" in advice.gathers[0].reason


@pytest.mark.parametrize(
    "usage",
    [
        None,
        USAGE._replace(began_s=0),
        USAGE._replace(ended_s=17),
        USAGE._replace(ended_s=float("inf")),
        USAGE._replace(began_s=float("nan")),
        USAGE._replace(blocked=USAGE.blocked * 2),
    ],
)
def test_a_damaged_outcome_is_not_used(early, usage):
    assert not read_record(early(ADOPTED._replace(usage=usage, waited_s=0.1))).trace.early_runs


def test_the_pause_before_a_rescue_is_no_part_of_any_time(plain, early):
    late = EARLY | {"clean_up_1": ("cleanup", [], 90_000, 90_440, ["cat_all"])}
    log = early(nodes=late) / "jobstate.log"
    lines = log.read_text().splitlines()
    lines.insert(-3, f"{ZERO + 1360} INTERNAL *** DAGMAN_FINISHED 1 ***")
    lines.insert(-3, f"{ZERO + 90_000} INTERNAL *** DAGMAN_STARTED 9.0 ***")
    log.write_text("\n".join(lines))
    assert advise(log.parent, **KNOWN).forecast.original_s == 1800
    assert "10.0% sooner" in report([plain, log.parent], plain.with_name("r.html")).headline
    assert not read_record(log.parent).trace.savings


@pytest.mark.parametrize("ending", ["DAGMAN_FINISHED 1", "MONITORD_STARTED"])
def test_the_waits_of_an_incomplete_run_count_too(plain, ending):
    advice = advise(write_run(plain, plain.with_name("w.yml"), PLAIN, ending=ending), **KNOWN)
    assert advice.forecast.original_s == 2000 and not advice.forecast.engine
    assert any("is incomplete" in note for note in advice.notes)


def test_jobs_keep_their_ids_without_the_copy_and_a_plan_that_never_ran_has_no_times(plain):
    (plain / "w.yml").unlink()
    assert list(read_record(plain).for_planning.workflow.tasks) == ["p0", "p1", "all"]
    shutil.copy(plain.with_name("w.yml"), plain)
    for node, (_, jobs, *_) in PLAIN.items():
        (plain / f"{node}.out.000").unlink()
        with open(plain / f"{node}.sub", "a") as file:
            file.writelines(f'\n+pegasus_wf_dax_job_id = "{job}"' for job in jobs)
    (plain / "jobstate.log").unlink()
    assert advise(plain, unknown_runtime_s=3, slots=2).forecast.original_s == 6


def test_without_its_outcome_a_finish_says_nothing_of_the_reducer(early):
    record = read_record(directory := early(None))
    assert record.for_planning.workflow.tasks["all"].runtime_s is None
    assert not record.trace.early_runs and record.plain_makespan_s is None
    [run] = read_runs(find_records([directory]))
    assert [(one.outcome, one.early_share) for one in reducers(run)] == [("not recorded", None)]


@pytest.mark.parametrize(
    "change",
    [
        {"ending": "DAGMAN_FINISHED 1"},
        {"ending": "MONITORD_STARTED"},
        {"nodes": {**EARLY, "make_p0": ("transfer", [], 600, 700, [])}},
    ],
    ids=["failed", "running", "reused"],
)
def test_no_saving_is_measured_on_a_run_that_is_not_whole(early, change):
    assert read_record(early()).trace.savings
    assert not read_record(early(**change)).trace.savings
