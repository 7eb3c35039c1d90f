"""The config file that gives a pipeline early start: `nextflow run ... -c early.config`.

A config can only replace a directive, and sites do set `beforeScript` and `shell`. So the
overlay sets a default for `spack`, which Nextflow evaluates for every task before it reads
the others, and from there puts its hook in front of whatever `beforeScript` a reducer has.
Neither is part of a task's hash. It declares no variable, which the strict parser of 25.04
refuses in a config.
"""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from wfxform_wrapper.engines.nextflow.forecast import UNSTUBBED
from wfxform_wrapper.options import Options
from wfxform_wrapper.templates import fill

CONFIG = "early.config"
HEADER = "// wfxform overlay, version 1."
LOCAL_RUNS = 2


def overlay_text(
    directory: Path,
    by_completion: Mapping[str, bool],
    wrapper: Sequence[str],
    timeout_s: int | None = None,
    labels: Path | None = None,
) -> str:
    """`labels` is a config that `wfxform label` wrote."""
    included = f"\nincludeConfig {_quoted(str(labels))}\n" if labels else ""
    if not by_completion:
        return f"{HEADER} No reducer of this pipeline is split.\n{included}"
    reducers = (
        f"            {_quoted(name)}: '{'completion' if is_so else 'fixed'}',"
        for name, is_so in by_completion.items()
    )
    text = fill(
        __name__,
        "overlay.config",
        header=HEADER,
        config=CONFIG,
        reducers="\n".join(reducers),
        local_runs=LOCAL_RUNS,
        overlay=_quoted(str(directory)),
        wrapper=", ".join(map(_quoted, wrapper)),
        wrapper_in_shell=_quoted(shlex.join(wrapper)),
        unstubbed=UNSTUBBED,
        timeout_s=timeout_s or int(Options("start").timeout_s),
    )
    return text + included


def _quoted(text: str) -> str:
    """Groovy fills in nothing between single quotes, but reads a backslash and `u` anywhere."""
    plain = (c if c >= " " and c not in "\\'" else f"\\{ord(c):03o}" for c in text)
    return f"'{''.join(plain)}'"
