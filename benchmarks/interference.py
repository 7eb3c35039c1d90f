"""How much a task is slowed by another on the next core: python benchmarks/interference.py [S]

A sample counts only if nothing else used the two cores meanwhile. It ends when every pair of kinds
has 20, or after S seconds.
"""

import hashlib
import mmap
import multiprocessing
import os
import random
import sys
import tempfile
import time
from itertools import product

import numpy as np
import psutil
from intervals import table, with_interval

from wfxform.model.resources import RESOURCES

OWN, NEXT = sorted(os.sched_getaffinity(0))[:2]
SAMPLE_S = 0.2


def steps() -> dict:
    """Some milliseconds of hashing, of copying beyond the caches, and of unbuffered writing."""
    source, target, block = np.ones(2**24), np.ones(2**24), mmap.mmap(-1, 2**22)
    file = os.open(tempfile.gettempdir(), os.O_TMPFILE | os.O_RDWR | os.O_DIRECT | os.O_DSYNC)
    return {
        "cpu": lambda: sum(hashlib.md5(b"%d" % n).digest()[0] for n in range(5000)),
        "memory": lambda: np.copyto(target, source),
        "io": lambda: os.pwrite(file, block, 0),
    }


def repeat(step) -> tuple[float, float]:
    """The time of one step, and the CPU time of all."""
    began, cpu_s, count = time.perf_counter(), time.process_time(), 0
    while time.perf_counter() - began < SAMPLE_S:
        step()
        count += 1
    return (time.perf_counter() - began) / count, time.process_time() - cpu_s


def neighbour(line) -> None:
    os.sched_setaffinity(0, {NEXT})
    own = steps() | {None: lambda: time.sleep(SAMPLE_S)}
    while True:
        line.send(repeat(own[line.recv()])[1])


def busy_s() -> float:
    times = psutil.cpu_times(percpu=True)
    return sum(times[at].user + times[at].nice + times[at].system for at in (OWN, NEXT))


if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=neighbour, args=[theirs], daemon=True).start()
    os.sched_setaffinity(0, {OWN})
    own, times_s = steps(), {pair: [] for pair in product(RESOURCES, (None, *RESOURCES))}
    deadline, is_quiet = time.monotonic() + float(sys.argv[1] if sys.argv[1:] else 180), False
    while (fewest := min(map(len, times_s.values()))) < 20 and time.monotonic() < deadline:
        kind, other = random.choice([pair for pair, s in times_s.items() if len(s) == fewest])
        if not is_quiet:
            is_quiet = psutil.cpu_percent(SAMPLE_S) < 10
            continue
        before_s = busy_s()
        ours.send(other)
        step_s, cpu_s = repeat(own[kind])
        cpu_s += ours.recv()
        if is_quiet := busy_s() - before_s - cpu_s < 0.15 * SAMPLE_S:
            times_s[kind, other].append(step_s)
    if fewest < 5:
        sys.exit(f"The machine is too busy: a pair has only {fewest} quiet samples.")
    added = {key: np.divide(s, np.median(times_s[key[0], None])) - 1 for key, s in times_s.items()}
    rows = [[k, *(with_interval(added[k, o], np.median) for o in RESOURCES)] for k in RESOURCES]
    table(f"Time added in %, from {fewest} samples or more", ["Beside", *RESOURCES], rows)
    share = {pair: max(0, round(float(np.median(own)), 2)) for pair, own in added.items()}
    shares = {k: {o: share[k, o] for o in RESOURCES} for k in RESOURCES}
    print("\nFor a cluster file:\n\ninterference:", str(shares).replace("'", ""))
