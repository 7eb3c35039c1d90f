import networkx
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engines.local.invariants import violations
from wfxform.engines.local.events import Blocked, Cancel, Ended, Grant, Grown, Launch, Publish
from wfxform.engines.local.state import Phase, RunState
from wfxform.model.workflow import Task, Workflow


def machine(parents, slots, split=None, fields=None, **options):
    """`split` gives each split reducer's late parents. A task writes the file of its own name."""
    split, fields = split or {}, fields or {}
    tasks = {
        name: Task(name, name, **fields.get(name, {}))
        if name not in split
        else Task(name, name, role="finish", reducer=name, **fields.get(name, {}))
        for name in parents
    }
    edges = {name: tuple(of) for name, of in parents.items()}
    releases = {}
    for reducer, late in split.items():
        start = f"{reducer}.start"
        tasks[start] = Task(start, "start", role="start", reducer=reducer)
        edges[start] = tuple(parent for parent in parents[reducer] if parent not in late)
        for producer in late:
            release = f"{reducer}.{producer}"
            tasks[release] = Task(release, "release", role="release", reducer=reducer)
            edges[release], releases[release] = (producer,), [producer]
    return RunState(Workflow("w", tasks, edges), slots, releases=releases, **options)


GATHER = {"a": "", "b": "", "R": "ab"}


def test_a_start_goes_first_and_lends_its_slot_while_it_is_blocked():
    state = machine(GATHER, 1, {"R": "ab"}, {"a": {"priority": 9}, "b": {"priority": 8}})
    assert state.step() == [Launch("R.start")]
    assert state.step([Blocked("R.start", "a")]) == [Launch("a")]
    assert state.step([Ended("a", True)]) == [Publish("R.a"), Grant("R.start", "a")]
    assert state.step([Blocked("R.start", "b")]) == [Launch("b")]
    assert set(state.step([Ended("b", True)])) == {
        Publish("R.b"),
        Launch("R"),
        Grant("R.start", "b"),
    }
    assert state.step([Ended("R.start", True), Ended("R", True)]) == []
    assert state.free == 1


def test_a_start_stays_blocked_when_another_input_is_released():
    state = machine(GATHER, 1, {"R": "ab"})
    state.step()
    state.step([Blocked("R.start", "b")])
    assert state.step([Ended("a", True)]) == [Publish("R.a"), Launch("b")]


def test_a_reader_of_a_growing_input_gets_only_a_slot_that_no_ready_task_wants():
    state = machine({"a": "", "x": "", "y": "", "R": "a"}, 2, {"R": "a"})
    assert state.step() == [Launch("R.start"), Launch("a")]
    assert state.step([Blocked("R.start", "a"), Grown("R.start")]) == [Launch("x")]
    assert state.step([Ended("x", True)]) == [Launch("y")]
    assert state.step([Ended("y", True)]) == [Grant("R.start", "a")]
    assert state.step([Blocked("R.start", "a")]) == []
    assert state.step([Grown("R.start")]) == [Grant("R.start", "a")]


def test_a_start_that_has_not_begun_when_its_finish_is_ready_is_skipped():
    state = machine(GATHER, 2, {"R": "b"})
    assert state.step() == [Launch("a"), Launch("b")]
    state.step([Ended("b", True)])
    assert state.step([Ended("a", True)]) == [Launch("R")]


def test_a_failed_ancestor_cancels_the_early_run_at_once():
    state = machine(GATHER, 3, {"R": "ab"})
    state.step()
    assert state.step([Ended("a", False)]) == [Cancel("R.start")]
    assert state.step([Ended("b", True), Ended("R.start", False)]) == []
    assert state.failed == ["a"]


def test_a_failed_start_decides_nothing():
    state = machine(GATHER, 3, {"R": "ab"})
    state.step()
    assert state.step([Ended("R.start", False), Ended("a", True), Ended("b", True)]) == [
        Launch("R")
    ]
    assert state.failed == []


def test_narrow_tasks_do_not_overtake_a_wide_one():
    state = machine({"a": "", "wide": "", "b": ""}, 2, fields={"wide": {"cores": 2}})
    assert state.step() == [Launch("a")]
    assert state.step([Ended("a", True)]) == [Launch("wide")]


def test_a_reused_reducer_needs_none_of_its_added_jobs():
    state = machine(GATHER | {"z": "R"}, 2, {"R": "ab"}, reused={"a", "b", "R"})
    assert state.step() == [Launch("z")]


def test_the_checker_notices_a_leaked_slot():
    state = machine(GATHER, 2)
    state.step()
    state.holders.add("R")
    assert list(violations(state))


@settings(max_examples=400)
@given(st.randoms(use_true_random=True))
def test_any_order_of_events_keeps_the_invariants_and_ends_as_the_original_would(random):
    names = [f"t{n}" for n in range(random.randint(1, 10))]
    parents = {
        t: random.sample(names[:n], random.randint(0, min(n, 4))) for n, t in enumerate(names)
    }
    split = {
        t: random.sample(of, random.randint(1, len(of)))
        for t, of in parents.items()
        if of and random.random() < 0.6
    }
    fields = {
        t: {"cores": random.choice([1, 1, 2, 5]), "priority": random.randint(0, 2)} for t in names
    }
    failures = {t: random.choice([0] * 8 + [1, 2]) for t in names}
    doomed = {t for t in names if failures[t] > 1}
    slots, limit = random.randint(1, 3), random.choice([1, 2, None])
    state = machine(parents, slots, split, fields, retries=1, early_run_limit=limit)

    # The world as the instructions alone describe it.
    alive, waiting, cancelled, published, succeeded = [], {}, set(), set(), set()
    events = []
    while True:
        for instruction in state.step(events):
            match instruction:
                case Launch(task):
                    assert task not in alive and task not in succeeded
                    assert succeeded.issuperset(state.workflow.parents[task])
                    alive.append(task)
                case Publish(release):
                    published.add(release)
                case Grant(start, file):
                    reducer = start.removesuffix(".start")
                    assert file == waiting.pop(start)
                    assert f"{reducer}.{file}" in published or reducer in alive
                case Cancel(start):
                    cancelled.add(start)
        assert list(violations(state)) == []
        busy = {task.removesuffix(".start") for task in alive if task not in waiting}
        assert sum(min(fields[task]["cores"], slots) for task in busy) <= slots
        if not alive:
            break
        able = [task for task in alive if task not in waiting or task in cancelled]
        assert able, "every live task waits"
        if waiting and random.random() < 0.05:
            able = list(waiting)  # An early run times out, or crashes.
        events = []
        for task in random.sample(able, random.randint(1, len(able))):
            if task.endswith(".start") and task not in waiting and random.random() < 0.85:
                waiting[task] = random.choice(split[task.removesuffix(".start")])
                events.append(Blocked(task, waiting[task]))
                continue
            alive.remove(task)
            waiting.pop(task, None)
            failures[task] = failures.get(task, 0) - 1
            if failures[task] < 0:
                succeeded.add(task)
            events.append(Ended(task, task in succeeded))

    graph = state.workflow.to_networkx()
    unreached = {later for task in doomed for later in networkx.descendants(graph, task)}
    assert set(state.failed) == doomed - unreached
    assert {t for t in names if state.phase[t] is Phase.DONE} == set(names) - doomed - unreached
    assert state.free == slots
