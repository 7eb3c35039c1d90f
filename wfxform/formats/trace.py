"""A Trace as JSON: `trace.json` in a run directory."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from wfxform.formats.atomic import write_atomically
from wfxform.formats.file_scope import note_inputs
from wfxform.formats.outputs import write_outputs
from wfxform.formats.versions import Versioned, check_version
from wfxform.model.errors import BadInput
from wfxform.model.trace import TRACE_VERSION, Trace

TRACE_FILE = "trace.json"


def read_trace(path: Path) -> Trace:
    """`path` is a trace file, or the run directory that holds one."""
    if path.is_dir():
        path = path / TRACE_FILE
    note_inputs(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
        check_version(
            msgspec.json.decode(text, type=Versioned).version, TRACE_VERSION, "trace", path
        )
        trace = msgspec.json.decode(text, type=Trace)
    except OSError as error:
        raise BadInput(f"cannot be read: {error.strerror}.", path) from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(
            f"is not a trace: {error}. Give the {TRACE_FILE} that `wfxform run` wrote.", path
        ) from error
    _check_references(trace, path)
    return trace


def write_trace(trace: Trace, path: Path) -> None:
    write_atomically(path, _encoded(trace))


def update_trace(trace: Trace, path: Path) -> None:
    """A repeat leaves the record of the run that did the work. One that runs a task removes it."""
    with suppress(BadInput):
        if trace.reused and not trace.failed and read_trace(path).parents == trace.parents:
            return
    write_trace(trace, path)


def write_traces(traces: Mapping[str, Trace], path: Path, chief: str | None = None) -> list[str]:
    """To a directory, each trace under its name; to a `.json` file, the `chief` or only one."""
    if path.suffix.lower() != ".json" or path.is_dir():
        named = {re.sub(r"[^\w.-]", "_", name): trace for name, trace in traces.items()}
        files = {path / f"{name}.json": trace for name, trace in named.items()}
    elif chief or len(traces) == 1:
        files = {path: traces[chief or next(iter(traces))]}
    else:
        raise BadInput("holds one trace. Choose one --strategy, or name a directory.", path)
    write_outputs((file, _encoded(trace)) for file, trace in files.items())
    return list(map(str, files))


def _encoded(trace: Trace) -> bytes:
    return msgspec.json.encode(trace) + b"\n"


def _check_references(trace: Trace, path: Path) -> None:
    for task, parents in trace.parents.items():
        for parent in parents:
            if parent not in trace.parents:
                raise BadInput(f"task {task!r} has the unknown parent {parent!r}.", path)
    for span in trace.spans:
        if span.end_s < span.start_s:
            raise BadInput(f"task {span.task!r} ends before it starts.", path)
