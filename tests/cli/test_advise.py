import shlex

import pytest

from tests.engines.pegasus.samples import gather, save
from tests.planner.shapes import profile, task, workflow
from tests.planner.test_search import gather as timed_gather
from tests.support import wfxform, wfxform_json
from wfxform.api.advise import advise
from wfxform.api.simulate import simulate_dag
from wfxform.formats.profile import write_profile
from wfxform.model.record import Record, RecordedMachine
from wfxform.planner.scenario import ClusterChoice

DAX = """<adag version="2.1" name="[red]two[/red]">
<job id="a" name="part" runtime="2"><uses file="a.out" link="output"/></job>
<job id="b" name="part" runtime="10"><uses file="b.out" link="output"/></job>
<job id="r" name="[b]join" runtime="6">
  <uses file="a.out" link="input"/><uses file="b.out" link="input"/>
</job></adag>"""


def record(*tasks, edges=(), **more):
    return Record(kind="wfformat", workflow=workflow(*tasks, edges=edges), **more)


def test_ceiling_gain_and_slot_time_are_those_worked_out_by_hand(tmp_path):
    advice = wfxform_json("advise", save(tmp_path / "two.xml", DAX), "--machines", 3)
    [row] = advice["gathers"]
    # Half of the 6 s is left when b ends, 1% slower behind the gate; the finish adds 0.04 s.
    assert (advice["original_s"], advice["predicted_s"]) == pytest.approx((16, 13.07))
    assert (row["ceiling"], row["gain"]) == pytest.approx((6 / 16, 2.93 / 16))
    assert row["slot_cost_s"] == pytest.approx(0.08 + 0.06 + 0.04)
    assert (row["profile"], advice["split"]) == ("assumed", ["r"])
    assert "assumes" in advice["verdict"]
    assert advice["next_command"].startswith("wfxform profile ")


def test_names_stay_text_and_an_assumed_cluster_is_said(tmp_path):
    done = wfxform("advise", save(tmp_path / "two.xml", DAX))
    assert done.stdout.startswith("[red]two[/red]: 3 tasks")
    assert "\n[b]join  " in done.stdout
    assert "16 slots are assumed" in done.stdout


def test_the_next_command_runs_as_printed_and_predicts_the_same(tmp_path):
    document = gather()
    for entry, runtime_s in zip(document["jobs"], [1, 2, 30, 30], strict=True):
        entry["profiles"] = {"pegasus": {"runtime": runtime_s}}
    save(tmp_path / "my $flow.yml", document)
    write_profile(profile("cat"), tmp_path / "p")
    flags = ["--profiles", "p", "--slots", 4, "--latency", 2, "--early-slot", "held"]
    advice = wfxform_json("advise", "my $flow.yml", *flags, cwd=tmp_path)
    assert advice["gathers"][0]["profile"] == "yours"
    _, command, *words = shlex.split(advice["next_command"])
    report = wfxform_json(command, *words, cwd=tmp_path)
    assert report["split"] == advice["split"] == ["all"]
    assert report["predicted"]["gain"] == advice["gain"] > 0.2


@pytest.mark.parametrize(("slots", "split"), [(1, []), (4, ["all"])])
def test_simulate_with_profiles_splits_what_is_advised(tmp_path, slots, split):
    document = gather()
    for entry, runtime_s in zip(document["jobs"], [1, 2, 30], strict=False):
        entry["profiles"] = {"pegasus": {"runtime": runtime_s}}
    path, profiles = save(tmp_path / "w.yml", document), [profile("cat")]
    advice = advise(path, slots=slots, profiles=profiles)
    played = simulate_dag(path, ClusterChoice(cores=slots), profiles=profiles)
    assert [one.reducer for one in played.plan.splits] == list(advice.split) == split
    assert played.results[0].makespan_s == advice.forecast.predicted_s


def test_the_recorded_cluster_is_the_default_and_unexplained_time_is_said():
    machines = (RecordedMachine("a", 2), RecordedMachine("b", 3))
    advice = advise(record(*timed_gather("r", [2, 10], 6), machines=machines, makespan_s=293.0))
    assert advice.cluster.slots == 5
    assert "machines are those of the record" in advice.notes[0]
    assert "the same saving is 1.0% of that run" in advice.notes[1]


def test_reducers_are_ranked_by_gain_and_then_by_ceiling():
    first = timed_gather("a", [10, 100], 20, "streams")
    second = timed_gather("b", [50, 50], 90, "barrier")
    edges = [("a", "b0"), ("a", "b1")]
    advice = advise(record(*timed_gather("c", [1, 2], 1), *second, *first, edges=edges), slots=8)
    assert [row.name for row in advice.gathers] == ["streams", "barrier", "merge"]


BUSY = [task(f"x{n}", "other", runtime_s=1) for n in range(2000)]
BARRIER = [
    *timed_gather("t", [1, 5, 9], 0.001, "table"),
    task("r", "merge", ["t.out", "t0.out", "t1.out", "t2.out"], runtime_s=9),
]


@pytest.mark.parametrize(
    ("tasks", "options", "cause"),
    [
        ([task("a", "make", runtime_s=1)], {}, "no task combines"),
        (timed_gather("r", [2, 10], 6), {"slots": 1}, "with one slot"),
        (timed_gather("r", [0, 0], 0), {}, "no task takes any time"),
        (timed_gather("r", [2, 1000], 0.5), {}, "takes only 0.50 s"),
        ([*timed_gather("r", [2, 9], 6), task("x", "other", runtime_s=99)], {}, "critical path"),
        (timed_gather("r", [10, 10, 10], 6), {}, "3 producers all end within 0.00 s"),
        (timed_gather("r", [10, 2], 6), {}, "wait for make, which is among the last"),
        (BARRIER, {}, "wait for table, which itself waits"),
        (timed_gather("r", [9.5, 10], 60), {}, "its gate cost 0.64 s"),
        ([*timed_gather("r", [2, 10], 60), *BUSY], {"slots": 2}, "100% busy"),
        (
            timed_gather("r", [2, 10], 6),
            {"profiles": [profile(eligible=False, reason="reads all headers first")]},
            "reads all headers first",
        ),
    ],
)
def test_nothing_to_gain_names_the_cause(tasks, options, cause):
    advice = advise(record(*tasks), **{"slots": 8, **options})
    assert advice.verdict.startswith("Nothing to gain here, because ")
    assert cause in advice.verdict
    assert (advice.split, advice.next_command, advice.forecast.gain) == ((), None, 0)


@pytest.mark.parametrize(
    ("name", "basis"),
    [("NFCORE:BAM:SAMTOOLS_MERGE", "catalogue"), ("NFCORE:BCFTOOLS_CONCAT", "assumed")],
)
def test_a_process_named_after_a_tool_that_no_flag_makes_eligible_is_promised_nothing(name, basis):
    advice = advise(record(*timed_gather("r", [2, 10], 6, name)), slots=8)
    assert advice.gathers[0].profile == basis
    assert bool(advice.split) == (basis == "assumed")
    assert name.rpartition(":")[2] in advice.verdict and "NFCORE" not in advice.verdict


def test_a_cluster_without_shared_files_gains_nothing(tmp_path):
    file = save(tmp_path / "c.yml", "machines: [{count: 4}]\nstorage: link\ntransfers_mb_per_s: 9")
    advice = advise(record(*timed_gather("r", [2, 10], 6)), cluster=file)
    assert "share no filesystem" in advice.verdict


def test_our_own_run_is_matched_to_profiles_by_task_type(tmp_path):
    dax = save(tmp_path / "two.xml", DAX)
    flags = ["--cores", 3, "--strategy", "priority", "--trace", tmp_path / "trace.json"]
    wfxform_json("simulate dag", dax, *flags)
    advice = advise(tmp_path / "trace.json", profiles=[profile("[b]join", flags=("cat", "-o"))])
    assert (advice.gathers[0].profile, advice.split) == ("yours", ("r",))
    assert "--runtimes" in advice.next_command


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "no usable runtime"),
        ("--slots 2 --machines 2", "only one of"),
        ("--slots 2 --latency -1", "latency"),
        ("--slots 999999999999", "100,000 cores"),
        ("--profiles nowhere", "no such directory"),
    ],
)
def test_bad_input_is_one_line(tmp_path, flags, words):
    done = wfxform("advise", save(tmp_path / "w.yml", gather()), *flags.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


def test_a_recorded_madd_is_behind_its_table(shared):
    advice = advise(shared / "corpus/wfformat/1.5/pegasus/montage-chameleon-dss-075d-001.json")
    [madd] = [row for row in advice.gathers if row.name == "mAdd"]
    assert (madd.gain, madd.split) == (0, 0)
    assert "mImgtbl" in madd.reason
