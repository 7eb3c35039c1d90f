import pytest

from tests.sim.job_queue.jobs import log, starts
from wfxform.model.batch import Partition, Priorities, Site
from wfxform.sim.job_queue.multifactor import Multifactor, classic, fair_tree

DAY_S = 86_400
NOTHING = {"age": 0, "fair_share": 0, "size": 0, "partition": 0}
PARTITIONS = {"low": Partition(1), "high": Partition(4), "first": Partition(0, tier=2)}


def later_job_wins(earlier, later, history=(), **settings):
    """Of two jobs that wait, behind a third, for the whole cluster."""
    rows = (10 * DAY_S, 8, DAY_S, DAY_S), (10 * DAY_S + 1, *earlier), (10.5 * DAY_S, *later)
    policy = Multifactor(Priorities(**NOTHING | settings), Site(8))
    *_, earlier_s, later_s = starts(log(*history, *rows), 8, "none", policy)
    return later_s < earlier_s


def job(procs=8, estimate_s=60, **fields):
    return procs, 1, estimate_s, fields


@pytest.mark.parametrize(
    ("earlier", "later", "settings", "wins"),
    [
        (job(5), job(8), {}, False),
        (job(5), job(8), {"size": 100}, True),
        (job(5), job(8), {"size": 100, "multifactor": False}, False),
        (job(8), job(5), {"size": 100, "favour_small": True}, True),
        (job(8, 600), job(5), {"size": 100, "flags": {"SMALL_RELATIVE_TO_TIME"}}, True),
        (job(5), job(8), {"size": 100, "age": 100, "max_age_s": DAY_S}, False),
        (job(5), job(8), {"size": 100, "age": 100, "max_age_s": DAY_S / 4}, True),
        (job(nice=1), job(), {"size": 100}, True),
        (job(nice=900), job(nice=100), {"size": 100}, False),
        (job(queue="low"), job(queue="high"), {"partition": 9, "partitions": PARTITIONS}, True),
        (job(queue="high"), job(queue="first"), {"partition": 9, "partitions": PARTITIONS}, True),
        (job(qos="a"), job(qos="b"), {"qos": 9, "qos_priorities": {"a": 1, "b": 2}}, True),
    ],
)
def test_each_factor_ranks_jobs_as_in_slurm(earlier, later, settings, wins):
    assert later_job_wins(earlier, later, **settings) == wins


@pytest.mark.parametrize("flags", [set(), {"NO_FAIR_TREE"}])
@pytest.mark.parametrize(("half_life_s", "wins"), [(0, True), (7 * DAY_S, True), (DAY_S, False)])
def test_fair_share_forgets_old_usage_by_its_half_life(flags, half_life_s, wins):
    history = (0, 8, DAY_S, DAY_S, {"user": "a"}), (9 * DAY_S, 1, DAY_S, DAY_S, {"user": "b"})
    settings = {"fair_share": 10_000, "half_life_s": half_life_s, "flags": flags}
    assert later_job_wins(job(user="a"), job(user="b"), history, **settings) == wins


def test_fair_tree_ranks_every_user_of_a_light_account_above_those_of_a_heavy_one():
    usage = {("light", "a"): 30.0, ("heavy", "b"): 0.0, ("heavy", "c"): 0.0, ("heavy", "d"): 40.0}
    assert [fair_tree(usage)[member] for member in usage] == [1, 0.75, 0.75, 0.25]


def test_classic_fair_share_is_a_half_at_ones_share():
    usage = {("", "a"): 0.0, ("", "b"): 10.0, ("", "c"): 20.0}
    assert list(classic(usage, 1).values()) == [1, 0.5, 0.25]
