"""Simulated against real makespans, for the three example workflows, original and transformed.

    python benchmarks/prediction.py

Each round makes three real runs. The simulator sees only one, a plain run, and the profiles; it
has to foretell the other two. Each of those is also replayed from its own task times, which tells
the model's error from the machine's noise. Every real trace goes through the validity checker.
Needs the Debian packages montage, montage-gridtools, bowtie2, bowtie2-examples and samtools.
"""

import argparse
import os
import shutil
import sys
from collections import Counter
from functools import partial

from paired import Spread, alternate, gain, show
from scratch import scratch

from wfxform.api.demo import EXAMPLES
from wfxform.api.profile import profile
from wfxform.api.run import run
from wfxform.api.simulate import simulate_dag
from wfxform.api.transform import transform
from wfxform.model.cluster import Cluster, equal_machines
from wfxform.planner.scenario import ClusterChoice
from wfxform.scheduling.validity import violations

SLOTS = 2
SIZES = {"montage": {"grid": 4, "pixels": 500}}


def run_afresh(workflow, directory, gate=None, slots=SLOTS):
    shutil.rmtree(directory, ignore_errors=True)
    os.sync()  # Or this run would pay for writing out the last one's files.
    trace = run(workflow, directory, slots=slots, gate=gate)
    if problems := [*(f"{task} failed" for task in trace.failed), *violations(trace)]:
        sys.exit("\n".join(problems))
    return trace


def simulated_s(workflow, cluster, profiles, directory):
    options = {"strategies": "priority", "profiles": profiles, "runtimes": directory}
    return simulate_dag(workflow, cluster, **options).results[0].makespan_s


def real_and_replayed_s(workflow, profiles, directory, gate):
    """A run's own task times include the wrapper's, so the replay adds no overheads."""
    real_s = run_afresh(workflow, directory, gate).makespan_s
    return real_s, simulated_s(workflow, Cluster(equal_machines(1, SLOTS)), profiles, directory)


def foretell(original, transformed, profiles, directory):
    run_afresh(original, directory)
    cluster = ClusterChoice(cores=SLOTS)
    return (
        simulated_s(original, cluster, None, directory),
        simulated_s(transformed, cluster, profiles, directory),
    )


def error(guesses, reals):
    return Spread.of(guess / real - 1 for guess, real in zip(guesses, reals, strict=True))


def measure(name, root, options):
    example = EXAMPLES[name]
    original = example.generate(root, **SIZES.get(name, {}))
    profiles = profile(original, root / "profiles", slots=SLOTS)
    changed = transform(
        original, root / "early.yml", profiles=profiles, split=example.forced, slots=SLOTS
    )
    types = Counter(changed.workflow.tasks[split.reducer].name for split in changed.plan.splits)
    print(f"\n{name}; split: {', '.join(f'{count} {kind}' for kind, count in types.items())}")
    directory = root / "run"
    sides = {
        "original": partial(real_and_replayed_s, original, None, directory, None),
        "foretold": partial(foretell, original, changed.path, profiles, directory),
        "transformed": partial(
            real_and_replayed_s, changed.path, profiles, directory, options.gate
        ),
    }
    samples = alternate(sides, options.rounds)
    foretold, real = tuple(zip(*samples.pop("foretold"), strict=True)), []
    for (side, pairs), guesses in zip(samples.items(), foretold, strict=True):
        reals, replays = zip(*pairs, strict=True)
        real.append(reals)
        show(f"  {side}: real, s", Spread.of(reals))
        show("    error, foretold", error(guesses, reals), "+.1%", at_least=-0.1, at_most=0.1)
        show("    error, replayed from its own task times", error(replays, reals), "+.1%")
    real_gain, foretold_gain = gain(real[1], real[0]), gain(foretold[1], foretold[0])
    show("  gain: real", real_gain, "+.1%")
    show("  gain: simulated", foretold_gain, "+.1%")
    verdict = "met" if (real_gain.median > 0) == (foretold_gain.median > 0) else "MISSED"
    doubt = " (the real runs disagree among themselves)" * (real_gain.low < 0 < real_gain.high)
    print(f"  target the same sign: {verdict}{doubt}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", action="append", choices=EXAMPLES)
    parser.add_argument("--gate", choices=["auto", "fuse", "ptrace"])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for name in options.only or EXAMPLES:
        with scratch(SLOTS) as root:
            measure(name, root, options)


if __name__ == "__main__":
    main()
