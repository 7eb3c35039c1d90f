"""Try a gate on a tiny early run, and say what would make it work."""

import re
import sys
from pathlib import Path

from wfxform.checks import node as nodes
from wfxform.checks.arrival_orders import read_order
from wfxform.checks.findings import Finding
from wfxform.checks.isolated_task import IsolatedTask
from wfxform.checks.node import NodeFacts
from wfxform.checks.trial import START_LOG, run_early
from wfxform.checks.trial_directory import TrialDirectory
from wfxform.checks.verdicts import EarlyOutcome

_LIMIT_S = 20.0
_INPUTS = {"first": "one\n", "second": "two\n"}
_CONCATENATE = "open('both', 'w').write(open('first').read() + open('second').read())"


def try_gates(folder: Path, node: NodeFacts) -> tuple[list[Finding], str | None]:
    """A finding for each gate and for `auto`, and the gate that `auto` took."""
    for name, text in _INPUTS.items():
        (folder / name).write_text(text)
    explanations = {
        "ptrace": (nodes.describe_ptrace(node), nodes.ptrace_remedies(node)),
        "fuse": (nodes.describe_fuse(node), nodes.fuse_remedies(node)),
    }
    findings = []
    for gate, (facts, remedies) in explanations.items():
        run = _try(folder, gate)
        if run.adopted and run.gate == gate:
            findings.append(Finding("gate", gate, True, facts))
        else:
            first = ["Mend the ptrace gate first: this one needs all that it does."]
            fix = " ".join([*(first if findings and not findings[0].ok else ()), *remedies])
            if not fix and "overlay" in run.reason:
                fix = "Some filesystems, NFS among them, take no overlay. Keep to the default gate."
            findings.append(Finding("gate", gate, False, f"{run.reason} ({facts})", fix))
    run = _try(folder, "auto")
    taken = run.gate if run.adopted else None
    if not taken:
        detail = f"makes no early run, so tasks gain no time: {run.reason}"
        fix = "Results stay right. To gain time, mend what failed here, or use another node."
        return [*findings, Finding("gate", "auto", False, detail, fix)], None
    return [*findings, Finding("gate", "auto", True, f"takes the {taken} gate")], taken


def _try(folder: Path, gate: str) -> EarlyOutcome:
    subject = IsolatedTask(
        id="doctor",
        name="doctor",
        command=(sys.executable, "-I", "-S", "-c", _CONCATENATE),
        source=folder,
        late=tuple(_INPUTS),
        outputs=("both",),
    )
    order = read_order(subject.late)
    stage = TrialDirectory(subject, folder / gate, order)
    status, run = run_early(stage, order, gate, _LIMIT_S)
    both = stage.work / "both"
    if status != 0 or not both.is_file() or both.read_text() != "".join(_INPUTS.values()):
        return EarlyOutcome(gate, False, run.gate, "the trial did not give the right output")
    log = (stage.root / START_LOG).read_text(errors="replace")
    refusal = re.search(rf"no {gate} gate: (.*?)(; trying |$)", log, re.MULTILINE)
    return EarlyOutcome(gate, run.adopted, run.gate, refusal[1] if refusal else run.reason)
