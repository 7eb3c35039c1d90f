"""Small real workflows, written with Pegasus's YAML, for the executor's tests."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

# Only a failing test waits this long. It is below the minute that stray processes sleep.
LIMIT_S = 50


def job(job_id, *command, reads=(), writes=(), keeps=(), **fields):
    """`writes` are staged out, and `keeps` stay in the working directory."""
    uses = [{"lfn": name, "type": "input"} for name in reads]
    uses += [{"lfn": name, "type": "output", "stageOut": True} for name in writes]
    uses += [{"lfn": name, "type": "output", "stageOut": False} for name in keeps]
    name, *arguments = command
    return {
        "type": "job",
        "id": job_id,
        "name": name,
        "arguments": arguments,
        "uses": uses,
    } | fields


def shell(job_id, script, **fields):
    return job(job_id, "sh", "-c", script, **fields)


def write_workflow(folder, *jobs, **sections):
    """Job number n, counting from 1, is on line n + 1."""
    head = json.dumps({"pegasus": "5.0", "name": "test"} | sections)[:-1]
    path = folder / "workflow.yml"
    path.write_text(f'{head}, "jobs": [\n' + ",\n".join(map(json.dumps, jobs)) + "]}\n")
    return path


def catalog(name, path, kind="installed", **fields):
    site = {"name": "local", "pfn": str(path), "type": kind} | fields
    return {"transformations": [{"name": name, "sites": [site]}]}


def replicas(**places):
    entries = [
        {"lfn": name, "pfns": [{"site": "local", "pfn": str(place)}]}
        for name, place in places.items()
    ]
    return {"replicas": entries}


def ran(trace):
    """The ids of the workflow's own tasks that this run launched, in order."""
    own = (span.task for span in trace.spans if span.role in ("plain", "finish"))
    return [task for task in own if task not in trace.reused]


def most_busy_cores(trace):
    changes = []
    for span in trace.spans:
        changes += [(span.start_s, span.cores), (span.end_s, -span.cores)]
        for since, until in span.blocked:
            changes += [(since, -span.cores), (until, span.cores)]
    busy = peak = 0
    for _, change in sorted(changes):
        busy += change
        peak = max(peak, busy)
    return peak


def eventually(condition, timeout_s=LIMIT_S):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)


def until(test):
    """Shell words that wait until `test` holds, and give up after `LIMIT_S`."""
    turns = 50 * LIMIT_S
    return f"n=0; until {test}; do n=$((n+1)); [ $n -lt {turns} ] || exit 99; sleep 0.02; done"


def chain_of_streams():
    """Three jobs, the first of which ends only once the last one's early run has passed on its
    first line. They need `--stream` for b and c.
    """
    # The numbers fill the buffers on the way, and a file is followed only once it is seen to grow.
    seen = until("seq 2000 >>a; grep -qs ONE .wfxform/c/run.0/stdout")
    first = f"echo one >a; {seen}; echo two >>a"
    upper = job("b", "tr", "a-z", "A-Z", reads="a", keeps="b", stdin="a", stdout="b")
    last = job("c", "grep", "--line-buffered", "[A-Z]", "b", reads="b", writes="c", stdout="c")
    return shell("a", first, keeps="a"), upper, last


def survivors(directory):
    """Live processes that belong to a run in `directory`, wherever they have moved."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            places = (process.environ().get("PWD", ""), process.cwd())
            if any(place.startswith(f"{directory}/") for place in places):
                found.append(process.cmdline())
    return found


def mount_points():
    return {mount.mountpoint for mount in psutil.disk_partitions(all=True)}


@contextmanager
def running(workflow, directory, *options, **popen):
    """`wfxform run` in the background."""
    command = [sys.executable, "-m", "wfxform", "run", workflow, "--dir", directory, *options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **popen) as process:
        try:
            yield process
        finally:
            process.kill()
