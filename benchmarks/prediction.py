"""Simulated against real makespans, for the three example workflows, original and transformed.

    python benchmarks/prediction.py

Each round makes three real runs. The simulator sees only one, a plain run, and the profiles; it
has to foretell the other two. Each of those is also replayed from its own task times, which tells
the model's error from the machine's noise. Every real trace goes through the validity checker.
The parts `overheads` and `handover` measure the wrapper's costs that the simulator assumes.
Needs the Debian packages montage, montage-gridtools, bowtie2, bowtie2-examples and samtools.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from functools import partial

from paired import Spread, alternate, gain, ratio, show, timed
from scratch import scratch

from wfxform.api.demo import EXAMPLES
from wfxform.api.profile import profile
from wfxform.api.run import run
from wfxform.api.simulate import simulate_dag
from wfxform.api.transform import transform
from wfxform.model.cluster import WRAPPER_OVERHEADS, Cluster, equal_machines
from wfxform.planner.scenario import ClusterChoice
from wfxform.scheduling.validity import violations
from wfxform_workflows.builder import Builder, find_programs, numbered
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.protocol.spool import Spool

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


def overheads(root, options):
    """What an early run adds to a tool that ends at once, and beyond that to one that works."""
    work, spool = root / "work", Spool(root / "spool")
    work.mkdir()
    names = [f"part{number}" for number in range(32)]
    for name in names:
        (work / name).write_text(random.Random(name).randbytes(400_000).hex("\n", 8))
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    call = partial(subprocess.run, cwd=work, check=True, timeout=300, **streams)
    shared = ["--spool", spool.path, *(f"--input={name}" for name in names)]

    def early_s(command):
        spool.reset()
        call([*command_prefix(), "release", *shared])
        start = [*command_prefix(), "start", *shared, f"--gate={options.gate or 'auto'}"]
        time_s = timed(partial(call, [*start, "--", *command]))()
        call([*command_prefix(), "finish", *shared, "--", *command])
        if not spool.outcome().adopted:
            sys.exit(f"not adopted: {spool.outcome()}")
        return time_s

    print(f"\nassumed: {WRAPPER_OVERHEADS}")
    fixed_s = Spread.of(early_s(["ls", *names]) for _ in range(options.rounds))
    show("  start, s", fixed_s, ".3f")
    for tool in (["gzip", "-c"], ["sort", "--parallel=1"]):
        command = [*tool, *names]
        sides = {"plain": timed(partial(call, command)), "early": partial(early_s, command)}
        samples = alternate(sides, options.rounds)
        beyond_s = [time_s - fixed_s.median for time_s in samples["early"]]
        show(f"  {tool[0]}: gate's slowdown", ratio(beyond_s, samples["plain"]), ".3f")


def handover(root, options):
    """On one slot every cost lengthens the run, and the fixed ones cancel between two sizes."""

    def added_s(count):
        builder = Builder(
            "parts", root / str(count), find_programs({"coreutils": ["sleep", "cat"]})
        )
        (root / str(count)).mkdir()
        for name in (names := numbered(count)):
            builder.add_job("sleep", [0.01], label=name, writes=[name], stdout=name)
        builder.add_job("cat", names, reads=names, stdout="all")
        original = builder.write()
        changed = transform(original, root / f"{count}.yml", split="cat", slots=SLOTS).path
        play = partial(run_afresh, directory=root / "run", gate=options.gate, slots=1)
        return lambda: play(changed).makespan_s - play(original).makespan_s

    few, many = 20, 200
    samples = alternate({count: added_s(count) for count in (few, many)}, options.rounds)
    pairs = zip(samples[few], samples[many], strict=True)
    each_s = Spread.of((more - less) / (many - few) for less, more in pairs)
    show(f"each release, s (assumed: {WRAPPER_OVERHEADS.handover_s})", each_s, ".4f")


def main():
    parts = {name: partial(measure, name) for name in EXAMPLES}
    parts |= {"overheads": overheads, "handover": handover}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--gate", choices=["auto", "fuse", "ptrace"])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for name in options.only or parts:
        with scratch(SLOTS) as root:
            parts[name](root, options)


if __name__ == "__main__":
    main()
