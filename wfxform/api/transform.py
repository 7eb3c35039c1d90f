"""Give a workflow or a pipeline early start."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from wfxform.engines.pegasus.document import PegasusSource
from wfxform.engines.pegasus.transform import TransformResult, write_transformed
from wfxform.formats.file_scope import writes_files
from wfxform.model.arguments import PathLike, names_of
from wfxform.model.cluster import EarlySlot
from wfxform.model.labels import Labels
from wfxform.model.pipeline import Overlay
from wfxform.model.profile import Profile
from wfxform.planner.options import TransformOptions


@writes_files
def transform(
    source: PegasusSource,
    output: PathLike,
    *,
    profiles: PathLike | Iterable[Profile] | None = None,
    split: str | Iterable[str] = (),
    stream: str | Iterable[str] = (),
    input_dir: PathLike | None = None,
    slots: int | None = None,
    cluster: PathLike | None = None,
    latency_s: float | None = None,
    early_slot: EarlySlot | None = None,
    runtimes: PathLike | None = None,
    wrapper: PathLike | None = None,
    gate: str | None = None,
    timeout_s: int | None = None,
    diff: bool = False,
    labels: PathLike | Labels | None = None,
    require: bool = False,
    hosts: bool = False,
    force: bool = False,
) -> TransformResult:
    """Split the reducers of a Pegasus workflow where that pays, and write it to `output`.

    `source` is a file or a `Pegasus.api.Workflow`. `profiles` is a directory or the records
    themselves; the shipped catalogue covers other tools. `split` forces task types or ids.
    `stream` is your promise that those it names give the same result when their input is a pipe.
    `input_dir` is searched for list files that give a read order. The plan is made for `slots`
    or the `cluster` file, with task runtimes from the record `runtimes`, the workflow or profiles.
    `labels` adds profiles that steer the jobs; `require` and `hosts` are as in `label_tasks`.
    """
    options = TransformOptions(
        profiles=profiles,
        split=names_of(split),
        stream=names_of(stream),
        input_dir=input_dir,
        slots=slots,
        cluster=cluster,
        latency_s=latency_s,
        early_slot=early_slot,
        runtimes=runtimes,
        wrapper=wrapper,
        gate=gate,
        timeout_s=timeout_s,
        diff=diff,
        labels=labels,
        require=require,
        hosts=hosts,
    )
    return write_transformed(source, Path(output), options)


@writes_files
def transform_pipeline(
    pipeline: PathLike,
    output: PathLike,
    *,
    profiles: PathLike | Iterable[Profile] | None = None,
    split: Sequence[str] = (),
    stream: str | Iterable[str] = (),
    earlier_run: PathLike | None = None,
    wrapper: PathLike | None = None,
    timeout_s: int | None = None,
    labels: PathLike | None = None,
    force: bool = False,
) -> Overlay:
    """`pipeline` is a script, or the folder of a main.nf. `earlier_run` is a launch directory.

    `labels` is what `label` wrote. The overlay includes its config for Slurm, or the one named.
    """
    from wfxform.engines.nextflow.transform import write_overlay

    options = TransformOptions(
        profiles=profiles,
        split=tuple(split),
        stream=names_of(stream),
        earlier_run=earlier_run,
        wrapper=wrapper,
        timeout_s=timeout_s,
        labels=labels,
    )
    return write_overlay(pipeline, output, options)
