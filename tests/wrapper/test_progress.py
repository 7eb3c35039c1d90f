"""A run that can come to nothing ends soon, and one that polls is in no producer's way."""

import os

import pytest

from tests.wrapper.support import LIMIT_S, Reducer, assert_discarded, every_gate
from wfxform_wrapper.protocol.arrivals import COULD_GO_ON


@every_gate
@pytest.mark.parametrize("wait", ["until [ -e done ]", "until mkdir ../tmp/lock 2> /dev/null"])
def test_tool_that_polls_for_a_producers_file_lends_its_slot_and_ends(tmp_path, gate, wait):
    (tmp_path / "tmp/lock").mkdir(parents=True)
    reducer = Reducer(tmp_path, f"{wait}; do sleep 0.1; done; cat a b > out")
    reducer.popen["env"] = {**os.environ, "TMPDIR": str(tmp_path / "tmp")}
    reducer.start(gate)
    assert (reducer.next_awaited(), reducer.next_awaited()) == ("a", COULD_GO_ON)
    (reducer.work / "done").touch()
    (tmp_path / "tmp/lock").rmdir()
    reducer.slot.close()
    assert reducer.finish().returncode == 0
    assert_discarded(reducer, "changed since the early run")
    assert reducer.process.wait(LIMIT_S) == 0


@every_gate
def test_time_limit_that_the_tracer_has_used_up_cuts_no_result_short(tmp_path, gate):
    count = "$| = 1; for (1 .. 2e5) { stat 'a'; print qq($_\\n) }"
    (tmp_path / "count.pl").write_text(count)
    reducer = Reducer(tmp_path, "cat a b; timeout 2 perl ../count.pl | wc -l").early(gate)
    reducer.finish()
    assert_discarded(reducer, "time limit of its own")
