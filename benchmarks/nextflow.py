"""The overlay under real Nextflow, against the local executor on the same work, on two cores.

    python benchmarks/nextflow.py [--example montage | --pace SECONDS]

It compares the seconds that each engine saves. Nextflow's times are of the whole command.

--pace is for a machine whose speed wanders by more than the effect. Stand-ins for the animation's
tools then spend that much CPU time on each frame.
"""

import argparse
import os
import shutil
import sys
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
STAND_IN = """\
import sys, time
def spend(seconds=float(open({pace!r}).read())):
    due = time.process_time() + seconds
    while time.process_time() < due:
        sum(range(10_000))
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


def measure(root: Path, options: argparse.Namespace) -> None:
    is_animation = options.example == "animation"
    sizes = {"frames" if is_animation else "grid": options.size, "pixels": options.pixels}
    main = generate(root / "pipeline", options.example, **sizes)
    parameters = animation_parameters(options.size, options.pixels) if is_animation else []
    pace = root / "pace"
    for tool in ("render.py", "encode.py") if options.pace else ():
        stand_in = STAND_IN.format(pace=str(pace))
        (main.parent / "input" / tool).write_text(stand_in)
    pace.write_text("0")  # The run that gives the forecast need not take long.
    run_pipeline(main, root / "first", SLOTS, parameters)
    pace.write_text(str(options.pace))
    overlay = transform_pipeline(main, root / "overlay", earlier_run=root / "first")
    sides = {
        "plain": partial(under_nextflow, main, root, parameters),
        "overlay": partial(under_nextflow, main, root, [*parameters, "-c", str(overlay.config)]),
    }
    workflow = root / "pipeline" / "workflow.yml"
    split = transform(workflow, root / "early.yml", split=REDUCERS[options.example])
    sides |= {"local": partial(locally, workflow, root)}
    sides |= {"local split": partial(locally, split.path, root)}
    os.sync()
    samples = alternate(sides, options.rounds)
    whole = {side: [seconds for seconds, _ in taken] for side, taken in samples.items()}
    tasks = {side: [seconds for _, seconds in taken] for side, taken in samples.items()}
    for side, seconds in whole.items():
        show(f"{side}, s", Spread.of(seconds))

    def saved(plain: str, early: str) -> list[float]:
        return [before - after for before, after in zip(whole[plain], whole[early], strict=True)]

    show("gain of the local executor", gain(whole["local split"], whole["local"]), ".1%")
    show("gain under Nextflow, tasks only", gain(tasks["overlay"], tasks["plain"]), ".1%")
    show("gain under Nextflow, whole command", gain(whole["overlay"], whole["plain"]), ".1%")
    share = ratio(saved("plain", "overlay"), saved("local", "local split"))
    show("seconds saved, Nextflow / local", share, at_least=0.8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--example", choices=list(REDUCERS), default="animation")
    parser.add_argument("--size", type=int, default=24, help="frames, or tiles along a side")
    parser.add_argument("--pixels", type=int, default=400)
    parser.add_argument("--pace", type=float, default=0, metavar="SECONDS")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.pace and options.example != "animation":
        parser.error("--pace is for the animation")
    with scratch(SLOTS) as root:
        measure(root, options)


if __name__ == "__main__":
    main()
