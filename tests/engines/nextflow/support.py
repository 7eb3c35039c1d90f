"""Run real Nextflow, as few times as possible."""

import fcntl
import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support import require
from wfxform.engines.nextflow.log_events import parse_event

PIPELINES = Path(__file__).parent / "pipelines"
TOOLS = PIPELINES / "scenarios" / "bin"


def once(factory, name, make):
    """A directory that `make` fills once for all of pytest's worker processes."""
    require("nextflow")
    base = factory.getbasetemp()
    root = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / f"nextflow-{name}"
    root.mkdir(exist_ok=True)
    with open(root / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "made").exists():
            assert not (root / "tried").exists(), "another test failed to make this"
            (root / "tried").touch()
            make(root)
            (root / "made").touch()
    return root


def nextflow(pipeline, launch, *arguments, turns="", early=False):
    """`turns` orders the producers; pipelines/scenarios/bin/turn says how.

    Returns stdout, and with `early`, which runs `wfxform nextflow`, stderr after it.
    """
    launch.mkdir(exist_ok=True)
    (launch / "turns").write_text("".join(f"{line}\n" for line in turns.splitlines()))
    prefix = [sys.executable, "-m", "wfxform"] if early else []
    done = subprocess.run(
        [
            *prefix,
            "nextflow",
            "-q",
            "run",
            pipeline / "main.nf",
            *arguments,
        ],
        cwd=launch,
        env=os.environ | {"PATH": f"{TOOLS}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=500,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert not (launch / "late").exists(), (launch / "late").read_text()
    return done.stdout + done.stderr * early


def outcomes(overlay):
    """Of the last run with an overlay, or of `wfxform nextflow` in a launch directory."""
    if not (overlay / "outcomes.json").exists():
        overlay = overlay / ".nextflow" / "wfxform"
    gathers = json.loads((overlay / "outcomes.json").read_text())["gathers"]
    return {gather["task"]: gather["reason"] or gather["adopted"] for gather in gathers}


def assert_streamed(launch):
    """For the pipeline `chain`, with an overlay in its launch directory."""
    assert outcomes(launch) == {"UPPER": True, "WORDS": True}
    first, *numbers, last = (launch / "output/c.txt").read_text().split()
    assert (first, last) == ("ONE", "TWO")
    assert numbers == [str(number)[:3] for number in range(1, 2001)] * (len(numbers) // 2000)


def submitted(launch):
    events = filter(None, map(parse_event, (launch / ".nextflow.log").read_text().splitlines()))
    return sorted(event.name for event in events if event.kind == "submitted")


def write_shards(launch):
    launch.mkdir(exist_ok=True)
    for name in "abc":
        (launch / f"{name}.in").write_text(f"{name}\n")
