"""The example workflows as Nextflow pipelines, on the inputs that their generators make."""

import shutil
from collections.abc import Callable
from pathlib import Path

from wfxform.formats.outputs import superseding
from wfxform.model.errors import BadInput
from wfxform_workflows import alignment, animation, montage, stream

GENERATORS: dict[str, Callable[..., Path]] = {
    "animation": animation.generate,
    "montage": montage.generate,
    "alignment": alignment.generate,
    "stream": stream.generate,
}


def generate(directory: Path, name: str, **options: object) -> Path:
    """Write main.nf and its files beside the Pegasus workflow of the same work."""
    if name not in GENERATORS:
        raise BadInput(f"there is no example {name!r}. Use one of {', '.join(GENERATORS)}.")
    GENERATORS[name](directory, **options)
    template = Path(__file__).parent / name
    for source in filter(Path.is_file, template.rglob("*")):
        target = directory / source.relative_to(template)
        with superseding(target) as draft:
            draft.write(source.read_bytes())
        shutil.copymode(source, target)
    return directory.absolute() / "main.nf"
