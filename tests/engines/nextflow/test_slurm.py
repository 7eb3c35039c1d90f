"""The overlay on the Slurm test cluster, where an early run is a job of its own."""

import shutil

import pytest

from tests.engines.nextflow.support import (
    PIPELINES,
    TOOLS,
    assert_streamed,
    outcomes,
    submitted,
    write_shards,
)
from tests.support import require
from wfxform.formats.records import read_record

pytestmark = pytest.mark.timeout(900)
WRITE_OVERLAY = """\
from pathlib import Path
from wfxform.engines.nextflow.overlay import overlay_text
from wfxform_wrapper.cli import command_prefix
text = overlay_text(Path.cwd(), command_prefix(), {})
Path("early.config").write_text(text)
"""
PLAIN_TURNS = "SHARD a after c\nGROUPED_PART b after a\n"
EARLY_TURNS = """\
SHARD b fail 1
SHARD b early GATHER
SHARD b early RELATIVE
GROUPED_PART a early GROUPED
SHORT_PART d early SHORT
SHORT_PART d fail 9
SHORT_PART c after d
SHORT_PART c gone SHORT
HELD_PART b early HELD
"""
ONE_SLOT = "process { maxForks = 1; clusterOptions = '--nodelist=worker1' }\n"
STILL_SHORT = "SHORT_PART d fail 9\n"


def run(slurm, *options, turns=""):
    """What it published, and what it emitted."""
    launch = slurm.directory
    shutil.rmtree(launch / "output", ignore_errors=True)
    (launch / "turns").write_text(turns)
    command = ["env", f"NXF_HOME={launch}/home", "nextflow", "-q", "run", "batch/main.nf"]
    said = slurm.run(*command, *options, timeout=280).stdout
    assert not (launch / "late").exists(), (launch / "late").read_text()
    assert not slurm.run("squeue", "--noheader", "--states=PENDING,RUNNING").stdout
    published = {path.stem: path.read_text() for path in (launch / "output").iterdir()}
    return published, [line for line in said.splitlines() if line.startswith("emitted")]


def test_a_pipeline_keeps_its_meaning_as_the_overlay_is_added_and_removed(slurm):
    require("nextflow")
    launch, overlay = slurm.directory, ["-c", "early.config"]
    for name in ("batch", "shards"):
        shutil.copytree(PIPELINES / name, launch / name)
    shutil.copytree(TOOLS, launch / "batch" / "bin")
    write_shards(launch)
    slurm.run("python", "-c", WRITE_OVERLAY.format(["GROUPED", "SHORT"]))

    plain, tuples = run(slurm, turns=PLAIN_TURNS)
    record = read_record(launch)
    assert len(record.workflow.tasks) == len(submitted(launch))
    assert record.makespan_s > 0 and record.workflow.edge_count > 0
    assert tuples == ["emitted [id:x] nextflow.extension.GroupKey GROUPED.txt X"]
    assert (plain["RELATIVE"], plain["COPIED"]) == ("A\nB\nC\n0\n3\n", "A\nB\nC\n3\n0\n")
    assert plain.pop("SHORT") == "a\nb\nc\nd\n"

    # Shard b and the PART tasks run again, and write what they wrote before.
    (launch / "b.in").write_text("B\n")
    resume = ["-resume", "--round", "2"]
    assert run(slurm, *resume, *overlay, turns=EARLY_TURNS) == (plain, tuples)
    tasks = [task for task in submitted(launch) if "_PART" not in task]
    others = ["COPIED", "GATHER", "GROUPED (1)", "HELD", "RELATIVE", "REPAIR (1)"]
    assert tasks == [*others, "SHARD (b)", "SHARD (b)"]
    found = outcomes(launch)
    assert "stageInMode 'copy'" in found.pop("COPIED")
    del found["HELD"]  # It gave its slot to REPAIR, and may or may not have begun again in time.
    assert found == {"GATHER": True, "RELATIVE": True, "GROUPED (1)": True}

    (launch / "b.in").write_text("changed\n")
    changed = {name: text.replace("B", "CHANGED") for name, text in plain.items()}
    (launch / "one.config").write_text(ONE_SLOT)
    (launch / ".nextflow/wfxform/measurements.json").unlink()  # They were too quick to split again.
    turns = f"{STILL_SHORT}SHARD b sent GATHER\nSHARD b sent RELATIVE\n"
    assert run(slurm, *resume, *overlay, "-c", "one.config", turns=turns) == (changed, tuples)
    assert submitted(launch) == ["COPIED", "GATHER", "RELATIVE", "SHARD (b)", "SHORT_PART (d)"]

    assert run(slurm, *resume, turns=STILL_SHORT) == (changed, tuples)
    assert submitted(launch) == ["SHORT_PART (d)"]


def test_three_jobs_stream_at_once(slurm):
    require("nextflow")
    launch = slurm.directory
    shutil.copytree(PIPELINES / "chain", launch / "chain")
    (launch / "nextflow.config").write_text(
        "executor.pollInterval = '200 ms'\nprocess { executor = 'slurm'; memory = '100 MB' }\n"
    )
    slurm.run("python", "-c", WRITE_OVERLAY.format("streamed=['UPPER', 'WORDS']"))
    command = ["env", f"NXF_HOME={launch}/home", "nextflow", "-q", "run", "chain/main.nf"]
    slurm.run(*command, "-c", "early.config", timeout=280)
    assert_streamed(launch)
    assert not slurm.run("squeue", "--noheader", "--states=PENDING,RUNNING").stdout
