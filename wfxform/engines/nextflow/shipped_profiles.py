"""What the catalogue's profiles are worth under Nextflow, for a prediction."""

from msgspec.structs import replace

from wfxform.model.profile import Profile

# The eligible tools that `profile` refuses for this in a Nextflow task, even with `--version`.
_ASKING = ("computeMatrix", "cutadapt", "macs2", "multiqc", "picard", "python3", "trim_galore")


def usable_profile(shipped: Profile) -> Profile:
    """A run streams only by the user's own profiles."""
    if shipped.eligible and shipped.tool in _ASKING:
        reason = "asks for the path of its directory, which is another for an early run"
        return replace(shipped, eligible=False, reason=reason, streaming=None)
    return replace(shipped, streaming=None)
