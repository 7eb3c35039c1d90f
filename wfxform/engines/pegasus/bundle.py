"""The wrapper as one file that runs in a container image without Python."""

import gzip
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import wfxform_wrapper
from wfxform.model.errors import TaskFailed
from wfxform_wrapper.templates import fill

_NAME = re.compile(r"wfxform-wrap-[0-9a-f]{16}\.sh")
_MODULES = "cli protocol.start protocol.early_run protocol.finish gates.ptrace gates.fuse"
_MODULES += " engines.kickstart engines.kickstart_metadata engines.pegasus_lite"
# It copies all that its process has loaded, so that must be a new one.
_COPY = """
import sys
sys.path.append(sys.argv[1])
from wfxform_wrapper.engines.portable_python import wrapper_in
print(*wrapper_in(sys.argv[2], sys.argv[3:]), sep="\\n")
"""


def is_staged(wrapper: str) -> bool:
    """Whether it comes from the submit host, and is not installed on the workers."""
    return wrapper.endswith(".pyz") or bool(_NAME.fullmatch(os.path.basename(wrapper)))


def make_bundle() -> tuple[str, bytes]:
    """Its name, which follows from its content, and that content."""
    modules = [*(f"wfxform_wrapper.{name}" for name in _MODULES.split()), "urllib.parse", "shlex"]
    packed = BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        root = os.path.dirname(wfxform_wrapper.__path__[0])
        words = [sys.executable, "-I", "-S", "-c", _COPY, root, folder, *modules]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        if done.returncode:
            problem = done.stderr.strip().rpartition("\n")[2]
            raise TaskFailed(f"This Python cannot be packed for a container ({problem}).")
        *python, main = done.stdout.splitlines()
        home = str(Path(main).parent)
        with (
            gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1, mtime=0) as stream,
            tarfile.open(fileobj=stream, mode="w") as archive,
        ):
            archive.add(home, ".", filter=_anonymous)
    command = " ".join(word.replace(home, '"$wfxform_home"') for word in python)
    lines = fill(__name__, "bundle.sh", first_line=0, python=command).count("\n")
    content = fill(__name__, "bundle.sh", first_line=lines + 1, python=command).encode()
    content += packed.getvalue()
    return f"wfxform-wrap-{sha256(content).hexdigest()[:16]}.sh", content


def _anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.mtime = entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry
