import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wfxform.checks.arrival_orders import hostile_orders
from wfxform.checks.verdicts import judge, settle


@pytest.mark.parametrize(
    ("plain", "transformed", "verdict", "orders"),
    [
        (["a", "a"], ["a", "a"], "identical", ()),
        ([None, None], [None, None], "identical", ()),
        (["a", "b"], ["c", "d"], "unsteady", ()),
        (["a", None], [None, "b"], "unsteady", ()),
        (["a", "a"], ["a", "b"], "ours", ("y",)),
        ([None, None], ["a", None], "ours", ("x",)),
        (["a", "b"], [None, "c"], "ours", ("x",)),
    ],
)
def test_each_difference_is_put_down_to_its_cause(plain, transformed, verdict, orders):
    runs = {order: {"out": digest} for order, digest in zip("xy", transformed, strict=True)}
    [found] = judge([{"out": digest} for digest in plain], runs)
    assert (found.verdict, found.orders) == (verdict, orders)


def test_an_output_made_from_an_unsteady_one_is_not_blamed_on_us_unless_it_is_missing():
    plain = dict.fromkeys("pqr", "a")
    found = judge([plain, plain], {"x": {"p": "a", "q": "b", "r": None}}, unsteady="pqr")
    assert [output.verdict for output in found] == ["identical", "unsteady", "ours"]


def settled(later_plain):
    asked = []

    def run_plainly(order, slowly):
        asked.append(order + " slowly" * slowly)
        return {"out": later_plain[len(asked) - 1]}

    runs = {"x": {"out": "a"}, "y": {"out": "b"}}
    [found], count = settle({"out": "a"}, time.monotonic() - 9, runs, run_plainly)
    return found.verdict, count, asked


def test_plain_runs_that_agreed_by_luck_do_not_convict_us():
    assert settled("aab") == ("unsteady", 4, ["x", "y slowly", "y"])


def test_we_are_blamed_once_six_plain_runs_agree():
    assert settled("aaaaa")[:2] == ("ours", 6)


def test_the_plain_runs_never_share_a_second():
    def now(*_):
        return {"out": str(int(time.time()))}

    first = now()
    [found], _ = settle(first, time.monotonic(), {"x": first}, now)
    assert found.verdict == "unsteady"


@given(st.lists(st.text(min_size=1), min_size=1, unique=True), st.integers(0, 5), st.integers())
def test_every_order_brings_every_input_once_and_can_be_repeated(inputs, shuffles, seed):
    orders = hostile_orders(inputs, shuffles, seed)
    assert len({order.name for order in orders}) == 4 + shuffles
    assert all(sorted(order.inputs) == sorted(inputs) for order in orders)
    assert orders == hostile_orders(inputs, shuffles, seed)
