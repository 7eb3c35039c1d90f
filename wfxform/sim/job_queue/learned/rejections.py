"""The inspector's rejections as JSON."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from wfxform.formats.outputs import write_output
from wfxform.sim.job_queue.learned.records import Rejection

REJECTIONS_VERSION = 1


def write_rejections(rejections: Iterable[Rejection], path: Path) -> None:
    rows = [{"reason": one.reason, **msgspec.structs.asdict(one)} for one in rejections]
    stored = {"version": REJECTIONS_VERSION, "rejections": rows}
    write_output(path, msgspec.json.encode(stored) + b"\n")
