"""Workflows and profiles as values."""

from hypothesis import strategies as st

from wfxform.model.profile import Costs, Profile, ReadOrder, Usage
from wfxform.model.workflow import FileUse, Task, Workflow


def task(task_id, name, inputs=(), outputs=None, **more):
    """It names its inputs as arguments, and writes `<id>.out` unless told otherwise."""
    uses = tuple(use if isinstance(use, FileUse) else FileUse(use) for use in inputs)
    written = tuple(map(FileUse, [f"{task_id}.out"] if outputs is None else outputs))
    more.setdefault("arguments", tuple(use.name for use in uses))
    return Task(task_id, name, uses, written, **more)


def workflow(*tasks, edges=()):
    writers = {use.name: t.id for t in tasks for use in t.outputs}
    parents = {t.id: [writers[use.name] for use in t.inputs if use.name in writers] for t in tasks}
    for parent, child in edges:
        parents[child].append(parent)
    unique = {child: tuple(dict.fromkeys(found)) for child, found in parents.items()}
    return Workflow("w", {t.id: t for t in tasks}, unique)


def fan_in(width, **more):
    producers = [task(f"p{n}", "make") for n in range(width)]
    return workflow(*producers, task("r", "merge", [f"p{n}.out" for n in range(width)], **more))


def profile(name="merge", *, startup_s=0.0, each_s=1.0, rule="arguments", reverse=False, **more):
    """An input of the mean size, 100 bytes, takes `each_s`."""
    stated = {"tool": name, "eligible": True, "reason": "reads in turn", **more}
    return Profile(
        name=name,
        early_share=0.9,
        read_order=stated.pop("read_order", ReadOrder(rule, reverse)),
        costs=Costs(startup_s, each_s / 100, 0.0, 100.0),
        usage=Usage(1.0, 1.0, 0, 0, 0),
        **stated,
    )


@st.composite
def workflows(draw):
    tasks, edges, files = [], [], ["given"]
    for n in range(draw(st.integers(2, 9))):
        inputs = draw(st.lists(st.sampled_from(files), unique=True, max_size=5))
        outputs = [f"f{n}.{k}" for k in range(draw(st.integers(0, 2)))]
        if n and draw(st.booleans()):
            edges.append((f"t{draw(st.integers(0, n - 1))}", f"t{n}"))
        tasks.append(task(f"t{n}", draw(st.sampled_from(["make", "merge"])), inputs, outputs))
        files += outputs
    return workflow(*draw(st.permutations(tasks)), edges=edges)
