"""An adopted task is told what its early run used."""

import time

import pytest

from tests.wrapper.support import Reducer, assert_adopted, every_gate, python

# The work is a grandchild's, as under a task's shell.
HUNGRY = """
import os, time
if os.fork():
    os.wait()
else:
    held = b"x" * (80 << 20)
    while time.process_time() < 0.3:
        sum(range(10_000))
    open("out", "w").write(open("a").read() + open("b").read() + str(time.process_time()))
"""


@every_gate
def test_outcome_has_the_tools_own_cpu_memory_and_waits(tmp_path, gate):
    began_s = time.time()
    reducer = Reducer(tmp_path, python(HUNGRY)).early(gate, meanwhile=lambda _: time.sleep(0.2))
    reducer.finish()
    assert_adopted(reducer)
    usage = reducer.outcome.usage
    assert usage.cpu_s == pytest.approx(float(reducer.read().split()[-1]) + 0.1, abs=0.11)
    assert 80 << 20 < usage.peak_memory_bytes < 120 << 20
    assert [until - since > 0.19 for since, until in usage.blocked] == [True, True]
    times = [began_s, usage.began_s, *sum(usage.blocked, ()), usage.ended_s, time.time() + 0.01]
    assert times == sorted(times)
    assert 0.29 < usage.busy_s < usage.ended_s - usage.began_s - 0.38
