"""Measure the costs of early start that the simulator assumes, each on its own.

python benchmarks/overheads.py [--only PART] [--rounds N]
"""

import argparse
import gzip
import os
import random
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from paired import Spread, alternate, ratio, show, timed
from prediction import SLOTS, run_afresh
from scratch import scratch

from wfxform.api.demo_pipeline import animation_parameters
from wfxform.api.transform import transform, transform_pipeline
from wfxform.engines.nextflow import ENGINE as NEXTFLOW
from wfxform.engines.nextflow.launch import run_pipeline
from wfxform.formats.records import read_record
from wfxform.model.cluster import WRAPPER_OVERHEADS
from wfxform.profiling.usage import measure_machine_speed
from wfxform_workflows import nextflow
from wfxform_workflows.builder import Builder, find_programs, numbered
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.protocol.spool import Spool


def show_slope(label, unit, cost_s, sizes, rounds):
    """`cost_s(size)` prepares a measurement. Two sizes tell the fixed cost from the rest."""
    small, large = sizes
    samples = alternate({size: cost_s(size) for size in sizes}, rounds)
    pairs = list(zip(samples[small], samples[large], strict=True))
    each_s = [(more - less) / (large - small) for less, more in pairs]
    fixed_s = (less - small * each for (less, _), each in zip(pairs, each_s, strict=True))
    show(f"{label}: fixed, ms", Spread.of(1000 * one for one in fixed_s), ".0f")
    show(f"  and for each {unit}, ms", Spread.of(1000 * one for one in each_s), ".2f")


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def adopted_run(changed, root):
    trace = run_afresh(changed.path, root / "run")
    if not trace.adopted:
        sys.exit(f"not adopted: {trace.early_runs}")
    return trace


def gate(root, options):
    """What an early run adds to a tool that ends at once, and beyond that to one that works."""
    work, spool = root / "work", Spool(root / "spool")
    work.mkdir()
    names = [f"part{number}" for number in range(32)]
    for name in names:
        (work / name).write_text(random.Random(name).randbytes(400_000).hex("\n", 8))
    # Without a pipe to wait on, a call with a timeout notices the end up to 50 ms late.
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    call = partial(subprocess.run, cwd=work, check=True, timeout=300, **streams)
    shared = ["--spool", spool.path, *(f"--input={name}" for name in names)]

    finishes_s = []

    def early_s(command):
        spool.reset()
        call([*command_prefix(), "release", *shared])
        start = [*command_prefix(), "start", *shared, f"--gate={options.gate or 'auto'}"]
        time_s = timed(partial(call, [*start, "--", *command]))()
        finish = [*command_prefix(), "finish", *shared, "--", *command]
        finishes_s.append(timed(partial(call, finish))())
        if not spool.outcome().adopted:
            sys.exit(f"not adopted: {spool.outcome()}")
        return time_s

    fixed_s = Spread.of(early_s(["ls", *names]) for _ in range(options.rounds))
    show("  start, s", fixed_s, ".3f")
    show("  finish, s", Spread.of(finishes_s), ".3f")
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

    show_slope("handover", "release", added_s, (20, 200), options.rounds)


def stream(root, options):
    """How long after its producer a reader ends, which needs a third of the producer's time.
    On one core, all work that the stream adds lengthens the run.
    """
    programs = find_programs({"gzip": ["gzip"], "coreutils": ["md5sum"]})
    block = gzip.compress(random.Random(0).randbytes(500_000).hex().encode())
    workflows = {}
    for megabytes in (sizes := (50, 500)):
        builder = Builder("unpack", root / str(megabytes), programs)
        builder.new_input("text.gz").write_bytes(block * megabytes)
        builder.add_job("gzip", ["-dc", "text.gz"], reads=["text.gz"], writes=["t"], stdout="t")
        builder.add_job("md5sum", ["t"], reads=["t"], stdout="sum")
        original, output = builder.write(), root / f"{megabytes}.yml"
        changed = transform(original, output, split="md5sum", stream="md5sum", slots=SLOTS)
        workflows[megabytes] = original, changed

    def lag_s(megabytes):
        spans = adopted_run(workflows[megabytes][1], root).spans
        ends = {span.role: span.end_s for span in spans}
        return ends["start"] - ends["plain"]

    def added_s(megabytes):
        original, changed = workflows[megabytes]
        return adopted_run(changed, root).makespan_s - run_afresh(original, root / "run").makespan_s

    show_slope("a stream's end", "megabyte", lambda n: partial(lag_s, n), sizes, options.rounds)
    with one_core():
        show_slope("its work", "megabyte", lambda n: partial(added_s, n), sizes, options.rounds)


def stdout_copy(root, options):
    """How long the finish of `cat` works, which has only to hand on what the early run printed."""
    programs = find_programs({"coreutils": ["head", "cat"]})

    def finish_s(megabytes):
        builder = Builder("join", root / str(megabytes), programs)
        (root / str(megabytes)).mkdir()
        for name in (names := numbered(10)):
            arguments = ["-c", megabytes * 100_000, "/dev/urandom"]
            builder.add_job("head", arguments, label=name, writes=[name], stdout=name)
        builder.add_job("cat", names, reads=names, writes=["all"], stdout="all")
        changed = transform(builder.write(), root / f"{megabytes}.yml", split="cat", slots=SLOTS)

        def play():
            return next(s.busy_s for s in adopted_run(changed, root).spans if s.role == "finish")

        return play

    show_slope("stdout", "megabyte", finish_s, (50, 500), options.rounds)


def under_nextflow(root, options):
    """On one core the work of the plugin and of the coordinator lengthens the run too, as it does
    wherever the tasks fill Nextflow's own machine. A start counts from the first producer's end.
    """
    main, launch = nextflow.generate(root / "pipeline", "animation"), root / "run"
    overlay = transform_pipeline(main, root / "overlay", split=["ENCODE"])

    def play(frames, pixels, cores, *more):
        shutil.rmtree(launch, ignore_errors=True)
        run_pipeline(main, launch, cores, [*animation_parameters(frames, pixels), *more])
        trace = read_record(launch).trace
        if more and not trace.adopted:
            sys.exit(f"not adopted: {trace.early_runs}")
        return trace

    def added_s(frames):
        tiny = partial(play, frames, 16, 1)
        return tiny("-c", overlay.config).makespan_s - tiny().makespan_s

    print(f"assumed under Nextflow: {NEXTFLOW.split_costs(True, measure_machine_speed())}")
    starts_s, finishes_s = [], []
    for _ in range(options.rounds):
        spans = play(12, 350, SLOTS, "-c", overlay.config).spans
        last = {span.role: span for span in spans}
        starts_s.append(last["start"].start_s - min(span.end_s for span in spans))
        finishes_s.append(last["finish"].busy_s)
    show("  start, s", Spread.of(starts_s), ".3f")
    show("  finish, s", Spread.of(finishes_s), ".3f")
    with one_core():
        show_slope("overlay", "release", lambda n: partial(added_s, n), (20, 60), options.rounds)


def main():
    parts = {"gate": gate, "handover": handover, "stream": stream, "stdout": stdout_copy}
    parts["nextflow"] = under_nextflow
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--gate", choices=["auto", "fuse", "ptrace"])
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    speed = measure_machine_speed()
    print(f"assumed at this machine's speed, {speed}: {WRAPPER_OVERHEADS.at_speed(speed)}")
    for name in options.only or parts:
        with scratch(SLOTS) as root:
            parts[name](root, options)


if __name__ == "__main__":
    main()
