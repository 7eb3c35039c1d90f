"""Predict an overlay's gain from an earlier run, as `advise` does."""

from collections.abc import Sequence
from pathlib import Path

from wfxform.engines.nextflow.adoptions import work_digest
from wfxform.engines.nextflow.launch_directory import read_launch_directory
from wfxform.engines.nextflow.outcomes import StoredForecast
from wfxform.model.errors import BadInput
from wfxform.model.profile import Profile
from wfxform.planner.appraisal import Appraiser
from wfxform.planner.earlier_run import against_run
from wfxform.planner.estimates import matchable, original_of
from wfxform.planner.options import TransformOptions
from wfxform.planner.pipeline import is_named
from wfxform.planner.scenario import ClusterChoice, estimated
from wfxform.planner.target import choose_target


def predict(
    launch: Path, profiles: list[Profile], options: TransformOptions, notes: list[str]
) -> StoredForecast | None:
    """An overlay needs no prediction, so a run that allows none is only noted."""
    try:
        record = read_launch_directory(launch)
        own = matchable(profiles, record)
        workflow = estimated(original_of(record, []), None, own, None, [])
        target = choose_target(ClusterChoice(), record, workflow, own)
        processes = {task.name for task in workflow.tasks.values()}

        def named(names: Sequence[str]) -> list[str]:
            return [one for one in processes if any(is_named(one, name) for name in names)]

        chosen = named(options.split), named(options.stream)
        forecast = Appraiser(workflow, record, target, own, *chosen).whole().forecast
    except BadInput as error:
        notes.append(f"No prediction: {error}")
        return None
    forecast = against_run(forecast, target, workflow, notes)
    notes += target.origins
    return StoredForecast(forecast, work_digest(record))
