"""Every stored format states its version, and a newer one is refused in the same words."""

from os import PathLike

from msgspec import Struct

from wfxform.model.errors import BadInput


class Versioned(Struct):
    """A newer file may differ in any other field, so this one is read alone, first."""

    version: int


def check_version(found: int, known: int, what: str, path: PathLike[str]) -> None:
    if not 1 <= found <= known:
        problem = f"is a version {found} {what}, and this wfxform reads up to version {known}."
        raise BadInput(f"{problem} Upgrade wfxform.", path)
