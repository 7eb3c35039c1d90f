from itertools import count
from math import inf

import pytest

from benchmarks.paired import Spread, alternate, gain, median_interval, ratio, show


def test_sides_take_turns_to_go_first_and_the_warmup_is_dropped():
    clock = count()
    samples = alternate({"a": clock.__next__, "b": clock.__next__}, rounds=2, warmup=1)
    assert samples == {"a": [3, 4], "b": [2, 5]}


def test_a_ratio_is_taken_within_each_round():
    assert ratio([1, 30, 200], [2, 10, 100]) == Spread(2, 0.5, 3, 3)
    assert gain([3], [4]).median == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("size", "ranks"), [(5, (-inf, inf)), (6, (1, 6)), (20, (6, 15)), (100, (40, 61))]
)
def test_the_interval_of_a_median_has_the_ranks_of_the_sign_test(size, ranks):
    assert median_interval(range(size, 0, -1)) == ranks


def test_a_missed_target_is_printed_as_missed(capsys):
    assert not show("cost", Spread(1.2, 1.1, 1.3, 5), at_most=1.15)
    assert "1.20 (1.10 to 1.30, n=5)  target at most 1.15: MISSED" in capsys.readouterr().out
    assert show("gain", Spread(0.06, 0.04, 0.07, 5), ".1%", at_least=0.05)
    assert "target at least 5.0%: met" in capsys.readouterr().out
