"""Verify is worth something only if its inputs are really late."""

import pytest

from tests.engines.support import survivors
from wfxform.checks import trial
from wfxform.checks.arrival_orders import hostile_orders, read_order
from wfxform.checks.isolated_task import of_command
from wfxform.checks.trial_directory import TrialDirectory
from wfxform_wrapper.protocol.spool import Spool


@pytest.fixture
def subject(tmp_path):
    for name in "abc":
        (tmp_path / name).write_text(name * 4)
    return lambda script: of_command(["sh", "-c", script], "abc", ["out"], None, tmp_path)


ORDERS = {order.name: order for order in (read_order("abc"), *hostile_orders("bca", 0, 0))}


@pytest.mark.parametrize(
    ("order", "releases"),
    [
        ("read order", ["b: b4", "c: b4 c4", "a: a4 b4 c4"]),
        ("read order, half written", ["b: a2 b4 c2", "c: a2 b4 c4", "a: a4 b4 c4"]),
        ("reverse", ["a: a4", "c: a4 c4", "b: a4 b4 c4"]),
        ("all at once", ["bca: a4 b4 c4"]),
        ("nothing released", []),
    ],
)
def test_inputs_are_absent_or_half_written_until_released(
    subject, tmp_path, monkeypatch, order, releases
):
    seen, release = {}, Spool.release

    def watched(spool, work, names):
        sizes = (f"{path.name}{path.stat().st_size}" for path in sorted(work.glob("[abc]")))
        seen.setdefault("".join(names), " ".join(sizes))
        release(spool, work, names)

    monkeypatch.setattr(Spool, "release", watched)
    stage = TrialDirectory(subject("cat b c a > out"), tmp_path / "run", ORDERS[order])
    status, early = trial.run_early(stage, ORDERS[order], "ptrace", 30)
    assert [f"{names}: {sizes}" for names, sizes in seen.items()] == releases
    assert (status, early.adopted) == (0, True)
    assert (stage.work / "out").read_text() == "bbbbccccaaaa"


def test_a_slowed_plain_run_shows_a_tool_that_reports_its_runtime(subject, tmp_path):
    work = "n=0; while [ $n -lt 50000 ]; do n=$((n+1)); done"
    timed = subject(f"began=$(date +%s%N); {work}; echo $(($(date +%s%N) - began)) > out")
    order = ORDERS["read order"]
    _, usual_s = trial.run_plainly(TrialDirectory(timed, tmp_path / "usual", order), order)
    status, _ = trial.run_plainly(TrialDirectory(timed, tmp_path / "slow", order), order, usual_s)
    assert status == 0
    assert int((tmp_path / "slow/work/out").read_text()) > 1e9


def test_a_run_that_hangs_is_ended(subject, tmp_path):
    stage = TrialDirectory(subject("cat a; sleep 600"), tmp_path / "run", ORDERS["read order"])
    status, early = trial.run_early(stage, ORDERS["read order"], "ptrace", 0.4)
    assert (status, early.adopted) == (None, False)
    assert not survivors(tmp_path)
