"""The report as one HTML file that needs nothing else, and may fetch nothing else.

The answer and the tables are rendered here, so that they show where scripts do not run. The
script draws the timelines and the reducers' charts.
"""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from wfxform.model.errors import BadInput
from wfxform.model.profile import Profile
from wfxform.model.wording import (
    counted,
    duration,
    figure,
    percent,
    seconds_beside,
    short_names,
    visible,
)
from wfxform.report.comparison import Comparison
from wfxform.report.critical_path import Stage, critical_path, stages
from wfxform.report.page_data import page_data
from wfxform.report.reducers import adopted_types, reducers, refusals
from wfxform.report.runs import Run

PAGE_VERSION = 1
MOST_SPANS = 500_000
MOST_STAGES = 12
_SCRIPTS = ("common.js", "painter.js", "timeline.js", "charts.js", "reducers.js", "main.js")


def render_page(runs: Sequence[Run], comparison: Comparison, profiles: Iterable[Profile]) -> bytes:
    if (count := sum(len(run.trace.spans) for run in runs)) > MOST_SPANS:
        raise BadInput(
            f"these runs have {count:,} spans, and a page holds up to {MOST_SPANS:,}. "
            "Give fewer runs, or name the output .csv or .json."
        )
    paths = [critical_path(run) for run in runs]
    pairs = [case.runs for case in comparison.cases if case.gain is not None]
    originals = {split: runs[original] for original, split in pairs}
    found = [reducers(run, originals.get(at)) for at, run in enumerate(runs)]
    short = short_names({name for run in runs for name in run.types})
    fields = {"shown": comparison.shown, "pairs": pairs, "short": list(short.items())}
    data = page_data(runs, paths, found, profiles, fields)
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    lead = comparison.cases[0]
    page = _environment().from_string(_asset("page.html.j2"))
    return page.render(
        version=PAGE_VERSION,
        runs=runs,
        comparison=comparison,
        lead=lead,
        short=short,
        adopted=adopted_types(found[lead.run]),
        refusals=refusals(found[lead.run]),
        stages=[_largest(stages(run, path)) for run, path in zip(runs, paths, strict=True)],
        longest_s=max(run.makespan_s for run in runs) or 1,
        style=Markup(_asset("page.css")),
        data=Markup(data),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    ).encode()


def _largest(every: list[Stage]) -> list[Stage]:
    if len(every) <= MOST_STAGES:
        return every
    rest = sorted(every, key=lambda stage: -stage.work_s - stage.waited_s)[MOST_STAGES - 1 :]
    others = Stage(
        f"{len(rest):,} other types",
        sum(stage.tasks for stage in rest),
        sum(stage.work_s for stage in rest),
        sum(stage.waited_s for stage in rest),
    )
    small = {stage.name for stage in rest}
    return [*(stage for stage in every if stage.name not in small), others]


def _environment() -> Environment:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    filters = counted, duration, figure, percent, seconds_beside, visible
    environment.filters |= {function.__name__: function for function in filters}
    return environment


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")
