"""Small workflows, plans and clusters for the simulator's tests."""

from hypothesis import strategies as st
from msgspec.structs import replace

from wfxform.model.cluster import Cluster, Machine, Overheads
from wfxform.model.plan import Release, Split, SplitPlan, Stream, Touch
from wfxform.model.workflow import FileUse, Task, Workflow
from wfxform.scheduling.validity import violations
from wfxform.sim.dag import simulate


def graph(runtimes, parents=None, size_bytes=0, **fields):
    """Each task writes `<id>.out` and reads its parents' files. `fields` are by task id."""
    parents = {task: tuple((parents or {}).get(task, ())) for task in runtimes}
    tasks = {
        task: Task(
            task,
            task.rstrip("0123456789"),
            inputs=tuple(FileUse(f"{parent}.out", size_bytes) for parent in parents[task]),
            outputs=(FileUse(f"{task}.out", size_bytes),),
            runtime_s=runtime,
            **{field: values[task] for field, values in fields.items() if task in values},
        )
        for task, runtime in runtimes.items()
    }
    return Workflow("test", tasks, parents)


def split(reducer, shares, after=(), unreleased=()):
    """`shares` maps each producer, in read order, to the share of work before its file."""
    return Split(
        reducer,
        f"{reducer}.start",
        tuple(after),
        tuple(f"{parent}.out" for parent in after if parent not in shares),
        tuple(
            Release(f"{reducer}.release.{producer}", (f"{producer}.out",), (producer,))
            for producer in shares
            if producer not in unreleased
        ),
        tuple(Touch(f"{producer}.out", share) for producer, share in shares.items()),
    )


def streaming(one, reading=(0, 0.5, 1), writing=(0, 0.5), size_bytes=0, batch_s=0):
    """The split, with every late input as a stream."""
    files = (touch.file for touch in one.touches)
    pace = reading, writing, size_bytes, batch_s
    streams = (Stream(f, f.removesuffix(".out"), *pace) for f in files)
    return replace(one, streams=tuple(streams))


def plan_of(*splits, **priorities):
    return SplitPlan(splits, priorities)


def slots(count, **fields):
    return Cluster((Machine("local", count),), **fields)


def checked(workflow, cluster, *arguments, **options):
    trace = simulate(workflow, cluster, *arguments, **options)
    assert violations(trace, workflow, cluster) == []
    return trace


def times(trace):
    return {span.task: (span.start_s, span.end_s) for span in trace.spans}


@st.composite
def workflows(draw, demands=True):
    names = [f"t{number}" for number in range(draw(st.integers(1, 12)))]
    parents = {
        name: draw(st.lists(st.sampled_from(names[:at]), unique=True, max_size=4)) if at else []
        for at, name in enumerate(names)
    }

    def each(*values):
        return {name: draw(st.sampled_from(values)) for name in names}

    runtimes = each(0.0, 0.1, 1.0, 2.0, 3.7, 10.0)
    runtimes = {name: runtimes[name] for name in draw(st.permutations(names))}
    fields = {"priority": each(None, None, 1, 5)}
    if demands:
        fields |= {"cores": each(1, 1, 1, 2, 8), "memory_bytes": each(None, 3, 6, 10)}
    return graph(runtimes, parents, size_bytes=draw(st.sampled_from([0, 5, 30])), **fields)


@st.composite
def plans(draw, workflow):
    """Any plan at all, since a plan decides speed only."""
    splits, ids = [], list(workflow.tasks)
    for reducer in draw(st.lists(st.sampled_from(ids), unique=True, max_size=4)):
        producers = draw(st.permutations(workflow.parents[reducer]))
        shares = sorted(draw(st.sampled_from([0, 0.25, 0.5, 0.9, 1])) for _ in producers)
        splits.append(
            split(
                reducer,
                dict(zip(producers, shares, strict=True)),
                after=draw(st.lists(st.sampled_from(ids), unique=True, max_size=1)),
                unreleased=[producer for producer in producers if draw(st.integers(0, 3)) == 3],
            )
        )
    return plan_of(*splits)


@st.composite
def clusters(draw, storages=("shared",)):
    machines = tuple(
        Machine(
            f"m{number}",
            draw(st.integers(1, 3)),
            draw(st.sampled_from([None, 10, 16] if number == 0 else [None, 4, 10])),
            draw(st.sampled_from([1.0, 0.5, 2.0])),
        )
        for number in range(draw(st.integers(1, 3)))
    )
    overheads = [
        Overheads(),
        Overheads(0.2, 0.1, 0.3, 1.1),
        Overheads(wait_limit_s=1.5, live_runs=1),
    ]
    return Cluster(
        machines,
        draw(st.sampled_from(storages)),
        draw(st.sampled_from([None, 10.0])),
        draw(st.sampled_from([0.0, 0.0, 2.0])),
        draw(st.sampled_from(["lent", "held", "deferred"])),
        draw(st.sampled_from(overheads)),
    )
