"""Take an example pipeline through every step under real Nextflow, and compare."""

import sys
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from wfxform.api.demo import DemoResult, compare_outputs, generator_options
from wfxform.api.transform import transform_pipeline
from wfxform.engines.nextflow.command_line import find_nextflow
from wfxform.engines.nextflow.launch import early_runs, run_pipeline
from wfxform.engines.nextflow.launch_directory import finished_tasks, read_launch_directory
from wfxform.engines.nextflow.profile import profile_run
from wfxform.model.errors import BadInput
from wfxform.model.plan import Kept, Split, SplitPlan
from wfxform.model.trace import Trace
from wfxform_workflows import nextflow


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
        raise BadInput("under Nextflow the only gate is ptrace. Drop --gate.")
    root = root.absolute()
    options = generator_options(root, name, size, pixels, sky)
    main = nextflow.generate(root / "pipeline", name, **options)
    parameters = animation_parameters(size, pixels) if name == "animation" else []
    announce(f"Running the {name} pipeline under Nextflow")
    run_pipeline(main, root / "original", slots, parameters)
    sources: list[str | Path] = [root / "original"]
    if name == "stream":  # A launch directory stands only for its reducers.
        sources = [task.directory for task in finished_tasks(root / "original")]
    announce("Profiling its tasks" if name == "stream" else "Profiling its reducers")
    profiles = [each for source in sources for each in profile_run(source, root / "profiles")[0]]
    announce("Writing the overlay")
    overlay = transform_pipeline(
        main,
        root / "overlay",
        profiles=profiles,
        split=["CONCATENATE"] if name == "alignment" else [],
        stream=["COMPRESS"] if name == "stream" else [],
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


def _trace(launch: Path) -> Trace:
    trace = read_launch_directory(launch).trace
    assert trace
    return trace
