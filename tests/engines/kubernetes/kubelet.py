"""A stand-in for the nodes' kubelets. It runs each bound pod's command on this machine.

A pod's `work SECONDS` takes that time divided by its node's speed.
"""

import os
import signal
import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime

WORK = """#!/bin/sh
exec sleep "$(awk "BEGIN { print $1 / $NODE_SPEED }")"
"""


def now():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


@contextmanager
def kubelet(plane, speeds):
    """Yields the node of each pod that it has started, by the pod's name."""
    tools = plane.folder / "tools"
    tools.mkdir(exist_ok=True)
    (tools / "work").write_text(WORK)
    (tools / "work").chmod(0o755)
    started, processes, threads = {}, [], []

    def run(name, node, container):
        own = {each["name"]: each.get("value", "") for each in container.get("env", ())}
        own |= {"NODE_SPEED": str(speeds[node]), "PATH": f"{tools}:{os.environ['PATH']}"}
        began = now()
        process = subprocess.Popen(
            [*container.get("command", ()), *container.get("args", ())],
            cwd=container.get("workingDir", plane.folder),
            env=own,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        processes.append(process)
        plane.set_state(name, "Running", {"running": {"startedAt": began}})
        status = process.wait()
        end = {"exitCode": status, "startedAt": began, "finishedAt": now()}
        plane.set_state(name, "Failed" if status else "Succeeded", {"terminated": end})

    def follow(pods):
        for pod in pods:
            name, node = pod["metadata"]["name"], pod["spec"].get("nodeName")
            if node and name not in started and pod["status"]["phase"] == "Pending":
                started[name] = node
                container = pod["spec"]["containers"][0]
                threads.append(threading.Thread(target=run, args=(name, node, container)))
                threads[-1].start()

    try:
        with plane.watching("fieldSelector=status.phase=Pending") as pods:
            follower = threading.Thread(target=follow, args=[pods], daemon=True)
            follower.start()
            yield started
    finally:
        follower.join(30)
        for process in processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        for thread in threads:
            thread.join(30)
