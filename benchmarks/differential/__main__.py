"""Run random reducers early and plainly, and compare all that they leave behind.

    python -m benchmarks.differential [--count 2000] [--first SEED] [--gate GATE]
    python -m benchmarks.differential --each time_limits/     # each such fragment alone
    python -m benchmarks.differential --first 17 --count 1 --show

The targets are no difference, and that 90% of the private programs are adopted: those that use
no network, foreign signal or shared lock, and write only in their working and temporary
directories. With `--gate streams` every late input is a growing one, and some are served wrong
bytes on purpose, so only the first target holds.
"""

import argparse
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.differential.programs import compose, each_alone
from benchmarks.differential.suite import ADOPTED_TARGET, adopted_share, discards, judge_all
from benchmarks.differential.trial import COMMANDS


def parse():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--first", type=int, default=1000, help="the first seed")
    parser.add_argument("--each", metavar="REGEX", help="run the fragments so named, one by one")
    parser.add_argument(
        "--gate", choices=["ptrace", "fuse", "streams"], help="default: the first two by turns"
    )
    parser.add_argument("--checkout", type=Path, help="test the wrapper/ of this directory")
    parser.add_argument("--dir", type=Path, help="work below this directory, not in $TMPDIR")
    parser.add_argument("--parallel", type=int, default=10)
    parser.add_argument("--show", action="store_true", help="print each script and its fate")
    options = parser.parse_args()
    if missing := [command for command in COMMANDS if not shutil.which(command)]:
        parser.error(f"not installed: {', '.join(missing)}. Run scripts/install-tools.")
    if options.checkout and not (options.checkout / "wrapper/wfxform_wrapper").is_dir():
        parser.error(f"{options.checkout} has no wrapper/wfxform_wrapper")
    return options


def main():
    options, began = parse(), time.monotonic()
    gates = [options.gate] if options.gate else ["ptrace", "fuse"]
    if options.each is None:
        seeds = range(options.first, options.first + options.count)
        cases = [(compose(seed), gates[seed % len(gates)]) for seed in seeds]
    else:
        chosen = (program for program in each_alone() if re.search(options.each, program.label))
        cases = [(program, gate) for program in chosen for gate in gates]
    by_gate = {gate: [] for gate in gates}
    with tempfile.TemporaryDirectory(dir=options.dir) as root:
        verdicts = judge_all(cases, Path(root).resolve(), options.checkout, options.parallel)
        for (program, gate), verdict in zip(cases, verdicts, strict=True):
            by_gate[gate].append(verdict)
            if options.show:
                print(*(f"# producer of {i.name}\n{i.producer}" for i in program.inputs), sep="")
                print(program.script)
            if options.show or (options.each is not None and not verdict.adopted):
                fate = "adopted" if verdict.adopted else f"discarded: {verdict.reason}"
                print(f"{program.label}, {gate}: {fate}")
            for fault in verdict.faults:
                print(f"{program.label}, {gate}: {fault}", flush=True)
    met = [report(gate, verdicts) for gate, verdicts in by_gate.items() if verdicts]
    print(f"{len(cases)} programs in {time.monotonic() - began:.0f} s")
    sys.exit(not (met and all(met)))


def report(gate, verdicts):
    faulty, share = sum(bool(each.faults) for each in verdicts), adopted_share(verdicts)
    print(
        f"{gate}: {len(verdicts)} programs, {sum(each.holds for each in verdicts)} holds, "
        f"{faulty} with a fault (target 0); {share:.1%} of the "
        f"{sum(each.program.is_private for each in verdicts)} private ones adopted "
        f"(target {ADOPTED_TARGET:.0%})"
    )
    for reason, count in discards(verdicts):
        print(f"{count:6}  {reason}")
    return not faulty and (share >= ADOPTED_TARGET or gate == "streams")


if __name__ == "__main__":
    main()
