"""What the wrapper costs, each gate beside a plain run.

    python benchmarks/wrapper.py [--gate G]... [--only PART]... [--megabytes 2000]

A wrapped run is start, with every input released beforehand, and then finish: both processes
from launch to exit, with nothing overlapped. In a workflow most of that hides behind the
producers. Inputs are in the page cache, the worst case for a ratio.
"""

import argparse
import mmap
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil
from paired import Spread, alternate, ratio, show

from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.protocol.spool import Spool

PARTS = 32


class Task:
    def __init__(self, work, command, inputs=(), megabytes=0):
        self.work, self.command, self.inputs = work, command, list(inputs)
        self.megabytes = megabytes
        self.spool = Spool(work.parent / "spool")
        self.options = work.parent / "options"
        self.options.write_text("".join(f"--input {name}\n" for name in self.inputs))

    def words(self, verb, *options):
        head = [*command_prefix(), verb, "--spool", self.spool.path, f"@{self.options}"]
        return [*head, *map(str, options), "--", *self.command]

    def clear(self):
        self.spool.reset()
        for path in self.work.glob("out*"):
            path.unlink()

    def call(self, words):
        began = time.perf_counter()
        with tempfile.TemporaryFile(dir=self.work.parent) as stdout:
            process = subprocess.Popen(
                words, cwd=self.work, stdin=subprocess.DEVNULL, stdout=stdout
            )
            # Popen's own wait with a limit polls, up to 50 ms apart.
            select.select([ended := os.pidfd_open(process.pid)], [], [], 3000)
            os.close(ended)
            if process.wait(1):
                sys.exit(f"failed: {words[:8]}")
            return time.perf_counter() - began

    def touch_memory(self):
        """A hypervisor takes free pages back, and whichever side needs them next pays for that."""
        if self.megabytes:
            mmap.mmap(-1, self.megabytes << 20, mmap.MAP_SHARED | mmap.MAP_POPULATE).close()

    def plain(self):
        self.clear()
        self.touch_memory()
        return self.call(self.command)

    def wrapped(self, gate, counts_release=False):
        self.clear()
        seconds = self.call(self.words("release")) * counts_release
        self.touch_memory()
        seconds += self.call(self.words("start", "--gate", gate)) + self.call(self.words("finish"))
        outcome = self.spool.outcome()
        if not outcome.adopted or gate not in ("auto", outcome.gate):
            sys.exit(f"not adopted under {gate}: {outcome}")
        return seconds

    def sides(self, gates, **options):
        return {"plain": self.plain} | {g: partial(self.wrapped, g, **options) for g in gates}


def target(gate, limit):
    return {"at_most": limit} if gate != "fuse" else {}


def run(work, *command):
    subprocess.run(list(map(str, command)), cwd=work, check=True, stdout=subprocess.DEVNULL)


def make_parts(work, megabytes):
    names = [f"part{number:02}" for number in range(PARTS)]
    block = os.urandom((megabytes << 20) // PARTS)
    for name in names:
        (work / name).write_bytes(block)
    return names


def make_bams(work, megabytes):
    bases = bytes.maketrans(bytes(range(256)), b"ACGT" * 64)
    with open(work / "reads.sam", "wb") as sam:
        for number in range((megabytes << 20) // PARTS // 1500):
            sam.write(
                b"r%d\t4\t*\t0\t0\t*\t*\t0\t0\t%s\t*\n"
                % (number, os.urandom(1000).translate(bases))
            )
    run(work, "samtools", "view", "-u", "-o", "all.bam", "reads.sam")
    names = [f"shard{number:02}.bam" for number in range(PARTS)]
    for name in names:
        shutil.copy(work / "all.bam", work / name)
    return names


def make_tiles(work, megabytes):
    """Tiles that overlap by a tenth, each with its area file."""
    grid = 8
    side = int(((megabytes << 20) / 16) ** 0.5 / grid)
    step = side * 9 // 10
    whole = step * (grid - 1) + side

    def header(pixels, x, y):
        cards = {"SIMPLE": "T", "BITPIX": -64, "NAXIS": 2, "NAXIS1": pixels, "NAXIS2": pixels}
        cards |= {"CTYPE1": "'RA---TAN'", "CTYPE2": "'DEC--TAN'", "EQUINOX": 2000}
        cards |= {"CRVAL1": 10.0, "CRVAL2": 10.0, "CDELT1": -0.0001, "CDELT2": 0.0001}
        cards |= {"CRPIX1": whole // 2 - x + 0.5, "CRPIX2": whole // 2 - y + 0.5}
        return [f"{key:8}= {value:>20}" for key, value in cards.items()] + ["END"]

    (work / "region.hdr").write_text("\n".join(header(whole, 0, 0)) + "\n")
    (work / "tiles").mkdir()
    ones = b"\x3f\xf0" + bytes(6)
    data = ones * side**2 + bytes(-8 * side**2 % 2880)
    names = []
    for number in range(grid**2):
        cards = header(side, number % grid * step, number // grid * step)
        for name in (f"tiles/t{number:02}.fits", f"tiles/t{number:02}_area.fits"):
            (work / name).write_bytes(
                "".join(c.ljust(80) for c in cards).ljust(2880).encode() + data
            )
            names.append(name)
    run(work, "mImgtbl", "tiles", "images.tbl")
    return ["images.tbl", "region.hdr", *names]


def real_tools(work, options):
    tools = {
        "mAdd": (make_tiles, lambda _: "mAdd -p tiles images.tbl region.hdr out.fits".split()),
        "cat": (make_parts, lambda names: ["sh", "-c", 'exec cat "$@" > out', "sh", *names]),
        "tar": (make_parts, lambda names: ["tar", "cf", "out", *names]),
        "samtools cat": (make_bams, lambda names: ["samtools", "cat", "-o", "out", *names]),
    }
    for name in options.tool or tools:
        make, command = tools[name]
        inputs = make(work, options.megabytes // (4 if name == "mAdd" else 1))
        task = Task(work, command(inputs), inputs, options.megabytes)
        os.sync()
        samples = alternate(task.sides(options.gate), options.rounds, warmup=1)
        show(f"{name}: plain, s", Spread.of(samples["plain"]))
        for gate in options.gate:
            show(
                f"{name}: {gate} / plain",
                ratio(samples[gate], samples["plain"]),
                at_most=1.15 if gate == "fuse" else 1.10,
            )
        shutil.rmtree(work)
        work.mkdir()


def start_up(work, options):
    """From launching start to the tool's first instruction, less the same for a plain run."""
    task = Task(work, ["date", "+%s.%N"])

    def delay(gate):
        task.clear()
        began = time.time()
        words = task.words("start", "--gate", gate) if gate else task.command
        stdout = subprocess.run(words, cwd=work, stdout=subprocess.PIPE, check=True).stdout
        return float(Path(task.spool.sandbox(0).stdout).read_text() if gate else stdout) - began

    samples = alternate({g: partial(delay, g) for g in (None, *options.gate)}, 21, warmup=1)
    for gate in options.gate:
        added = (1000 * (a - b) for a, b in zip(samples[gate], samples[None], strict=True))
        show(f"start: {gate}, ms", Spread.of(added), ".0f", **target(gate, 100))


def many_inputs(work, options):
    """Release, start and finish together, over cat on empty files, less their cost with none."""
    for count in (1000, 10_000, 100_000):
        names = [f"input{number:06}" for number in range(count)]
        for name in names:
            (work / name).touch()
        (work / "list").write_text("\n".join(names))
        gates = [gate for gate in options.gate if gate == "auto" or count < 100_000]
        fixed = alternate(Task(work, ["true"]).sides(["auto"], counts_release=True), 3)["auto"]
        task = Task(work, ["xargs", "-a", "list", "cat"], ["list", *names])
        samples = alternate(task.sides(gates, counts_release=True), 3)
        for gate in gates:
            rounds = zip(samples[gate], samples["plain"], fixed, strict=True)
            each = Spread.of(1000 * (ours - plain - base) / count for ours, plain, base in rounds)
            show(f"{count} inputs: {gate}, ms an input", each, ".3f", **target(gate, 0.2))
        task.clear()
        peaks = [_peak_megabytes(task, verb) for verb in ("release", "start", "finish")]
        show(
            f"{count} inputs: auto, largest process, MB", Spread.of([max(peaks)]), ".0f", at_most=40
        )


def _peak_megabytes(task, verb):
    report = task.work.parent / "peak"
    task.call(["/usr/bin/time", "-o", report, "-f", "%M", *task.words(verb)])
    return int(report.read_text()) * 1024 / 1e6


def blocking(work, options):
    """The load of a blocked run; and the time from a release to the tool's next call."""
    names = [f"late{number}" for number in range(21)]
    task = Task(work, ["cat", *names], names)
    for gate in options.gate:
        task.clear()
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        ours.settimeout(60)
        words = task.words("start", "--gate", gate, "--slot-fd", theirs.fileno())
        with subprocess.Popen(words, cwd=work, pass_fds=[theirs.fileno()]) as start:
            theirs.close()
            ours.recv(99)
            family = [start.pid, *(p.pid for p in psutil.Process(start.pid).children(True))]
            loads = []
            for _ in range(3):
                before = _cpu_s(family)
                time.sleep(3)
                loads.append((_cpu_s(family) - before) / 3)
            delays = []
            for name in names:
                ours.send(b"!")  # The slot is back first, so that the release alone wakes it.
                time.sleep(0.03)
                (work / name).write_text("x")
                began = time.perf_counter()
                task.spool.release(work, [name])
                ours.recv(99)
                delays.append(1000 * (time.perf_counter() - began))
        show(f"blocked: {gate}, share of a core", Spread.of(loads), ".2%", **target(gate, 0.01))
        show(f"wake-up: {gate}, ms", Spread.of(delays[:-1]), ".1f", **target(gate, 20))


def growing(work, options):
    """A reader that waits, and then reads a whole file before its release, check included."""
    (work / "whole").write_bytes(os.urandom(1 << 20) * (options.megabytes // 4))
    loads = []

    def plainly(task):
        os.link(work / "whole", work / "in")
        seconds = task.plain()
        os.unlink(work / "in")
        return seconds

    def streamed(task):
        task.clear()
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        ours.settimeout(60)
        words = task.words("start", "--growing", "in", "--slot-fd", theirs.fileno())
        with ours, subprocess.Popen(words, cwd=work, pass_fds=[theirs.fileno()]) as start:
            theirs.close()
            ours.recv(99)
            family = [start.pid, *(p.pid for p in psutil.Process(start.pid).children(True))]
            before = _cpu_s(family)
            time.sleep(2)
            loads.append((_cpu_s(family) - before) / 2)
            os.link(work / "whole", work / "in")
            ours.recv(99)
            began = time.perf_counter()
            ours.send(b"!")
            ours.recv(99)
            task.spool.release(work, ["in"])
            ours.send(b"!")
            ours.recv(99)
            seconds = time.perf_counter() - began
        task.call(task.words("finish"))
        if not task.spool.outcome().adopted:
            sys.exit(f"not adopted: {task.spool.outcome()}")
        os.unlink(work / "in")
        return seconds

    for command in ("dd if=in of=/dev/null bs=128K status=none", "sha256sum in"):
        task = Task(work, command.split(), ["in"])
        sides = {"plain": partial(plainly, task), "growing": partial(streamed, task)}
        samples = alternate(sides, options.rounds)
        show(f"{task.command[0]}: plain, s", Spread.of(samples["plain"]))
        show("  growing / plain", ratio(samples["growing"], samples["plain"]), at_most=1.15)
    show("a waiting reader's share of a core", Spread.of(loads), ".2%", at_most=0.01)


def _cpu_s(pids):
    threads = (path for pid in pids for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def main():
    parts = {"start": start_up, "blocking": blocking, "inputs": many_inputs, "tools": real_tools}
    parts["growing"] = growing
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gate", action="append", choices=["auto", "ptrace", "fuse"])
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--tool", action="append", help="of the part `tools` (default: all)")
    parser.add_argument("--megabytes", type=int, default=2000, help="for mAdd, a quarter")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    options.gate = options.gate or ["auto", "fuse"]
    for part in options.only or parts:
        with tempfile.TemporaryDirectory() as root:
            (work := Path(root, "work")).mkdir()
            parts[part](work, options)


if __name__ == "__main__":
    main()
