"""Plan an overlay from an earlier run and predict its gain, as `advise` does."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path

from wfxform.engines.nextflow.adoptions import work_digest
from wfxform.engines.nextflow.launch_directory import read_launch_directory
from wfxform.engines.nextflow.outcomes import StoredForecast
from wfxform.engines.nextflow.overlay import Plan
from wfxform.model.advice import Forecast
from wfxform.model.errors import BadInput
from wfxform.model.profile import Profile
from wfxform.planner.appraisal import Appraiser
from wfxform.planner.earlier_run import LOST_TIME, against_run, has_lost_time
from wfxform.planner.estimates import matchable, original_of
from wfxform.planner.options import TransformOptions
from wfxform.planner.pipeline import is_named
from wfxform.planner.scenario import ClusterChoice, estimated
from wfxform.planner.search import LEAST_GAIN
from wfxform.planner.target import choose_target

# A small trial says nothing of the real samples, so a plan holds only for runs of about its length.
_LONGEST_ALIKE = 2


def predict(
    launch: Path, profiles: list[Profile], options: TransformOptions, notes: list[str]
) -> tuple[StoredForecast | None, Plan]:
    """An overlay needs no prediction, so a run that allows none is only noted."""
    try:
        record = read_launch_directory(launch)
        own = matchable(profiles, record)
        workflow = estimated(original_of(record, []), None, own, None, [])
        target = choose_target(ClusterChoice(), record, workflow, own)
        processes = {task.name for task in workflow.tasks.values()}

        def named(names: Sequence[str]) -> list[str]:
            return [one for one in processes if any(is_named(one, name) for name in names)]

        forced, streamed = named(options.split), named(options.stream)
        appraiser = Appraiser(workflow, record, target, own, forced, streamed)
        whole = appraiser.whole()
    except BadInput as error:
        notes.append(f"No prediction: {error}")
        return None, Plan()
    forecast = against_run(whole.forecast, target, workflow, notes)
    notes += target.origins
    split = {one.reducer for one in whole.plan.splits}
    unsplit = {task.name for task in workflow.tasks.values() if task.id not in split}
    kept: dict[str, str] = {}
    if has_lost_time(forecast, whole.forecast):
        kept = dict.fromkeys(processes, LOST_TIME)
        if not (forced or streamed):
            forecast = Forecast(forecast.slots, forecast.original_s, forecast.original_s, 0.0)
    elif whole.plan.splits or forecast.gain < LEAST_GAIN:  # Or the real run gained after all.
        # Without a profile, a process's first early run is its measurement.
        measured = (one for one in appraiser.reducers(whole.plan) if one.profile != "assumed")
        kept = {one.name: one.reason for one in measured if not one.split}
    # Each run finds an obstacle for itself, and the user may have removed it by then.
    free = {*forced, *streamed, *(t.name for t in workflow.tasks.values() if t.unsplittable)}
    plan = Plan(
        sorted(processes - unsplit - kept.keys()),
        {name: kept[name] for name in sorted(kept.keys() - free)},
        ceil(_LONGEST_ALIKE * forecast.original_s),
        target.cluster.slots if target.cluster.early_slot == "lent" else 0,
    )
    return StoredForecast(forecast, work_digest(record)), Plan() if record.is_cut_short else plan
