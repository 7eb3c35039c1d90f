import json
import re
import shlex
from functools import partial
from random import Random

import pytest
from msgspec.structs import replace

from tests.engines.pegasus.samples import gather, save
from tests.engines.support import job, shell, write_workflow
from tests.planner.shapes import profile, task, workflow
from tests.planner.test_search import gather as timed_gather
from tests.support import wfxform, wfxform_json
from wfxform.api.advise import advise
from wfxform.api.report import report
from wfxform.api.run import run
from wfxform.api.simulate import simulate_dag
from wfxform.api.transform import transform
from wfxform.formats.profile import write_profile
from wfxform.formats.records import read_record
from wfxform.formats.trace import write_trace
from wfxform.model.cluster import Cluster, equal_machines
from wfxform.model.profile import Costs, ReadOrder, Usage
from wfxform.model.record import Record, RecordedMachine
from wfxform.model.trace import EarlyRun, Span, Trace
from wfxform.model.wording import duration, percent
from wfxform.model.workflow import Executable
from wfxform.planner.predictor import forecast
from wfxform.planner.scenario import ClusterChoice
from wfxform.planner.splits import plan_splits
from wfxform.sim.dag import Simulation, simulate

DAX = """<adag version="2.1" name="[red]two[/red]">
<job id="a" name="part" runtime="2"><uses file="a.out" link="output"/></job>
<job id="b" name="part" runtime="10"><uses file="b.out" link="output"/></job>
<job id="r" name="[b]join" runtime="6">
  <uses file="a.out" link="input"/><uses file="b.out" link="input"/>
</job></adag>"""


def record(*tasks, edges=(), **more):
    return Record(kind="wfformat", workflow=workflow(*tasks, edges=edges), **more)


def test_ceiling_gain_and_slot_time_are_those_worked_out_by_hand(tmp_path):
    write_profile(profile("[b]join"), tmp_path / "p")
    flags = "--machines", 3, "--profiles", tmp_path / "p"
    advice = wfxform_json("advise", save(tmp_path / "two.xml", DAX), *flags)
    [row] = advice["gathers"]
    # Half of the work is left when b ends: 6 s, 1% more behind the gate, and 0.002 s for each of
    # two releases. The finish adds 0.04 s.
    assert (advice["original_s"], advice["predicted_s"]) == pytest.approx((16, 13.072))
    assert (row["ceiling"], row["gain"]) == pytest.approx((6 / 16, 2.928 / 16))
    assert row["slot_cost_s"] == pytest.approx(0.08 + 0.06 + 0.004 + 0.04)
    assert (row["profile"], advice["split"]) == ("yours", ["r"])
    assert advice["gain_low"] < advice["gain"] < advice["gain_high"] < advice["gain_low"] + 0.1
    assert advice["profiled_share"] == pytest.approx(6 / 16)
    assert advice["next_command"].startswith("wfxform transform ")


@pytest.mark.parametrize(("speeds", "cost_s"), [([2], 0.021), ([0.5], 0.084), ([1, 4, 9], 0.0105)])
def test_the_wrappers_costs_follow_the_speed_of_the_profiled_machine(tmp_path, speeds, cost_s):
    """At speed 1 they are the finish's 0.04 s, and 0.002 s for the last release."""
    profiles = [
        replace(profile(name), usage=Usage(1.0, 1.0, 0, 0, 0, speed))
        for name, speed in zip(["[b]join", "other", "third"], speeds, strict=False)
    ]
    advice = advise(save(tmp_path / "two.xml", DAX), machines=3, profiles=profiles)
    assert advice.forecast.predicted_s == pytest.approx(13.03 + cost_s)


def test_a_reducer_without_a_profile_gets_only_a_ceiling_and_the_command_that_measures_it():
    tasks = *timed_gather("a", [2, 10], 6, "unknown"), *timed_gather("b", [2, 10], 4)
    edges = [("a", "b0"), ("a", "b1")]
    advice = advise(record(*tasks, edges=edges), slots=4, profiles=[profile()])
    assert advice.split == ("b",)
    assert advice.forecast.gain == pytest.approx(2 / 30, abs=0.005)
    assert (advice.unmeasured_ceiling, advice.profiled_share) == pytest.approx((6 / 30, 4 / 30))
    assert "at most 20.0%" in advice.verdict and "--name=unknown" in advice.profile_command
    blind = advise(record(*tasks, edges=edges), slots=4)
    assert (blind.split, blind.forecast.gain, blind.forecast.gain_high) == ((), 0, 0)
    assert blind.next_command == blind.profile_command


@pytest.mark.parametrize(("engine", "gains"), [("local", True), ("nextflow", False)])
def test_a_new_order_of_the_producers_is_counted_only_where_the_engine_has_priorities(
    engine, gains
):
    run = record(*timed_gather("r", [5] * 8, 16), engine=engine)
    advice = advise(run, slots=2, profiles=[profile(reverse=True)])
    assert (advice.forecast.gain > 0.05, bool(advice.split)) == (gains, gains)
    assert advice.origins[0].startswith(f"Engine: {engine}, as in the record.")


def recorded(tmp_path, runtimes_s, **engine):
    """A workflow, and a run of it on two slots of Slurm."""
    document = gather()
    path = save(tmp_path / "w.yml", document)
    graph = read_record(path).workflow
    timed = zip(graph.tasks.values(), runtimes_s, strict=False)
    graph = replace(graph, tasks={one.id: replace(one, runtime_s=s) for one, s in timed})
    trace = simulate(graph, Cluster(equal_machines(1, 2), early_slot="deferred", **engine))
    write_trace(replace(trace, simulated=False, engine="slurm"), tmp_path / "run/trace.json")
    return path, tmp_path / "run"


def test_advise_and_transform_take_the_same_engine_slots_and_latency_from_the_record(tmp_path):
    path, run = recorded(tmp_path, [4, 40, 30, 30], latency_s=3)
    advice = advise(path, runtimes=run, profiles=[profile("cat")])
    changed = transform(path, tmp_path / "early.yml", runtimes=run, profiles=[profile("cat")])
    cluster = advice.cluster
    assert (cluster.slots, cluster.early_slot, cluster.latency_s) == (2, "deferred", 3)
    assert changed.forecast == advice.forecast and advice.forecast.engine == "slurm"
    assert advice.forecast.gain > 0.05 and set(advice.origins) <= set(changed.notes)


@pytest.mark.parametrize(("engine", "gains"), [("slurm", False), ("local", True)])
def test_no_gain_is_promised_from_a_producer_that_ends_before_the_engine_looks_again(engine, gains):
    run = record(*timed_gather("r", [0.1, 0.7], 4), engine=engine)
    advice = advise(run, slots=3, latency_s=0.25, early_slot="deferred", profiles=[profile()])
    assert (advice.forecast.gain > 0.05, bool(advice.split)) == (gains, gains)
    assert ("each added job waits 1 s" in advice.verdict) != gains


@pytest.mark.parametrize(
    ("engine", "last_s", "gains"), [("slurm", 1.5, False), ("slurm", 3, True), ("local", 1.5, True)]
)
def test_no_saving_is_promised_that_is_less_than_the_engines_interval(engine, last_s, gains):
    run = record(*timed_gather("r", [0.1, last_s], 8), engine=engine)
    advice = advise(run, slots=3, latency_s=0.25, early_slot="deferred", profiles=[profile()])
    assert (advice.forecast.gain > 0.05, bool(advice.split)) == (gains, gains)
    assert ("the engine begins jobs only every 1 s" in advice.verdict) != gains


def test_a_slot_into_which_a_producer_is_being_dispatched_is_not_free_for_an_early_run():
    graph = workflow(*timed_gather("r", [0.7] * 8, 4))
    cluster = Cluster(equal_machines(1, 2), dispatch_s=0.3, early_slot="deferred")
    run = Record(kind="trace", engine="slurm", workflow=graph, trace=simulate(graph, cluster))
    assert "would hold a slot that they need" in advise(run, profiles=[profile()]).verdict


@pytest.mark.parametrize(
    ("latency_s", "dispatch_s"), [(0, 0), (2, 0), (0, 1), (2, 1), (0.004, 0.008)]
)
def test_the_engines_delays_are_found_again_in_the_gaps(tmp_path, latency_s, dispatch_s):
    graph = workflow(*timed_gather("r", [9, 11, 7, 12, 8, 10], 6))
    cluster = Cluster(equal_machines(1, 2), latency_s=latency_s, dispatch_s=dispatch_s)
    write_trace(simulate(graph, cluster), tmp_path / "trace.json")
    advice = advise(tmp_path / "trace.json")
    assert (advice.cluster.latency_s, advice.cluster.dispatch_s) == (latency_s, dispatch_s)
    assert advice.simulated_s == advice.recorded_s


@pytest.mark.parametrize("unexplained_s", [0, 100])
def test_the_models_error_is_a_share_of_the_simulated_time_alone(monkeypatch, unexplained_s):
    monkeypatch.setattr("wfxform.planner.predictor._RANGE_NOISE", 0)
    graph = workflow(*timed_gather("r", [20, 60], 40))
    simulation = Simulation(graph, Cluster(equal_machines(1, 3)))
    plan = plan_splits(graph, [profile()])
    made = forecast(simulation, plan, 100 + unexplained_s)
    ends_s = [(end - made.gain) * made.original_s for end in (made.gain_low, made.gain_high)]
    assert made.gain > 0.05 and ends_s == pytest.approx([-2, 2])


def test_one_lucky_or_unlucky_schedule_hardly_moves_the_range(monkeypatch):
    graph = workflow(*timed_gather("r", [20, 60], 40))
    simulation, plan = (
        Simulation(graph, Cluster(equal_machines(1, 3))),
        plan_splits(graph, [profile()]),
    )
    usual, play = forecast(simulation, plan), Simulation.makespan_s

    def unlucky(self, plan=None, **luck):
        return play(self, plan, **luck) + 3 * bool(plan and not luck)

    monkeypatch.setattr(Simulation, "makespan_s", unlucky)
    made = forecast(simulation, plan)
    assert made.gain == pytest.approx(usual.gain - 0.03) and made.gain_low <= made.gain
    assert (made.gain_low, made.gain_high) == pytest.approx(
        (usual.gain_low, usual.gain_high), abs=0.01
    )


@pytest.mark.parametrize(("slots", "ceiling"), [(1, 0), (2, 0.5), (3, 0.6)])
def test_a_chain_without_profiles_gets_a_ceiling_for_its_streams(slots, ceiling):
    chain = record(
        task("a", "unpack", runtime_s=30),
        task("b", "align", ["a.out"], runtime_s=40),
        task("c", "pack", ["b.out"], runtime_s=30),
    )
    advice = advise(chain, slots=slots)
    assert (advice.stream_ceiling, advice.forecast.gain) == (pytest.approx(ceiling), 0)
    assert (f"at most {ceiling:.1%}" in advice.verdict) == bool(ceiling)
    assert ("--name=align" in (advice.next_command or "")) == bool(ceiling)
    readers = [profile(name, eligible=False) for name in ("align", "pack")]
    assert advise(chain, slots=slots, profiles=readers).stream_ceiling == 0


def test_a_stream_can_save_no_more_than_its_producer_takes():
    lead = task("lead", "lead", runtime_s=50)
    tasks = task("a", "unpack", runtime_s=5), task("b", "align", ["a.out"], runtime_s=45)
    advice = advise(record(lead, *tasks, edges=[("lead", "a")]), slots=4)
    assert advice.stream_ceiling == pytest.approx(0.05)


def test_a_latency_that_the_record_lacks_keeps_the_recorded_run_as_the_baseline(tmp_path):
    run = record(
        *timed_gather("r", [20, 60], 40), makespan_s=800, machines=(RecordedMachine("m", 3),)
    )
    advice = advise(run, latency_s=1, profiles=[profile()], output=tmp_path / "a.html")
    assert advice.forecast.original_s == 800 and 0 < advice.forecast.gain < 0.03
    tile = re.search(r"Original<.*?</div>", (tmp_path / "a.html").read_text(), re.S)[0]
    assert "recorded" in tile
    other = advise(run, slots=1, profiles=[profile()], output=tmp_path / "b.html")
    assert other.forecast.original_s == 120
    for text in (" ".join(other.notes), (tmp_path / "b.html").read_text()):
        assert "The recorded run took 800.00 s" in text


def test_the_range_widens_with_an_uneven_delay_and_not_with_a_long_or_a_rare_one():
    def advice_after(gaps_s, makespan_s=250):
        lead = [task(f"t{n}", "step", [f"t{n - 1}.out"] * bool(n), runtime_s=1) for n in range(7)]
        edges = [("t6", "r0"), ("t6", "r1")]
        graph = workflow(*lead, *timed_gather("r", [20, 60], 40), edges=edges)
        trace = simulate(graph, Cluster(equal_machines(1, 3)))
        steps = {span.task: min(7, number) for number, span in enumerate(trace.spans)} | {"r": 8}
        late_s = {name: sum(gaps_s[:step]) for name, step in steps.items()}
        spans = tuple(
            replace(one, start_s=one.start_s + late_s[one.task], end_s=one.end_s + late_s[one.task])
            for one in trace.spans
        )
        run = Record(kind="trace", workflow=graph, trace=replace(trace, spans=spans))
        return advise(replace(run, makespan_s=makespan_s), slots=3, profiles=[profile()])

    even, rare, uneven = map(advice_after, ([10] * 8, [50] + [10] * 7, [2, 18] * 3 + [10, 10]))
    assert [one.cluster.delay_spread_s for one in (even, rare, uneven)] == [0, 0, 8]
    even_s, rare_s, uneven_s = (
        (one.forecast.gain_high - one.forecast.gain_low) * one.forecast.original_s
        for one in (even, rare, uneven)
    )
    assert even_s == pytest.approx(rare_s)
    assert uneven_s**2 == pytest.approx(even_s**2 + 16**2)
    # With no makespan stated, the trace shows that the rare wait was a part of the run.
    even, rare = (advice_after([first_s] + [10] * 7, None) for first_s in (10, 50))
    assert rare.forecast.original_s == pytest.approx(even.forecast.original_s + 40)


def test_the_range_holds_most_but_not_all_runs_whose_tasks_stray_by_a_tenth():
    inside = []
    for seed in range(20):
        draw = Random(seed).uniform
        graph = workflow(*timed_gather("r", [draw(5, 60) for _ in range(6)], draw(10, 60)))
        simulation = Simulation(graph, Cluster(equal_machines(1, 7)))
        plan = plan_splits(graph, [profile()])
        made = forecast(simulation, plan)
        assert plan.splits
        for luck in range(100, 120):
            play = partial(simulation.makespan_s, seed=luck, noise=0.1)
            inside.append(made.gain_low <= 1 - play(plan) / play(None) <= made.gain_high)
    assert 0.8 < sum(inside) / len(inside) < 0.95


@pytest.mark.parametrize("limits", [{}, {"part": 1}, {"part": 2}])
def test_a_limit_on_the_tasks_of_a_type_is_found_again_and_staggers_the_producers(tmp_path, limits):
    *parts, reducer = timed_gather("r", [10] * 4, 20)
    graph = workflow(*(replace(one, name="part") for one in parts), reducer)
    cluster = Cluster(equal_machines(1, 8), latency_s=1, most_at_once=limits)
    write_trace(simulate(graph, cluster), tmp_path / "trace.json")
    advice = advise(tmp_path / "trace.json", profiles=[profile()])
    assert (advice.cluster.most_at_once, advice.cluster.latency_s) == (limits, 1)
    assert advice.simulated_s == advice.recorded_s
    assert (advice.forecast.gain > 0.2) == bool(limits)


@pytest.mark.parametrize("early_slot", ["lent", "held"])
def test_the_slot_of_an_early_run_is_not_mistaken_for_a_limit_or_a_delay(tmp_path, early_slot):
    *parts, reducer = timed_gather("r", [4 + n / 8 for n in range(12)], 90)
    graph = workflow(*(replace(one, name="part") for one in parts), reducer)
    cluster = Cluster(equal_machines(1, 3), early_slot=early_slot)
    trace = simulate(graph, cluster, plan=plan_splits(graph, [profile()], forced=["r"]))
    assert trace.adopted == ["r"]
    write_trace(trace, tmp_path / "trace.json")
    found = advise(tmp_path / "trace.json").cluster
    assert (found.most_at_once, found.latency_s, found.dispatch_s) == ({}, 0, 0)


def test_the_task_to_profile_is_one_that_a_profile_could_help():
    *parts, reducer = timed_gather("a", [2, 90], 80, "unknown")
    parts = [replace(one, name="part") for one in parts]
    ruled_out = task("x", "joins", ["a.out", "a0.out"], runtime_s=500)
    run = record(*parts, reducer, ruled_out, engine="nextflow")
    advice = advise(run, slots=4)
    assert advice.gathers[0].name == "joins" and "--name=unknown" in advice.profile_command


@pytest.mark.parametrize("early_slot", ["lent", "held", "deferred"])
def test_a_split_saves_none_of_the_time_that_the_engine_takes_to_launch_a_job(early_slot):
    graph = workflow(*(one for name in "abcdef" for one in timed_gather(name, [1, 1], 0.01)))
    cluster = Cluster(equal_machines(1, 2), dispatch_s=20, early_slot=early_slot)
    plan = plan_splits(graph, [profile()], forced=list("abcdef"))
    assert len(plan.splits) == 6
    split, ordered = (simulate(graph, cluster, plan=p) for p in (plan, replace(plan, splits=())))
    assert split.makespan_s > ordered.makespan_s - 1


def test_what_bounds_a_run_adds_up_to_it():
    tasks = [task(f"t{n}", "long", runtime_s=s) for n, s in enumerate([50, 40, 30])]
    tasks.append(task("end", "last", ["t0.out"], runtime_s=5))
    advice = advise(record(*tasks), slots=1, latency_s=2)
    costs_s = {bound.kind: bound.cost_s for bound in advice.bounds}
    assert costs_s == {"slots": 70, "task": 50, "chain": 5, "engine": 2}
    assert advice.forecast.original_s == 127


def test_the_page_has_both_timelines_with_their_critical_paths(tmp_path):
    path, run = recorded(tmp_path, [4, 40, 30, 30])
    page = tmp_path / "advice.html"
    advice = advise(path, runtimes=run, profiles=[profile("cat")], output=page)
    data = json.loads(re.search(r'id="data">(.*?)</script>', page.read_text())[1])
    drawn = {one["label"]: one["makespan_s"] for one in data["runs"] if one["path"]}
    assert drawn == {"recorded": advice.recorded_s, "predicted": advice.forecast.predicted_s}
    assert advice.forecast.range in page.read_text()
    tiles = re.findall('<dd class="value">(.*?)<', page.read_text())
    assert tiles[1:3] == [duration(advice.forecast.predicted_s), percent(advice.forecast.gain)]


def test_a_run_sets_its_saving_beside_the_prediction_and_the_next_advice_learns(tmp_path):
    parts = [shell(name, f"echo >{name}", keeps=name) for name in "ab"]
    path = write_workflow(tmp_path, *parts, job("r", "cat", "a", "b", reads="ab"))
    spans = Span("a", "sh", 0, 100), Span("b", "sh", 0, 500), Span("r", "cat", 500, 1000)
    parents = {"a": (), "b": (), "r": ("a", "b")}
    plain = Trace(workflow="w", spans=spans, parents=parents, machines={"m": 2}, engine="local")
    write_trace(plain, tmp_path / "plain/trace.json")
    known = {"profiles": [profile("cat")], "runtimes": tmp_path / "plain"}
    predicted = transform(path, tmp_path / "early.yml", **known).forecast
    done = wfxform("run", "early.yml", "--dir", "early", "--slots", 2, cwd=tmp_path)
    assert re.search(r"Predicted saving: 24\d.* Measured: 9\d\d.* recorded 1,000.00 s", done.stdout)
    wfxform("run", "early.yml", "--dir", "early", "--slots", 2, cwd=tmp_path)
    assert any(
        "Predicted saving" in n for n in report(tmp_path / "early", tmp_path / "r.html").notes
    )

    graph = read_record(path).workflow
    graph = replace(
        graph, tasks={s.task: replace(graph.tasks[s.task], runtime_s=s.busy_s) for s in spans}
    )
    plan = transform(path, tmp_path / "early.yml", **known).plan
    real = simulate(graph, Cluster(equal_machines(1, 2), latency_s=0.01), plan=plan)
    real = replace(real, engine="local", forecast=replace(predicted, original_s=800.0))
    write_trace(real, tmp_path / "real/trace.json")
    learned = advise(path, profiles=known["profiles"], runtimes=tmp_path / "real").forecast
    assert learned.gain == pytest.approx((predicted.gain + 50 / 800) / 2, abs=0.002)
    again = known | {"runtimes": tmp_path / "real"}
    assert transform(path, tmp_path / "early.yml", **again).forecast == learned

    write_trace(
        replace(real, forecast=replace(predicted, original_s=500.0)), tmp_path / "real/trace.json"
    )
    assert not transform(path, tmp_path / "early.yml", **again).plan.splits
    slower = advise(path, **again)
    assert not slower.split and "slower than the plain one" in slower.verdict
    assert (slower.forecast.gain, slower.forecast.predicted_s, slower.slot_cost_s) == (0, 500, 0)

    write_trace(
        replace(real, forecast=replace(predicted, original_s=9000.0)), tmp_path / "real/trace.json"
    )
    faster = advise(path, **again)
    assert faster.ceiling >= faster.forecast.gain > 0.55
    assert faster.gathers[0].ceiling >= faster.gathers[0].gain > 0.55
    for advice in slower, faster:
        parts_s = sum(bound.cost_s for bound in advice.bounds)
        assert parts_s == pytest.approx(advice.forecast.original_s, rel=0.01)

    refused = replace(real, early_runs=(EarlyRun("r", False, reason="it opened a device"),))
    write_trace(refused, tmp_path / "real/trace.json")
    advice = advise(path, profiles=known["profiles"], runtimes=tmp_path / "real")
    assert not advice.split and "it opened a device" in advice.verdict
    [kept] = transform(path, tmp_path / "early.yml", **again).plan.kept
    assert "it opened a device" in kept.reason
    assert transform(path, tmp_path / "early.yml", split="cat", **again).plan.splits


def test_a_run_is_advised_on_with_the_commands_of_its_workflow_while_that_is_unchanged(tmp_path):
    parts = [shell(name, f"echo >{name}", keeps=name) for name in "ab"]
    path = write_workflow(tmp_path, *parts, job("r", "cat", "a", "b", reads="ab"))
    run(path, tmp_path / "plain", slots=2)
    spans = Span("a", "sh", 0, 100), Span("b", "sh", 0, 500), Span("r", "cat", 500, 1000)
    trace = replace(read_record(tmp_path / "plain").trace, spans=spans)
    write_trace(trace, tmp_path / "plain/trace.json")
    backwards = [replace(profile("cat"), read_order=ReadOrder("arguments", reverse=True))]
    for profiles, gains in (([profile("cat")], True), (backwards, False)):
        advice = advise(tmp_path / "plain", profiles=profiles)
        changed = transform(
            path, tmp_path / "e.yml", profiles=profiles, runtimes=tmp_path / "plain"
        )
        assert (advice.forecast, bool(advice.split)) == (changed.forecast, gains)
    known = {"profiles": [profile("cat")]}
    assert str(path) in advise(tmp_path / "plain", **known).next_command
    assert advise(tmp_path / "plain", slots=1, **known).verdict.startswith("Nothing to gain")
    write_workflow(tmp_path, *parts)
    bare = advise(tmp_path / "plain", **known)
    assert "WORKFLOW.yml" in bare.next_command and any("--runtimes" in n for n in bare.notes)
    assert advise(tmp_path / "plain", slots=1, **known).verdict.startswith("This record alone")


def test_a_record_that_begins_with_its_first_task_shows_the_whole_delay(tmp_path):
    spans = Span("a", "make", 0, 4), Span("b", "use", 6, 10)
    parents = {"a": (), "b": ("a",)}
    trace = Trace(workflow="w", spans=spans, parents=parents, machines={"m": 1}, engine="dagman")
    write_trace(trace, tmp_path / "trace.json")
    advice = advise(tmp_path / "trace.json")
    assert (advice.cluster.latency_s, advice.simulated_s) == (2, 10)


@pytest.mark.parametrize(("recorded_slots", "original_s"), [(2, 20), (1, 16)])
def test_the_recorded_run_still_counts_on_more_slots_if_no_task_waited(recorded_slots, original_s):
    machines = (RecordedMachine("a", recorded_slots),)
    ran = record(*timed_gather("r", [2, 10], 6), machines=machines, makespan_s=20.0)
    assert advise(ran, slots=8).forecast.original_s == original_s


def test_a_workflow_with_containers_is_planned_for_an_engine_that_has_them_and_pays_for_them():
    *parts, reducer = timed_gather("r", [2, 10], 6)
    boxed = replace(reducer, executable=Executable(reducer.name, container="image"))
    known = {"slots": 4, "profiles": [profile()]}
    advice = advise(record(*parts, boxed), **known)
    bare = advise(record(*parts, reducer, engine="pegasus"), **known)
    assert advice.origins[0].startswith("Engine: pegasus, since the workflow has containers.")
    assert advice.forecast.predicted_s == pytest.approx(bare.forecast.predicted_s + 0.5)


LOADING = replace(profile(), costs=Costs(30.0, 0.0, 0.3, 100.0))


@pytest.mark.parametrize(
    ("tasks", "profiles"),
    [
        (timed_gather("r", [2, 90], 20, "MULTIQC"), []),
        (timed_gather("r", [50, 50], 60), [LOADING]),
        (
            [
                task("a", "align", runtime_s=2),
                task("b", "index", runtime_s=90),
                task("r", "merge", ["a.out", "b.out"], runtime_s=20),
            ],
            [profile()],
        ),
    ],
    ids=["asks where it is", "no input comes first", "collects nothing"],
)
def test_what_nextflow_would_not_start_early_is_promised_nothing(tasks, profiles):
    local, nextflow = (
        advise(record(*tasks, engine=engine), slots=4, profiles=profiles)
        for engine in ("local", "nextflow")
    )
    assert local.split and not nextflow.split


def test_names_stay_text_and_an_assumed_cluster_is_said(tmp_path):
    done = wfxform("advise", save(tmp_path / "two.xml", DAX))
    assert done.stdout.startswith("[red]two[/red]: 3 tasks")
    assert "\n[b]join  " in done.stdout
    assert "this machine's cores" in done.stdout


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
    done = wfxform_json(command, *words, cwd=tmp_path)
    assert done["split"] == advice["split"] == ["all"]
    assert done["predicted"]["gain"] == advice["gain"] > 0.2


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
    run = record(*timed_gather("r", [2, 10], 6), machines=machines, makespan_s=293.0)
    advice = advise(run, profiles=[profile()])
    assert "Size: 5 slots, as in the record." in advice.origins
    assert (advice.forecast.original_s, advice.forecast.gain) == pytest.approx((293, 2.928 / 293))
    assert (advice.bounds[0].kind, advice.bounds[0].cost_s) == ("unexplained", 277)
    assert "explain only 16 s" in advice.notes[0]


def test_reducers_are_ranked_by_gain_and_then_by_ceiling():
    first = timed_gather("a", [10, 100], 20, "streams")
    second = timed_gather("b", [50, 50], 90, "barrier")
    edges = [("a", "b0"), ("a", "b1")]
    run = record(*timed_gather("c", [1, 2], 1), *second, *first, edges=edges)
    advice = advise(run, slots=8, profiles=map(profile, ("streams", "barrier", "merge")))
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
    advice = advise(record(*tasks), **{"slots": 8, "profiles": [profile()], **options})
    assert advice.verdict.startswith("Nothing to gain here, because ")
    assert cause in advice.verdict
    assert (advice.split, advice.next_command, advice.forecast.gain) == ((), None, 0)


@pytest.mark.parametrize(
    ("name", "basis"),
    [("NFCORE:BAM:SAMTOOLS_MERGE", "catalogue"), ("NFCORE:OWN_SCRIPT", "assumed")],
)
def test_a_process_named_after_a_tool_that_no_flag_makes_eligible_is_promised_nothing(name, basis):
    advice = advise(record(*timed_gather("r", [2, 10], 6, name)), slots=8)
    assert advice.gathers[0].profile == basis
    assert (advice.split, bool(advice.unmeasured_ceiling)) == ((), basis == "assumed")
    assert "NFCORE" not in advice.verdict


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
        ("-o advice.pdf", "Name it .html"),
        ("--profiles nowhere", "no such directory"),
    ],
)
def test_bad_input_is_one_line(tmp_path, flags, words):
    done = wfxform("advise", save(tmp_path / "w.yml", gather()), *flags.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


def test_a_recorded_madd_is_behind_its_table(shared):
    path = shared / "corpus/wfformat/1.5/pegasus/montage-chameleon-dss-075d-001.json"
    advice = advise(path, early_slot="lent")
    [madd] = [row for row in advice.gathers if row.name == "mAdd"]
    assert (madd.gain, madd.split) == (0, 0)
    assert "mImgtbl" in madd.reason


def test_a_tools_start_up_does_not_grow_with_a_task_that_is_far_longer_than_its_profile():
    loading = replace(profile(), costs=Costs(6.0, 0.0, 0.02, 100.0))
    advice = advise(record(*timed_gather("r", [2, 900], 1000)), slots=4, profiles=[loading])
    assert 0 < advice.forecast.original_s - advice.forecast.predicted_s <= 18


@pytest.mark.parametrize(("name", "gains"), [("reads.fastq", True), ("genes.gtf", False)])
def test_the_catalogues_aligner_streams_its_reads_but_not_its_reference(name, gains):
    make = task("m", "zcat", ["in.gz"], [name], runtime_s=100)
    advice = advise(record(make, task("a", "STAR", [name], runtime_s=100)), slots=4)
    assert bool(advice.split) == gains
