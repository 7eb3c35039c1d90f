"""All that an engine is told about where and how to run one job.

Site options apply to every job, and a task's own needs override them. What ties a job to its
run (its command, streams, name and dependencies) is the engine modules' and cannot be changed.
"""

import re
from collections.abc import Sequence
from math import ceil

from wfxform.engines.batch.plan import BatchJob
from wfxform.model.errors import BadInput

_SITE_OPTION = re.compile(
    r"\s*(?:-(?P<letter>[A-Za-z])|(?:--)?(?P<key>\+?[A-Za-z_][\w.-]*)(?![^\s=]))"
    r"\s*=?\s*(?P<value>.*?)\s*",
    re.ASCII,
)
_SLURM_RESERVED = """J job-name d dependency kill-on-invalid-dep D chdir o output e error i input
    a array M clusters W wait wrap test-only Q quiet""".split()
_CONDOR_RESERVED = re.compile(
    r"executable|arguments|args|universe|initial_?dir|remote_initialdir|iwd|input|output|error|log"
    r"|queue|getenv|env|environment|priority|(should_|when_to_)?transfer_\w+|stream_\w+|noop_job\w*"
    r"|dag\w*|number|if|elif|else|endif|include|use|(\+|my\.)wfxform(?!rank|fits)\w*"
)
# A held job would keep the workflow waiting for ever. Code 1 is a hold by the user.
_REMOVE_WHEN_HELD = "JobStatus == 5 && HoldReasonCode =!= 1"
_JOINED = {"requirements": "&&", "periodic_remove": "||"}
_START_NICENESS = 100


def sbatch_options(job: BatchJob, site_options: Sequence[str]) -> list[str]:
    """Of two equal options sbatch takes the later."""
    site = slurm_site_options(site_options)
    words = ["--nodes=1", "--ntasks=1", *site]
    if job.cores > 1:
        words.append(f"--cpus-per-task={job.cores}")
    if job.memory_bytes and not any(word.startswith("--mem-per-") for word in site):
        words.append(f"--mem={_mebibytes(job.memory_bytes)}M")
    if job.role == "start":
        stated = (re.fullmatch(r"--nice=(-?\d{1,9})", word) for word in reversed(site))
        niceness = next((int(match[1]) for match in stated if match), 0)
        words += [f"--nice={niceness + _START_NICENESS}", "--no-requeue"]
    return words


def submit_commands(job: BatchJob, site_options: Sequence[str]) -> dict[str, str]:
    """Lines of an HTCondor submit file. Values are HTCondor's own expressions and macros."""
    commands = {"periodic_remove": _REMOVE_WHEN_HELD}
    needs = {"request_cpus": str(job.cores)} if job.cores > 1 else {}
    if job.memory_bytes:
        needs["request_memory"] = str(_mebibytes(job.memory_bytes))
    # A workflow written for Pegasus often states a universe or transfers, which do not apply.
    profiles = [(key, value) for key, value in job.condor if not _CONDOR_RESERVED.fullmatch(key)]
    for key, value in (*condor_site_options(site_options), *needs.items(), *profiles):
        if not re.fullmatch(r"\+?[a-z_][\w.]*", key, re.ASCII) or not _is_one_line(value.strip()):
            raise BadInput(
                f"job {job.reducer or job.task} has the HTCondor command {key!r} = {value!r}, "
                "which is not one line of a submit file. Mend or remove it."
            )
        if key in commands and key in _JOINED:
            value = f"({commands[key]}) {_JOINED[key]} ({value.strip()})"
        commands[key] = value.strip()
    return commands


def slurm_site_options(site_options: Sequence[str]) -> list[str]:
    """Each as one word, whether it was typed `time=10`, `--time 10` or `-t 10`."""
    words = []
    for option in site_options:
        key, value = _parse(option)
        is_short = len(key) == 1
        key = key if is_short else key.lower()
        if key in _SLURM_RESERVED:
            raise _reserved(option)
        words.append(f"-{key}{value}" if is_short else f"--{key}{value and '='}{value}")
    return words


def condor_site_options(site_options: Sequence[str]) -> list[tuple[str, str]]:
    commands = []
    for option in site_options:
        key, value = _parse(option)
        if _CONDOR_RESERVED.fullmatch(key.lower()):
            raise _reserved(option)
        if not value or "-" in key or len(key) == 1:
            raise BadInput(f"the site option {option!r} is no submit command. Write KEY=VALUE.")
        commands.append((key.lower(), value))
    return commands


def _parse(option: str) -> tuple[str, str]:
    match = _SITE_OPTION.fullmatch(option)
    if not match or not _is_one_line(match["value"]):
        raise BadInput(f"the site option {option!r} cannot be used. Write KEY=VALUE on one line.")
    return match["letter"] or match["key"], match["value"]


def _reserved(option: str) -> BadInput:
    return BadInput(f"the site option {option!r} would cut the jobs off from the run. Remove it.")


def _is_one_line(value: str) -> bool:
    return value.replace("\t", " ").isprintable() and not value.endswith("\\")


def _mebibytes(size_bytes: int) -> int:
    return ceil(size_bytes / 2**20)
