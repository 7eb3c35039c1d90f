"""Start the recorder, and read what it stored, without importing the tracer."""

import os
import pickle
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from wfxform.profiling.recording import Recording

_PACKAGES = ("wfxform", "wfxform_wrapper", "msgspec", "psutil")


def command_prefix(
    output: Path,
    inputs: Iterable[str] = (),
    is_rerun: bool = False,
    as_pipes: Iterable[str] = (),
    is_moved: bool = False,
) -> list[str]:
    """Commands whose `output` lies in one folder share a shadow there.

    `inputs` count from the task's directory. A rerun may not use the network. `as_pipes` are the
    inputs that are tried as pipes in a second run, if only that could make a stream of them.
    `is_moved`: the command's last word is a script, and its early run is in another folder.
    """
    limits = list(inputs), is_rerun, list(as_pipes), is_moved
    Path(f"{output}.limits").write_bytes(pickle.dumps(limits))
    # The task's directory and PYTHONPATH are not ours, so the recorder is told where we are.
    origins = (spec.origin for spec in map(find_spec, _PACKAGES) if spec and spec.origin)
    places = list(dict.fromkeys(os.path.dirname(os.path.dirname(origin)) for origin in origins))
    program = (
        f"import sys; sys.path += {places!a}; "
        "from wfxform.profiling.recorder import main; main(*sys.argv[1:])"
    )
    return [sys.executable, "-I", "-S", "-c", program, str(output)]


def read_recording(path: Path) -> Recording:
    """A pickle, since paths need not be UTF-8. It never leaves a private temporary folder."""
    recording: Recording = pickle.loads(path.read_bytes())
    return recording
