"""How a task ended and what it used, from its pod and from Nextflow's files in its directory."""

import os
import re
import stat
from pathlib import Path

from wfxform.engines.kubernetes.journal import PodEnded
from wfxform.engines.kubernetes.objects import whole_cores
from wfxform.engines.kubernetes.scheduler import PodEnd, best_time_s
from wfxform.model.labels import Observation
from wfxform.model.resources import Consumption

_MOST_BYTES = 65536
_FIGURE = re.compile(r"(?m)^([%\w]+)=(\d{1,18})\s*$", re.ASCII)


def is_allowed(path: str, roots: list[Path]) -> bool:
    return any(Path(path).is_relative_to(root) for root in roots)


def ending_of(end: PodEnd, roots: list[Path]) -> PodEnded:
    """`roots` are the resolved directories under which we may read."""
    submitted, bound = end.attempt.submitted, end.attempt.bound
    assert bound
    status, at_s, most_s = None, end.seen_s, float("inf")
    if end.pod and end.pod.has_ended:
        states = (container.state.terminated for container in end.pod.status.container_statuses)
        last = max(filter(None, states), key=lambda state: state.exit_code, default=None)
        status = 0 if end.pod.status.phase == "Succeeded" else (last and last.exit_code) or 1
        at_s = best_time_s(last.finished_at if last else None, at_s)
        if last and last.started_at and last.finished_at:
            most_s = max(0, (last.finished_at - last.started_at).total_seconds()) + 1
    else:
        text, written_s = _read(submitted.work_dir, ".exitcode", roots)
        if code := re.fullmatch(r"\s*([0-9]{1,3})\s*", text):
            status, at_s = int(code[1]), min(at_s, written_s)
    at_s = max(at_s, bound.at_s)
    if status != 0:
        return PodEnded(bound.uid, at_s, status)
    text, _ = _read(submitted.work_dir, ".command.trace", roots)
    runtime_s, used = usage(text, submitted.input_bytes)
    if runtime_s is None:
        runtime_s = round(min(at_s - bound.at_s, most_s), 3)
    cores = min(whole_cores(bound.size[0]), bound.node_cores)
    return PodEnded(
        bound.uid, at_s, 0, Observation(submitted.process, runtime_s, bound.node, used, cores)
    )


def usage(trace: str, input_bytes: int | None) -> tuple[float | None, Consumption]:
    """`.command.trace` has milliseconds, tenths of a percent of a core, KiB of memory and bytes."""
    found = {key: int(value) for key, value in _FIGURE.findall(trace)}
    runtime_s = found["realtime"] / 1000 if "realtime" in found else None
    return runtime_s, Consumption(
        cpu_s=min(runtime_s * found["%cpu"] / 1000, 1e18)
        if runtime_s and "%cpu" in found
        else None,
        peak_memory_bytes=found.get("peak_rss", 0) * 1024 or None,
        io_bytes=found["rchar"] + found["wchar"] if {"rchar", "wchar"} <= found.keys() else None,
        input_bytes=input_bytes or found.get("rchar") or None,
    )


def _read(directory: str | None, name: str, roots: list[Path]) -> tuple[str, float]:
    """The text and its time. A task owns its directory, so the file may be a link to anywhere,
    or a pipe. It is judged by a descriptor that cannot read, and then opened through that."""
    if not (directory and roots):
        return "", 0.0
    try:
        handle = os.open(os.path.join(directory, name), os.O_PATH)
    except (OSError, ValueError):
        return "", 0.0
    try:
        link, status = f"/proc/self/fd/{handle}", os.fstat(handle)
        if not (stat.S_ISREG(status.st_mode) and is_allowed(os.readlink(link), roots)):
            return "", 0.0
        with open(link, encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(_MOST_BYTES), status.st_mtime
    except OSError:
        return "", 0.0
    finally:
        os.close(handle)
