"""Read a batch system's log, in whichever format it is."""

from msgspec.structs import replace

from wfxform.engines.slurm.sacct import is_sacct, read_sacct
from wfxform.formats.skipped_jobs import Skips
from wfxform.formats.source import Source
from wfxform.formats.swf import is_swf, read_swf
from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.batch import MAX_JOBS, JobLog
from wfxform.model.errors import BadInput


def read_log(source: Source, strict: bool = False, preset: bool = False) -> JobLog:
    if source.data.count(b"\n") > MAX_JOBS:
        raise BadInput(f"has over {MAX_JOBS:,} lines. Give a part of it.", source.path)
    skips = Skips(source.path, strict)
    with collector_paused():
        if is_sacct(source.head):
            log = read_sacct(source, skips, preset)
        elif is_swf(source.head) or source.path.name.removesuffix(".gz").endswith(".swf"):
            log = read_swf(source, skips, preset)
        else:
            problem = "is neither an SWF log nor `sacct --parsable2` with JobID and its header."
            raise BadInput(problem, source.path)
    if not log.jobs:
        raise skips.nothing_left()
    return replace(log, skipped=dict(skips.counts))
