"""What every engine job runs: one task's attempts, its stage-out, and its releases.

Releases and retries happen here, in the task's own slot, so neither costs an engine round trip,
and an early run cannot take the slot that a producer needs for its next attempt.
"""

import os
import re
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

from msgspec.structs import replace

from wfxform.engines.batch.job_files import Attempt, FinishOutcome, JobFiles, JobReport, Order
from wfxform.engines.batch.producer_monitor import ProducerMonitor
from wfxform.engines.runs import files
from wfxform.engines.runs.failures import missing_output, undelivered, why_failed
from wfxform_wrapper import linux, processes
from wfxform_wrapper.protocol.arrivals import COULD_GO_ON
from wfxform_wrapper.protocol.job import inherited_environment
from wfxform_wrapper.protocol.spool import Spool

_GRACE_S = 2.0
_SHARE_SPENT_ON_A_SIGNAL = 0.002  # Over 0.1 s at the shortest time limit, which is a minute.
_LONGEST_PATH_BYTES = 4096


def main() -> None:
    """Arguments: the submission's folder, the job's number, and on Slurm the job's id."""
    job_files, number = JobFiles(sys.argv[1]), int(sys.argv[2])
    order = job_files.read(f"orders/{number}", Order)
    if not order:
        sys.exit(f"wfxform: {job_files.folder}/orders/{number} is missing or damaged")
    if sys.argv[3:] and job_files.own(number, sys.argv[3]) != sys.argv[3]:
        return  # A controller that seemed to have lost this job's submission had accepted it.
    problem = _Worker(job_files, number, order, "".join(sys.argv[3:])).work()
    if problem:
        print(f"wfxform: {problem}", file=sys.stderr)
    sys.exit(1 if problem and order.role != "start" else 0)


class _Worker:
    def __init__(self, job_files: JobFiles, number: int, order: Order, slurm_job: str) -> None:
        self._job_files, self._number, self._order = job_files, number, order
        self._slurm_job = slurm_job
        self._report = JobReport(())
        self._monitor = ProducerMonitor(job_files, order)
        self._is_stopped = False
        self._woken, waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, self._stop)
        linux.become_subreaper()

    def work(self) -> str:
        """Returns why the job failed, if it did."""
        job_files, order = self._job_files, self._order
        # Engines run a job again after preemption or the loss of its machine.
        if earlier := job_files.report(self._number):
            if earlier.succeeded or order.role == "start":
                return ""
            self._report = earlier
        if job_files.has("cancelled") or job_files.has("collected"):
            return "the run is over"
        if not all(map(job_files.has_succeeded, order.parents)):
            self._end_early_runs()
            return "a parent has not succeeded"
        job_files.remove(f"ended/{self._number}")
        os.chdir(order.work)
        for _ in range(order.retries + 1):
            self._attempt()
            if self._report.succeeded or self._is_stopped:
                break
        is_evicted = self._is_stopped and not self._report.succeeded
        job_files.write(f"{'begun' if is_evicted else 'ended'}/{self._number}", self._report)
        if not (is_evicted or self._report.succeeded):
            self._end_early_runs()
        return self._report.attempts[-1].reason

    def _end_early_runs(self) -> None:
        for spool in self._order.releases:
            with suppress(OSError):  # The early run then steps aside by itself.
                Spool(spool).cancel()

    def _stop(self, *_: object) -> None:
        self._is_stopped = True

    def _attempt(self) -> None:
        order, attempts, now = self._order, self._report.attempts, time.time()
        attempt = Attempt(order.first_attempt + len(attempts), _machine(), now, now)
        self._report = replace(self._report, attempts=(*attempts, attempt))
        self._job_files.write(f"begun/{self._number}", self._report)
        if self._slurm_job and not attempts and self._is_last_awaited():
            _ask_slurm_to_schedule(self._slurm_job)
        try:
            for output in order.outputs:
                if not output.is_input:
                    files.remove(output.name)
            status, reason = self._run(f"{order.log}.{attempt.number}")
        except OSError as error:
            status, reason = 127, why_failed(127, f"{error.filename}: {error.strerror}")
        if order.role == "finish" and not self._report.verdict:
            self._note_verdict()
        reason = reason or self._collect()
        status = status or int(bool(reason) and order.role != "start")
        self._update(status=status, reason=reason, waits=self._monitor.all_waits())

    def _is_last_awaited(self) -> bool:
        """Counts this job as begun, and says whether some start now has all that it awaits."""
        is_last = False
        for start, awaited in self._order.awaited_by:
            with suppress(OSError):  # That start then waits for Slurm's next pass.
                is_last |= self._job_files.count_as_begun(self._number, start) >= awaited
        return is_last

    def _update(self, **changes: object) -> None:
        *earlier, last = self._report.attempts
        last = replace(last, seen=max(last.began, time.time()), **changes)
        self._report = replace(self._report, attempts=(*earlier, last))

    def _run(self, log: str) -> tuple[int, str]:
        order, argv = self._order, list(self._order.argv)
        stdout, stderr = order.stdout or f"{log}.out", order.stderr or f"{log}.err"
        with ExitStack() as opened:
            line, lent = None, []
            if order.role == "start":
                line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                lent.append(opened.enter_context(theirs).fileno())
                argv.insert(argv.index("--"), f"--slot-fd={lent[0]}")
            out = opened.enter_context(open(stdout, "wb"))
            # It stays in the job's process group, by which some Slurm sites track a job.
            tool = subprocess.Popen(
                argv,
                executable=order.program,
                env=self._environment(),
                stdin=opened.enter_context(open(order.stdin or os.devnull, "rb")),
                stdout=out,
                stderr=out if stderr == stdout else opened.enter_context(open(stderr, "wb")),
                pass_fds=lent,
            )
        reason = self._watch(tool, line)
        if reason:
            tool.terminate()
            with suppress(subprocess.TimeoutExpired):
                tool.wait(_GRACE_S)
            tool.kill()
        status = tool.wait()
        processes.kill_descendants()
        # Slurm's proctrack/linuxproc signals the tool just before this process.
        if not status and "SLURM_JOB_ID" in os.environ:
            ran_s = time.time() - self._report.attempts[-1].began
            time.sleep(min(ran_s * _SHARE_SPENT_ON_A_SIGNAL, 0.5))
        if self._job_files.has("cancelled"):
            self._stop()
        if self._is_stopped:
            # A tool may answer TERM with status 0 and half an output.
            return -signal.SIGTERM.value, "was stopped by the engine"
        return status, reason or why_failed(status)

    def _watch(self, tool: "subprocess.Popen[bytes]", line: socket.socket | None) -> str:
        """Returns when the tool has ended, or with a reason to end it."""
        beat_s = self._order.beat_s
        next_beat = time.monotonic() + beat_s
        while tool.poll() is None:
            if self._is_stopped:
                return "it was told to end"
            watched = [self._woken, *([line.fileno()] if line else [])]
            ready = select.select(watched, [], [], beat_s)[0]
            if self._woken in ready:
                os.read(self._woken, 4096)
            if line and line.fileno() in ready:
                if not (file := _answer(line)):
                    line = None
                elif file != COULD_GO_ON and (reason := self._monitor.blocked_on(file)):
                    return reason
            if self._order.releases and time.monotonic() >= next_beat:
                next_beat = time.monotonic() + beat_s
                self._update()
                with suppress(OSError):
                    self._job_files.write(f"begun/{self._number}", self._report)
        return ""

    def _environment(self) -> dict[str, str]:
        engines = {os.fsdecode(k): os.fsdecode(v) for k, v in inherited_environment().items()}
        users = self._job_files.read("environment", dict[str, str]) or {}
        return {**engines, **users, "PWD": self._order.work, **dict(self._order.environment)}

    def _note_verdict(self) -> None:
        verdict = FinishOutcome(False, None, "the task ended before it could check the early run")
        if found := Spool(self._order.spool).outcome():
            verdict = FinishOutcome(found.adopted, found.gate, found.reason)
            self._update(waited_s=found.waited_s)
        self._report = replace(self._report, verdict=verdict)

    def _collect(self) -> str:
        """Stamp, release and stage out what the task wrote. Returns why that failed, if it did."""
        order = self._order
        stamps = {output.name: files.stamp(output.name) for output in order.outputs}
        for output in order.outputs:
            if not stamps[output.name] and not output.optional:
                return missing_output(output.name)
        # Before staging out, which can take long. If that fails, the finish sees any new file.
        for spool, names in order.releases.items():
            with suppress(OSError):
                Spool(spool).release(order.work, names)
        for output in order.outputs:
            if stamps[output.name] and output.delivery:
                deliver = files.copy if output.delivery == "copy" else files.link_or_copy
                try:
                    deliver(output.name, f"{order.output}/{output.name}")
                except OSError as error:
                    return undelivered(error)
        self._report = replace(self._report, outputs=stamps)
        return ""


def _ask_slurm_to_schedule(job_id: str) -> None:
    """Slurm schedules when a job is submitted, changed or over, but not when one begins. So a
    start would wait for the backfill, by default for up to 30 s. The job gets the name it has.
    """
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
    with suppress(KeyError, OSError):  # It is not waited for, and ends with the task at the latest.
        words = ["scontrol", "update", f"JobId={job_id}", f"JobName={os.environ['SLURM_JOB_NAME']}"]
        os.posix_spawnp(words[0], words, os.environ, file_actions=quiet)


def _answer(line: socket.socket) -> str:
    """The input that the start waits for. Its slot is not lent out, so it has it back at once."""
    try:
        name = os.fsdecode(line.recv(_LONGEST_PATH_BYTES))
        if name != COULD_GO_ON:
            line.send(b"\1", socket.MSG_NOSIGNAL)
    except OSError:
        return ""
    return name


def _machine() -> str:
    """The engine's name for this machine, which need not be its host name."""
    with suppress(KeyError, OSError), open(os.environ["_CONDOR_MACHINE_AD"], "rb") as ad:
        if name := re.search(rb'^Machine = "([^"]+)"', ad.read(), re.MULTILINE):
            return os.fsdecode(name[1])
    return os.environ.get("SLURMD_NODENAME") or socket.gethostname()
