"""Verify one task on fixed inputs, so that nothing upstream can blur the answer."""

import time
from math import inf
from textwrap import indent

from msgspec.structs import replace

from wfxform.checks import trial
from wfxform.checks.arrival_orders import ArrivalOrder, hostile_orders, read_order, streamed_orders
from wfxform.checks.isolated_task import IsolatedTask
from wfxform.checks.options import VerifyOptions
from wfxform.checks.scratch import Scratch
from wfxform.checks.trial_directory import TrialDirectory
from wfxform.checks.verdicts import STATUS, Check, EarlyOutcome, Result, settle
from wfxform.engines.runs.progress import printable
from wfxform.engines.runs.result import tail_of
from wfxform.model.errors import TaskFailed

# An early run has hung if it takes this much longer than the first plain run.
_SLACK_S, _SLOWDOWN = 60.0, 50


def check_task(subject: IsolatedTask, scratch: Scratch, options: VerifyOptions) -> Check:
    """Raises TaskFailed if a plain run fails."""
    runs = _Runs(subject, scratch, options)
    following = read_order(subject.late)
    scratch.rehearse(lambda: trial.run_plainly(runs.stage("rehearsal", following), following))
    began = time.monotonic()
    first = runs.plainly(following)
    first_ended = time.monotonic()
    limit_s = _SLACK_S + _SLOWDOWN * (first_ended - began)
    as_read = runs.early(following, limit_s)
    orders = hostile_orders(as_read, options.shuffles, options.seed)
    if subject.growing:
        orders += streamed_orders(as_read, max(options.shuffles, 1), options.seed)
    for order in orders:
        runs.early(order, limit_s)
    outputs, plain_runs = settle(
        first,
        first_ended,
        runs.transformed,
        lambda name, slowly: runs.plainly(runs.orders[name], slowly),
    )
    adopted = sum(run.adopted for run in runs.speculations)
    early_runs = tuple(runs.speculations)
    return Check(
        subject.id, subject.name, outputs, early_runs, adopted, plain_runs, subject.as_pipes
    )


class _Runs:
    def __init__(self, subject: IsolatedTask, scratch: Scratch, options: VerifyOptions) -> None:
        self._subject, self._scratch, self._options = subject, scratch, options
        self._plain: list[Result] = []
        self._usual_s = inf
        self.transformed: dict[str, Result] = {}
        self.orders: dict[str, ArrivalOrder] = {}
        """As the inputs really came."""
        self.speculations: list[EarlyOutcome] = []

    def plainly(self, order: ArrivalOrder, slowly: bool = False) -> Result:
        label = f"plain {len(self._plain) + 1}"
        stage = self.stage(label, order)
        status, runtime_s = trial.run_plainly(stage, order, self._usual_s if slowly else None)
        self._usual_s = min(self._usual_s, runtime_s)
        if status:
            lines = (
                f"{self._subject.id} ended with status {status} in a plain run, on copies of its "
                f"inputs. Is every file that it reads declared? {self._scratch.hint}",
                indent(tail_of(str(stage.stderr)), "    "),
            )
            raise TaskFailed(printable("\n".join(lines).rstrip()))
        self._plain.append(self._conclude(stage, label, status))
        return self._plain[-1]

    def early(self, order: ArrivalOrder, limit_s: float) -> tuple[str, ...]:
        """Returns the late inputs in the order in which they came."""
        stage = self.stage(order.name, order)
        status, speculation = trial.run_early(stage, order, self._options.gate, limit_s)
        self.speculations.append(speculation)
        self.transformed[order.name] = self._conclude(stage, order.name, status)
        came = tuple(stage.delivered)[len(self._subject.ready) :]
        self.orders[order.name] = replace(order, inputs=came)
        return came

    def stage(self, label: str, order: ArrivalOrder) -> TrialDirectory:
        self._options.say(f"{self._subject.id}: {label}")
        return TrialDirectory(self._subject, self._scratch.run, order, self._scratch.prefix)

    def _conclude(self, stage: TrialDirectory, label: str, status: int | None) -> Result:
        result = {**stage.result(self._options.by_content), STATUS: str(status)}
        self._scratch.clear_run(self._subject.id, label, self._plain[:1] != [result])
        return result
