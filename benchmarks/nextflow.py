"""The overlay under real Nextflow, against the local executor on the same work, on two cores.

    python benchmarks/nextflow.py gain [--example montage | --pace SECONDS]
    python benchmarks/nextflow.py cost [--pace SECONDS]

`gain` compares the seconds that each engine saves. `cost` forces a split that cannot gain: the
reducer waits for its last input before it does anything. Nextflow's times are of the whole command.

--pace is for a machine whose speed wanders by more than the effect. Stand-ins for the animation's
tools then spend that long on each frame: in CPU time for `gain`, so that they compete for the
cores, and asleep for `cost`, whose runs can then overlap.
"""

import argparse
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from paired import Spread, alternate, gain, ratio, show
from scratch import scratch

from wfxform.api.demo import compare_outputs
from wfxform.api.demo_pipeline import animation_parameters
from wfxform.api.run import run
from wfxform.api.transform import transform, transform_pipeline
from wfxform.engines.nextflow.launch import run_pipeline
from wfxform.engines.nextflow.launch_directory import read_launch_directory
from wfxform_workflows.nextflow import generate

SLOTS = 2
REDUCERS = {"animation": ["encode"], "montage": ["mAdd"]}
BLOCKED_GATHER = "animation.gif \\$(ls -L ${frames})"
# Longer than Nextflow takes to start, which is all that a sleeping run needs a core for.
STAGGER_S = 6
STAND_IN = """\
import sys, time
def spend(seconds=float(open({pace!r}).read())):
    due = time.process_time() + seconds
    while {spins} and time.process_time() < due:
        sum(range(10_000))
    time.sleep(0 if {spins} else seconds)
is_render = sys.argv[0].endswith("render.py")
with open(sys.argv[-1 if is_render else 1], "w") as output:
    for word in sys.argv[1:2] if is_render else sys.argv[2:]:
        output.write(word if is_render else open(word).read())
        spend()
"""


def under_nextflow(main: Path, root: Path, arguments: list[str]) -> tuple[float, float]:
    """The seconds of the whole command, and from the first task's start to the last one's end."""
    launch = root / os.urandom(4).hex()
    whole_s = run_pipeline(main, launch, SLOTS, arguments)
    makespan_s = read_launch_directory(launch).makespan_s
    if "-c" in arguments and not any(map(Path.is_symlink, launch.glob("work/wf/*"))):
        sys.exit(f"nothing was adopted: {(root / 'overlay' / 'outcomes.json').read_text()}")
    print(f"  {'overlay' if '-c' in arguments else 'plain'}: {whole_s:.2f} s", flush=True)
    check_and_remove(root, launch)
    return whole_s, makespan_s


def locally(workflow: Path, root: Path) -> tuple[float, float]:
    makespan_s = run(workflow, root / "run", slots=SLOTS).makespan_s
    print(f"  local, {workflow.name}: {makespan_s:.2f} s", flush=True)
    check_and_remove(root, root / "run")
    return makespan_s, makespan_s


def check_and_remove(root: Path, directory: Path) -> None:
    outputs = compare_outputs(root / "first", directory)
    if not outputs or not all(same for name, same in outputs.items() if name != "SHA256SUMS"):
        sys.exit(f"the outputs differ: {outputs}")
    shutil.rmtree(directory)
    os.sync()


def overlapped(sides: dict, rounds: int) -> dict:
    with ThreadPoolExecutor(len(sides) * rounds) as pool:

        def begin(side):
            future = pool.submit(side)
            time.sleep(STAGGER_S)
            return future

        begun = alternate({name: partial(begin, side) for name, side in sides.items()}, rounds)
    return {name: [future.result() for future in futures] for name, futures in begun.items()}


def measure(root: Path, options: argparse.Namespace) -> None:
    is_animation, is_cost = options.example == "animation", options.what == "cost"
    sizes = {"frames" if is_animation else "grid": options.size, "pixels": options.pixels}
    main = generate(root / "pipeline", options.example, **sizes)
    parameters = animation_parameters(options.size, options.pixels) if is_animation else []
    if is_cost:
        main.write_text(main.read_text().replace("animation.gif ${frames}", BLOCKED_GATHER))
    pace = root / "pace"
    for tool in ("render.py", "encode.py") if options.pace else ():
        stand_in = STAND_IN.format(pace=str(pace), spins=not is_cost)
        (main.parent / "input" / tool).write_text(stand_in)
    pace.write_text("0")  # The run that gives the forecast need not take long.
    run_pipeline(main, root / "first", SLOTS, parameters)
    pace.write_text(str(options.pace))
    overlay = transform_pipeline(main, root / "overlay", earlier_run=root / "first")
    sides = {
        "plain": partial(under_nextflow, main, root, parameters),
        "overlay": partial(under_nextflow, main, root, [*parameters, "-c", str(overlay.config)]),
    }
    if not is_cost:
        workflow = root / "pipeline" / "workflow.yml"
        split = transform(workflow, root / "early.yml", split=REDUCERS[options.example])
        sides |= {"local": partial(locally, workflow, root)}
        sides |= {"local split": partial(locally, split.path, root)}
    os.sync()
    samples = (overlapped if is_cost and options.pace else alternate)(sides, options.rounds)
    whole = {side: [seconds for seconds, _ in taken] for side, taken in samples.items()}
    tasks = {side: [seconds for _, seconds in taken] for side, taken in samples.items()}
    for side, seconds in whole.items():
        show(f"{side}, s", Spread.of(seconds))

    def saved(plain: str, early: str) -> list[float]:
        return [before - after for before, after in zip(whole[plain], whole[early], strict=True)]

    if is_cost:
        show("seconds added", Spread.of(saved("overlay", "plain")))
        show("overlay / plain", ratio(whole["overlay"], whole["plain"]), ".3f", at_most=1.02)
        return
    show("gain of the local executor", gain(whole["local split"], whole["local"]), ".1%")
    show("gain under Nextflow, tasks only", gain(tasks["overlay"], tasks["plain"]), ".1%")
    show("gain under Nextflow, whole command", gain(whole["overlay"], whole["plain"]), ".1%")
    share = ratio(saved("plain", "overlay"), saved("local", "local split"))
    show("seconds saved, Nextflow / local", share, at_least=0.8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["gain", "cost"])
    parser.add_argument("--example", choices=list(REDUCERS), default="animation")
    parser.add_argument("--size", type=int, default=24, help="frames, or tiles along a side")
    parser.add_argument("--pixels", type=int, default=400)
    parser.add_argument("--pace", type=float, default=0, metavar="SECONDS")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if (options.what == "cost" or options.pace) and options.example != "animation":
        parser.error("cost and --pace are for the animation")
    with scratch(SLOTS) as root:
        measure(root, options)


if __name__ == "__main__":
    main()
