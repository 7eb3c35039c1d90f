"""Put back what a released wfxform wrote, as if it had been written here."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support import ROOT

WRITTEN = Path(__file__).parent / "written"
_SUBMISSION = ".wfxform-run/submission"
# A task is reused only with the same PATH, so the controller's is relative: to the scenario's
# folder, and to a submission's.
ENVIRONMENT = {
    "PATH": "bin:../../../../bin:/usr/bin:/bin",
    "LC_CTYPE": "C.UTF-8",
    "SLURM_CONF": os.devnull,
}
# A controller that accepts every job, and whose queue is the file `queue` beside it.
_CONTROLLER = {
    "sbatch": """
        id=$((100 + $(wc -l <"$queue")))
        for word; do
            case $word in --job-name=*) echo "${word#*=}|$id|PENDING|None" >>"$queue" ;; esac
        done
        echo $id""",
    "condor_submit": r"""[ "$1" = -dry-run ] || printf 'dag\t\t2\t\n' >"$queue" """,
    **dict.fromkeys(("squeue", "condor_q"), 'cat "$queue"'),
    **dict.fromkeys(("scancel", "condor_submit_dag", "condor_rm"), ":"),
}


def places(root, installation=ROOT):
    """By the blank that stands for it, each path that differs between machines."""
    return {
        "<root>": str(root),
        "<installation>": str(installation),
        "<python>": sys.executable,
        "<scripts>": sysconfig.get_path("scripts"),
        "<packages>": sysconfig.get_path("purelib"),
    }


def write_controller(folder):
    folder.mkdir()
    (folder / "queue").touch()
    for name, script in _CONTROLLER.items():
        (folder / name).write_text(f"#!/bin/sh\nqueue=${{0%/*}}/queue\n{script}\n")
        (folder / name).chmod(0o755)


def restore(scenario, root):
    """Returns the stamp that /bin/sh had on the machine that wrote the files."""
    written = json.loads((WRITTEN / f"{scenario}.json").read_text())
    for name, file in written["files"].items():
        path = root / name
        if "link" in file:
            path.symlink_to(file["link"])
        elif (text := file.get("text")) is None:
            path.mkdir(file["mode"])
        else:
            for blank, place in places(root).items():
                text = text.replace(blank, place)
            path.write_text(text)
            path.chmod(file["mode"])
            os.utime(path, ns=(file["mtime_ns"], file["mtime_ns"]))
    return written["shell_stamp"]


def job_of(run, task):
    """The submission's token, the task's number in it, and the id that the controller gave it."""
    submission = json.loads((run / _SUBMISSION / "submission").read_text())
    number = [job["task"] for job in submission["jobs"]].index(task)
    return submission["token"], number, 100 + number


def work_on(run, task):
    """As the engine would."""
    _, number, job_id = job_of(run, task)
    words = ["/bin/sh", run / _SUBMISSION / "engine/job.sh", str(number), str(job_id)]
    subprocess.run(words, env=ENVIRONMENT, check=True, timeout=60)
