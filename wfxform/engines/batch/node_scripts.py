"""Run one script on every node of a cluster, through its engine.

A job that is tied to one node can wait for ever, so the survey has a time limit, after which
its jobs are taken out of the queue and their nodes are reported as missing.
"""

import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from wfxform.engines.batch.job_options import sbatch_options, submit_commands
from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.batch.scheduler import Busy, Refused, call, patiently
from wfxform.model.errors import BadInput

_JOB = BatchJob(task="benchmark", name="benchmark")
_PATIENCE_S = 60.0


def survey(
    engine: str,
    nodes: Sequence[str],
    command: str,
    folder: Path,
    site_options: Sequence[str],
    timeout_s: float,
    on_progress: Callable[[int], None],
) -> tuple[dict[str, str], dict[str, str]]:
    """What `command` printed on each node, and why each other node gave nothing. It runs in
    `folder`, which the nodes must share.
    """
    script = (
        "#!/bin/sh\nexport PATH\n"  # HTCondor gives a job none; the shell has a default.
        f'if {command} >"$1.draft" 2>"$1.err"; then mv "$1.draft" "$1.out"; fi\n: >"$1.ended"\n'
    )
    (folder / "job").write_text(script, errors="surrogateescape")
    name, deadline = f"wfxform-benchmark-{secrets.token_hex(5)}", time.monotonic() + timeout_s
    missing: dict[str, str] = {}
    submit = _sbatch if engine == "slurm" else _condor_submit
    try:
        for node in nodes:
            try:
                patiently(partial(submit, node, name, folder, site_options), _PATIENCE_S)
            except Refused as error:
                missing[node] = f"{engine} refused its job: {error}"
        if len(missing) == len(nodes):
            raise BadInput(f"{missing[nodes[0]].replace('its job', 'every job')}.")
        waiting, pause_s = set(nodes) - missing.keys(), min(0.2 + len(nodes) / 200, 5.0)
        while waiting and time.monotonic() < deadline:
            time.sleep(pause_s)
            if ended := waiting & {path.stem for path in folder.glob("*.ended")}:
                waiting -= ended
                on_progress(len(nodes) - len(waiting))
    finally:
        cancel = ["scancel", "--me", f"--name={name}"]
        if engine != "slurm":
            cancel = ["condor_rm", "-constraint", f'JobBatchName == "{name}"']
        with suppress(Refused, Busy):  # None is left.
            call(cancel, str(folder))
    missing |= dict.fromkeys(waiting, f"its job had not ended after {timeout_s:g} s")
    printed = {}
    for node in (node for node in nodes if node not in missing):
        if (folder / f"{node}.out").exists():
            printed[node] = (folder / f"{node}.out").read_text(errors="replace")
        else:
            said = (folder / f"{node}.err").read_text(errors="replace").strip()
            missing[node] = f"its job failed: {said.rpartition(chr(10))[2][:200]}"
    return printed, missing


def _sbatch(node: str, name: str, folder: Path, site_options: Sequence[str]) -> None:
    own = [f"--nodelist={node}", f"--job-name={name}", "--output=/dev/null", "job", node]
    call(["sbatch", *sbatch_options(_JOB, site_options), *own], str(folder))


def _condor_submit(node: str, name: str, folder: Path, site_options: Sequence[str]) -> None:
    commands = submit_commands(_JOB, [*site_options, f'requirements=TARGET.Machine == "{node}"'])
    commands |= {
        "executable": "/bin/sh",
        "arguments": f"job {node}",
        "batch_name": name,
        "should_transfer_files": "NO",
        "transfer_executable": "false",
    }
    text = "".join(f"{key} = {value}\n" for key, value in commands.items())
    call(["condor_submit", "-"], str(folder), f"{text}queue\n")
