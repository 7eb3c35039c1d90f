"""What tests in every folder share."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def unavailable(reason):
    """Skip on a developer's machine; fail in CI, which installs everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    if missing:
        unavailable(f"not installed: {', '.join(missing)}")


def wfxform(*arguments, timeout=150, **options):
    """Run the real command."""
    command = [sys.executable, "-m", "wfxform", *map(str, arguments)]
    options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def wfxform_json(command, *arguments, status=0, **options):
    done = wfxform(*command.split(), "--json", *arguments, **options)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def bare_image(image, *guests):
    """The files of a container that has BusyBox and Bash, and no Python.

    It also has the libraries of the programs `guests`.
    """
    for folder in "bin etc tmp proc dev sys var/tmp".split():
        (image / folder).mkdir(parents=True)
    listed = subprocess.check_output(["ldd", "/bin/bash", *guests], text=True)
    needed = re.findall(r"(/\S+) \(", listed)
    for path in ("/bin/bash", "/bin/busybox", *needed):
        (image / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, image / path[1:])
    for applet in set(subprocess.check_output(["busybox", "--list"], text=True).split()):
        if applet != "busybox":
            (image / "bin" / applet).symlink_to("busybox")
    return image
