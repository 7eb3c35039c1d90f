"""Tell a person what verify and doctor found."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from wfxform.checks.findings import Diagnosis
from wfxform.checks.verdicts import Check, OutputVerdict, Verification
from wfxform.engines.runs.progress import printable

_WORDS = {
    "identical": "identical",
    "unsteady": "differs also between plain runs",
    "ours": "DIFFERS BECAUSE OF WFXFORM",
}
_TOPICS = {
    "gate": "Gates",
    "filesystem": "Filesystem",
    "nodes": "Between two nodes",
    "example": "Example workflows",
}
_MOST_LISTED = 12


def describe_verification(result: Verification) -> str:
    lines = [line for check in result.checks for line in (*_check(check), "")]
    return "\n".join(map(_one_line, (*lines, *_conclusion(result))))


def describe_diagnosis(diagnosis: Diagnosis) -> str:
    lines = []
    for topic, findings in groupby(diagnosis.findings, lambda finding: finding.topic):
        lines.append(_TOPICS[topic])
        for found in findings:
            lines.append(f"  {'ok' if found.ok else 'NO'}  {found.name:10}  {found.detail}")
            lines += [f"{'':18}{found.fix}"] if found.fix else []
    if diagnosis.ok:
        lines += ["", f"Tasks can start early here, behind the {diagnosis.gate} gate."]
    elif diagnosis.gate:
        lines += ["", "Tasks can start early on this node, but the trial between two nodes failed."]
    else:
        lines += ["", "Tasks cannot start early here."]
    return "\n".join(map(_one_line, lines))


def _check(check: Check) -> Iterator[str]:
    heading = check.task or "The whole workflow"
    yield heading if heading.partition(" (")[0] == check.name else f"{heading} ({check.name})"
    outputs = check.outputs
    if len(outputs) > _MOST_LISTED:
        outputs = tuple(output for output in outputs if output.verdict != "identical")
    width = max((len(output.name) for output in outputs), default=0)
    yield from (f"  {output.name:{width}}  {_verdict(output)}" for output in outputs)
    if hidden := len(check.outputs) - len(outputs):
        yield f"  {hidden} {'other ' * bool(outputs)}outputs are identical"
    runs = check.early_runs
    gates = " and ".join(sorted({run.gate for run in runs if run.adopted and run.gate}))
    unit = "orders" if check.task else "early runs"
    yield f"  Adopted in {check.adopted} of {len(runs)} {unit}{f' ({gates} gate)' * bool(gates)}."
    for reason, count in Counter(run.reason for run in runs if not run.adopted).items():
        first = next(run.order for run in runs if not run.adopted and run.reason == reason)
        yield f"  Not adopted in {first}{f' and {count - 1} more' * (count > 1)}: {reason}."


def _verdict(output: OutputVerdict) -> str:
    if output.verdict == "identical" and not output.exists:
        return "identical, in that no run wrote it"
    return _WORDS[output.verdict] + (f" ({'; '.join(output.orders)})" if output.orders else "")


def _conclusion(result: Verification) -> Iterator[str]:
    differing = (c for c in result.checks if any(each.verdict == "ours" for each in c.outputs))
    if promised := [check.name for check in differing if check.as_pipes]:
        yield f"{promised[0]} gives another result when its input is a pipe. Drop its --stream."
    elif result.verdict == "ours":
        yield "An output differs because of wfxform. Leave its task unsplit, or try another --gate."
    elif result.verdict == "unsteady":
        hint = "" if result.by_content else " For tar, gzip, BAM or FITS, try --by-content."
        yield (
            "No difference can be put down to wfxform, but an output that differs between plain "
            f"runs could hide one.{hint}"
        )
    else:
        yield "Every output is identical."
    if all(check.task is None and not check.adopted for check in result.checks):
        yield "No early run was adopted, so this shows only that falling back to plain runs works."
    if never := [check.task for check in result.checks if check.task and not check.adopted]:
        names = ", ".join(never[:_MOST_LISTED])
        yield f"No early run of {names} was adopted: it gains nothing, and ran plainly each time."


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")
