"""HTCondor DAGMan: one DAG, with a node for each job and a submit file for each kind of job.

DAGMan has no edge for "has begun", so a start's PRE script looks in the job files, and is deferred
meanwhile; that takes no slot. All paths are relative, so none needs quoting.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from wfxform.engines.batch.job_files import JobFiles
from wfxform.engines.batch.scheduler import QueueStatus, Refused, call, patiently
from wfxform.engines.batch.submission import Submission
from wfxform.engines.dagman import labels as condor
from wfxform.engines.dagman.job_options import submit_commands, submit_lines
from wfxform_wrapper.templates import fill

_DAG = "workflow.dag"
_DEFER, _SKIP = 75, 76
_CHECKED_SUBMIT_FILES = 20
_DAGMAN = -1
"""Stands for DAGMan's own job, which can be held like any other."""
_RUNNING, _HELD = "2", "5"
# From HTCondor 25.11 a submission's note is a ClassAd.
_SUBMITTED = re.compile(r'^000 \((\d+)\..*\n\s+(?:DAG Node: |\[.*?\bDAGNodeName = ")n(\d+)', re.M)
_REMOVED_OR_HELD = re.compile(r"^(?:009|012) \((\d+)\..*\n\s+(.*)$", re.MULTILINE)


class Dagman:
    def __init__(self, submission: Submission, job_files: JobFiles) -> None:
        self._submission = submission
        self._folder = Path(job_files.folder, "engine")
        self._ours = f'WfxformRun == "{submission.token}"'

    def submit(self, is_wanted: Callable[[str], bool]) -> None:
        if not (self._folder / f"{_DAG}.condor.sub").exists():
            self._write()
        if is_wanted(""):
            patiently(self._submit_once)

    def poll(self) -> QueueStatus:
        rows = self._rows()
        waiting = {
            int(job) if job.isdecimal() else _DAGMAN: f"held: {why}" if status == _HELD else "idle"
            for job, _, status, why in rows
            if status != _RUNNING
        }
        is_live = any(is_start != "true" for _, is_start, _, _ in rows)
        return QueueStatus(is_live, waiting, {} if is_live else self._endings())

    def cancel(self, *, only_starts: bool = False) -> None:
        constraint = f"{self._ours} && WfxformStart" if only_starts else self._ours
        with suppress(Refused):  # None is left.
            self._call("condor_rm", "-constraint", constraint)

    def _submit_once(self) -> None:
        """A DAGMan that has already come and gone has left its log. Should a second one ever be
        accepted, the first one's lock file ends it.
        """
        if not self._rows() and not (self._folder / f"{_DAG}.dagman.out").exists():
            self._call("condor_submit", f"{_DAG}.condor.sub")

    def _write(self) -> None:
        texts = dag_files(self._submission)
        for name, text in texts.items():
            (self._folder / name).write_text(text, errors="surrogateescape")
        # DAGMan would try a faulty submit file for minutes, and say why only in its log.
        for name in [name for name in texts if name.endswith(".sub")][:_CHECKED_SUBMIT_FILES]:
            self._call("condor_submit", "-dry-run", "-", "number=0", name)
        mark = f'+WfxformRun = "{self._submission.token}"'
        name = f"wfxform-{self._submission.token}"
        self._call("condor_submit_dag", "-no_submit", "-batch-name", name, "-append", mark, _DAG)

    def _rows(self) -> list[list[str]]:
        fields = ("WfxformJob", "WfxformStart", "JobStatus", "HoldReason")
        answer = self._call("condor_q", "-constraint", self._ours, "-af:t", *fields)
        rows = (line.split("\t", len(fields) - 1) for line in answer.splitlines())
        return [row for row in rows if len(row) == len(fields)]

    def _endings(self) -> dict[int, str]:
        """Why jobs were held or removed. They have left the queue, so only the log knows."""
        endings: dict[int, str] = {}
        with suppress(FileNotFoundError):
            log = (self._folder / f"{_DAG}.nodes.log").read_text(errors="replace")
            numbers = {cluster: int(number) for cluster, number in _SUBMITTED.findall(log)}
            for cluster, reason in _REMOVED_OR_HELD.findall(log):
                if cluster in numbers:
                    endings.setdefault(numbers[cluster], f"HTCondor says: {reason.rstrip('.')}")
        return endings

    def _call(self, *words: str) -> str:
        return call(words, str(self._folder))


def dag_files(submission: Submission) -> dict[str, str]:
    """The DAG and the files that it names."""
    jobs, kinds = submission.jobs, dict[str, str]()
    nodes = [f"n{n}_{re.sub('[^A-Za-z0-9_-]', '_', job.task)[:60]}" for n, job in enumerate(jobs)]
    numbers = {job.task: number for number, job in enumerate(jobs)}
    lowest = max(min((job.priority for job in jobs), default=0) - 1, -(2**31) + 1)
    files = {
        "dagman.config": fill(__name__, "dagman.config"),
        "await-producers.sh": fill(__name__, "await_producers.sh", defer=_DEFER, skip=_SKIP),
    }
    lines = ["CONFIG dagman.config"]
    if submission.steering or submission.learns:
        # Otherwise a child inherits its parent's slot, whatever its rank says.
        files["dagman.config"] += "DAGMAN_HOLD_CLAIM_TIME = 0\n"
    for number, (node, job) in enumerate(zip(nodes, jobs, strict=True)):
        kind = kinds.setdefault(_submit_file(submission, number), f"kind{len(kinds)}.sub")
        priority = lowest if job.role == "start" else max(lowest + 1, min(job.priority, 2**31 - 1))
        lines += [f"JOB {node} {kind}", f'VARS {node} number="{number}"']
        if priority:
            lines.append(f"PRIORITY {node} {priority}")
        if job.role == "start" and job.reducer:
            files[f"{number}.producers"] = "".join(f"{other}\n" for other in job.after_begun)
            arguments = f"{number} {numbers[job.reducer]} $FAILED_COUNT"
            lines += [
                f"SCRIPT DEFER {_DEFER} 0 PRE {node} /bin/sh await-producers.sh {arguments}",
                f"PRE_SKIP {node} {_SKIP}",
                f"SCRIPT POST {node} /bin/true",
            ]
        if job.after:
            lines.append(f"PARENT {' '.join(nodes[other] for other in job.after)} CHILD {node}")
    files[_DAG] = "".join(f"{line}\n" for line in lines)
    return files | {name: text for text, name in kinds.items()}


def _submit_file(submission: Submission, number: int) -> str:
    job = submission.jobs[number]
    commands = submit_commands(job, submission.site_options)
    if submission.learns:
        commands |= condor.steerable(submission.steering, submission.labelled_as(job), commands)
    elif submission.steering:
        commands |= condor.commands(submission.steering, job.labelled_as, commands)
    return _filled(submit_lines(commands), submission.token, job.role == "start")


@lru_cache
def _filled(commands: str, token: str, is_start: bool) -> str:
    return fill(__name__, "job.sub", commands=commands, token=token, is_start=str(is_start).lower())
