import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.support import require, wfxform, wfxform_json
from tests.wrapper.support import need_gate, need_root
from wfxform.checks.two_node_probe import try_two_nodes


def by_name(found):
    return {finding["name"]: finding for finding in found["findings"]}


def doctor_under(prefix, folder):
    command = [*prefix, sys.executable, "-m", "wfxform", "doctor", "--json", "--dir", folder]
    done = subprocess.run(command, capture_output=True, timeout=120)
    return done.returncode, json.loads(done.stdout)


def test_a_healthy_node_passes_every_trial_and_is_left_clean(tmp_path):
    need_gate("fuse")
    status, found = doctor_under([], tmp_path)
    assert (status, found["ok"], found["gate"]) == (0, True, "ptrace")
    assert [f for f in found["findings"] if f["topic"] != "example" and not f["ok"]] == []
    assert "/dev/fuse usable, overlayfs" in by_name(found)["fuse"]["detail"]
    assert not list(tmp_path.iterdir())


def test_missing_tools_are_named_but_do_not_fail_the_node(tmp_path):
    environment = os.environ | {"PATH": "/nowhere"}
    done = wfxform("doctor", cwd=tmp_path, env=environment)
    assert done.returncode == 0
    assert "apt install montage montage-gridtools" in done.stdout
    assert done.stdout.endswith("Tasks can start early here, behind the ptrace gate.\n")


def test_a_node_without_the_fuse_device_takes_ptrace(tmp_path):
    need_root()
    require("unshare")
    bare_dev = 'mount -t tmpfs dev /dev && mknod -m 666 /dev/null c 1 3 && exec "$@"'
    status, found = doctor_under(["unshare", "--mount", "sh", "-c", bare_dev, "sh"], tmp_path)
    fuse = by_name(found)["fuse"]
    assert (status, found["gate"], fuse["ok"]) == (0, "ptrace", False)
    assert "modprobe fuse" in fuse["fix"]


def test_a_node_that_forbids_tracing_fails_and_says_why(tmp_path):
    require("strace")
    traced = ["strace", "-f", "--seccomp-bpf", "-e", "trace=acct", "-o", os.devnull]
    status, found = doctor_under(traced, tmp_path)
    assert (status, found["ok"], found["gate"]) == (1, False, None)
    assert "traces this one already" in by_name(found)["ptrace"]["fix"]
    assert "Mend the ptrace gate first" in by_name(found)["fuse"]["fix"]
    assert "gain no time" in by_name(found)["auto"]["detail"]


def test_a_filesystem_without_hard_links_is_found_out(tmp_path):
    require("strace")
    faulty = ["-e", "trace=link,linkat", "-e", "inject=link,linkat:error=EPERM"]
    status, found = doctor_under(["strace", "-f", *faulty, "-o", os.devnull], tmp_path)
    findings = by_name(found)
    assert (status, found["gate"]) == (1, None)
    assert (findings["link"]["ok"], findings["rename"]["ok"]) == (False, True)


def test_a_directory_that_is_not_there_is_bad_input(tmp_path):
    found = wfxform_json("doctor", "--dir", tmp_path / "nowhere", status=2)
    assert "Pass --dir" in found["error"]


@pytest.mark.parametrize(
    "launcher, problem",
    [("env", "this very node"), ("false", "has ended"), ("/nowhere/ssh n2", "No such file")],
)
def test_a_command_that_reaches_no_other_node_is_found_out(tmp_path, launcher, problem):
    [found] = try_two_nodes(tmp_path, launcher.split())
    assert (found.name, found.ok) == ("shell", False)
    assert problem in found.detail


@pytest.mark.parametrize("is_shared", [True, False])
def test_a_second_node_must_share_the_directory(tmp_path, is_shared):
    need_root()
    require("unshare")
    (tmp_path / "boot").write_text("another boot\n")
    (site := tmp_path / "a site's disk").mkdir()
    script = 'mount --bind "$0/boot" /proc/sys/kernel/random/boot_id'
    script += ' && mount -t tmpfs own "$0"' * (not is_shared) + ' && exec "$@"'
    other = shlex.join(["unshare", "--mount", "sh", "-c", script, str(tmp_path)])
    found = wfxform_json("doctor", "--dir", site, "--other-node", other, status=int(not is_shared))
    assert (found["ok"], by_name(found)["sharing"]["ok"]) == (is_shared, is_shared)
    assert not is_shared or "adopted there" in by_name(found)["early run"]["detail"]
    assert not list(site.iterdir())
