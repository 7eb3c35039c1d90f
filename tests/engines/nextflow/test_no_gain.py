"""Where early start has nothing to give, a run does not pay for it."""

import os
import re

import pytest

from tests.engines.nextflow.support import PIPELINES, nextflow, outcomes, write_shards
from tests.support import require, wfxform_json
from wfxform.api.advise import advise
from wfxform.engines.nextflow.overlay import Plan, overlay_text
from wfxform.model.plan import BUSY
from wfxform_wrapper.cli import command_prefix

pytestmark = pytest.mark.timeout(600)
SHARDS = PIPELINES / "shards"
MANY_SAMPLES = """\
process PART {
    input: tuple val(sample), val(lane)
    output: tuple val(sample), path('*.txt')
    script: "timeout 0.${3 * lane} sha256sum /dev/zero || echo ${sample} ${lane} > ${lane}.txt"
}
process JOIN {
    input: tuple val(sample), path(parts)
    output: path 'joined'
    script: "for part in ${parts}; do cat \\$part; sleep 0.1; done > joined"
}
workflow {
    PART(channel.of(1..8).combine(channel.of(1..3)))
    JOIN(PART.out.map { s, part -> [groupKey(s, 3), part] }.groupTuple(sort: { p -> p.name }))
}
"""


@pytest.fixture(autouse=True)
def _nextflow():
    require("nextflow")


def test_an_overlay_keeps_what_had_nothing_to_gain_and_then_starts_no_helper(tmp_path):
    plain, overlay, launch = (tmp_path / name for name in ("plain", "overlay", "launch"))
    write_shards(plain)
    write_shards(launch)
    nextflow(SHARDS, plain)
    wfxform_json("profile", plain, "-o", tmp_path / "profiles")
    options = "--profiles", tmp_path / "profiles", "--from", plain, "-o", overlay

    assert wfxform_json("transform", SHARDS, *options, "--split", "GATHER")["split"] == ["GATHER"]
    assert "kept: []" in (overlay / "early.config").read_text()
    report = wfxform_json("transform", SHARDS, *options, "--force")
    assert (report["split"], report["predicted"]["gain"]) == ([], 0)
    assert [kept["task"] for kept in report["kept"]] == ["GATHER"]

    config = overlay / "early.config"
    config.write_text(config.read_text().replace("planFor: ", "planFor: 600 + "))
    (overlay / "outcomes.json").write_text("of an older run")
    said = nextflow(SHARDS, launch, "-c", config, early=True)
    assert "nothing started early, because the run given to --from had nothing to gain" in said
    assert (launch / "output/all.txt").read_text() == "A\nB\nC\n"
    assert not (overlay / "outcomes.json").exists()
    assert not (launch / ".nextflow/wfxform/runs").exists()


@pytest.mark.parametrize(("holds_s", "cores"), [(3, 2), (600, 1)])
def test_a_run_that_outlasts_the_plan_or_has_other_cores_starts_early(tmp_path, holds_s, cores):
    write_shards(tmp_path)
    (tmp_path / "nextflow.config").write_text("executor.cpus = 2\n")
    plan = Plan(kept={"GATHER": ""}, holds_s=holds_s, local_cores=cores)
    (tmp_path / "early.config").write_text(overlay_text(tmp_path, command_prefix(), plan=plan))
    nextflow(SHARDS, tmp_path, "-c", "early.config", turns="SHARD c early GATHER")
    assert outcomes(tmp_path) == {"GATHER": True}
    assert (tmp_path / "output/all.txt").read_text() == "A\nB\nC\n"


def test_early_runs_leave_the_cores_to_other_samples_that_wait(tmp_path):
    (tmp_path / "main.nf").write_text(MANY_SAMPLES)
    (tmp_path / "nextflow.config").write_text("executor.cpus = 2\n")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        said = nextflow(tmp_path, tmp_path, early=True)
    finally:
        os.sched_setaffinity(0, cores)
    assert BUSY in said
    assert re.search(r"put off a forecast [1-9]", (tmp_path / ".nextflow.log").read_text())
    (row,) = advise(tmp_path).gathers
    assert BUSY not in row.reason  # It is no discarded early run.
