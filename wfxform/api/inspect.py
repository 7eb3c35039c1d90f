"""Summarise any file that wfxform reads."""

import os
from pathlib import Path

from wfxform.formats import scheduling_summary
from wfxform.formats.kinds import identify
from wfxform.formats.profile import read_profile
from wfxform.formats.records import launched_by, read_record, reader_of, record_of
from wfxform.model.summary import Summary, summarise
from wfxform.sim.job_queue import summary

_WITHOUT_A_RECORD = {
    "batch-log": summary.summarise_log,
    "slurm-conf": summary.summarise_slurm_conf,
    "job-script": summary.summarise_script,
    "cluster-trace": scheduling_summary.summarise_job_trace,
    "cluster-file": scheduling_summary.summarise_cluster,
    "node-benchmark": scheduling_summary.summarise_benchmarks,
    "label-file": scheduling_summary.summarise_labels,
    "learned-history": scheduling_summary.summarise_learned,
    "weights-file": scheduling_summary.summarise_weights,
}


def inspect(
    path: str | os.PathLike[str], *, dag: Path | None = None, size_unit: str | None = None
) -> Summary:
    """`dag` gives a Nextflow trace its edges; `size_unit` is that of old WfFormat's sizes."""
    if launched_by(Path(path)):
        return summarise(read_record(Path(path), dag=dag, size_unit=size_unit))
    kind, source = identify(Path(path))
    if kind in _WITHOUT_A_RECORD:
        return _WITHOUT_A_RECORD[kind](source)
    if (engine := reader_of(kind)) and (found := engine.summarise(kind, source)):
        return found
    if kind == "profile":
        profile = source.read_with(read_profile)
        order = profile.read_order
        return Summary(
            kind=kind,
            name=profile.name,
            version=str(profile.version),
            work_s=profile.usage.runtime_s,
            peak_memory_bytes=profile.usage.peak_memory_bytes,
            entries=(" ".join((profile.tool, *profile.flags)),),
            notes=(
                f"{'Eligible' if profile.eligible else 'Not eligible'}: {profile.reason}",
                f"Read order: {order.rule}{', reversed' if order.reverse else ''}.",
            ),
        )
    record = record_of(kind, source, dag=dag, size_unit=size_unit)
    del source  # A large file's text is as big as its record.
    return summarise(record)
