"""Write any workflow or record that wfxform reads as WfFormat 1.5 or Pegasus YAML."""

import gzip
import os
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from wfxform.engines.pegasus.new_workflow import render_new_pegasus
from wfxform.formats.file_scope import writes_files
from wfxform.formats.outputs import write_output
from wfxform.formats.records import read_record
from wfxform.formats.wfformat.write import render_wfformat
from wfxform.model.errors import BadInput

_BY_SUFFIX = {".json": "wfformat", ".yml": "pegasus", ".yaml": "pegasus"}


class Conversion(Struct, frozen=True):
    output: str
    kind: str
    """The format that was written."""
    tasks: int
    edges: int
    skipped: Mapping[str, int]
    notes: tuple[str, ...]
    """What the reader assumed, and what the new format could not hold."""


@writes_files
def convert(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    to: str | None = None,
    dag: Path | None = None,
    size_unit: str | None = None,
    force: bool = False,
) -> Conversion:
    """`to` is wfformat or pegasus; by default `output`'s suffix decides. `.gz` compresses."""
    source, output = Path(source), Path(output)
    name = output.name.lower()
    to = to or _BY_SUFFIX.get(Path(name.removesuffix(".gz")).suffix)
    if to not in _BY_SUFFIX.values():
        raise BadInput("name it .json or .yml, or pass --to wfformat or --to pegasus.", output)
    record = read_record(source, dag=dag, size_unit=size_unit)
    workflow = record.graph()
    if to == record.kind == "pegasus":
        raise BadInput("is Pegasus YAML already. Copy it, or pass --to wfformat.", source)
    content, notes = render_wfformat(record) if to == "wfformat" else render_new_pegasus(workflow)
    write_output(output, gzip.compress(content, 6, mtime=0) if name.endswith(".gz") else content)
    return Conversion(
        str(output),
        str(to),
        len(workflow.tasks),
        workflow.edge_count,
        record.skipped,
        (*record.notes, *notes),
    )
