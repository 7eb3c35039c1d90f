"""Read any workflow, or any record of a run, into one Record."""

from pathlib import Path

from wfxform.engines.interface import Engine
from wfxform.engines.registry import DEFAULT_RUNNER, ENGINES, find_engine
from wfxform.formats.kinds import Kind, identify
from wfxform.formats.run_record import read_run
from wfxform.formats.source import Source
from wfxform.formats.wfformat.read import read_wfformat
from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.errors import BadInput
from wfxform.model.record import Record


def read_record(path: Path, *, dag: Path | None = None, size_unit: str | None = None) -> Record:
    """`dag` gives a Nextflow run its edges; `size_unit` is that of old WfFormat's sizes."""
    if not size_unit and (engine := launched_by(Path(path))):
        return engine.read_launch_directory(Path(path), Path(dag) if dag else None)
    return record_of(*identify(Path(path)), dag=dag, size_unit=size_unit)


def record_of(
    kind: Kind, source: Source, *, dag: Path | None = None, size_unit: str | None = None
) -> Record:
    if dag and kind != "nextflow":
        raise BadInput("is not a Nextflow trace, so it takes no --dag.", source.path)
    if size_unit and kind != "wfformat":
        raise BadInput("is not WfFormat, so it takes no --size-unit.", source.path)
    with collector_paused():
        if kind == "wfformat":
            return read_wfformat(source, size_unit)
        if kind == "run":
            return read_run(source)
        engine = reader_of(kind)
        if engine and (record := engine.read(kind, source, Path(dag) if dag else None)):
            return record
    if kind == "nextflow-dag":
        problem = "is a DAG of processes, without tasks. Give the trace, and this file as --dag."
        raise BadInput(problem, source.path)
    if kind == "cluster-trace":
        problem = "is a cluster trace of many jobs. Play it with `simulate federated` or `stages`."
        raise BadInput(problem, source.path)
    raise BadInput(f"is a {kind.replace('-', ' ')}. Give a workflow or a trace.", source.path)


def engine_of(record: Record, needs_containers: bool = False) -> Engine:
    """The one that made the record, or else that of `wfxform run`, or else one that will do."""
    default = find_engine(lambda engine: needs_containers and engine.has_containers)
    return ENGINES.get(record.engine or "", default or ENGINES[DEFAULT_RUNNER])


def launched_by(path: Path) -> Engine | None:
    return find_engine(lambda engine: engine.is_launch_directory(path))


def reader_of(kind: Kind) -> Engine | None:
    return find_engine(lambda engine: kind in engine.kinds)
