"""Random reducers give a plain run's result, and no producer can tell that they ran early.

`python -m benchmarks.differential --first SEED --count 1 --gate GATE --show` repeats a case.
"""

import subprocess

import pytest

from benchmarks.differential.programs import compose
from benchmarks.differential.suite import ADOPTED_TARGET, adopted_share, discards, judge_all
from benchmarks.differential.trial import COMMANDS
from tests.support import ROOT, require
from tests.wrapper.support import need_gate

RELEASED = "af0fcfe"
SEEDS = {"ptrace": range(60), "fuse": range(60, 120)}


@pytest.mark.timeout(600)
@pytest.mark.parametrize("gate", SEEDS)
def test_random_reducers_cannot_be_told_from_plain_runs_and_are_mostly_adopted(tmp_path, gate):
    require(*COMMANDS)
    need_gate(gate)
    verdicts = list(judge_all([(compose(seed), gate) for seed in SEEDS[gate]], tmp_path))
    faults = [f"{each.program.label}: {fault}" for each in verdicts for fault in each.faults]
    assert not faults, "\n".join(faults)
    assert adopted_share(verdicts) >= ADOPTED_TARGET, discards(verdicts)


@pytest.mark.timeout(600)
def test_the_same_reducers_expose_the_wrapper_that_had_no_private_files_or_clocks(tmp_path):
    require(*COMMANDS)
    archive = subprocess.run(["git", "archive", RELEASED, "wrapper"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks the commit {RELEASED}")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=tmp_path, check=True)
    cases = [(compose(seed), "ptrace") for seed in SEEDS["ptrace"][:30]]
    faults = [fault for each in judge_all(cases, tmp_path, tmp_path) for fault in each.faults]
    assert any(fault.startswith("before ") for fault in faults), "no early run was seen"
    for part in ("bytes of work/", "order of times"):
        assert any(fault.startswith(f"after the task: {part}") for fault in faults), part
