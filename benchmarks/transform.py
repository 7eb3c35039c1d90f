"""Time `wfxform transform` on a large workflow against a bare libyaml load and dump of it.

Both sides are whole processes that read the file and write another. Nearly every job is
touched: each reducer is split, and each producer gets a priority and a release of its own.
Every task has a profile, so the planner simulates the workflow and spends its whole effort; the
reducers are forced, since with a thousand of them on a few slots no split would pay.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from paired import Spread, alternate, ratio, show

from wfxform.formats.profile import write_profile
from wfxform.model.profile import Costs, Profile, ReadOrder, Usage

BARE = """
import sys, yaml
with open(sys.argv[1], "rb") as source, open(sys.argv[2], "w") as target:
    document = yaml.load(source, yaml.CSafeLoader)
    yaml.dump(document, target, yaml.CSafeDumper, sort_keys=False)
"""
PROFILE = Profile(
    name="merge",
    tool="merge",
    eligible=True,
    reason="reads its inputs in turn",
    early_share=0.9,
    read_order=ReadOrder("arguments"),
    costs=Costs(0.0, 1e-7, 0.0, 1e6),
    usage=Usage(1.0, 1.0, 0, 0, 0),
)


class Cost(NamedTuple):
    seconds: float
    peak_mib: float


def job(name: str, job_id: str, inputs: list[str], output: str) -> str:
    """Laid out as Pegasus.api writes it."""
    return "".join(
        (
            f"- type: job\n  name: {name}\n  id: {job_id}\n  stdout: {output}\n  arguments:\n",
            *(f"  - {lfn}\n" for lfn in inputs),
            "  uses:\n",
            *(f"  - lfn: {lfn}\n    type: input\n" for lfn in inputs),
            f"  - lfn: {output}\n    type: output\n",
            "    stageOut: false\n    registerReplica: false\n",
        )
    )


def workflow(reducers: int, width: int) -> str:
    jobs, edges = [], []
    for reducer in range(reducers):
        parts = [f"part-{reducer}-{index}" for index in range(width)]
        jobs += (job("make", part, [f"{part}.in"], f"{part}.dat") for part in parts)
        jobs.append(job("merge", f"all-{reducer}", [f"{p}.dat" for p in parts], f"{reducer}.dat"))
        edges += (f"- id: {part}\n  children:\n  - all-{reducer}\n" for part in parts)
    return "".join(("pegasus: 5.0.4\nname: large\njobs:\n", *jobs, "jobDependencies:\n", *edges))


def measure(command: list[str | Path], stdout: Path) -> Cost:
    began = time.perf_counter()
    with stdout.open("wb") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - began, usage.ru_maxrss / 1024)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    parser.add_argument("--width", type=int, default=99, help="producers for each reducer")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    reducers = max(1, options.tasks // (options.width + 1))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        source, output, report = scratch / "large.yml", scratch / "out.yml", scratch / "report"
        source.write_text(workflow(reducers, options.width))
        profiles = scratch / "profiles"
        write_profile(PROFILE, profiles)
        write_profile(replace(PROFILE, name="make", tool="make", eligible=False), profiles)
        ours = ["-m", "wfxform", "transform", source, "--profiles", profiles, "-o", output]
        ours += ["--slots", "64", "--split", "merge", "--json"]
        costs = alternate(
            {
                "bare": lambda: measure(
                    [sys.executable, "-c", BARE, source, output], scratch / "log"
                ),
                "transform": lambda: measure([sys.executable, *ours], report),
            },
            options.rounds,
        )
        outcome = json.loads(report.read_text())
        split = len(outcome["split"])
        if not outcome["predicted"]:
            sys.exit("nothing was simulated")
        if split != reducers:
            sys.exit(f"only {split} of {reducers} reducers were split")
        size_mb = source.stat().st_size / 1e6
    print(f"{reducers * (options.width + 1):,} tasks in {size_mb:.0f} MB, {split:,} reducers split")
    seconds = {side: [cost.seconds for cost in taken] for side, taken in costs.items()}
    for side, taken in costs.items():
        show(f"{side}, seconds", Spread.of(seconds[side]), ".1f")
        show(f"{side}, peak MiB", Spread.of(cost.peak_mib for cost in taken), ".0f")
    met = show("transform / bare", ratio(seconds["transform"], seconds["bare"]), at_most=1.5)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
