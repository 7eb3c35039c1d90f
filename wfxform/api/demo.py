"""Take an example workflow through every step: profile, transform, run both, compare."""

import filecmp
import os
from collections.abc import Callable, Mapping
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from wfxform.api.profile import profile
from wfxform.api.run import run
from wfxform.api.transform import transform
from wfxform.model.errors import BadInput
from wfxform.model.plan import SplitPlan
from wfxform.model.profile import Profile
from wfxform.model.trace import Trace
from wfxform_workflows import alignment, animation, montage, stream


class Example(NamedTuple):
    generate: Callable[..., Path]
    size: str
    """The generator's parameter that sets the number of tasks, or the size of their input."""
    forced: tuple[str, ...] = ()
    streamed: tuple[str, ...] = ()


EXAMPLES = {
    "animation": Example(animation.generate, "frames"),
    "montage": Example(montage.generate, "grid"),
    # On shards this small the reducer is over too soon to pay for a split.
    "alignment": Example(alignment.generate, "shards", forced=("samtools-cat",)),
    "stream": Example(stream.generate, "copies", streamed=("samtools-view",)),
}

# Between single runs of the Montage example, the gain ranges from -10% to 15%.
NOISE_SHARE = 0.15


class DemoResult(Struct, frozen=True):
    profiles: list[Profile]
    plan: SplitPlan
    original: Trace
    transformed: Trace
    outputs: Mapping[str, bool]
    """Each file that either run staged out, and whether both wrote the same bytes."""

    @property
    def failed(self) -> list[str]:
        return sorted({*self.original.failed, *self.transformed.failed})

    @property
    def identical(self) -> bool:
        return bool(self.outputs) and all(self.outputs.values()) and not self.failed

    @property
    def saved_share(self) -> float:
        """Of the original's time. Negative if the transformed workflow took longer."""
        original_s = self.original.makespan_s
        return (original_s - self.transformed.makespan_s) / original_s if original_s else 0.0

    @property
    def too_close_to_tell(self) -> bool:
        """Whether noise alone could account for the difference between the two times."""
        return abs(self.saved_share) <= NOISE_SHARE

    @property
    def gate(self) -> str | None:
        """The gate that the early runs really used."""
        return ", ".join(sorted({r.gate for r in self.transformed.early_runs if r.gate})) or None


def demo(
    directory: str | os.PathLike[str],
    name: str = "animation",
    *,
    slots: int = 2,
    gate: str | None = None,
    size: int | None = None,
    pixels: int | None = None,
    sky: str | os.PathLike[str] | None = None,
    announce: Callable[[str], None] = lambda step: None,
) -> DemoResult:
    """Work in `directory`, which must be new or empty. `announce` hears of each step."""
    root = Path(directory)
    options = generator_options(root, name, size, pixels, sky)
    example = EXAMPLES[name]
    workflow = example.generate(root, **options)
    announce(f"Profiling the {name} workflow")
    profiles = profile(workflow, root / "profiles", slots=slots)
    changed = transform(
        workflow,
        root / "transformed.yml",
        profiles=profiles,
        split=example.forced,
        stream=example.streamed,
        slots=slots,
    )
    announce("Running the original")
    original = run(workflow, root / "original", slots=slots)
    announce("Running the transformed workflow")
    transformed = run(changed.path, root / "transformed", slots=slots, gate=gate)
    outputs = compare_outputs(root / "original", root / "transformed")
    return DemoResult(profiles, changed.plan, original, transformed, outputs)


def generator_options(
    root: Path, name: str, size: int | None, pixels: int | None, sky: str | os.PathLike[str] | None
) -> dict[str, Any]:
    """Refuses what the example does not take, and a directory that is in use."""
    if not (example := EXAMPLES.get(name)):
        raise BadInput(f"there is no example {name!r}. Use one of {', '.join(EXAMPLES)}.")
    given = {example.size: size, "pixels": pixels, "sky": None if sky is None else Path(sky)}
    options = {key: value for key, value in given.items() if value is not None}
    if foreign := sorted(options.keys() - signature(example.generate).parameters.keys()):
        raise BadInput(f"the {name} example takes no --{foreign[0]}. The montage example does.")
    if root.exists() and any(root.iterdir()):
        # A run would resume what is there, and its time would mean nothing.
        raise BadInput("is not empty. Pass a new or empty --dir.", root)
    return options


def compare_outputs(one_run: Path, other_run: Path) -> dict[str, bool]:
    """For each file that either run staged out: whether the other has the same bytes."""
    folders = one_run / "output", other_run / "output"
    names = {
        str(path.relative_to(folder))
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file()
    }
    filecmp.clear_cache()
    same, _, _ = filecmp.cmpfiles(*folders, names, shallow=False)
    return {name: name in same for name in sorted(names)}
