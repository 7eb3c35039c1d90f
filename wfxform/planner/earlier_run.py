"""What a real run teaches the next prediction, for `advise` and `transform` alike."""

from collections.abc import Collection

from msgspec.structs import replace

from wfxform.model.advice import Forecast
from wfxform.model.plan import BUSY, KEPT
from wfxform.model.workflow import Workflow
from wfxform.planner.target import Target

LOST_TIME = "the recorded run with early start was slower than the plain one"


def without_discarded(workflow: Workflow, target: Target, forced: Collection[str] = ()) -> Workflow:
    """A task type of which the run adopted no early run is not to be split, unless by force."""
    if not (target.run and target.run.trace):
        return workflow
    ran = target.run.workflow.tasks
    tried = (one for one in target.run.trace.early_runs if one.reason not in (KEPT, BUSY))
    early = [one for one in tried if one.reducer in ran]
    adopted = {ran[one.reducer].name for one in early if one.adopted}
    reasons = {ran[one.reducer].name: one.reason for one in early}
    kept = {
        task.id: replace(task, unsplittable=task.unsplittable or _obstacle(reasons[task.name]))
        for task in workflow.tasks.values()
        if task.name in reasons and task.name not in adopted
        if task.id not in forced and task.name not in forced
    }
    return replace(workflow, tasks={**workflow.tasks, **kept}) if kept else workflow


def _obstacle(reason: str) -> str:
    return f"in the recorded run its early run was not adopted ({reason or 'reason unknown'})"


def has_lost_time(corrected: Forecast, simulated: Forecast) -> bool:
    """Whether `against_run` has turned the forecast into a loss."""
    return corrected.gain < min(0.0, simulated.gain)


def against_run(
    forecast: Forecast, target: Target, workflow: Workflow, notes: list[str]
) -> Forecast:
    """A forecast from a real plain run names its engine, so that later runs are set beside it.

    One real gain is as noisy as the model is rough, so each gets half the weight.
    """
    if not (target.run and target.ran(workflow)):
        return forecast
    if forecast.original_s == target.recorded_s_of(workflow):
        return replace(forecast, engine=target.run.engine)
    trace = target.run.trace
    if not (trace and trace.forecast) or (measured := trace.measured_gain) is None:
        return forecast
    notes.append(trace.forecast.beside(measured))
    if not (forecast.gain or trace.adopted):
        return forecast
    notes.append(
        f"That measurement is averaged with the simulated gain, {forecast.gain:z.1%}. With the new "
        f"run's task times, the original takes {forecast.original_s:,.2f} s. Simulated shares are "
        "of that time, and are applied to the recorded one."
    )
    shift, original_s = (measured - forecast.gain) / 2, trace.forecast.original_s
    return replace(
        forecast,
        original_s=original_s,
        predicted_s=original_s * (1 - forecast.gain - shift),
        gain=forecast.gain + shift,
        gain_low=min(forecast.gain_low + shift, measured),
        gain_high=max(forecast.gain_high + shift, measured),
        engine=trace.engine,
    )
