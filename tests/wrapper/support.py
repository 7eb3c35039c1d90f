"""Drive the real wrapper as an engine would."""

import os
import shutil
import socket
import stat
import subprocess
import sys
import textwrap
import time
import zlib
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

import pytest

from benchmarks.schedules import on_node_of
from tests.support import unavailable
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.protocol.spool import Spool

GATES = ("ptrace", "fuse")
LIMIT_S = 60


def need_gate(gate):
    if gate == "fuse" and not os.access("/dev/fuse", os.R_OK | os.W_OK):
        unavailable("no usable /dev/fuse")


def need_root():
    if os.geteuid():
        unavailable("needs root, to act as another user or to make a mount")


def eventually(condition, limit_s=LIMIT_S):
    deadline = time.monotonic() + limit_s
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def snapshot(root, skip=()):
    """Every entry below `root`, with its kind, mode and content."""
    found = {}
    for path in sorted(root.rglob("*")):
        name = str(path.relative_to(root))
        if name.split("/")[0] not in skip:
            mode = path.lstat().st_mode
            is_link = stat.S_ISLNK(mode)
            content = os.readlink(path) if is_link else stat.S_ISREG(mode) and path.read_bytes()
            found[name] = (stat.filemode(mode), content)
    return found


def _captured(run, to_files):
    if not to_files:
        return run(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        done = run(stdout=stdout, stderr=stderr)
        stdout.seek(0), stderr.seek(0)
        done.stdout, done.stderr = stdout.read(), stderr.read()
    return done


class Reducer:
    """A task whose inputs wait in `store` until they are produced into `work`.

    In a command that is a shell script, WORK stands for the name of the working directory.
    """

    def __init__(self, root, command, inputs=("a", "b"), outputs=("out",), options=()):
        unique = f"work{zlib.crc32(os.fsencode(root)):08x}"
        self.work, self.store = Path(root, unique), Path(root, "store")
        self.work.mkdir(exist_ok=True)
        self.store.mkdir(exist_ok=True)
        self.spool = Spool(Path(root, "spool"))
        is_script = isinstance(command, str)
        self.command = ["sh", "-c", command.replace("WORK", unique)] if is_script else list(command)
        self.inputs, self.outputs = list(inputs), list(outputs)
        self.options = list(options)
        self.program = command_prefix()
        self.popen = {}
        self.inherited = []
        self.awaited = []
        self.process = None
        for name in self.inputs:
            if not os.path.lexists(self.store / name) and not os.path.isabs(name):
                (self.store / name).parent.mkdir(parents=True, exist_ok=True)
                (self.store / name).write_text(f"{name} content\n", errors="surrogateescape")

    def words(self, verb, *options, command=None):
        files = [f"--input={n}" for n in self.inputs] + [f"--output={n}" for n in self.outputs]
        head = [*on_node_of(verb), *self.program, verb, "--spool", self.spool.path, *files]
        return [*head, *self.options, *map(str, options), "--", *(command or self.command)]

    def start(self, gate="auto", *options, prefix=()):
        """Each time that the tool blocks, `next_awaited` tells for what."""
        need_gate(gate)
        self.slot, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.slot.settimeout(LIMIT_S)
        with theirs:
            self.process = subprocess.Popen(
                [
                    *prefix,
                    *self.words("start", "--gate", gate, "--slot-fd", theirs.fileno(), *options),
                ],
                cwd=self.work,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno(), *self.inherited],
                start_new_session=True,
                **self.popen,
            )
        return self.process

    def next_awaited(self):
        name = os.fsdecode(self.slot.recv(8192))
        self.awaited += filter(None, [name])
        return name

    def produce(self, name):
        if os.path.lexists(self.store / name):
            (self.work / name).parent.mkdir(parents=True, exist_ok=True)
            (self.store / name).rename(self.work / name)

    def release(self, *names):
        words = [*self.program, "release", "--spool", self.spool.path]
        words += [f"--input={name}" for name in names]
        subprocess.run(words, cwd=self.work, check=True, timeout=LIMIT_S, **self.popen)

    def supply(self, name):
        self.produce(name)
        if self.program == command_prefix():
            self.spool.release(self.work, [name])  # As the local executor does, with no process.
        else:
            self.release(name)
        self.slot.send(b"!")

    def serve(self, meanwhile=lambda name: None):
        """Produce each input only once the tool waits for it, until the early run is over."""
        while name := self.next_awaited():
            meanwhile(name)
            self.supply(name)
        self.slot.close()
        assert self.process.wait(LIMIT_S) == 0

    def early(self, gate="auto", *options, meanwhile=lambda name: None):
        self.start(gate, *options)
        self.serve(meanwhile)
        return self

    def finish(self, *options, command=None, **popen):
        for name in self.inputs:
            self.produce(name)
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        if "input" not in popen:
            streams["stdin"] = subprocess.DEVNULL
        return subprocess.run(
            self.words("finish", *options, command=command),
            cwd=self.work,
            timeout=LIMIT_S,
            **{**streams, **self.popen, **popen},
        )

    @property
    def outcome(self):
        return self.spool.outcome()

    def read(self, name="out"):
        return (self.work / name).read_text()

    def compare_with_plain(self, gate, stdin=None, to_files=False):
        """Finish, then undo its writes and run the command plainly on the very same files."""
        for name in self.inputs:
            self.produce(name)
        before = snapshot(self.work)
        ours = _captured(self.finish, to_files)
        our_files = snapshot(self.work)
        for name in sorted(our_files.keys() - before.keys(), reverse=True):
            path = self.work / name
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        with open(self.work / stdin if stdin else os.devnull) as source:
            run = partial(
                subprocess.run, self.command, cwd=self.work, stdin=source, timeout=LIMIT_S
            )
            run = partial(run, **self.popen)
            plain = _captured(run, to_files)
        assert (ours.returncode, ours.stderr) == (plain.returncode, plain.stderr)
        assert ours.stdout == plain.stdout
        assert our_files == snapshot(self.work)
        assert self.outcome.gate == gate, self.outcome.reason
        return plain


every_gate = pytest.mark.parametrize("gate", GATES)


def python(code):
    return [sys.executable, "-S", "-c", textwrap.dedent(code)]


def assert_discarded(reducer, because):
    assert not reducer.outcome.adopted
    assert because in reducer.outcome.reason


def assert_adopted(reducer):
    assert reducer.outcome.adopted, reducer.outcome.reason
