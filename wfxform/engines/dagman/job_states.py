"""DAGMan's jobstate.log: when each attempt of each node ran, and how it ended."""

from bisect import bisect_left
from collections import Counter

from msgspec import Struct

from wfxform.formats.source import Source

_ENDS = ("JOB_TERMINATED", "JOB_EVICTED", "JOB_ABORTED", "JOB_HELD")


class NodeAttempt(Struct):
    start_s: float
    end_s: float | None = None
    status: int = 0
    cluster: str = ""
    procs: set[str] = set()
    """A node that queues several jobs runs from the first one's start to the last one's end."""


class JobStates(Struct):
    attempts: dict[str, list[NodeAttempt]] = {}
    started_s: float | None = None
    makespan_s: float | None = None
    """The time for which DAGMan ran, over all its restarts. None while it is running."""
    pauses: list[tuple[float, float, float]] = []
    """Before each rescue: when it began and ended, and all the time paused until then."""
    has_failed: bool = False

    def paused_s(self, until_s: float) -> float:
        if not (count := bisect_left(self.pauses, (until_s,))):
            return 0.0
        _, end_s, total_s = self.pauses[count - 1]
        return total_s - max(0.0, end_s - until_s)


def read_job_states(source: Source, skipped: Counter[str]) -> JobStates:
    """A line is `time job event value …`, or `time INTERNAL *** event …` for DAGMan itself."""
    states = JobStates()
    running_since_s, ran_s, ended_s = None, 0.0, 0.0
    for words in map(str.split, source.text().splitlines()):
        if not words or words[0].startswith("#"):
            continue
        if len(words) < 4 or not words[0].isdecimal() or len(words[0]) > 11:
            skipped["unreadable line of jobstate.log"] += 1
            continue
        time_s, (job, event, value) = float(words[0]), words[1:4]
        if value == "DAGMAN_STARTED":
            states.started_s = states.started_s or time_s
            if states.makespan_s is not None:
                states.pauses.append((ended_s, time_s, time_s - states.started_s - ran_s))
            running_since_s, states.makespan_s = running_since_s or time_s, None
        elif value == "DAGMAN_FINISHED" and running_since_s:
            states.makespan_s = ran_s = ran_s + time_s - running_since_s
            running_since_s, ended_s, states.has_failed = None, time_s, words[4:5] != ["0"]
        elif event == "EXECUTE":
            cluster, _, proc = value.partition(".")
            own = states.attempts.setdefault(job, [])
            if not own or own[-1].cluster != cluster or proc in own[-1].procs:
                own.append(NodeAttempt(time_s, cluster=cluster))
            own[-1].procs.add(proc)
        elif event in ("PRE_SCRIPT_FAILURE", "SUBMIT_FAILURE"):
            skipped[f"attempt that ended in {event}"] += 1
        elif job in states.attempts:
            _apply(event, value, time_s, states.attempts[job][-1])
    return states


def _apply(event: str, value: str, time_s: float, attempt: NodeAttempt) -> None:
    if event in _ENDS and (not attempt.end_s or len(attempt.procs) > 1):
        attempt.end_s = max(time_s, attempt.start_s)
        attempt.status = attempt.status or int(event != "JOB_TERMINATED")
    elif event in ("JOB_FAILURE", "POST_SCRIPT_FAILURE") and not attempt.status:
        attempt.status = int(value) if value.isdecimal() and len(value) < 4 else 1
    elif event == "POST_SCRIPT_SUCCESS":  # The script has the last word on the node.
        attempt.status = 0
