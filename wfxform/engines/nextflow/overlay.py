"""The config file that gives a pipeline early start: `nextflow run ... -c early.config`.

It only starts the plugin. It sets no option and declares no variable, which the strict parser of
25.04 refuses in a config.
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from wfxform.engines.nextflow import ENGINE
from wfxform_wrapper.options import Options
from wfxform_wrapper.templates import fill

CONFIG, PROFILES, PREDICTION = "early.config", "profiles.json", "prediction.json"
HEADER = "// wfxform overlay, version 2."


class Plan(NamedTuple):
    """What an earlier run shows of its processes."""

    split: Sequence[str] = ()
    """Those whose every task is split."""
    kept: Mapping[str, str] = {}
    """With the reasons."""
    holds_s: int = 0
    """For how long into a run."""
    local_cores: int = 0


def overlay_text(
    directory: Path,
    wrapper: Sequence[str],
    forced: Sequence[str] = (),
    timeout_s: int | None = None,
    labels: Path | None = None,
    safe_streams: Sequence[str] = (),
    streamed: Sequence[str] = (),
    plan: Plan = Plan(),  # noqa: B008
) -> str:
    """`labels` is a config that `wfxform label` wrote."""
    text = fill(
        __name__,
        "overlay.config",
        header=HEADER,
        config=CONFIG,
        local_runs=ENGINE.overheads["live_runs"],
        timeout_s=timeout_s or int(Options("start").timeout_s),
        split=", ".join(map(_quoted, forced)),
        safe_streams=", ".join(map(_quoted, safe_streams)),
        stream=", ".join(map(_quoted, streamed)),
        planned=", ".join(map(_quoted, plan.split)),
        kept=", ".join(map(_quoted, plan.kept)),
        plan_s=plan.holds_s,
        plan_cores=plan.local_cores,
        overlay=_quoted(str(directory)),
        wrapper=", ".join(map(_quoted, wrapper)),
        python=_quoted(sys.executable),
        source=_quoted(str(Path(__file__).parent)),
    )
    return text + (f"\nincludeConfig {_quoted(str(labels))}\n" if labels else "")


def _quoted(text: str) -> str:
    """Groovy fills in nothing between single quotes, but reads a backslash and `u` anywhere."""
    plain = (c if c >= " " and c not in "\\'" else f"\\{ord(c):03o}" for c in text)
    return f"'{''.join(plain)}'"
