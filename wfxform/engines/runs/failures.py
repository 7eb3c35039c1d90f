"""Why an attempt failed, in the same words wherever it ran."""

import signal


def why_failed(status: int, launch_problem: str = "") -> str:
    """Nothing for a status of 0."""
    if launch_problem:
        return f"could not be launched: {launch_problem}"
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}" if status else ""


def missing_output(name: object) -> str:
    return f'exited with status 0 but did not write "{name}"'


def undelivered(error: OSError) -> str:
    return f"has an output that could not be staged out: {error}"
