import shlex
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.planner.shapes import fan_in, profile, task, workflow, workflows
from wfxform.planner.apply import Wrapper, apply_plan
from wfxform.planner.options import TransformOptions
from wfxform.planner.plan import make_plan, target_of
from wfxform.planner.recover import recover_plan
from wfxform.planner.splits import plan_splits
from wfxform.planner.wrapper_options import move_long_options, spell
from wfxform_wrapper.options import parse

FORCED = {"forced": ["merge"]}


def transformed(graph, *profiles, gate=None, **options):
    return apply_plan(graph, plan_splits(graph, profiles, **options), Wrapper("/w", gate))


def values(job, option):
    return [word.partition("=")[2] for word in job.arguments if word.startswith(f"--{option}=")]


@given(workflows())
def test_original_tasks_keep_their_place_and_added_ones_decide_nothing(graph):
    result = transformed(graph, forced=list(graph.tasks))
    assert len(result.order) == len(result.tasks)
    for job in result.tasks.values():
        writers = {result.producers[u.name] for u in job.inputs if u.name in result.producers}
        assert writers <= set(result.parents[job.id]), "inference would add an edge"
        if job.is_added:
            assert not job.outputs and not result.children[job.id]
        else:
            before = graph.tasks[job.id]
            assert (job.inputs, job.outputs) == (before.inputs, before.outputs)
            assert result.parents[job.id] == graph.parents[job.id]


@given(workflows())
def test_every_input_is_ready_or_released_exactly_once(graph):
    result = transformed(graph, forced=list(graph.tasks))
    for finish in (job for job in result.tasks.values() if job.role == "finish"):
        start, *releases = (
            j for j in result.tasks.values() if j.is_added and j.reducer == finish.id
        )
        released = sorted(name for release in releases for name in values(release, "input"))
        assert released and released == sorted(values(start, "input"))
        declared = sorted(use.name for use in finish.inputs)
        assert sorted(released + values(start, "ready")) == declared
        assert sorted(values(finish, "input")) == declared


@given(workflows())
def test_second_transformation_changes_nothing(graph):
    once = transformed(graph, profile())
    assert transformed(once, profile()) == once


@given(workflows())
def test_original_and_plan_can_be_recovered(graph):
    plan = replace(plan_splits(graph, forced=list(graph.tasks)), priorities={})
    original, recovered = recover_plan(apply_plan(graph, plan, Wrapper()))
    assert original == graph

    def shapes(splits):
        return {s.start_id: (s.start_parents, s.ready_inputs, s.releases) for s in splits}

    assert shapes(recovered.splits) == shapes(plan.splits)


@pytest.mark.parametrize(
    ("producer_s", "slots", "expected_s"), [(None, 4, 0), (10, 4, 0), (400, 4, 500), (400, 2, 1000)]
)
def test_a_start_is_told_of_a_long_wait_for_its_last_input(producer_s, slots, expected_s):
    makers = [task(f"p{n}", "make", ["first.out"], runtime_s=producer_s) for n in range(3)]
    reducer = task("r", "merge", [f"p{n}.out" for n in range(3)], runtime_s=1)
    graph = workflow(task("first", "prepare", runtime_s=5000), *makers, reducer)
    options = TransformOptions(slots=slots, split=tuple(FORCED["forced"]))
    plan = make_plan(graph, [], target_of(options, graph, []), options).plan
    result = apply_plan(graph, plan, Wrapper())
    told_s = parse(list(result.tasks["r-start"].arguments)).expected_wait_s
    assert told_s == pytest.approx(expected_s, rel=0.01)
    assert recover_plan(result)[0].tasks["r"] == reducer


def test_start_and_finish_describe_the_same_command():
    reducer = task(
        "r",
        "merge",
        ["p.out", "given"],
        ["result", "log"],
        arguments=("-x", "a b"),
        stdin="given",
        stdout="log",
        environment=(("MODE", "1"),),
    )
    graph = workflow(task("p", "make"), reducer)
    tasks = transformed(graph, profile(startup_s=99.0, flags=("-x",)), gate="fuse").tasks
    common = ["--output=result", "--stdin=given", "--env=MODE", "--", "merge", "-x", "a b"]
    assert list(tasks["r-start"].arguments) == [
        *("start", "--spool=.wfxform/r", "--gate=fuse", "--input=p.out", "--ready=given"),
        *common,
    ]
    assert list(tasks["r"].arguments) == [
        *("finish", "--spool=.wfxform/r", "--max-wait=1000", "--input=p.out", "--input=given"),
        *common,
    ]
    assert (tasks["r-start"].stdin, tasks["r-start"].stdout) == (None, None)


def test_added_ids_avoid_the_users():
    graph = workflow(*fan_in(2).tasks.values(), task("r-start", "mine"))
    tasks = transformed(graph, **FORCED).tasks
    assert (tasks["r-start"].role, tasks["r-start_"].role) == ("plain", "start")


@given(st.text(min_size=1).filter(lambda name: "${" not in name and "\0" not in name))
def test_any_name_reaches_the_wrapper_through_word_splitting(name):
    words = shlex.split(" ".join(spell("release", [("spool", "s"), ("input", name)])))
    assert parse(words).inputs == [name]


def test_only_odd_names_are_encoded_and_variables_are_left_to_the_engine():
    assert spell("release", [("input", "${RUN}/a%20")]) == ("release", "--input=${RUN}/a%20")
    assert spell("release", [("input", r"${RUN} \${X}")])[1:] == (
        "--encoded",
        "--input=${RUN}%20%24%7BX%7D",
    )


def test_long_option_lists_move_to_declared_files():
    inline = transformed(fan_in(3000), profile())
    moved, files = move_long_options(inline, PurePath("/out"))
    for job_id in "r", "r-start":
        job, name = moved.tasks[job_id], moved.tasks[job_id].inputs[-1].name
        assert job.arguments[job.arguments.index("--") - 1] == f"@{name}"
        assert moved.replicas[name] == f"/out/{name}"
        words = [*job.arguments, *shlex.split(files[name].decode())]
        assert sorted(words) == sorted([*inline.tasks[job_id].arguments, f"@{name}"])
    assert recover_plan(moved)[0].tasks["r"] == fan_in(3000).tasks["r"]
    assert move_long_options(transformed(fan_in(30), profile()), PurePath("/out"))[1] == {}
