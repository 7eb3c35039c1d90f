"""The output of `sacct --parsable2`, with its header, any delimiter, and any fields in any order.

    JobID|User|Submit|Start|End|Timelimit|AllocTRES|State
    17|ada|2024-03-01T09:00:00|...|02:00:00|billing=8,cpu=8,gres/gpu=1,mem=16G,node=1|COMPLETED
    17.batch||2024-03-01T09:00:04|...

A row with a dot in its id is a step of a job, and counts only for the bytes that it moved.
Under --duplicates, each run of a requeued job is a job of its own.
"""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from sys import intern

from msgspec.structs import replace

from wfxform.engines.slurm import values
from wfxform.engines.slurm.job_script import sbatch_options
from wfxform.engines.slurm.sacct_table import Table, find_header
from wfxform.formats.skipped_jobs import Skips
from wfxform.formats.source import Source
from wfxform.model.batch import LONGEST_S, MAX_PROCS, JobLog, LoggedJob, Request
from wfxform.model.errors import BadInput

FORMAT = (
    "JobID,JobName,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,"
    "AllocTRES,State,TRESUsageInTot,TRESUsageOutTot"
)
_ALIGNED = re.compile(r"^ *(\w+ +)*JobID(Raw)? .*\n *-{3,}[- ]+$", re.I | re.M)
_NEVER = ("", "unknown", "none")
_UNFINISHED = ("RUNNING", "SUSPENDED", "PENDING")
_USED = {
    *FORMAT.lower().split(","),
    *"jobidraw cluster uid elapsedraw timelimitraw suspended reqtres reqmem".split(),
    *"alloccpus ncpus reqcpus allocnodes nnodes reqnodes".split(),
} - {"jobname"}
"""The fields that a figure depends on."""
_MOVED = ("tresusageintot", "tresusageouttot")

_Run = tuple[str, int]
"""When a job or step began, in one of sacct's forms, which sort as text; and its line."""


class _AccountingRow(dict[str, str]):
    def first(self, *names: str) -> str:
        return next((self[n] for n in names if self.get(n, "").lower() not in _NEVER), "")


def is_sacct(head: str) -> bool:
    return bool(find_header(head) or _ALIGNED.search(head))


def read_sacct(source: Source, skips: Skips, preset: bool = False) -> JobLog:
    """Times count from the first job. With `preset`, a missing limit is the runtime."""
    if _ALIGNED.search(source.head) or not (header := find_header(source.head)):
        problem = "is in columns, which sacct cuts short. Run it with --parsable2."
        raise BadInput(problem, source.path)
    table = Table(source.text("replace"), *header)
    _check(set(table.names), source, header[0] + 1)
    jobs: list[LoggedJob] = []
    runs: dict[tuple[str, str], list[_Run]] = {}
    steps: list[tuple[tuple[str, str], _Run, int]] = []
    for line, fields in table.rows(_USED, skips):
        row = _AccountingRow(fields)
        name, _, step = row.first("jobid", "jobidraw").partition(".")
        key, run = (row.get("cluster", ""), name), (row.first("start", "submit"), line)
        try:
            if step:
                moved = (_tres(row.get(field, "")).get("fs/disk") or "0" for field in _MOVED)
                if step_bytes := sum(values.size_bytes(text, "B") for text in moved):
                    steps.append((key, run, step_bytes))
                continue
            job = _job(row, len(jobs), name, line)
        except ValueError as error:
            raise BadInput(str(error), source.path, line) from None
        runs.setdefault(key, []).append(run)
        if isinstance(job, LoggedJob):
            jobs.append(job)
        else:
            skips.add(job, line)
    moved_bytes = Counter[int]()
    for key, run, step_bytes in steps:
        moved_bytes[_line_of_run(run, runs.get(key, []))] += step_bytes
    jobs.sort(key=lambda job: (job.request.submit_s, job.line))
    first_s = jobs[0].request.submit_s if jobs else 0.0
    for at, job in enumerate(jobs):
        estimate_s = job.request.estimate_s or preset * job.runtime_s
        request = replace(
            job.request, submit_s=job.request.submit_s - first_s, estimate_s=estimate_s
        )
        io = moved_bytes[job.line] / 1e6 / max(job.runtime_s, 1)
        jobs[at] = replace(job, request=request, io_mb_per_s=io)
    notes = []
    if len(clusters := sorted({cluster for cluster, _ in runs})) > 1:
        notes.append(f"The jobs of these clusters share one queue here: {', '.join(clusters)}.")
    if not {"alloctres", "alloccpus", "ncpus"} & {*table.names}:
        notes.append("Without AllocTRES, an exclusive job counts only the CPUs that it asked for.")
    return JobLog(name=source.stem, kind="sacct", jobs=tuple(jobs), notes=tuple(notes))


def _line_of_run(step: _Run, runs: list[_Run]) -> int:
    """A step belongs to the last run of its job that began before it, or else stands above it."""
    begun = [run for run in runs if run[0] <= step[0]] or runs or [("", 0)]
    return max(begun, key=lambda run: (run[0], run[1] < step[1], run[1]))[1]


def _check(names: set[str], source: Source, line: int) -> None:
    needs = {
        "Submit": names & {"submit", "eligible"},
        "Elapsed": names & {"elapsed", "elapsedraw"} or names >= {"start", "end"},
        "AllocTRES": names & {"alloctres", "reqtres", "alloccpus", "ncpus", "reqcpus"},
    }
    if missing := [name for name, found in needs.items() if not found]:
        problem = f"lacks {' and '.join(missing)}. Run sacct with --format={FORMAT}"
        raise BadInput(problem, source.path, line)


def _job(row: _AccountingRow, number: int, name: str, line: int) -> LoggedJob | str:
    """Or why it is skipped."""
    state, start = row.get("state", "").upper(), row.first("start")
    if state.startswith("PENDING") or ("start" in row and not start):
        return "no start"
    if state.startswith(_UNFINISHED) or ("end" in row and not row.first("end")):
        return "no end"
    if not (submit := row.first("eligible", "submit")):
        return "no submit time"
    if elapsed := row.first("elapsedraw"):
        runtime_s = float(values.count(elapsed))
    elif row.first("elapsed").lower() not in ("", "invalid"):
        runtime_s = values.time_s(row["elapsed"])
    else:
        runtime_s = _moment_s(row["end"]) - _moment_s(start) if start and "end" in row else -1
        runtime_s -= values.time_s(row.first("suspended") or "0")
    if state.startswith("CANCELLED") and not runtime_s:
        return "no start"
    if not 0 <= runtime_s <= LONGEST_S:
        return "no runtime"
    # An exclusive job holds more than it asked for, so any field of what it got comes first.
    got, asked = _tres(row.first("alloctres")), _tres(row.first("reqtres"))
    tres = got or asked
    procs = _first_count(
        got.get("cpu"), row.first("alloccpus", "ncpus"), asked.get("cpu"), row.first("reqcpus")
    )
    if not 1 <= procs <= MAX_PROCS:
        return "no processors"
    nodes = _first_count(
        got.get("node"), row.first("allocnodes", "nnodes"), asked.get("node"), row.first("reqnodes")
    )
    limit, nice = row.first("timelimit", "timelimitraw"), 0
    with suppress(ValueError):  # The line also holds the script's own arguments.
        nice = sbatch_options(re.findall(r"--nice\S*", row.get("submitline", ""))).get("nice", 0)
    request = Request(
        number,
        _moment_s(submit),
        procs,
        values.time_s(limit) if limit[:1].isdigit() else 0.0,
        user=intern(row.first("user", "uid")),
        queue=intern(row.first("partition").partition(",")[0]),
        app=intern(row.get("jobname", "")),
        account=intern(row.first("account")),
        qos=intern(row.first("qos")),
        nice=nice,
        gpus=min(_gpus(tres, row, nodes), MAX_PROCS),
        memory_bytes=_memory_bytes(tres.get("mem") or row.first("reqmem"), procs, nodes),
        nodes=nodes,
    )
    return LoggedJob(request, runtime_s, name, line)


def _first_count(*texts: str | None) -> int:
    return values.count(next(filter(None, texts), "0"))


@lru_cache(maxsize=1 << 12)
def _tres(text: str) -> dict[str, str]:
    if comma := re.search(r"=\d+,\d+[KMGTP]?(?=,|$)", text):
        raise ValueError(f"the number {comma[0][1:]!r} has a comma. Write it as 1234.5.")
    return {k.strip(): v for k, _, v in (part.partition("=") for part in text.lower().split(","))}


def _gpus(tres: dict[str, str], row: _AccountingRow, nodes: int) -> int:
    """`gres/gpu` is the sum of any `gres/gpu:TYPE`. Before 20.11 they had fields of their own."""
    typed = [text for key, text in tres.items() if key.startswith("gres/gpu:")]
    counts = [tres["gres/gpu"]] if "gres/gpu" in tres else typed
    return (
        sum(map(values.count, counts))
        or values.gpus_in(row.first("allocgres"))
        or values.gpus_in(row.first("reqgres")) * max(nodes, 1)
    )


def _memory_bytes(text: str, procs: int, nodes: int) -> int:
    """Before 21.08, `c` or `n` after the size meant for each processor or node."""
    times = {"c": procs, "n": max(nodes, 1)}.get(text[-1:].lower(), 1)
    return values.size_bytes(text.rstrip("cnCN?") or "0") * times


def _moment_s(text: str) -> float:
    """sacct states no time zone, so a change of the clocks shows as an hour's gap or overlap."""
    if re.fullmatch(r"\d{9,11}", text, re.ASCII):
        return float(text)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        problem = f"{text[:40]!r} is not a time like 2024-03-01T09:00:00."
        raise ValueError(f"{problem} Run sacct without SLURM_TIME_FORMAT.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
