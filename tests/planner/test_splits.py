import networkx
import pytest
from hypothesis import given

from tests.planner.shapes import fan_in, profile, task, workflow, workflows
from wfxform.model.errors import BadInput
from wfxform.model.profile import ReadOrder
from wfxform.model.workflow import FileUse
from wfxform.planner.cut import cut
from wfxform.planner.neighbours import MAX_NEIGHBOURS, find_neighbours
from wfxform.planner.reading import even_touches
from wfxform.planner.splits import plan_splits


def only_split(*arguments, **options):
    [split] = plan_splits(*arguments, **options).splits
    return split


def only_reason(*arguments, **options):
    plan = plan_splits(*arguments, **options)
    assert not plan.splits and not plan.priorities
    [kept] = plan.kept
    return kept.reason


def test_producers_are_ranked_in_read_order_and_a_users_priority_stays():
    producers = [task("p0", "make"), task("p1", "make", priority=-4), task("p2", "make")]
    graph = workflow(*producers, task("r", "merge", ["p0.out", "p1.out", "p2.out"]))
    plan = plan_splits(graph, [profile(reverse=True)])
    assert [release.producers for release in plan.splits[0].releases] == [("p2",), ("p1",), ("p0",)]
    assert plan.priorities == {"p2": 83, "p0": 81}


def test_touches_follow_stated_sizes_and_else_the_mean():
    inputs = [FileUse("p0.out", 300), "p1.out", FileUse("p2.out", 0)]
    graph = workflow(*(task(f"p{n}", "make") for n in range(3)), task("r", "merge", inputs))
    split = only_split(graph, [profile(startup_s=1.0)])
    assert split.runtime_s == pytest.approx(5.0)
    assert [touch.share for touch in split.touches] == pytest.approx([0.2, 0.8, 1.0])


def test_list_file_gives_the_order_when_it_is_at_hand():
    reducer = task("r", "merge", ["list.txt", "p0.out", "p1.out"], arguments=("list.txt",))
    graph = workflow(task("p0", "make"), task("p1", "make"), reducer)
    profiles = [profile(read_order=ReadOrder("list-file", list_position=0))]
    split = only_split(graph, profiles, read_list={"list.txt": "p1.out\np0.out\n"}.get)
    assert [touch.file for touch in split.touches] == ["p1.out", "p0.out"]


def test_releases_are_joined_while_the_work_between_them_is_under_the_latency():
    split = only_split(fan_in(7), [profile()], latency_s=2.5)
    assert [len(release.producers) for release in split.releases] == [3, 3, 1]


def test_inputs_of_one_producer_share_a_release():
    pair = task("p0", "make", outputs=["a", "c"])
    graph = workflow(pair, task("p1", "make", outputs=["b"]), task("r", "merge", "abc"))
    assert [r.inputs for r in only_split(graph, [profile()]).releases] == [("a", "c"), ("b",)]


def test_start_is_anchored_on_the_largest_family_and_keeps_control_parents():
    graph = workflow(
        task("header", "describe"),
        task("model", "fit"),
        task("setup", "prepare"),
        *(task(f"p{n}", "make", ["model.out"]) for n in range(2)),
        task("r", "merge", ["header.out", "given", "model.out", "p1.out", "p0.out"]),
        edges=[("setup", "r")],
    )
    split = only_split(graph, [profile()])
    assert split.start_parents == ("model", "setup")
    assert split.ready_inputs == ("given", "model.out")
    assert [release.producers for release in split.releases] == [("header",), ("p1",), ("p0",)]


@pytest.mark.parametrize(("begin_after", "awaited"), [(0, 0), (2, 2), (99, 3)])
def test_later_start_awaits_the_first_producers_but_never_the_last(begin_after, awaited):
    touches = even_touches([f"p{n}.out" for n in range(4)])
    split = cut(fan_in(4), "r", touches, runtime_s=4.0, latency_s=0.0, begin_after=begin_after)
    assert split.start_parents == tuple(f"p{n}" for n in range(awaited))
    assert len(split.releases) == 4 - awaited


def test_start_up_work_makes_a_task_with_one_input_a_candidate():
    assert only_split(fan_in(1), [profile(startup_s=3.0)]).reducer == "r"
    assert plan_splits(fan_in(1)).kept == ()


def test_each_candidate_that_is_kept_says_why():
    refused = profile(eligible=False, reason="reads all headers first")
    assert only_reason(fan_in(2), [refused]) == "reads all headers first"
    assert "no profile" in only_reason(fan_in(2))
    assert "only 0.02 s" in only_reason(fan_in(3), [profile(each_s=0.01)])
    assert "only 0.00 s" in only_reason(fan_in(3), [profile()], latency_s=10.0)
    assert only_reason(fan_in(2, unsplittable="it is MPI"), forced=["merge"]) == "it is MPI"
    assert "no other job" in only_reason(fan_in(0), forced=["r"])


def test_reducer_behind_a_barrier_gains_nothing_and_is_kept():
    barrier = task("table", "list", ["p0.out", "p1.out"])
    graph = workflow(*fan_in(2).tasks.values(), barrier, edges=[("table", "r")])
    plan = plan_splits(graph, [profile()])
    assert not plan.splits
    assert "only 0.00 s" in plan.kept[-1].reason


def test_catalogue_serves_only_the_same_tool_and_flags_and_yields_to_the_users_profile():
    assert "catalogue" in only_split(fan_in(2), catalogue=[profile()]).reason
    assert "no profile" in only_reason(fan_in(2), catalogue=[profile(flags=("--fast",))])
    own = [profile(eligible=False, reason="mine")]
    assert only_reason(fan_in(2), own, catalogue=[profile()]) == "mine"


def test_forcing_overrules_the_verdict_and_the_cost():
    refused = profile(eligible=False, each_s=0.0)
    assert "forced" in only_split(fan_in(2), [refused], forced=["r"]).reason


def test_unknown_forced_name_is_refused_with_the_near_ones():
    with pytest.raises(BadInput, match=r"'MERGE2'.* Did you mean merge\?"):
        plan_splits(fan_in(2), forced=["MERGE2"])


def test_neighbours_are_named_only_for_a_tool_that_may_list_its_directory():
    tasks = fan_in(2, stderr="log").tasks.values()
    graph = workflow(*tasks, task("aside", "other"), task("after", "other", ["r.out"]))
    assert only_split(graph, [profile()]).neighbours == ()
    assert only_split(graph, [profile(lists_directory=True)]).neighbours == ("log", "aside.out")
    assert only_split(graph, forced=["r"]).neighbours == ("log", "aside.out")


def test_too_many_neighbours_are_given_up():
    many = task("aside", "other", ["p1.out"], [f"f{n}" for n in range(MAX_NEIGHBOURS + 1)])
    graph = workflow(*fan_in(2, stdout="log").tasks.values(), many)
    assert only_split(graph, forced=["r"]).neighbours == ("log",)


@given(workflows())
def test_neighbours_are_what_tasks_beside_the_reducer_write(graph):
    for reducer, found in find_neighbours(graph, list(graph.tasks)).items():
        beside = graph.tasks.keys() - networkx.descendants(graph.to_networkx(), reducer) - {reducer}
        written = {use.name for other in beside for use in graph.tasks[other].outputs}
        assert set(found) == written - {use.name for use in graph.tasks[reducer].inputs}


def test_plan_stays_linear_below_one_wide_task():
    wide = fan_in(1000).tasks.values()
    extras = [task(f"e{n}", "extra") for n in range(1000)]
    users = [task(f"u{n}", "use", ["r.out", f"e{n}.out"]) for n in range(1000)]
    plan = plan_splits(workflow(*wide, *extras, *users), forced=["use"])
    assert len(plan.splits) == 1000
    assert sum(len(split.start_parents) for split in plan.splits) < 100 * 1000
