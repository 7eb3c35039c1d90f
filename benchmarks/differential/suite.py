"""Judge many programs side by side, and count what was adopted."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.differential.trial import build_tools, judge
from wfxform_wrapper.cli import command_prefix

ADOPTED_TARGET = 0.9


def judge_all(cases, root, checkout=None, parallel=10):
    """A verdict for each pair of a program and a gate. Holds are idle, so many run at once."""
    wrapper = command_prefix()
    if checkout:
        wrapper[-1] = str(checkout.resolve() / "wrapper/wfxform_wrapper/__main__.py")
    (root / "tools").mkdir()
    tools = build_tools(root / "tools")

    def one(number, case):
        program, gate = case
        return judge(program, root / f"{root.name}-{number}", tools, wrapper, gate)

    with ThreadPoolExecutor(parallel) as pool:
        yield from pool.map(one, range(len(cases)), cases)


def adopted_share(verdicts):
    private = [verdict.adopted for verdict in verdicts if verdict.program.is_private]
    return sum(private) / len(private) if private else 1


def discards(verdicts):
    """Why private programs were not adopted, without the names of their files."""
    lost = (each.reason for each in verdicts if each.program.is_private and not each.adopted)
    return Counter(re.sub(r'"[^"]*"|\S*/\S+', "FILE", reason) for reason in lost).most_common()
