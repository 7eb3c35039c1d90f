"""Early runs in real container engines, launched as real Nextflow launches the task.

The image has BusyBox and Bash, and no Python. Docker's client talks to Podman's service.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cluster.support import eventually
from tests.engines.nextflow.support import PIPELINES, TOOLS, assert_streamed, outcomes
from tests.support import bare_image, require
from tests.wrapper.support import need_root
from wfxform.engines.nextflow.overlay import CONFIG, overlay_text
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.engines.nextflow.commands import hook
from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory
from wfxform_wrapper.engines.nextflow.task_files import read_task

TAG = "localhost/bare:latest"
SETTINGS = {
    "apptainer": "apptainer.enabled = true\napptainer.runOptions = '--userns'",
    "podman": "podman.enabled = true\ntrace.enabled = true",
    "docker": "docker.enabled = true\ndocker.runOptions = '--network none'",
}
PODMAN = """\
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = "{root}/podman/tmp"
[containers]
netns = "none"
default_ulimits = []
"""
STORAGE = '[storage]\ndriver = "vfs"\ngraphroot = "{root}/podman/graph"\nrunroot = "{run}"\n'


class Site:
    """One engine, its image, and a finished first run whose reducer can be run again."""

    def __init__(self, root, engine, run_root):
        self.root, self.engine = root, engine
        self.image = root / "image" if engine == "apptainer" else TAG
        (root / "containers.conf").write_text(PODMAN.format(root=root))
        (root / "storage.conf").write_text(STORAGE.format(root=root, run=run_root))
        self.environment = os.environ | {
            "NXF_SYNTAX_PARSER": "v2" if engine == "apptainer" else "v1",
            "PATH": f"{TOOLS}:{os.environ['PATH']}",
            "CONTAINERS_CONF": f"{root}/containers.conf",
            "CONTAINERS_STORAGE_CONF": f"{root}/storage.conf",
            "DOCKER_HOST": f"unix://{run_root}/socket",
        }

    def call(self, *command, cwd=None, **options):
        options |= {"env": self.environment, "capture_output": True, "timeout": 170}
        done = subprocess.run(command, cwd=cwd or self.root, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def publish_image(self, edition):
        image = self.root / "image"
        if not image.exists():
            bare_image(image)
        (image / "etc/edition").write_text(f"{edition}\n")
        os.utime(image / "etc/edition", (0, 0))  # As in an image that is built reproducibly.
        if self.engine != "apptainer":
            archive = self.call("tar", "-C", image, "-c", ".").stdout
            self.call("podman", "import", "-", TAG, input=archive)

    def run_pipeline(self):
        config = f"env.GREETING = 'hello'\n{SETTINGS[self.engine]}\n"
        (self.root / "nextflow.config").write_text(config)
        (self.root / "turns").write_text("PART b early MERGE\n")
        command = [sys.executable, "-m", "wfxform", "nextflow", "-q", "run"]
        self.call(*command, PIPELINES / "contained/main.nf", "--image", self.image)
        self.task = next(self.root.glob("work/*/*/out")).parent
        self.first_result = [(self.task / name).read_text() for name in ("out", ".command.out")]
        hooked = (self.task / ".command.run").read_text()
        self.runner = re.sub(r"(?s) *wfxform_task=.*? esac\n *}\n", "", hooked)

    def run_early_and_really(self, meanwhile=lambda: None):
        """The reducer is held at b.txt until its own task has come."""
        run = self.root / "work/wf" / f"run.{os.urandom(6).hex()}"
        run.mkdir(parents=True)
        ours = hook(str(run), shlex.join(command_prefix()))
        hooked = self.runner.replace("begin\n    set +u\n", f"begin\n    set +u\n{ours}")
        (self.task / ".command.run").write_text(hooked)
        (self.task / "out").unlink()
        task, early = read_task(str(self.task)), EarlyDirectory(str(run), os.urandom(15).hex())
        control = early.create(task, ["a.txt", "b.txt"], command_prefix(), 150)
        early.release({"a.txt": os.readlink(self.task / "a.txt")}, "symlink")
        launch = ["/bin/bash", "-ue", ".command.run"]
        options = {"env": self.environment, "stdin": subprocess.DEVNULL}
        with subprocess.Popen(launch, cwd=control, **options) as process:
            try:
                partial = Path(early.spool.sandbox(0).work, "out")
                eventually(lambda: partial.exists() or process.poll() is not None, "an early run")
                meanwhile()
                self.call(*launch, cwd=self.task, stdin=subprocess.DEVNULL)
                return early.spool.outcome()
            finally:
                early.spool.cancel()
                process.wait(60)


@pytest.fixture(scope="module", params=SETTINGS)
def site(request, tmp_path_factory):
    engine = request.param
    require("nextflow", "busybox", engine, *["podman"] * (engine == "docker"))
    need_root()
    # Podman limits the length of this path.
    run_root = Path(f"/tmp/wfxform-podman-{os.urandom(4).hex()}")
    run_root.mkdir(0o700)
    site = Site(tmp_path_factory.mktemp(engine), engine, run_root)
    service = None
    try:
        site.publish_image("first")
        if engine == "docker":
            serve = ["podman", "system", "service", "-t", "900", site.environment["DOCKER_HOST"]]
            service = subprocess.Popen(serve, env=site.environment)
            eventually((run_root / "socket").exists, "Podman's service")
        site.run_pipeline()
        yield site
    finally:
        if service:
            service.terminate()
            service.wait(60)
        if engine != "apptainer":
            site.call("podman", "rm", "--all", "--force", "--time", "0")
        shutil.rmtree(run_root)


def test_reducer_is_adopted_on_samples_never_seen_before(site):
    assert outcomes(site.root) == {"MERGE": True}
    assert site.first_result == ["first\na\nb\n", "hello\n"]


def test_reducer_is_adopted_in_an_image_without_python(site):
    site.publish_image("first")
    outcome = site.run_early_and_really()
    assert outcome.adopted, outcome.reason
    assert (site.task / "out").read_text() == "first\na\nb\n"
    assert (site.task / ".command.out").read_text() == "hello\n"
    assert (site.task / ".command.err").read_text().count("note\n") == 1


def test_new_image_under_the_same_name_is_another_job(site):
    site.publish_image("first")
    outcome = site.run_early_and_really(lambda: site.publish_image("later"))
    assert (site.task / "out").read_text() == "later\na\nb\n"
    assert (outcome.adopted, "another image" in outcome.reason) == (False, True)


def test_two_contained_processes_stream_at_once(site):
    (launch := site.root / "chain").mkdir()
    contained = f"process {{ withName: 'UPPER|WORDS' {{ container = '{site.image}' }} }}"
    (launch / "nextflow.config").write_text(f"{SETTINGS[site.engine]}\n{contained}\n")
    (launch / CONFIG).write_text(
        overlay_text(launch, command_prefix(), streamed=["UPPER", "WORDS"])
    )
    site.call("nextflow", "-q", "run", PIPELINES / "chain/main.nf", "-c", CONFIG, cwd=launch)
    assert_streamed(launch)
