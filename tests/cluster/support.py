"""The mini-cluster as tests use it: `cluster/local`, with real daemons."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tests.support import ROOT, require, unavailable

LOCAL = ROOT / "cluster" / "local"
PRIVATE_TMP = "USER_JOB_WRAPPER = /run/checkout/tests/cluster/private_tmp"
CONDOR_MASTERS = (Path("/usr/sbin/condor_master"), Path("/opt/wfxform-condor/complete"))


@dataclass(frozen=True)
class MiniCluster:
    engine: str
    state: Path
    slots: dict[str, int]
    directory: Path  # Shared by all nodes. Commands run in it.

    def command(self, *arguments, on="head", root=False):
        """The words that run a command on a node. Its process is the command's own."""
        options = ["--on", on, *(["--root"] if root else [])]
        return self._words("run", *options, "--", *arguments)

    def run(self, *arguments, on="head", root=False, status=0, timeout=150, **options):
        """Run a command to its end. `status=None` accepts any."""
        self.hand_over()
        options = {"cwd": self.directory, "stdin": subprocess.DEVNULL, **options}
        words = self.command(*arguments, on=on, root=root)
        done = subprocess.run(words, capture_output=True, text=True, timeout=timeout, **options)
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def popen(self, *arguments, **options):
        self.hand_over()
        options = {"cwd": self.directory, "stdin": subprocess.DEVNULL, "text": True, **options}
        return subprocess.Popen(self.command(*arguments), **options)

    def wfxform_json(self, command, *arguments, **options):
        done = self.run("wfxform", *command.split(), "--json", *arguments, **options)
        return json.loads(done.stdout)

    def hand_over(self):
        """Give the jobs' user what the test wrote. Other files keep their ctime."""
        give = ["-exec", "chown", "-h", "wfxform:", "{}", "+"]
        subprocess.run(["find", self.directory, "-user", "root", *give], capture_output=True)

    def kill(self, worker):
        self.control("kill", worker)

    def start(self, worker):
        self.control("start", worker)

    def control(self, verb, *arguments):
        words = self._words(verb, *arguments)
        done = subprocess.run(words, capture_output=True, text=True, timeout=170)
        assert done.returncode == 0, done.stderr

    def _words(self, verb, *arguments):
        words = ["env", f"CLUSTER_DIR={self.state}", LOCAL, verb, self.engine, *arguments]
        return list(map(str, words))

    @contextmanager
    def borrowed(self):
        """A fresh directory; afterwards an empty queue, and every worker up."""
        directory = Path(tempfile.mkdtemp(dir=self.state / "shared"))
        cluster = replace(self, directory=directory)
        cluster.hand_over()
        try:
            yield cluster
        finally:
            clear = {"condor": ["condor_rm", "-all"], "slurm": ["scancel", "--partition=main"]}
            self.run(*clear[self.engine], root=self.engine == "slurm", status=None, cwd="/")
            for worker in self.slots:
                self.start(worker)


@contextmanager
def started(engine, slots=(2, 2, 2), cpus=None, config=""):
    """A cluster of its own. `cpus` limits each worker; `config` is added to the engine's."""
    if os.geteuid() != 0:
        unavailable("only root can make the mini-cluster's namespaces")
    require("ip", "unshare", *(["slurmd", "slurmctld", "munged"] if engine == "slurm" else []))
    if engine == "condor" and not any(path.exists() for path in CONDOR_MASTERS):
        unavailable("not installed: HTCondor (cluster/install)")
    # Not under pytest's folder, which only its owner may enter.
    state = Path(tempfile.mkdtemp(prefix=f"wfxform-{engine}-", dir="/var/tmp"))
    workers = {f"worker{number}": count for number, count in enumerate(slots, 1)}
    cluster = MiniCluster(engine, state, workers, state / "shared")
    try:
        with tempfile.NamedTemporaryFile("w") as extra:
            print(config, file=extra, flush=True)
            limits = " ".join(map(str, cpus or ["none"]))
            counts = " ".join(map(str, slots))
            cluster.control("up", "--slots", counts, "--cpus", limits, "--config", extra.name)
        yield cluster
    finally:
        cluster.control("down")


def eventually(look, what, within_s=90):
    """The first true result of `look`."""
    deadline = time.monotonic() + within_s
    while not (found := look()):
        assert time.monotonic() < deadline, f"no {what} within {within_s} s"
        time.sleep(0.2)
    return found
