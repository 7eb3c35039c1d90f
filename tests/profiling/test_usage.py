import pytest

from tests.profiling.support import profiled, shell
from wfxform.profiling import usage


@pytest.mark.parametrize(("starts_s", "speed"), [([0.03, 0.006, 0.009], 2), ([0.024], 0.5)])
def test_a_machines_speed_is_that_of_its_least_disturbed_start(monkeypatch, starts_s, speed):
    monkeypatch.setattr(usage.timeit, "repeat", lambda *_, **__: starts_s)
    assert usage.measure_machine_speed() == speed


def test_a_profile_holds_the_speed_of_its_machine(work):
    assert profiled(work, shell("cat a b c"), "abc").usage.machine_speed > 0
