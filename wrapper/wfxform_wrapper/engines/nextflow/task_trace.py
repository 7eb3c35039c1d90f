"""Give Nextflow an adopted task's figures, in the file from which its trace and report are made."""

from __future__ import annotations

from contextlib import suppress

from wfxform_wrapper.protocol.spool import Outcome


def write_task_trace(outcome: Outcome | None) -> None:
    """In the task's working directory. The units are ms, tenths of a percent and KiB."""
    if not outcome or not (usage := outcome.usage):
        return
    busy_ms = max(1, round(usage.busy_s * 1000))
    figures = {
        "realtime": busy_ms,
        "%cpu": round(usage.cpu_s * 1_000_000 / busy_ms),
        "peak_rss": usage.peak_memory_bytes // 1024,
    }
    with suppress(OSError), open(".command.trace", "w") as trace:
        trace.write("nextflow.trace/v2\n")
        trace.writelines(f"{name}={value}\n" for name, value in figures.items())
