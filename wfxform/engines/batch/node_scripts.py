"""Run one script on every node of a cluster, through its engine.

A job that is tied to one node can wait for ever, so there is a time limit, after which
the jobs are taken out of the queue and their nodes are reported as missing.
"""

import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from wfxform.engines.batch.scheduler import Busy, Refused, patiently
from wfxform.engines.batch.system import system_of
from wfxform.model.errors import BadInput
from wfxform_wrapper.templates import fill

_PATIENCE_S = 60.0


def run_on_nodes(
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
    script = fill(__name__, "node_job.sh", command=command)
    (folder / "job").write_text(script, errors="surrogateescape")
    name, deadline = f"wfxform-benchmark-{secrets.token_hex(5)}", time.monotonic() + timeout_s
    missing: dict[str, str] = {}
    system = system_of(engine)
    submit = system.submit_to_node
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
        with suppress(Refused, Busy):  # None is left.
            system.cancel_named(name, folder)
    missing |= dict.fromkeys(waiting, f"its job had not ended after {timeout_s:g} s")
    printed = {}
    for node in (node for node in nodes if node not in missing):
        if (folder / f"{node}.out").exists():
            printed[node] = (folder / f"{node}.out").read_text(errors="replace")
        else:
            said = (folder / f"{node}.err").read_text(errors="replace").strip()
            missing[node] = f"its job failed: {said.rpartition(chr(10))[2][:200]}"
    return printed, missing
