"""Run one program early and then plainly, at the same path and beside the same producers.

    early   producers begin, start, (hold, look, producer ends, release)..., look, finish, look
    plain   producers begin,              (look, producer ends)...,          look, tool,   look

The producers end in the order in which the early run asked for their inputs. Every look at the
real files must show the same in both, so an early run that is seen before its commit is a fault.
The wrapper is driven only through its command line.
"""

import os
import random
import select
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from itertools import product
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import NamedTuple

from benchmarks.differential.observations import differences, observe, summary
from benchmarks.differential.programs import LIMIT_S
from wfxform_wrapper.protocol.arrivals import COULD_GO_ON
from wfxform_wrapper.protocol.spool import Spool

COMMANDS = "cc dash bash busybox perl git make sqlite3 zip unzip xz bzip2 flock chattr".split()
HANG_S = 90
_GATE_OF = {"streams": "ptrace"}
_BUILDS = {"timed": [], "timed-static": ["-static"], "timed-sanitized": ["-fsanitize=address"]}
_OLD_FILES = {
    "work/reference": "k0\tzero\nk1\tone\nk3\tthree\n",
    "work/stale": "from an earlier run\n",
    "outside/log": "",
    "outside/lock": "",
    "outside/settings": "fast\n",
}


class Verdict(NamedTuple):
    program: object
    faults: list
    holds: int
    adopted: bool
    reason: str


def build_tools(directory):
    for name, flags in _BUILDS.items():
        source = Path(__file__).with_name("timed.c")
        subprocess.run(["cc", "-pthread", *flags, "-o", directory / name, source], check=True)
    return directory


def judge(program, root, tools, wrapper, gate):
    """`root` is made and removed. `wrapper` is the words that launch it."""
    faults, outcome = [], None
    early, plain = Run(program, root, tools), Run(program, root, tools)
    try:
        with early.prepared():
            outcome = early.run_early(wrapper, gate)
        with plain.prepared():
            plain.run_plainly(early.order)
    except (TimeoutError, subprocess.TimeoutExpired):
        faults.append(f"hang: nothing happened for {HANG_S} s")
    else:
        for moment, expected in plain.looks.items():
            faults += [f"{moment}: {each}" for each in differences(expected, early.looks[moment])]
        faults += [f"the program itself is at fault: {line}" for line in plain.complaints]
    if not early.holds:
        faults.append("the tool was never held")
    adopted = bool(outcome and outcome.adopted and outcome.gate == _GATE_OF.get(gate, gate))
    reason = outcome.reason if outcome else "no outcome"
    return Verdict(program, faults, early.holds, adopted, reason)


class Run:
    def __init__(self, program, root, tools):
        self.program, self.root, self.work = program, root, root / "work"
        self.command = ["dash", "-c", program.script]
        self.inputs = {each.name: each for each in program.inputs}
        self.roots = {name: f"{root}/{name}" for name in ("work", "tmp", "outside")}
        unique = f"differential-{os.getpid()}-{root.name}"
        for top, end in product(("/tmp", "/var/tmp", "/dev/shm"), ("", ".d")):
            self.roots[f"{top}/UNIQUE{end}"] = f"{top}/{unique}{end}"
        self.environment = {
            "PATH": f"{tools}:/usr/bin:/bin:{os.environ['PATH']}",
            "PYTHON": os.path.realpath(sys.executable),
            "HOME": self.roots["outside"],
            "OUTSIDE": self.roots["outside"],
            "TMPDIR": self.roots["tmp"],
            "WORK": self.roots["work"],
            "UNIQUE": unique,
            "LIMIT": str(LIMIT_S),
        }
        self.producers, self.order, self.looks, self.facts = {}, [], {}, {}
        self.drafts = {}
        self.holds, self.complaints, self.bystander = 0, [], None

    def prepared(self):
        with ExitStack() as self.stack:
            self.stack.callback(self.remove_files)
            for name in ("work/parts", "tmp", "outside"):
                (self.root / name).mkdir(parents=True)
            for name, text in _OLD_FILES.items():
                (self.root / name).write_text(text)
                os.utime(self.root / name, (1e9, 1e9))
            self.listen()
            for each in self.inputs.values():
                self.begin_producer(each)
            self.stack = self.stack.pop_all()
        return self.stack

    def remove_files(self):
        for path in (self.root, *self.roots.values()):
            shutil.rmtree(path, ignore_errors=True)
            Path(path).unlink(missing_ok=True)

    def listen(self):
        """Give the tool a port and a process of our own to disturb."""
        self.receiver = self.stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self.receiver.bind(("127.0.0.1", 0))
        self.environment["PORT"] = str(self.receiver.getsockname()[1])
        if "$BYSTANDER" in self.program.script:
            # It inherits the mask, so the signal stays pending where /proc shows it.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
            self.bystander = self.launch(["sleep", "3600"])
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            self.environment["BYSTANDER"] = str(self.bystander.pid)

    def launch(self, words, variables=(), **options):
        process = subprocess.Popen(
            words,
            cwd=self.work,
            env=self.environment | dict(variables),
            umask=self.program.umask,
            start_new_session=True,
            **{"stdin": DEVNULL, "stdout": DEVNULL, "stderr": DEVNULL, **options},
        )
        self.stack.enter_context(process)
        self.stack.callback(lambda: process.poll() is None and os.killpg(process.pid, 9))
        return process

    def begin_producer(self, each):
        script = "pause() { echo paused; read -r _; }\n" + each.producer
        variables = {"in": each.name, "name": each.name}
        streams = {"stdin": PIPE, "stdout": PIPE, "stderr": STDOUT, "bufsize": 0}
        producer = self.producers[each.name] = self.launch(
            ["dash", "-c", script], variables, **streams
        )
        self.facts[f"first words of the producer of {each.name}"] = list(
            iter(lambda: producer.stdout.readline() or b"paused\n", b"paused\n")
        )

    def produce(self, name):
        self.look(f"before {name} is written")
        producer = self.producers.pop(name)
        said, _ = producer.communicate(b"\n" + self.inputs[name].content, HANG_S)
        self.facts[f"last words of the producer of {name}"] = said, producer.returncode
        self.order.append(name)

    def look(self, moment):
        self.facts["datagrams"] = []
        with suppress(BlockingIOError):
            while True:
                self.facts["datagrams"].append(self.receiver.recv(99, socket.MSG_DONTWAIT))
        if self.bystander:
            status = Path(f"/proc/{self.bystander.pid}/status").read_text()
            self.facts["signals"] = status.partition("ShdPnd:")[2].split()[0]
        self.looks[moment] = observe(self.roots, self.facts)
        self.facts.clear()

    def run_plainly(self, order):
        for name in order:
            self.produce(name)
        self.look("before the task")
        stderr = self.conclude(self.launch(self.command, stdout=PIPE, stderr=PIPE))
        self.complaints = [line for line in stderr.splitlines() if not line.startswith(b"note:")]

    def run_early(self, wrapper, gate):
        spool = self.root / "spool"
        task = ["--spool", spool, "--input", *self.inputs, "--output", "out", "--", *self.command]
        ready = [name for name, each in self.inputs.items() if each.hold_s is None]
        for name in ready:
            self.produce(name)
        slot, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with slot:
            with theirs:
                options = ["--gate", _GATE_OF.get(gate, gate), "--slot-fd", str(theirs.fileno())]
                for name in self.producers if gate == "streams" else ():
                    self.drafts[name] = self.root / f"draft-{len(self.drafts)}"
                    options += [f"--growing={name}", f"--source={self.drafts[name]}"]
                options += [f"--ready={name}" for name in ready]
                start = self.launch(
                    [*wrapper, "start", *options, *task], pass_fds=[theirs.fileno()]
                )
            self.serve(slot, [*wrapper, "release", "--spool", spool, "--input"])
            for name in list(self.producers):
                self.produce(name)
            self.look("before the task")
            finish = self.launch([*wrapper, "finish", *task], stdout=PIPE, stderr=PIPE)
        self.conclude(finish)
        start.wait(HANG_S)
        return Spool(spool).outcome()

    def serve(self, slot, release):
        """Write each input when the tool has waited for it, until only finish is left to come."""
        slot.settimeout(HANG_S)
        with suppress(ConnectionError):
            while name := slot.recv(4096).decode():
                if name == COULD_GO_ON or (name in self.drafts and self.is_streamed(slot, name)):
                    continue
                if name in self.producers:
                    self.holds += 1
                    time.sleep(self.inputs[name].hold_s)
                    self.produce(name)
                    if self.program.finish_releases and not self.producers:
                        return
                    self.launch([*release, name], stdout=PIPE).communicate(timeout=HANG_S)
                slot.send(b"!")

    def is_streamed(self, slot, name):
        """Show a part of the input where no task looks. One in ten has a wrong byte."""
        content = self.inputs[name].content
        chance = random.Random(content)
        part = bytearray(content[: chance.choice([len(content), chance.randrange(len(content))])])
        if part and chance.random() < 0.1:
            part[chance.randrange(len(part))] = 0
        self.drafts.pop(name).write_bytes(part)
        if is_read := bool(select.select([slot], [], [], 0.5)[0] and slot.recv(4096)):
            self.holds += 1
            slot.send(b"!")
        return is_read

    def conclude(self, task):
        stdout, stderr = task.communicate(timeout=HANG_S)
        self.facts |= {"status": task.returncode, "stdout": summary(stdout), "stderr": stderr}
        self.look("after the task")
        return stderr
