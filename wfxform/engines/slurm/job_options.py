"""The sbatch options that say where and how to run one job."""

import re
from collections.abc import Sequence

from wfxform.engines.batch.job_options import (
    mebibytes,
    parse_option,
    reserved_option,
)
from wfxform.engines.batch.plan import BatchJob

_SLURM_RESERVED = """J job-name d dependency kill-on-invalid-dep D chdir o output e error i input
    a array M clusters W wait wrap test-only Q quiet""".split()
_START_NICENESS = 100


def sbatch_options(job: BatchJob, site_options: Sequence[str]) -> list[str]:
    """Of two equal options sbatch takes the later."""
    site = slurm_site_options(site_options)
    words = ["--nodes=1", "--ntasks=1", *site]
    if job.cores > 1:
        words.append(f"--cpus-per-task={job.cores}")
    if job.memory_bytes and not any(word.startswith("--mem-per-") for word in site):
        words.append(f"--mem={mebibytes(job.memory_bytes)}M")
    if job.role == "start":
        stated = (re.fullmatch(r"--nice=(-?\d{1,9})", word) for word in reversed(site))
        niceness = next((int(match[1]) for match in stated if match), 0)
        words += [f"--nice={niceness + _START_NICENESS}", "--no-requeue"]
    return words


def slurm_site_options(site_options: Sequence[str]) -> list[str]:
    """Each as one word, whether it was typed `time=10`, `--time 10` or `-t 10`."""
    words = []
    for option in site_options:
        key, value = parse_option(option)
        is_short = len(key) == 1
        key = key if is_short else key.lower()
        if key in _SLURM_RESERVED:
            raise reserved_option(option)
        words.append(f"-{key}{value}" if is_short else f"--{key}{value and '='}{value}")
    return words
