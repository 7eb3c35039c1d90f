"""What the catalogue's profiles are worth under Nextflow, for a prediction."""

from msgspec.structs import replace

from wfxform.model.profile import Profile

# The eligible tools that `profile` refuses for this in a Nextflow task, even with `--version`.
_ASKING = ("computeMatrix", "cutadapt", "macs2", "multiqc", "picard", "python3", "trim_galore")


def usable_profile(shipped: Profile) -> Profile:
    """A tool whose own early run would be discarded can still be followed by a stream."""
    if shipped.tool not in _ASKING:
        return shipped
    reason = "asks for the path of its directory, which is another for an early run"
    streaming = shipped.streaming and replace(shipped.streaming, verdict="no")
    return replace(shipped, eligible=False, reason=reason, streaming=streaming)
