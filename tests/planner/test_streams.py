from pathlib import PurePath

import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from tests.planner.shapes import fan_in, profile, task, workflow, workflows
from tests.sim.graphs import checked, slots
from wfxform.api.advise import advise
from wfxform.model.cluster import WRAPPER_OVERHEADS
from wfxform.model.errors import BadInput
from wfxform.model.profile import DIFFERS_AS_PIPE, Costs, Streaming
from wfxform.model.record import Record
from wfxform.model.workflow import FileUse
from wfxform.planner.apply import Wrapper, apply_plan
from wfxform.planner.options import TransformOptions
from wfxform.planner.plan import Target, make_plan
from wfxform.planner.recover import recover_plan
from wfxform.planner.splits import plan_splits
from wfxform.planner.wrapper_options import move_long_options
from wfxform_wrapper.options import parse

TENTHS = tuple(step / 10 for step in range(11))


def measured(name, verdict="safe", writing=TENTHS, eligible=False, **more):
    streaming = Streaming(verdict, "it seeks", TENTHS, writing)
    return profile(name, eligible=eligible, reason="needs it at once", streaming=streaming, **more)


PROFILES = [measured(name) for name in ("unzip", "align", "pack")]


def chains(count=1, stages=2, runtime_s=10.0):
    return workflow(
        *(
            task(f"{letter}{n}", name, [f"{before}{n}.out"], runtime_s=runtime_s)
            for n in range(count)
            for before, letter, name in [
                *zip("_abc", "abc", ("unzip", "align", "pack"), strict=False)
            ][:stages]
        )
    )


def planned(graph, profiles, cores=2, is_named=True, early_slot="lent", **options):
    cluster = slots(cores, overheads=WRAPPER_OVERHEADS, early_slot=early_slot)
    return make_plan(graph, profiles, Target(cluster, is_named), TransformOptions(**options))


def streamed(plan):
    return {split.reducer: [s.file for s in split.streams] for split in plan.splits}


@pytest.mark.parametrize(("stated_bytes", "streamed_bytes"), [(None, 5e7), (3_000, 3_000)])
def test_a_stream_of_no_stated_size_grows_with_its_readers_runtime(stated_bytes, streamed_bytes):
    writer, reader = chains().tasks.values()
    files = (FileUse("a0.out", stated_bytes),)
    graph = workflow(replace(writer, outputs=files), replace(reader, inputs=files))
    small = replace(PROFILES[1], costs=Costs(0.0, 2e-7, 0.0, 1e6))  # 0.2 s, and here 10 s.
    (stream,) = planned(graph, [PROFILES[0], small]).plan.splits[0].streams
    assert stream.size_bytes == pytest.approx(streamed_bytes)


def test_two_profiles_give_a_stream_with_no_flag():
    plan, forecast, _ = planned(chains(), PROFILES)
    assert (streamed(plan), plan.splits[0].as_pipes) == ({"b0": ["a0.out"]}, False)
    assert forecast.gain == pytest.approx(0.49, abs=0.01)


@pytest.mark.parametrize(
    "profiles",
    [
        [measured("align")],
        [profile("unzip"), measured("align")],
        [measured("unzip", writing=()), measured("align")],
        [measured("unzip"), measured("align", "no")],
        [measured("unzip")],
    ],
)
def test_without_the_word_of_both_ends_nothing_is_streamed(profiles):
    assert not planned(chains(), profiles).plan.splits


@pytest.mark.parametrize("early_slot", ["lent", "held", "deferred"])
@pytest.mark.parametrize("stream", [(), ("align",)])
def test_no_stream_is_planned_where_ready_tasks_fill_the_slots(early_slot, stream):
    plan = planned(chains(4), PROFILES, early_slot=early_slot, stream=stream).plan
    assert not plan.splits
    assert "not predicted to shorten" in plan.kept[0].reason


@pytest.mark.parametrize(("count", "expected"), [(1, 1), (4, 0)])
def test_a_stream_needs_a_spare_core_also_where_the_rule_decides(count, expected):
    plan = planned(chains(count, runtime_s=None), PROFILES, is_named=False).plan
    assert len(plan.splits) == expected


def test_a_stream_that_costs_more_than_it_saves_is_kept():
    huge = task("b", "align", [FileUse("a.out", 10**10)], runtime_s=10.0)
    assert not planned(workflow(task("a", "unzip", runtime_s=10.0), huge), PROFILES).plan.splits


def test_a_tool_that_needs_a_pipe_is_streamed_only_when_it_is_named():
    profiles = [measured("unzip"), measured("align", "as-pipe")]
    plan = planned(chains(), profiles).plan
    assert not plan.splits
    assert plan.kept[0].reason.endswith("consider --stream align")
    [split] = planned(chains(), profiles, stream=("align",)).plan.splits
    assert split.as_pipes


def test_the_flag_needs_neither_profiles_nor_runtimes():
    plan = planned(chains(runtime_s=None), [], stream=("b0",)).plan
    assert (streamed(plan), plan.splits[0].as_pipes) == ({"b0": ["a0.out"]}, True)


def test_the_flag_yields_only_to_a_failed_trial_unless_the_task_is_forced():
    assert plan_splits(chains(), [measured("align", "no")], streamed=["align"]).splits
    profiles = [profile("align", eligible=False, streaming=Streaming("no", DIFFERS_AS_PIPE))]
    plan = plan_splits(chains(), profiles, streamed=["align"])
    assert not plan.splits
    assert "--stream needs --split" in plan.kept[0].reason
    assert plan_splits(chains(), profiles, streamed=["align"], forced=["align"]).splits[0].as_pipes


def test_a_producer_that_rewrites_is_not_followed_even_with_the_flag():
    plan = plan_splits(chains(), [measured("unzip", writing=())], streamed=["align"])
    assert not plan.splits
    assert "change what they have written" in plan.kept[0].reason


def test_an_index_that_the_command_does_not_name_is_no_pipe():
    reader = task("r", "align", ["ref.bwt", "a.out"], arguments=("ref", "--reads=a.out"))
    graph = workflow(task("i", "index", outputs=["ref.bwt"]), task("a", "unzip"), reader)
    assert streamed(plan_splits(graph, streamed=["r"])) == {"r": ["a.out"]}


def test_a_reader_behind_a_barrier_is_kept():
    tasks = (*chains().tasks.values(), task("t", "check", ["a0.out"]))
    plan = plan_splits(workflow(*tasks, edges=[("t", "b0")]), PROFILES)
    assert not plan.splits
    assert "producers end before" in plan.kept[0].reason


def test_an_unknown_name_is_refused_with_the_near_ones():
    with pytest.raises(BadInput, match=r"--stream 'algin'.* Did you mean align\?"):
        plan_splits(chains(), streamed=["algin"])


def test_a_reducer_streams_only_if_that_gains_more_than_its_releases():
    def plan(last_s):
        producers = [task(f"p{n}", "unzip", runtime_s=s) for n, s in enumerate((1.0, last_s))]
        reducer = task("r", "merge", ["p0.out", "p1.out"], runtime_s=10.0)
        return planned(workflow(*producers, reducer), [*PROFILES, merge], cores=3).plan

    merge = replace(measured("merge", eligible=True), streaming=Streaming("safe", "", TENTHS))
    assert streamed(plan(20.0)) == {"r": ["p0.out", "p1.out"]}
    merge = replace(merge, streaming=Streaming("safe", "", (0.0,) * 5 + (0.5,) * 6))
    assert streamed(plan(20.0)) == {"r": []}


@pytest.mark.parametrize(("stdout", "place"), [(None, "work/b0.out"), ("b0.out", "stdout")])
def test_a_chain_begins_together_and_follows_the_early_run_before_it(stdout, place):
    tasks = chains(stages=3).tasks
    graph = workflow(
        task("_0", "fetch", runtime_s=1.0),
        *{**tasks, "b0": replace(tasks["b0"], stdout=stdout)}.values(),
    )
    plan = planned(graph, PROFILES, cores=3, stream=("pack",)).plan
    changed = apply_plan(graph, plan, Wrapper())
    assert changed.parents["c0-start"] == changed.parents["b0-start"] == ("_0",)
    second, third = (" ".join(changed.tasks[f"{t}-start"].arguments) for t in ("b0", "c0"))
    assert "--input=a0.out --growing=a0.out" in second
    assert "--source" not in second and "--pipes" not in second
    assert f"--growing=b0.out --source=.wfxform/b0/run.0/{place} " in third
    assert "--pipes --" in third
    assert streamed(recover_plan(changed)[1]) == streamed(plan)


def test_a_streams_options_stay_in_order_when_they_move_to_a_file(tmp_path):
    graph = fan_in(2000)
    changed = apply_plan(graph, plan_splits(graph, streamed=["r"]), Wrapper())
    moved, files = move_long_options(changed, PurePath(tmp_path))
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    inline, filed = (list(one.tasks["r-start"].arguments) for one in (changed, moved))
    assert len(filed) < len(inline) / 2
    assert vars(parse(filed, tmp_path)) == vars(parse(inline))


@pytest.mark.parametrize(("profiles", "gain"), [(PROFILES, 0.66), ([], 0.0)])
def test_advice_counts_the_streams_that_profiles_support(profiles, gain):
    advice = advise(Record(kind="none", workflow=chains(stages=3)), slots=4, profiles=profiles)
    assert advice.forecast.gain == pytest.approx(gain, abs=0.01)


@settings(max_examples=40)
@given(workflows())
def test_every_plan_with_streams_is_valid_and_never_predicted_to_cost_time(graph):
    timed = {key: replace(one, runtime_s=1.0 + len(one.inputs)) for key, one in graph.tasks.items()}
    graph = replace(graph, tasks=timed)
    plan, forecast, _ = planned(graph, [measured("make"), measured("merge", eligible=True)], 3)
    assert forecast.gain >= 0
    checked(graph, slots(3), plan=plan)
    changed = apply_plan(graph, plan, Wrapper())
    assert len(changed.order) == len(changed.tasks)
    for split in plan.splits:
        assert {s.file for s in split.streams} <= {touch.file for touch in split.touches}
