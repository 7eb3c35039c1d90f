"""Advice as a report's page: the run that the user had, above the predicted one."""

from collections.abc import Iterable

from wfxform.model.advice import Advice
from wfxform.model.profile import Profile
from wfxform.model.trace import Trace
from wfxform.report.advice import explanations
from wfxform.report.comparison import Case, Comparison
from wfxform.report.page import render_page
from wfxform.report.runs import Run


def render_advice(
    advice: Advice,
    original: Trace,
    predicted: Trace | None,
    profiles: Iterable[Profile],
    baseline: Iterable[str],
) -> bytes:
    """`baseline` has the notes on the run that the gain is a share of."""
    runs = [Run("simulated" if original.simulated else "recorded", original)]
    case, headline = Case(runs[0].label, 0), "No gain is predicted"
    findings = [advice.verdict, *baseline, *explanations(advice), *advice.origins]
    forecast = advice.forecast
    if predicted:
        runs.append(Run("predicted", predicted))
        case = Case("predicted", 1, original=0)
        if round(forecast.gain, 3) > 0:
            headline = f"Early start is predicted to gain {forecast.range}"
        if (rest_s := original.makespan_s - advice.simulated_s) > 0.01 * original.makespan_s:
            findings.append(
                f"The predicted timeline lacks {rest_s:,.2f} s of waits that the record does not "
                "explain. They are not counted as saved."
            )
    is_real = bool(forecast.engine) or forecast.original_s == advice.recorded_s
    comparison = Comparison(
        [case], case.runs, headline, findings, forecast=forecast, is_of_real_run=is_real
    )
    return render_page(runs, comparison, profiles)
