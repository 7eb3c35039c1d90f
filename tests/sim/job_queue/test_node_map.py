"""The rules by which Slurm's backfill on nodes differs from the earliest plan."""

import numpy as np
import pytest

from tests.sim.job_queue.jobs import log, nodes, played, starts
from wfxform.model.batch import NodeType
from wfxform.sim.job_queue.node_map import NodeMap
from wfxform.sim.job_queue.nodes import NodeView, Placer, shape_of


def at_once(*jobs):
    """Each is its processors and its runtime, which is also its estimate."""
    return log(*((0, procs, seconds, seconds) for procs, seconds in jobs))


def test_reservation_closes_the_whole_node():
    jobs, site = at_once((2, 100), (3, 100), (1, 500)), nodes(NodeType(1, 4))
    assert starts(jobs, site, "conservative") == [0, 100, 0]
    assert starts(jobs, site, "slurm") == [0, 100, 100]


@pytest.mark.parametrize(("seconds", "start_s"), [(99, 0), (100, 200)])
def test_backfilled_job_must_end_before_a_reservation_begins(seconds, start_s):
    jobs = at_once((1, 100), (2, 100), (1, seconds))
    assert starts(jobs, nodes(NodeType(2, 1)), "slurm")[2] == start_s


@pytest.mark.parametrize(("third_s", "reserved_s"), [(1400, 1400), (1500, 1300)])
def test_job_is_planned_after_all_the_ends_of_a_window(third_s, reserved_s):
    jobs = at_once((1, 1000), (1, 1300), (1, third_s), (2, 100))
    run = played(jobs, nodes(NodeType(3, 1)), "slurm")[3]
    assert (run.reserved_s, run.start_s) == (reserved_s, 1300)


@pytest.mark.parametrize(
    ("free", "procs", "taken"),
    [
        ([1, 1, 0, 1], 1, [0, 0, 0, 1]),
        ([1, 0, 1, 1], 2, [0, 0, 1, 1]),
        ([1, 1, 0, 1, 1, 1, 0, 1], 4, [0, 0, 0, 1, 1, 1, 0, 1]),
        ([4, 2, 3], 2, [0, 2, 0]),
    ],
)
def test_nodes_come_from_the_row_of_neighbours_that_fits_best(free, procs, taken):
    placer = Placer(nodes(NodeType(len(free), 4)))
    room = np.array([free, *placer.empty[1:]])
    shape = shape_of(at_once((procs, 1))[0].request)
    assert placer.place_in_rows(shape, room)[0].tolist() == taken


@pytest.mark.parametrize(("steps", "start_s"), [(2, 5000), (3, None)])
def test_job_gets_no_reservation_if_no_node_opens_in_the_next_steps(steps, start_s):
    view = NodeView(nodes(NodeType(3, 1)), None)
    plan = NodeMap(view)
    for node in range(steps):
        long = at_once((1, 5000 - 1000 * node))[0].request
        plan.reserve(long, 1000.0 * node, view.room * (np.arange(3) == node))
    found = plan.find(at_once((3, 100))[0].request)
    assert (found and found[0]) == start_s


def test_backfilled_job_can_let_another_in_at_the_next_pass():
    """Its end shifts the windows, and so the wide job's reservation, from 1300 to 1500."""
    jobs = (1, 1000), (1, 1300), (1, 1500), (4, 100), (1, 1400)
    assert starts(at_once(*jobs), nodes(NodeType(5, 1)), "slurm")[4] > 0
    assert starts(at_once(*jobs, (1, 100)), nodes(NodeType(5, 1)), "slurm")[4] == 0
