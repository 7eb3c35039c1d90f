"""A batch queue, as a generator that yields a `Scene` whenever there is something to decide.

At each event the policy picks jobs, which start, until one does not fit. Under EASY that one
gets a reservation, from the running jobs' estimates, and others may pass it if they leave the
reservation alone:

    procs ^ running |          | reserved
          | running ...........|
          | backfilled |       |
          | backfilled, on processors that the reserved job leaves spare
          +---------------------------> time

No job is killed: one that outlasts its estimate is expected to end at any moment.
"""

from collections.abc import Generator, Sequence
from math import nextafter
from operator import attrgetter

from wfxform.model.batch import Job, Request, Rules, Run, Site
from wfxform.sim.job_queue.contention import Contended
from wfxform.sim.job_queue.direct import schedule_directly
from wfxform.sim.job_queue.observation import Answer, Policy, Scene
from wfxform.sim.job_queue.planning import planning
from wfxform.sim.job_queue.state import Ground
from wfxform.sim.kernel import drive

Model = Generator[Scene, Answer, list[Run]]
_SUBMITTED = attrgetter("submit_s", "id")


def play(jobs: Sequence[Job], site: Site, rules: Rules, policy: Policy) -> Model:
    """The runs, in order of start. Of the policy only `order` and `backfills` are read.

    The jobs come in order of submission, and each fits the empty site.
    """
    ground = Contended if site.filesystem_mb_per_s or site.network_mb_per_s else Ground
    return play_on(ground(jobs, site, policy.order), rules, policy.backfills)


def play_on(ground: Ground, rules: Rules, asks_backfill: bool) -> Model:
    if rules.plans:
        return planning(ground, keeps=rules.backfill == "conservative")
    steps = _committed if rules.preset else _anew
    return steps(ground, rules.backfill != "none", asks_backfill)


def schedule(jobs: Sequence[Job], site: Site, rules: Rules, policy: Policy) -> list[Run]:
    plain = site == Site(site.procs) and not (rules.preset or rules.plans)
    if plain and type(policy).pick is Policy.pick:
        return schedule_directly(jobs, site.procs, policy.order, rules.backfill == "easy")
    return drive(play(jobs, site, rules, policy), policy if rules.plans else policy.pick)


def _anew(ground: Ground, easy: bool, asks_backfill: bool) -> Model:
    scene = ground.scene
    queue, widths = scene.queue, scene.waiting.widths
    ground.expect()
    while ground.left:
        ground.advance()
        while widths and widths[0] <= scene.free:
            job = yield scene
            if not isinstance(job, Request):
                ground.reject()
                break
            if scene.fits(job):
                ground.start(job)
                continue
            scene.reserved = job
            if easy:
                start_s, spare = scene.reservation(job)
                scene.reserved_s = start_s
                ground.promised_s.setdefault(job.id, start_s)
                if others := scene.backfillable(job, start_s, spare):
                    yield from _backfill(ground, others, start_s, spare, asks_backfill)
                    scene.asks, scene.choices = "pick", queue
            break
    return ground.runs


def _backfill(
    ground: Ground, others: list[Request], start_s: float, spare: int, asks: bool
) -> Generator[Scene, Answer, None]:
    scene = ground.scene
    gap_s = start_s - scene.now_s
    while others:
        job: Answer = others[0]
        if asks:
            scene.asks, scene.choices = "backfill", others
            job = yield scene
        if not isinstance(job, Request):
            return
        others.remove(job)
        ground.start(job, backfilled=True)
        if not scene.free:
            return
        if job.estimate_s > gap_s:
            spare -= job.procs
        others = scene.still_backfillable(others, start_s, spare)


def _committed(ground: Ground, easy: bool, asks_backfill: bool) -> Model:
    """RLScheduler's rules: events come singly, a pick holds until it starts, its reservation is
    made once, and a backfilled job must end before it.
    """
    scene = ground.scene
    ground.expect(everything=True)
    while ground.left:
        if not scene.queue:
            ground.advance(singly=True)
            continue
        job = yield scene
        if not isinstance(job, Request):
            ground.reject()
            ground.advance(singly=True)
            continue
        if not scene.fits(job):
            scene.reserved = job
            if easy:
                scene.reserved_s = ground.promised_s[job.id] = scene.reservation(job)[0]
        while not scene.fits(job):
            before_s = nextafter(scene.reserved_s, 0)
            if easy and scene.free and (others := scene.backfillable(job, before_s, 0)):
                others.sort(key=_SUBMITTED)
                yield from _backfill(ground, others, before_s, 0, asks_backfill)
                scene.asks, scene.choices = "pick", scene.queue
            ground.advance(singly=True)
        ground.start(job)
    return ground.runs
