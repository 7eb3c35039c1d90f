"""The submit commands that say where and how to run one job."""

import re
from collections.abc import Mapping, Sequence

from wfxform.engines.batch.job_options import (
    is_one_line,
    mebibytes,
    parse_option,
    reserved_option,
)
from wfxform.engines.batch.plan import BatchJob
from wfxform.model.errors import BadInput

_CONDOR_RESERVED = re.compile(
    r"executable|arguments|args|universe|initial_?dir|remote_initialdir|iwd|input|output|error|log"
    r"|queue|getenv|env|environment|priority|(should_|when_to_)?transfer_\w+|stream_\w+|noop_job\w*"
    r"|dag\w*|number|if|elif|else|endif|include|use|(\+|my\.)wfxform(?!rank|fits)\w*"
)
# A held job would keep the workflow waiting for ever. Code 1 is a hold by the user.
_REMOVE_WHEN_HELD = "JobStatus == 5 && HoldReasonCode =!= 1"
_JOINED = {"requirements": "&&", "periodic_remove": "||"}


def submit_commands(job: BatchJob, site_options: Sequence[str]) -> dict[str, str]:
    """Lines of an HTCondor submit file. Values are HTCondor's own expressions and macros."""
    commands = {"periodic_remove": _REMOVE_WHEN_HELD}
    needs = {"request_cpus": str(job.cores)} if job.cores > 1 else {}
    if job.memory_bytes:
        needs["request_memory"] = str(mebibytes(job.memory_bytes))
    # A workflow written for Pegasus often states a universe or transfers, which do not apply.
    profiles = [(key, value) for key, value in job.condor if not _CONDOR_RESERVED.fullmatch(key)]
    for key, value in (*condor_site_options(site_options), *needs.items(), *profiles):
        if not re.fullmatch(r"\+?[a-z_][\w.]*", key, re.ASCII) or not is_one_line(value.strip()):
            raise BadInput(
                f"job {job.reducer or job.task} has the HTCondor command {key!r} = {value!r}, "
                "which is not one line of a submit file. Mend or remove it."
            )
        if key in commands and key in _JOINED:
            value = f"({commands[key]}) {_JOINED[key]} ({value.strip()})"
        commands[key] = value.strip()
    return commands


def condor_site_options(site_options: Sequence[str]) -> list[tuple[str, str]]:
    commands = []
    for option in site_options:
        key, value = parse_option(option)
        if _CONDOR_RESERVED.fullmatch(key.lower()):
            raise reserved_option(option)
        if not value or "-" in key or len(key) == 1:
            raise BadInput(f"the site option {option!r} is no submit command. Write KEY=VALUE.")
        commands.append((key.lower(), value))
    return commands


def submit_lines(commands: Mapping[str, str]) -> str:
    return "\n".join(f"{key} = {value}" for key, value in commands.items())
