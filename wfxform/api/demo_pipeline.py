"""Take an example pipeline through every step under real Nextflow, and compare."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from inspect import signature
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wfxform.api.demo import EXAMPLES, DemoResult, compare_outputs
from wfxform.engines.nextflow.launch_directory import read_launch_directory
from wfxform.engines.nextflow.profile import profile_run
from wfxform.engines.nextflow.syntax import find_nextflow
from wfxform.engines.nextflow.transform import transform_pipeline
from wfxform.model.errors import BadInput, TaskFailed
from wfxform.model.plan import Kept, Split, SplitPlan
from wfxform.model.trace import EarlyRun, Trace
from wfxform_workflows import nextflow
from wfxform_wrapper.engines.nextflow.coordinator import OUTCOMES

_LIMIT_S = 3600


class _Outcome(msgspec.Struct):
    task: str
    adopted: bool
    reason: str


class _Outcomes(msgspec.Struct):
    gathers: list[_Outcome]


def demo_nextflow(
    root: Path,
    name: str,
    *,
    slots: int,
    gate: str | None,
    size: int | None,
    pixels: int | None,
    sky: Path | None,
    announce: Callable[[str], None],
) -> DemoResult:
    """The original run comes first, since it is what gets profiled and learned from."""
    find_nextflow()
    if gate not in (None, "auto", "ptrace"):
        raise BadInput("under Nextflow the only gate is ptrace.")
    root = root.absolute()
    given = {EXAMPLES[name].size: size, "pixels": pixels, "sky": sky}
    options = {key: value for key, value in given.items() if value is not None}
    if foreign := sorted(options.keys() - signature(EXAMPLES[name].generate).parameters.keys()):
        raise BadInput(f"the {name} example takes no --{foreign[0]}. The montage example does.")
    if root.exists() and any(root.iterdir()):
        raise BadInput("is not empty. Pass a new or empty --dir.", root)
    main = nextflow.generate(root / "pipeline", name, **options)
    parameters = animation_parameters(size, pixels) if name == "animation" else []
    announce(f"Running the {name} pipeline under Nextflow")
    run_pipeline(main, root / "original", slots, parameters)
    announce("Profiling its reducers")
    profiles, _ = profile_run(root / "original", root / "profiles")
    announce("Writing the overlay")
    overlay = transform_pipeline(
        main,
        root / "overlay",
        profiles=profiles,
        split=["CONCATENATE"] if name == "alignment" else [],
        earlier_run=root / "original",
    )
    announce("Running it with the overlay")
    run_pipeline(main, root / "transformed", slots, [*parameters, "-c", str(overlay.config)])
    plan = SplitPlan(
        tuple(
            Split(d.task, "", (), (), (), (), reason=d.reason)
            for d in overlay.decisions
            if d.is_split
        ),
        kept=tuple(Kept(d.task, d.reason) for d in overlay.decisions if not d.is_split),
    )
    transformed = replace(_trace(root / "transformed"), early_runs=early_runs(root / "overlay"))
    outputs = compare_outputs(root / "original", root / "transformed")
    return DemoResult(profiles, plan, _trace(root / "original"), transformed, outputs)


def animation_parameters(frames: int | None, pixels: int | None) -> list[str]:
    given = {"python": sys.executable, "frames": frames, "pixels": pixels}
    return [f"--{name}={value}" for name, value in given.items() if value is not None]


def run_pipeline(main: Path, launch: Path, slots: int, arguments: Sequence[str]) -> float:
    """Returns the seconds that the whole command took."""
    launch.mkdir(parents=True)
    (launch / "nextflow.config").write_text(
        f"executor.cpus = {slots}\nexecutor.queueSize = {slots}\n"
    )
    began = time.monotonic()
    try:
        done = subprocess.run(
            [find_nextflow(), "-q", "run", str(main), *arguments],
            cwd=launch,
            env=os.environ | {"NXF_OFFLINE": "true"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LIMIT_S,
        )
    except subprocess.TimeoutExpired:
        raise TaskFailed(f"Nextflow did not end within {_LIMIT_S} s.") from None
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()[:2000]
        raise TaskFailed(f"Nextflow ended with status {done.returncode}:\n{said}")
    return time.monotonic() - began


def early_runs(overlay: Path) -> tuple[EarlyRun, ...]:
    """How the reducers fared in the last run with this overlay."""
    if not (overlay / OUTCOMES).exists():
        return ()
    outcomes = msgspec.json.decode((overlay / OUTCOMES).read_bytes(), type=_Outcomes).gathers
    return tuple(
        EarlyRun(o.task, o.adopted, "ptrace" if o.adopted else None, o.reason) for o in outcomes
    )


def _trace(launch: Path) -> Trace:
    trace = read_launch_directory(launch).trace
    assert trace
    return trace
