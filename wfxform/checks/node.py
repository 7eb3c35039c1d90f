"""What this node allows the gates, and what would lift each restriction.

These facts only explain. Whether a gate works is settled by trying it.
"""

import ctypes
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from ctypes.util import find_library
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from msgspec import Struct

from wfxform_wrapper.tracer.numbers import ARCHITECTURES


class Node(Struct, frozen=True, kw_only=True):
    machine: str
    kernel: str
    is_root: bool
    yama: int | None
    has_seccomp: bool
    is_filtered: bool
    """A seccomp filter is in force already, as in a container."""
    tracer_pid: int
    no_new_privs: bool
    device: Literal["usable", "closed", "missing"]
    has_mfusepy: bool
    libfuse: int | None
    """The major version of the library that mfusepy will load."""
    fusermount: str | None
    is_setuid: bool


def look_at_node() -> Node:
    lines = Path("/proc/self/status").read_text(errors="replace").splitlines()
    status = {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
    yama, fusermount = Path("/proc/sys/kernel/yama/ptrace_scope"), shutil.which("fusermount3")
    return Node(
        machine=os.uname().machine,
        kernel=os.uname().release,
        is_root=not os.geteuid(),
        yama=int(yama.read_text()) if os.access(yama, os.R_OK) else None,
        has_seccomp="Seccomp" in status,
        is_filtered=status.get("Seccomp") == "2",
        tracer_pid=int(status.get("TracerPid", 0)),
        no_new_privs=status.get("NoNewPrivs") == "1",
        device=_device(),
        has_mfusepy=bool(find_spec("mfusepy")),
        libfuse=_libfuse(),
        fusermount=fusermount,
        is_setuid=bool(fusermount and os.stat(fusermount).st_mode & stat.S_ISUID),
    )


def describe_ptrace(node: Node) -> str:
    yama = "no Yama" if node.yama is None else f"Yama ptrace_scope {node.yama}"
    return f"Linux {node.kernel} on {node.machine}, {yama}"


def describe_fuse(node: Node) -> str:
    library = f"libfuse {node.libfuse}" if node.libfuse else "no libfuse"
    return f"/dev/fuse {node.device}, {library}, {node.fusermount or 'no fusermount'}"


def ptrace_remedies(node: Node) -> Iterator[str]:
    if node.machine not in ARCHITECTURES:
        yield f"The tracer knows only {' and '.join(ARCHITECTURES)}. Use the FUSE gate."
    if [int(part) for part in re.findall(r"\d+", node.kernel)[:2]] < [4, 8]:
        yield "Use a node with Linux 4.8 or later."
    if node.tracer_pid:
        yield f"Process {node.tracer_pid} traces this one already. Run without strace or gdb."
    if node.yama == 3 or (node.yama == 2 and not node.is_root):
        reboot = " at the next boot" if node.yama == 3 else ""
        yield f"Yama forbids tracing. Ask for kernel.yama.ptrace_scope=1{reboot}."
    if not node.has_seccomp:
        yield "Use a kernel that was built with CONFIG_SECCOMP_FILTER."
    elif node.is_filtered and not node.tracer_pid:
        yield (
            "A seccomp filter is in force, as in a container. Ask for a profile that allows "
            "ptrace (Docker: --cap-add SYS_PTRACE)."
        )


def fuse_remedies(node: Node) -> Iterator[str]:
    if node.device == "missing":
        yield (
            "Ask for `modprobe fuse`; a container also needs the device "
            "(Docker: --device /dev/fuse --cap-add SYS_ADMIN)."
        )
    elif node.device == "closed":
        yield "Ask for mode 0666 on /dev/fuse, or for this job to be allowed the device."
    if not node.has_mfusepy:
        yield "Run `pip install mfusepy`."
    if not node.libfuse:
        yield "Install libfuse 2 or 3 (Debian: fuse3), or name a copy in FUSE_LIBRARY_PATH."
    if not node.is_root:
        if not node.fusermount:
            yield "Ask for fusermount3 or fusermount to be installed (Debian: fuse3)."
        elif not node.is_setuid:
            yield f"Ask for {node.fusermount} to be made setuid root."
        elif node.no_new_privs:
            yield "no_new_privs is set, which disables fusermount. Run outside this sandbox."


def _device() -> Literal["usable", "closed", "missing"]:
    """Only an open shows a denial by the job's control group."""
    try:
        os.close(os.open("/dev/fuse", os.O_RDWR))
    except PermissionError:
        return "closed"
    except OSError:
        return "missing"
    return "usable"


def _libfuse() -> int | None:
    """Looks where mfusepy does. Importing that would tell us only once in a process."""
    chosen = os.environ.get("FUSE_LIBRARY_NAME")
    found = filter(None, map(find_library, [chosen] if chosen else ["fuse", "fuse3"]))
    if path := os.environ.get("FUSE_LIBRARY_PATH") or next(found, None):
        with suppress(OSError, AttributeError):
            return int(str(ctypes.CDLL(path).fuse_version())[0])
    return None
