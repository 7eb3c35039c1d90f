import pytest

from tests.profiling.support import profiled, shell
from wfxform.profiling import usage


@pytest.mark.parametrize(("loops_s", "speed"), [([0.009, 0.002, 0.003], 2), ([0.008], 0.5)])
def test_a_machines_speed_is_that_of_its_least_disturbed_loop(monkeypatch, loops_s, speed):
    monkeypatch.setattr(usage.timeit, "repeat", lambda *_, **__: loops_s)
    assert usage.measure_machine_speed() == speed


def test_a_profile_holds_the_speed_of_its_machine(work):
    assert profiled(work, shell("cat a b c"), "abc").usage.machine_speed > 0
