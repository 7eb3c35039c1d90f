"""What `wfxform advise` predicts for real workflows, against what real runs then gain.

    python benchmarks/advice_accuracy.py [--only CASE] [--minutes N] [--dir DIR]

A case runs its original once, and `advise` and `transform` see only that record and the profiles.
Then both versions run in turn, until their median gain is known to within 1.5 points or the case's
time is up. Times are from the first task to the last. `advise` is also asked about every later
plain run, to show how much its answer owes to the luck of one record.
The cases on Slurm and DAGMan start the mini-cluster, and so need root and `cluster/install`.
With --dir, the outcomes are kept there, and the table includes the cases of earlier calls.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from functools import partial
from math import isfinite
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from intervals import table
from paired import alternate, gain, median_interval
from scratch import scratch

from wfxform.api.advise import advise
from wfxform.api.demo import EXAMPLES, compare_outputs
from wfxform.api.demo_pipeline import animation_parameters
from wfxform.api.profile import profile
from wfxform.api.run import run
from wfxform.api.transform import transform, transform_pipeline
from wfxform.engines.nextflow.launch import run_pipeline
from wfxform.engines.nextflow.launch_directory import finished_tasks
from wfxform.engines.nextflow.profile import profile_run
from wfxform.formats.records import read_record
from wfxform_workflows import nextflow

CLUSTER = Path(__file__).resolve().parent.parent / "cluster/local"
CLUSTER_OF = {"slurm": "slurm", "dagman": "condor"}
CORES = 2
MINUTES = {"local": 10, "nextflow": 12, "slurm": 18, "dagman": 24}
SURE_WITHIN = 0.015
OUTCOME = "outcome.json"
NO_LOSS, NO_LOSS_S = 0.02, 1.0


class Case(NamedTuple):
    example: str
    size: Mapping[str, object]
    engine: str = "local"
    profiled_size: Mapping[str, object] | None = None
    slots: int = CORES


class Outcome(NamedTuple):
    low: float
    high: float
    gains: list[float]
    lost_s: float
    is_split: bool
    later_ranges: list[tuple[float, float]]

    @property
    def measured(self) -> float:
        return median(self.gains)

    @property
    def is_in_range(self) -> bool:
        return self.lies_in(self.low, self.high)

    def lies_in(self, low: float, high: float) -> bool:
        """Without a plan the range is zero alone, which no two real runs meet exactly."""
        margin = NO_LOSS if low == high else 0.0
        return low - margin <= self.measured <= high + margin


XZ = {"packer": "xz", "mapping": ["-K", "20k"], "stages": 2}
CASES = {
    "animation": Case("animation", {"frames": 14}, profiled_size={"frames": 4, "pixels": 200}),
    "montage": Case("montage", {"grid": 4, "pixels": 500}, profiled_size={"grid": 3}),
    "stream": Case("stream", {"copies": 14}),
    "xz": Case("stream", XZ | {"copies": 30}),
    "alignment": Case("alignment", {"shards": 4, "reads": 6000}),
    "one-slot": Case("animation", {"frames": 5}, slots=1),
    "nextflow": Case("animation", {"frames": 16, "pixels": 300}, "nextflow"),
    "nextflow-montage": Case("montage", {"grid": 3, "pixels": 500}, "nextflow"),
    "nextflow-stream": Case("stream", {"copies": 28}, "nextflow"),
    "nextflow-busy": Case("many_samples.nf", {}, "nextflow"),
    "slurm": Case("animation", {"frames": 7, "pixels": 850}, "slurm"),
    "slurm-stream": Case("stream", XZ | {"copies": 300}, "slurm", XZ | {"copies": 30}),
    "dagman": Case("stream", {"copies": 120}, "dagman", profiled_size={"copies": 14}),
}


def prepare_workflow(case, root):
    """How to get advice from a run, and to run the original and the transformed workflow."""
    generate = EXAMPLES[case.example].generate
    original = generate(root / "full", **case.size)
    small = generate(root / "small", **case.profiled_size) if case.profiled_size else original
    known = {"profiles": profile(small, root / "profiles", slots=CORES)}
    if case.engine in CLUSTER_OF:  # Their records show only the slots that the run used.
        known["slots"] = case.slots

    def play(workflow, directory):
        os.sync()  # Or this run would pay for writing out the last one's files.
        run(workflow, directory, slots=case.slots, on=case.engine)

    def advice_from(directory):
        return advise(original, runtimes=directory, **known)

    play(original, root / "first")
    changed = transform(original, root / "early.yml", runtimes=root / "first", **known)
    return advice_from, partial(play, original), partial(play, changed.path)


def prepare_pipeline(case, root):
    if not (main := Path(__file__).resolve().with_name(case.example)).suffix:
        main = nextflow.generate(root / "pipeline", case.example, **case.size)
    parameters = animation_parameters(**case.size) if case.example == "animation" else []

    def play(more, directory):
        os.sync()
        run_pipeline(main, directory, case.slots, [*parameters, *more])

    play([], root / "first")
    sources = [root / "first"]
    if case.example == "stream":  # A launch directory stands only for its reducers.
        sources = [task.directory for task in finished_tasks(root / "first")]
    profiles = [each for source in sources for each in profile_run(source, root / "profiles")[0]]
    overlay = transform_pipeline(
        main, root / "overlay", profiles=profiles, earlier_run=root / "first"
    )
    early = partial(play, ["-c", str(overlay.config)])
    return partial(advise, profiles=profiles), partial(play, []), early


def measure(case, root, minutes):
    prepare = prepare_pipeline if case.engine == "nextflow" else prepare_workflow
    advice_from, plain, early = prepare(case, root)
    advice, later_ranges = advice_from(root / "first"), []
    print(*advice.origins, advice.verdict, sep="\n", file=sys.stderr)

    def makespan_s(side, play):
        play(directory := root / f"{side}-{len(list(root.glob(f'{side}-*'))) + 1}")
        outputs = compare_outputs(root / "first", directory)
        if not outputs or not all(same for name, same in outputs.items() if name != "SHA256SUMS"):
            sys.exit(f"the outputs differ: {outputs}")
        if side == "plain":
            later = advice_from(directory).forecast
            later_ranges.append((later.gain_low, later.gain_high))
        taken_s = read_record(directory).makespan_s
        for bulk in ("work", "output"):
            shutil.rmtree(directory / bulk)
        return taken_s

    sides = {s: partial(makespan_s, s, play) for s, play in (("plain", plain), ("early", early))}
    gains, losses_s, deadline = [], [], time.monotonic() + 60 * minutes
    while True:
        times = alternate(sides, rounds=2)
        for before, after in zip(times["plain"], times["early"], strict=True):
            gains.append(gain([after], [before]).median)
            losses_s.append(after - before)
        least, most = median_interval(gains)  # Infinite below six pairs.
        is_late = time.monotonic() > deadline and isfinite(least)
        if is_late or most - least <= 2 * SURE_WITHIN:
            break
    low, high = advice.forecast.gain_low, advice.forecast.gain_high
    return Outcome(low, high, gains, median(losses_s), bool(advice.split), later_ranges)


def on_cluster(name, case, root, minutes):
    call = partial(subprocess.check_output, text=True, timeout=60 * minutes + 900)
    engine, itself = CLUSTER_OF[case.engine], f"/run/checkout/benchmarks/{Path(__file__).name}"
    shared = call([CLUSTER, "up", engine, "--slots", str(case.slots), "--cpus", "none"]).strip()
    try:
        command = ["python", itself, "--on-head", f"--only={name}", f"--minutes={minutes}"]
        call([CLUSTER, "run", engine, *command, "--dir=."], cwd=shared)
        shutil.copytree(Path(shared, name), root, symlinks=True, dirs_exist_ok=True)
    finally:
        call([CLUSTER, "down", engine])


def print_table(outcomes):
    rows = []
    for name, one in outcomes.items():
        least, most = median_interval(one.gains)
        cells = (
            name,
            f"{one.low:z.1%} to {one.high:z.1%}" if one.is_split else "Nothing",
            f"{one.measured:z.1%} ({least:z.1%} to {most:z.1%})",
            len(one.gains),
            "Yes" if one.is_in_range else "No",
            f"{fmean(one.lies_in(*later) for later in one.later_ranges):.0%}",
        )
        rows.append(cells)
    header = "Case", "Predicted", "Measured", "Pairs", "In the range", "From later records"
    table("Advice against real runs", header, rows)


def conclude(outcomes):
    hits = sum(one.is_in_range for one in outcomes)
    width = max(one.high - one.low for one in outcomes)
    error = fmean(abs((one.low + one.high) / 2 - one.measured) for one in outcomes)
    slower = sum(o.measured < -NO_LOSS and o.lost_s > NO_LOSS_S for o in outcomes)
    for line, is_met in (
        (f"in the range: {hits} of {len(outcomes)} (7 in 8)", 8 * hits >= 7 * len(outcomes)),
        (f"widest range: {100 * width:.1f} points (at most 10)", width <= 0.1),
        (f"mean error of the middle: {100 * error:.1f} points (at most 3)", error <= 0.03),
        (f"plans slower by over 2% and 1 s: {slower} (none)", not slower),
    ):
        print(f"{line}: {'met' if is_met else 'MISSED'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", action="append", choices=CASES)
    parser.add_argument("--minutes", type=float, help=f"for each case; default: {MINUTES}")
    parser.add_argument("--dir", type=Path)
    parser.add_argument("--on-head", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the cluster goes down.
    with scratch(CORES) as temporary:
        kept = (options.dir or temporary).absolute()
        for name in options.only or CASES:
            case = CASES[name]
            minutes = options.minutes or MINUTES[case.engine]
            root, began = kept / name, time.monotonic()
            if root.exists():
                parser.error(f"{root} exists. Remove it, or name other cases with --only.")
            root.mkdir(parents=True)
            if case.engine in CLUSTER_OF and not options.on_head:
                on_cluster(name, case, root, minutes)
            else:
                (root / OUTCOME).write_text(json.dumps(measure(case, root, minutes)))
            if options.on_head:
                return
            print(f"That was {name}, in {time.monotonic() - began:.0f} s.\n", file=sys.stderr)
        files = {name: kept / name / OUTCOME for name in CASES}
        outcomes = {n: Outcome(*json.loads(f.read_text())) for n, f in files.items() if f.exists()}
    print_table(outcomes)
    conclude(list(outcomes.values()))


if __name__ == "__main__":
    main()
