"""`wfxform nextflow` beside `nextflow`, on pipelines that others wrote, in Apptainer, on two cores.

    python benchmarks/public_pipelines --images DIR [--taxprofiler CHECKOUT] [--sarek CHECKOUT]
                                        [--rnaseq-nf CHECKOUT] [--animation] [--rounds 3]

Checkouts are only read: taxprofiler 1.2.4, sarek 3.5.1 and rnaseq-nf v2.4. Taxprofiler needs its
plugin, nf-schema 2.4.2, where Nextflow finds it offline. `build-images` makes the images.

Every run has a new launch directory, so wfxform has never seen its samples, nor the pipeline.
Times are of the whole command. Afterwards each adopted task is run again plainly, on the very
inputs that it had. The status is 1 if that, or a published file, differs because of wfxform.
"""

import argparse
import gzip
import hashlib
import os
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))

from paired import Spread, alternate, gain, show
from pipelines import HERE, PUBLIC, animation
from scratch import scratch

from wfxform.checks.options import VerifyOptions
from wfxform.checks.pipeline_check import check_adopted
from wfxform.checks.verdicts import Result, judge, worst
from wfxform.engines.nextflow.adoptions import RUNS
from wfxform.engines.nextflow.outcomes import read_outcomes

COMMANDS = {"plain": ["nextflow"], "wfxform": [sys.executable, "-m", "wfxform", "nextflow"]}
WORDS = {
    "identical": "identical",
    "unsteady": "differ also between plain runs",
    "ours": "DIFFER ONLY UNDER WFXFORM",
}
LIMIT_S = 600
LISTED = 4


def run(side: str, root: Path, arguments: list[str]) -> tuple[float, Path]:
    launch = root / f"{side}-{os.urandom(4).hex()}"
    launch.mkdir()
    words = [*COMMANDS[side], "run", *arguments, "--outdir=output", "-c", HERE / "site.config"]
    os.sync()
    began = time.perf_counter()
    done = subprocess.run(
        words, cwd=launch, stdin=subprocess.DEVNULL, capture_output=True, timeout=LIMIT_S
    )
    seconds = time.perf_counter() - began
    if done.returncode:
        sys.exit(
            f"{side} ended with status {done.returncode}:\n{(done.stdout + done.stderr).decode()}"
        )
    print(f"  {side}: {seconds:.2f} s", file=sys.stderr, flush=True)
    return seconds, launch


def published(launch: Path, digest: Callable[[bytes], str]) -> Result:
    """Without nf-core's reports on the run itself, which have its date in their names."""
    output = launch / "output"
    paths = (p for p in output.rglob("*") if p.is_file() and "pipeline_info" not in p.parts)
    return {str(path.relative_to(output)): digest(path.read_bytes()) for path in sorted(paths)}


def of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def of_lines(content: bytes) -> str:
    text = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    return of_bytes(b"\n".join(sorted(text.splitlines())))


def show_files(plain: list[Path], early: list[Path]) -> bool:
    """A pipeline may join its parts in the order in which they end, or of their directories."""
    exactly, in_any_order = (
        judge([published(p, digest) for p in plain], {p.name: published(p, digest) for p in early})
        for digest in (of_bytes, of_lines)
    )
    alike: dict[str, list[str]] = {}
    for exact, loose in zip(exactly, in_any_order, strict=True):
        is_reordered = exact.verdict != loose.verdict == "identical"
        words = "the same lines in another order" if is_reordered else WORDS[exact.verdict]
        alike.setdefault(words, []).append(Path(exact.name).name)
    for words, names in sorted(alike.items()):
        some = ", ".join(names[:LISTED]) + ", ..." * (len(names) > LISTED)
        print(f"published files, {words}: {len(names)} of {len(exactly)} ({some})")
    return bool(alike) and WORDS["ours"] not in alike


def show_reducers(early: list[Path]) -> bool:
    fates, is_sound = Counter[tuple[str, str]](), True
    for record in (path for launch in early for path in (launch / RUNS).glob("*.json")):
        for outcome in read_outcomes(record):
            fate = f"not adopted: {outcome.reason}"
            if outcome.adopted:
                outputs = check_adopted(outcome, None, VerifyOptions()).outputs
                verdict = worst(output.verdict for output in outputs)
                fate = f"adopted; beside a plain rerun, its files: {WORDS[verdict]}"
                is_sound &= verdict != "ours"
            fates[outcome.task.partition(" (")[0].rpartition(":")[2], fate] += 1
    for (process, fate), count in sorted(fates.items()):
        print(f"{process}, {count} in {len(early)} runs: {fate}")
    return is_sound


def show_times(plain: list[float], early: list[float], least_gain: float | None) -> None:
    show("plain, s", Spread.of(plain))
    show("wfxform, s", Spread.of(early))
    added = Spread.of(ours - theirs for ours, theirs in zip(early, plain, strict=True))
    show("seconds added", added, at_most=max(1.0, 0.02 * Spread.of(plain).median))
    show("gain", gain(early, plain), ".1%", at_least=least_gain)


def measure(name: str, make, root: Path, options: argparse.Namespace) -> bool:
    print(f"\n{name}", flush=True)
    (data := root / name / "data").mkdir(parents=True)
    arguments = make(data, random.Random(f"{options.seed} {name}"))
    sides = {side: partial(run, side, root / name, arguments) for side in COMMANDS}
    samples = alternate(sides, options.rounds)
    seconds, launches = ([[each[at] for each in samples[side]] for side in sides] for at in (0, 1))
    show_times(*seconds, least_gain=0.15 if name == "animation" else None)
    return show_files(*launches) & show_reducers(launches[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--images", type=Path, required=True, metavar="DIR")
    for name in PUBLIC:
        parser.add_argument(f"--{name}", dest=name, type=Path, metavar="CHECKOUT")
    parser.add_argument("--animation", action="store_true", help="our own example")
    parser.add_argument("--rounds", type=int, default=3, help="pairs of runs, 2 or more")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    checkouts = {name: path for name in PUBLIC if (path := getattr(options, name))}
    if missing := next((p for p in (options.images, *checkouts.values()) if not p.exists()), None):
        parser.error(f"{missing} is missing")
    chosen = {name: partial(PUBLIC[name], path.resolve()) for name, path in checkouts.items()}
    chosen |= {"animation": animation} if options.animation else {}
    if not chosen or options.rounds < 2:
        parser.error("give a pipeline, and two rounds to tell which files vary by themselves")
    os.environ |= {"BENCHMARK_IMAGES": str(options.images.resolve()), "NXF_OFFLINE": "true"}
    os.environ.setdefault("NXF_PLUGINS_MODE", "prod")  # A launcher without NXF_HOME chooses dev.
    with scratch(cores=2) as root:
        warm_up(root)
        sound = [measure(name, make, root, options) for name, make in chosen.items()]
    sys.exit(0 if all(sound) else 1)


def warm_up(root: Path) -> None:
    """Nextflow compiles wfxform's plugin once for each installation."""
    (root / "main.nf").write_text("workflow {}\n")
    run("wfxform", root, [str(root / "main.nf")])


if __name__ == "__main__":
    main()
