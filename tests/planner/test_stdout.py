"""A finish copies the early run's stdout, so a tool that only copies has nothing to gain."""

import pytest
from msgspec.structs import replace

from tests.planner.shapes import profile, task, workflow
from tests.sim.graphs import slots
from wfxform.model.cluster import WRAPPER_OVERHEADS
from wfxform.model.profile import Usage
from wfxform.model.workflow import FileUse
from wfxform.planner.options import TransformOptions
from wfxform.planner.plan import Target, make_plan


def planned(bytes_per_s, outputs=None, **more):
    parts = [task(f"p{n}", "make", runtime_s=10.0 * (n + 1)) for n in range(4)]
    merge = task("r", "merge", [f"p{n}.out" for n in range(4)], runtime_s=8.0, **more)
    graph = workflow(*parts, replace(merge, outputs=outputs or merge.outputs))
    measured = replace(profile(), usage=Usage(1.0, 1.0, 0, 0, int(bytes_per_s)))
    target = Target(slots(5, overheads=WRAPPER_OVERHEADS), True)
    return make_plan(graph, [measured], target, TransformOptions())


def test_a_tool_that_prints_faster_than_the_finish_copies_is_not_split():
    assert not planned(1e9, stdout="r.out").plan.splits
    assert planned(1e9).plan.splits


@pytest.mark.parametrize(
    ("outputs", "copied_bytes"),
    [
        (None, 8e8),
        ((FileUse("r.out", 500_000_000),), 5e8),
        ((FileUse("r.out"), FileUse("result")), 0),
    ],
    ids=["as profiled", "as stated", "a log beside the result"],
)
def test_the_copy_comes_off_the_gain(outputs, copied_bytes):
    printing_s, quiet_s = (
        planned(1e8, outputs, stdout=stdout).forecast.predicted_s for stdout in ("r.out", None)
    )
    assert printing_s - quiet_s == pytest.approx(copied_bytes * WRAPPER_OVERHEADS.stdout_s_per_byte)
