"""What this node allows the gates, and what would lift each restriction.

These facts only explain. Whether a gate works is settled by trying it.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from wfxform_wrapper.tracer.numbers import ARCHITECTURES


class NodeFacts(Struct, frozen=True, kw_only=True):
    machine: str
    kernel: str
    is_root: bool
    yama: int | None
    has_seccomp: bool
    is_filtered: bool
    """A seccomp filter is in force already, as in a container."""
    tracer_pid: int
    device: Literal["usable", "closed", "missing"]
    has_overlay: bool
    """The module is loaded. A user's mount may load it too, so this only explains a failure."""
    max_user_namespaces: int
    unprivileged_userns_clone: int | None
    """A switch that only some distributions' kernels have."""
    is_restricted_by_apparmor: bool


def look_at_node() -> NodeFacts:
    lines = Path("/proc/self/status").read_text(errors="replace").splitlines()
    status = {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
    return NodeFacts(
        machine=os.uname().machine,
        kernel=os.uname().release,
        is_root=not os.geteuid(),
        yama=_setting("kernel/yama/ptrace_scope"),
        has_seccomp="Seccomp" in status,
        is_filtered=status.get("Seccomp") == "2",
        tracer_pid=int(status.get("TracerPid", 0)),
        device=_device(),
        has_overlay="overlay" in Path("/proc/filesystems").read_text().split(),
        max_user_namespaces=_setting("user/max_user_namespaces") or 0,
        unprivileged_userns_clone=_setting("kernel/unprivileged_userns_clone"),
        is_restricted_by_apparmor=bool(_setting("kernel/apparmor_restrict_unprivileged_userns")),
    )


def describe_ptrace(node: NodeFacts) -> str:
    yama = "no Yama" if node.yama is None else f"Yama ptrace_scope {node.yama}"
    return f"Linux {node.kernel} on {node.machine}, {yama}"


def describe_fuse(node: NodeFacts) -> str:
    overlay = "loaded" if node.has_overlay else "not loaded"
    users = "restricted" if any(_namespace_remedies(node)) else "allowed"
    users = "not needed by root" if node.is_root else users
    return f"/dev/fuse {node.device}, overlayfs {overlay}, user namespaces {users}"


def ptrace_remedies(node: NodeFacts) -> Iterator[str]:
    if node.machine not in ARCHITECTURES:
        yield f"The tracer knows only {' and '.join(ARCHITECTURES)}. Use such a node."
    if _version(node) < [4, 8]:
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


def fuse_remedies(node: NodeFacts) -> Iterator[str]:
    """For what this gate needs beyond the ptrace gate."""
    if _version(node) < [5, 11]:
        yield "Use a node with Linux 5.11 or later."
    if node.device == "missing":
        yield (
            "Ask for `modprobe fuse`; a container also needs the device "
            "(Docker: --device /dev/fuse --cap-add SYS_ADMIN)."
        )
    elif node.device == "closed":
        yield "Ask for mode 0666 on /dev/fuse, or for this job to be allowed the device."
    if not node.has_overlay:
        yield "Ask for `modprobe overlay`."
    if not node.is_root:
        yield from _namespace_remedies(node)
    if node.is_filtered and not node.tracer_pid:
        yield (
            "A seccomp filter may forbid `unshare` and `mount` (Docker: --cap-add SYS_ADMIN "
            "--security-opt apparmor=unconfined)."
        )


def _namespace_remedies(node: NodeFacts) -> Iterator[str]:
    if not node.max_user_namespaces:
        yield "User namespaces are off. Ask for user.max_user_namespaces above 0."
    if node.unprivileged_userns_clone == 0:
        yield "Only root may make user namespaces. Ask for kernel.unprivileged_userns_clone=1."
    if node.is_restricted_by_apparmor:
        yield (
            "AppArmor restricts user namespaces. Ask for a profile that allows `userns` to the "
            "wrapper's Python, or for kernel.apparmor_restrict_unprivileged_userns=0."
        )


def _version(node: NodeFacts) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", node.kernel)[:2]]


def _setting(name: str) -> int | None:
    try:
        return int(Path("/proc/sys", name).read_text())
    except OSError:
        return None


def _device() -> Literal["usable", "closed", "missing"]:
    """Only an open shows a denial by the job's control group."""
    try:
        os.close(os.open("/dev/fuse", os.O_RDWR))
    except PermissionError:
        return "closed"
    except OSError:
        return "missing"
    return "usable"
