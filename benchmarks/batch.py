"""The batch model's speed beside another simulator's, and its growth to a million jobs.

    python benchmarks/batch.py speed LOG RLSCHEDULER    RLSCHEDULER: a folder with its source
    python benchmarks/batch.py scale

Every figure is the CPU time of, or within, a process of its own.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import fmean

from paired import Spread, alternate, ratio, show

from wfxform.formats.source import load_source
from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.batch import QueueRules
from wfxform.sim.job_queue.conditions import load_log
from wfxform.sim.job_queue.metrics import bounded_slowdowns
from wfxform.sim.job_queue.model import schedule
from wfxform.sim.job_queue.observation import Policy

ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def measured(*words: object) -> tuple[float, float, dict]:
    """CPU seconds, peak MiB, and the JSON on the last line of the output."""
    child = subprocess.Popen(
        [sys.executable, *map(str, words)], stdout=subprocess.PIPE, text=True, env=ENVIRONMENT
    )
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {words}")
    result = json.loads(output.splitlines()[-1])
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, result


def ours(*options: object) -> tuple[float, float, dict]:
    words = "-m", "wfxform", "simulate", "batch", "--strategy", "fcfs", "--json", *options
    cpu_s, peak_mib, output = measured(*words)
    return cpu_s, peak_mib, output["results"][0]


def play(log: str, preset: bool) -> None:
    """What the peer's driver does, in this simulator."""
    loaded, site = load_log(log, preset=preset)
    began_s = time.process_time()
    with collector_paused():
        runs = schedule(loaded.jobs, site, QueueRules("easy", preset), Policy())
        mean_bsld = fmean(bounded_slowdowns(runs))
    play_s = time.process_time() - began_s
    print(json.dumps({"jobs": len(runs), "mean_bsld": mean_bsld, "play_s": play_s}))


def speed(log: Path, peer: Path, scratch: Path, rounds: int) -> None:
    plain = scratch / "log.swf"
    plain.write_bytes(load_source(log).data)
    driver = Path(__file__).parent / "peers" / "rlscheduler_easy.py"
    sides = {
        "RLScheduler": partial(measured, driver, peer, plain),
        "EASY": partial(measured, __file__, "play", plain, "easy"),
        "RLScheduler's rules": partial(measured, __file__, "play", plain, "preset"),
    }
    samples = alternate(sides, rounds)
    whole_s = {name: [cpu_s for cpu_s, _, _ in taken] for name, taken in samples.items()}
    play_s = {name: [found["play_s"] for _, _, found in taken] for name, taken in samples.items()}
    for name, taken in samples.items():
        result = taken[0][2]
        print(f"{name}: {result['jobs']:,} jobs, mean bounded slowdown {result['mean_bsld']:.4f}")
        for part, times_s in (("simulation", play_s), ("whole process", whole_s)):
            show(f"  {part}, CPU seconds", Spread.of(times_s[name]))
            if name != "RLScheduler":
                faster = ratio(times_s["RLScheduler"], times_s[name])
                show(f"  {part}, times as fast", faster, at_least=10)


def scale(rounds: int) -> None:
    counts = 10_000, 100_000, 1_000_000
    sides = {count: partial(ours, "--generate", count, "--procs", 256) for count in (1, *counts)}
    samples = alternate(sides, rounds)
    each_us = {
        count: [
            (full[0] - idle[0]) / count * 1e6
            for full, idle in zip(samples[count], samples[1], strict=True)
        ]
        for count in counts
    }
    for count in counts:
        show(f"{count:,} jobs: microseconds a job", Spread.of(each_us[count]), ".1f")
        peaks = Spread.of(sample[1] for sample in samples[count])
        show(f"{count:,} jobs: MiB", peaks, ".0f", at_most=2048)
    show("a job's time, 1,000,000 over 100,000", ratio(each_us[counts[2]], each_us[counts[1]]))


if __name__ == "__main__":
    rounds = int(os.environ.get("ROUNDS", 3))
    match sys.argv[1:]:
        case ["speed", log, peer]:
            with tempfile.TemporaryDirectory() as scratch:
                speed(Path(log), Path(peer), Path(scratch), rounds)
        case ["play", log, rules]:
            play(log, rules == "preset")
        case ["scale"]:
            scale(rounds)
        case _:
            sys.exit(__doc__)
