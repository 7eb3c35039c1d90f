"""docker-compose.yml as Compose itself reads it. cluster/podman-demo runs it for real."""

import json
import os
import re
import subprocess

import pytest

from tests.support import ROOT, require

PREFIXES = {"condor": "", "slurm": "slurm-"}
WORKERS = ("worker1", "worker2", "worker3")


def services(*options):
    require("docker-compose")
    words = ["docker-compose", *options, "config", "--format", "json"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def test_htcondor_is_the_default():
    commands = {name: service["command"] for name, service in services().items()}
    assert commands == {name: ["condor"] for name in ("head", *WORKERS)}


@pytest.mark.parametrize("engine", PREFIXES)
def test_a_head_and_three_unequal_workers_share_a_volume_and_publish_nothing(engine):
    found = services("--profile", engine)
    nodes = {name: found[PREFIXES[engine] + name] for name in ("head", *WORKERS)}
    for name, node in nodes.items():
        assert (node["hostname"], node["command"]) == (name, [engine])
        assert node["healthcheck"]["test"][-2:] == ["check", engine]
        assert [volume["source"] for volume in node["volumes"]] == ["shared", f"{engine}-secret"]
        assert "ports" not in node
        assert list(node["environment"]) == ["SLOTS"]
    assert len({nodes[name]["cpus"] for name in WORKERS}) == 3
    addresses = {f"{name}={n['networks'][engine]['ipv4_address']}" for name, n in nodes.items()}
    assert all(set(node["extra_hosts"]) == addresses for node in nodes.values())


def test_only_the_fuse_file_adds_rights_and_only_to_workers():
    def with_rights(*files):
        rights = {"cap_add", "devices", "security_opt", "privileged"}
        found = services("--profile", "slurm", *(f"--file={name}" for name in files))
        return {name for name, service in found.items() if rights & service.keys()}

    assert with_rights("docker-compose.yml") == set()
    workers = {prefix + name for prefix in PREFIXES.values() for name in WORKERS}
    assert with_rights("docker-compose.yml", "cluster/fuse.yml") == workers


def test_the_image_copies_only_files_that_exist():
    copies = re.findall(r"^COPY (.*) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    assert copies
    assert [name for name in " ".join(copies).split() if not (ROOT / name).exists()] == []


def demo(folder, *arguments, stand_in=""):
    """How cluster/demo ended, and its calls of Compose from the verb on."""
    (folder / "docker").write_text(f'#!/bin/sh\necho "$@" >> {folder}/calls\n{stand_in}\n')
    (folder / "docker").chmod(0o755)
    environment = {"PATH": f"{folder}:{os.environ['PATH']}"}
    words = [ROOT / "cluster/demo", *arguments]
    done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=60)
    return done, [line.split()[3:] for line in (folder / "calls").read_text().splitlines()[1:]]


@pytest.mark.parametrize("engine", PREFIXES)
@pytest.mark.parametrize(("options", "script"), [([], "speedup"), (["--grid", "2"], "compare")])
def test_the_demo_checks_its_engines_nodes_and_runs_on_the_head(tmp_path, engine, options, script):
    done, (build, up, *checks, last) = demo(tmp_path, engine, *options)
    assert done.returncode == 0
    found = services("--profile", engine)
    assert set(up[-4:]) == {name for name in found if found[name]["command"] == [engine]}
    assert [check[2:] for check in checks] == [
        [name, *found[name]["healthcheck"]["test"][1:]] for name in up[-4:]
    ]
    assert "build" in found[build[-1]]
    assert last[4:] == [up[-4], f"/opt/wfxform/cluster/{script}", engine, *options]


def test_the_demo_shows_the_log_of_a_node_that_has_ended_and_runs_nothing(tmp_path):
    done, calls = demo(tmp_path, stand_in='case "$*" in *exec*worker2*) exit 1 ;; esac')
    assert (done.returncode, done.stderr) == (1, "worker2 did not join the cluster.\n")
    assert calls[-1] == ["logs", "--tail", "20", "worker2"]
