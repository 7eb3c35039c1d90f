import pytest

from tests.profiling.support import profiled, shell
from wfxform.profiling import usage


@pytest.mark.parametrize(
    ("starts_s", "speed"), [([0.03, 0.006, 0.009], 2), ([0, 0.024], 0.5), ([0], 1)]
)
def test_a_machines_speed_is_that_of_its_least_disturbed_start(monkeypatch, starts_s, speed):
    monkeypatch.setattr(usage.timeit, "repeat", lambda *_, **__: starts_s)
    assert usage.measure_machine_speed() == speed


def test_time_spent_waiting_does_not_make_a_machine_slow(monkeypatch, tmp_path):
    (python := tmp_path / "python").write_text("#!/bin/sh\nexec sleep 0.3\n")
    python.chmod(0o755)
    monkeypatch.setattr(usage.sys, "executable", str(python))
    assert usage.measure_machine_speed() > 0.1  # By the wall clock it would be 0.04.


def test_a_profile_holds_the_speed_of_its_machine(work):
    assert profiled(work, shell("cat a b c"), "abc").usage.machine_speed > 0
