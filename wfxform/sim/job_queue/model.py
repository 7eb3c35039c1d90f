"""A batch queue, as a generator that yields a `QueueView` whenever there is something to decide.

At each event the policy picks jobs, which start, until one does not fit. Under EASY that one
gets a reservation, from the running jobs' estimates, and others may pass it if they leave the
reservation alone:

    procs ^ running |          | reserved
          | running ...........|
          | backfilled |       |
          | backfilled, on processors that the reserved job leaves spare
          +---------------------------> time

An overdue job is picked without asking the policy, which still chooses what is backfilled.
No job is killed: one that outlasts its estimate is expected to end at any moment.
"""

from collections.abc import Generator, Sequence
from math import inf, nextafter
from operator import attrgetter

from wfxform.model.batch import LoggedJob, QueueRules, Request, Site, StartedJob
from wfxform.sim.job_queue.contention import Contended
from wfxform.sim.job_queue.direct import schedule_directly
from wfxform.sim.job_queue.observation import Answer, Policy, QueueView
from wfxform.sim.job_queue.planning import planning
from wfxform.sim.job_queue.state import QueueState
from wfxform.sim.kernel import drive

Model = Generator[QueueView, Answer, list[StartedJob]]
_SUBMITTED = attrgetter("submit_s", "id")


def play(jobs: Sequence[LoggedJob], site: Site, rules: QueueRules, policy: Policy) -> Model:
    """The runs, in order of start. Of the policy only `order` and `backfills` are read.

    The jobs come in order of submission, and each fits the empty site.
    """
    state = Contended if site.filesystem_mb_per_s or site.network_mb_per_s else QueueState
    return play_on(state(jobs, site, policy.order), rules, policy.backfills)


def play_on(state: QueueState, rules: QueueRules, asks_backfill: bool) -> Model:
    state.patience_s = rules.patience_s
    if rules.plans:
        return planning(state, keeps=rules.backfill == "conservative")
    steps = _committed if rules.preset else _anew
    return steps(state, rules.backfill != "none", asks_backfill)


def schedule(
    jobs: Sequence[LoggedJob], site: Site, rules: QueueRules, policy: Policy
) -> list[StartedJob]:
    plain = site == Site(site.procs) and not (rules.preset or rules.plans)
    if plain and rules.patience_s == inf and type(policy).pick is Policy.pick:
        return schedule_directly(jobs, site.procs, policy.order, rules.backfill == "easy")
    return drive(play(jobs, site, rules, policy), policy if rules.plans else policy.pick)


def _anew(state: QueueState, easy: bool, asks_backfill: bool) -> Model:
    view = state.view
    queue, widths = view.queue, view.waiting.widths
    state.expect()
    while state.left:
        state.advance()
        while widths and widths[0] <= view.free:
            job = (next(state.overdue(), None) if state.deadlines else None) or (yield view)
            if not isinstance(job, Request):
                state.reject()
                break
            if view.fits(job):
                state.start(job)
                continue
            view.reserved = job
            if easy:
                start_s, spare = view.reservation(job)
                view.reserved_s = start_s
                state.promised_s.setdefault(job.id, start_s)
                if others := view.backfillable(job, start_s, spare):
                    yield from _backfill(state, others, start_s, spare, asks_backfill)
                    view.asks, view.choices = "pick", queue
            break
    return state.runs


def _backfill(
    state: QueueState, others: list[Request], start_s: float, spare: int, asks: bool
) -> Generator[QueueView, Answer, None]:
    view = state.view
    gap_s = start_s - view.now_s
    while others:
        job: Answer = others[0]
        if asks:
            view.asks, view.choices = "backfill", others
            job = yield view
        if not isinstance(job, Request):
            return
        others.remove(job)
        state.start(job, backfilled=True)
        if not view.free:
            return
        if job.estimate_s > gap_s:
            spare -= job.procs
        others = view.still_backfillable(others, start_s, spare)


def _committed(state: QueueState, easy: bool, asks_backfill: bool) -> Model:
    """RLScheduler's rules: events come singly, a pick holds until it starts, its reservation is
    made once, and a backfilled job must end before it.
    """
    view = state.view
    state.expect(everything=True)
    while state.left:
        if not view.queue:
            state.advance(singly=True)
            continue
        job = (next(state.overdue(), None) if state.deadlines else None) or (yield view)
        if not isinstance(job, Request):
            state.reject()
            state.advance(singly=True)
            continue
        if not view.fits(job):
            view.reserved = job
            if easy:
                view.reserved_s = state.promised_s[job.id] = view.reservation(job)[0]
        while not view.fits(job):
            before_s = nextafter(view.reserved_s, 0)
            if easy and view.free and (others := view.backfillable(job, before_s, 0)):
                others.sort(key=_SUBMITTED)
                yield from _backfill(state, others, before_s, 0, asks_backfill)
                view.asks, view.choices = "pick", view.queue
            state.advance(singly=True)
        state.start(job)
    return state.runs
