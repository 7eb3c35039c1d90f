"""Drive start, release and finish in seeded random orders, and kill them at random steps.

    python benchmarks/schedules.py [--count 1200] [--first SEED] [--streams]

A schedule has real processes and real gates. Producers write in two halves, are retried with
other bytes, and rewrite files that they have released. Any of the three verbs may come twice,
at once or not at all, and may get KILL or TERM, at one of its own file operations or after a
random time. The target is no wrong byte, no hang and nothing left behind.

With `--streams` the tool reads its inputs as they grow, and producers also go back to mend bytes,
truncate, rename another file into place, and stall.
"""

import argparse
import os
import random
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import wfxform_wrapper
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.protocol.spool import Spool

INPUTS = ("a", "b", "c")
TOOL = "cat a b c > out && mkdir -p d && LC_ALL=C sort a b c > d/sorted && cat c"
# cat would ask for each size, and so wait for the release.
STREAMING_TOOL = TOOL.replace("cat a b c", "cut -b 1- a b c")
HANG_S = 60
SIGNALS = (signal.SIGKILL, signal.SIGTERM)

_CRASH = """
import os, sys
sys.path.append({root!r})
left = {step}
def count(event, details):
    global left
    if event in ("os.rename", "os.link", "os.remove", "os.mkdir", "os.rmdir", "os.fork", "os.exec"):
        left -= 1
        if not left:
            os.kill(os.getpid(), {number})
sys.addaudithook(count)
from wfxform_wrapper.cli import main
main()
"""


def crashing_at(step, number):
    """A wrapper that gets a signal just before its nth change to the filesystem."""
    root = str(Path(wfxform_wrapper.__file__).parents[1])
    return [sys.executable, "-ISc", _CRASH.format(root=root, step=step, number=int(number))]


def on_node_of(verb):
    """Words that run the verb on another node, in the same directory and as the same process."""
    return shlex.split(os.environ.get(f"WFXFORM_ON_{verb.upper()}", ""))


def leftovers(work, spool):
    """A process is known by the name of `work`, which must therefore be unique."""
    found = [
        f"spool entry {path.name}"
        for path in spool.glob("*")
        if not path.name.startswith(("outcome", "finish."))
    ]
    for process in psutil.process_iter(["cwd", "cmdline"]):
        cwd = process.info["cwd"] or ""
        if cwd.startswith(str(spool)) or work.name in cwd.split("/"):
            found.append(f"process {process.info['cmdline']}")
    return found


class Played(NamedTuple):
    faults: list
    adopted: bool
    signals: int


class Schedule:
    def __init__(self, root, seed, streams):
        self.streams = streams
        self.random = random.Random(seed)
        self.work = root / f"work-{os.urandom(6).hex()}"
        self.work.mkdir()
        self.spool = root / "spool"
        self.gate = self.random.choice(["ptrace", "fuse"])
        self.added, self.finishes, self.faults = [], [], []
        self.signals = 0

    def launch(self, verb, *options, may_crash=True):
        program = command_prefix()
        if may_crash and self.random.random() < 0.2:
            step = self.random.randint(1, 4 if verb == "release" else 20)
            program = crashing_at(step, self.random.choice(SIGNALS))
            self.signals += 1
        if verb != "release":
            tool = STREAMING_TOOL if self.streams else TOOL
            options = (*options, "--input", *INPUTS, "--output", "out", "d", "--", "sh", "-c", tool)
        return subprocess.Popen(
            [*on_node_of(verb), *program, verb, "--spool", self.spool, *options],
            cwd=self.work,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if verb == "finish" else subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def start(self):
        growing = [f"--growing={name}" for name in INPUTS if self.streams]
        self.added.append(self.launch("start", "--gate", self.gate, *growing))

    def release(self, name=None):
        self.added.append(self.launch("release", "--input", name or self.random.choice(INPUTS)))

    def finish(self):
        self.finishes.append(self.launch("finish"))

    def produce(self, name):
        content = self.random.randbytes(2000).hex("\n", 8).encode() + b"\n"
        with open(self.work / name, "wb", buffering=0) as file:
            file.write(content[:999])
            self.pause()
            file.write(content[999:])
        if self.streams:
            self.write_on(self.work / name)
        for _ in range(self.random.choice([0, 1, 1, 1, 2])):
            self.release(name)

    def write_on(self, path):
        """Enough to fill several of the tool's buffers, and now and then a change of mind."""
        with open(path, "r+b", buffering=0) as file:
            for _ in range(3):
                file.seek(0, os.SEEK_END)
                file.write(self.random.randbytes(4000).hex("\n", 8).encode() + b"\n")
                time.sleep(self.random.choice([0.02, 0.06, 0.06, 0.3]))
            fault = self.random.choice(["mend", "truncate", "rename", "stall", *[""] * 12])
            if fault == "mend":
                file.seek(self.random.choice([0, 9000]))
                file.write(b"mended")
            elif fault == "truncate":
                file.truncate(17)
            elif fault == "rename":
                path.with_name("other").write_bytes(path.read_bytes().upper())
                path.with_name("other").rename(path)
            time.sleep(fault == "stall")

    def strike(self):
        targets = self.added + self.finishes
        number, index = self.random.choice(SIGNALS), self.random.random()
        running = [process for process in targets if process.poll() is None]
        if running:
            victim = running[int(index * len(running))]
            # An engine ends a job's whole group; a user may end the wrapper alone.
            with suppress(ProcessLookupError):
                (os.killpg if victim in self.finishes or index < 0.5 else os.kill)(
                    victim.pid, number
                )
            self.signals += 1

    def pause(self):
        time.sleep(self.random.choice([0, 0, 0.01, 0.04, 0.15]) * self.random.random() * 2)

    def some(self, action, *counts):
        return [action] * self.random.choice(counts)

    def perform(self, steps):
        self.random.shuffle(steps)
        for step in steps:
            step()
            self.pause()

    def play(self):
        retried = self.random.sample(INPUTS, self.random.choice([0, 0, 1, 2]))
        steps = [lambda name=name: self.produce(name) for name in (*INPUTS, *retried)]
        steps += self.some(self.start, 0, 1, 1, 1, 2) + self.some(self.strike, 0, 0, 1, 2)
        if self.streams:
            self.start()
        self.perform(steps + self.some(self.release, 0, 0, 1))
        if {"out", "d"} & set(os.listdir(self.work)):
            self.faults.append("an output appeared before any finish")
        steps = self.some(self.finish, 1, 1, 1, 2) + self.some(self.strike, 0, 0, 1)
        self.perform(steps + self.some(self.start, 0, 0, 1) + self.some(self.release, 0, 1))
        succeeded = [self.await_finish(process) for process in self.finishes]
        adopted = self.was_adopted()
        if not all(succeeded):  # The engine retries.
            if not self.await_finish(self.launch("finish", may_crash=False)):
                self.faults.append("a finish that nobody disturbed failed")
            adopted = self.was_adopted()
        self.check_outputs()
        for process in self.added:
            if self.await_end(process) is not None and process.returncode > 0:
                self.faults.append(f"an added job ended with status {process.returncode}")
        self.check_outputs()
        self.check_leftovers()
        return Played(self.faults, adopted, self.signals)

    def was_adopted(self):
        outcome = Spool(self.spool).outcome()
        return bool(outcome and outcome.adopted)

    def await_end(self, process):
        try:
            return process.communicate(timeout=HANG_S)[0] or b""
        except subprocess.TimeoutExpired:
            self.faults.append(f"hang: {process.args}")
            os.killpg(process.pid, signal.SIGKILL)
            return None

    def await_finish(self, process):
        stdout = self.await_end(process)
        if process.returncode == 0 and stdout != (self.work / "c").read_bytes():
            self.faults.append("wrong stdout")
        if process.returncode is not None and process.returncode > 0:
            self.faults.append(f"finish ended with status {process.returncode}")
        return process.returncode == 0

    def check_outputs(self):
        whole = b"".join((self.work / name).read_bytes() for name in INPUTS)
        expected = {"out": whole, "d/sorted": b"".join(sorted(whole.splitlines(keepends=True)))}
        files = (path for path in self.work.rglob("*") if path.is_file())
        found = {str(path.relative_to(self.work)): path.read_bytes() for path in files}
        if {name: found[name] for name in found.keys() - INPUTS} != expected:
            self.faults.append("wrong output")

    def check_leftovers(self):
        deadline = time.monotonic() + 10
        while (found := leftovers(self.work, self.spool)) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.faults += found


def play(root, seed, streams=False):
    return Schedule(root, seed, streams).play()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=1200)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--parallel", type=int, default=3)
    parser.add_argument("--streams", action="store_true")
    parser.add_argument("--dir", help="where the files go; by default in TMPDIR")
    options = parser.parse_args()

    def one(seed):
        with tempfile.TemporaryDirectory(dir=options.dir) as root:
            played = play(Path(root), seed, options.streams)
        for fault in played.faults:
            print(f"seed {seed}: {fault}", flush=True)
        return played

    with ThreadPoolExecutor(options.parallel) as pool:
        results = list(pool.map(one, range(options.first, options.first + options.count)))
    faulty = sum(bool(played.faults) for played in results)
    print(
        f"{len(results)} schedules, {sum(played.signals for played in results)} signals planned, "
        f"{sum(played.adopted for played in results)} adopted, {faulty} with a fault "
        "(target 0)"
    )
    sys.exit(bool(faulty))


if __name__ == "__main__":
    main()
