"""How many reducers `wfxform nextflow` adopts on samples that it has never seen, and on a repeat.

    python benchmarks/new_samples [--rounds 5] [--seed 1]

Each round draws the names of its samples, their number, their lanes and how long each takes. It
runs them in a new launch directory, and then again. The tools sleep, so no idle machine is needed.
"""

import argparse
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))

from scratch import scratch

from wfxform.engines.nextflow.outcomes import OUTCOMES, read_outcomes

PIPELINE = Path(__file__).with_name("main.nf")
TARGET = 0.9


def write_sheet(path: Path, rng: random.Random) -> None:
    names = {f"S{rng.randrange(10**5)}" for _ in range(rng.randint(2, 3))}
    rows = [
        f"{name},L{lane},{rng.uniform(0.5, 5):.2f}\n"
        for name in sorted(names)
        for lane in range(rng.randint(2, 4))
    ]
    path.write_text("".join(["sample,lane,seconds\n", *rows]))


def run(launch: Path) -> list[tuple[str, str]]:
    """Each reducer's process, and why it was not adopted."""
    command = [sys.executable, "-m", "wfxform", "nextflow", "-q", "run", PIPELINE]
    subprocess.run([*command, "--input=samples.csv"], cwd=launch, check=True, timeout=300)
    outcomes = read_outcomes(launch / ".nextflow/wfxform" / OUTCOMES)
    return [(each.task.partition(" (")[0], each.reason) for each in outcomes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, fates = random.Random(options.seed), {"new": Counter(), "repeat": Counter()}
    os.environ["NXF_OFFLINE"] = "true"
    with scratch() as root:
        for number in range(options.rounds):
            (launch := root / str(number)).mkdir()
            (launch / "nextflow.config").write_text("executor.cpus = 4\n")
            write_sheet(launch / "samples.csv", rng)
            for counts in fates.values():
                counts.update(run(launch))
    adopted = {}
    for side, counts in fates.items():
        adopted[side] = sum(count for (_, reason), count in counts.items() if not reason)
        print(f"{side}: {adopted[side]} of {counts.total()} adopted")
        for (process, reason), count in sorted(counts.items()):
            print(f"  {process}, {count}: {reason or 'adopted'}")
    share = adopted["new"] / adopted["repeat"]
    verdict = "met" if share >= TARGET else "MISSED"
    print(f"new / repeat: {share:.0%}, target at least {TARGET:.0%}: {verdict}")


if __name__ == "__main__":
    main()
