from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple, replace

from tests.sim.job_queue.jobs import NAMES, cases, log, played, policy, starts
from wfxform.model.batch import BACKFILLS, QueueRules, Site
from wfxform.sim.job_queue.direct import schedule_directly
from wfxform.sim.job_queue.model import play, play_on
from wfxform.sim.job_queue.state import QueueState
from wfxform.sim.kernel import drive

names, backfills = st.sampled_from(NAMES), st.sampled_from(BACKFILLS)
quick = settings(max_examples=40)


@settings(max_examples=120)
@given(cases(overruns=True), names, backfills, st.booleans())
def test_capacity_is_never_exceeded_and_every_job_runs_once(case, name, backfill, preset):
    jobs, site = case
    by, rules = policy(name, site), QueueRules(backfill, preset and backfill in ("none", "easy"))

    def watched(view):
        assert not site.node_types or view.room.min() >= 0
        return by(view)

    runs = drive(play(jobs, site, rules, by), watched)
    assert sorted(run.request.id for run in runs) == [job.request.id for job in jobs]
    runtimes_s = {job.request.id: job.runtime_s for job in jobs}
    for run in runs:
        assert run.request.submit_s <= run.start_s == run.end_s - runtimes_s[run.request.id]
        beside = [other.request for other in runs if other.start_s <= run.start_s < other.end_s]
        assert sum(job.procs for job in beside) <= site.procs
        assert sum(job.gpus for job in beside) <= 2
        assert sum(job.memory_bytes for job in beside) <= 16 * 2**30


@quick
@given(cases(), names)
def test_conservative_backfill_starts_no_job_after_its_reservation(case, name):
    for run in played(*case, "conservative", name):
        assert run.reserved_s is None or run.start_s <= run.reserved_s


@quick
@given(cases(), st.sampled_from([("fcfs", False), *((name, True) for name in NAMES)]))
def test_easy_backfill_starts_no_job_after_its_reservation(case, choice):
    """Where nothing can overtake it: by arrival, or in the preset."""
    for run in played(*case, "easy", *choice):
        assert run.reserved_s is None or run.start_s <= run.reserved_s


class Watched(QueueState):
    """Keeps the reserved job's earliest start from just before and just after each backfill."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.moves = []

    def start(self, job, backfilled=False):
        view, reserved = self.view, self.view.reserved
        before_s = backfilled and view.reservation(reserved)[0]
        super().start(job, backfilled)
        if backfilled:
            self.moves.append((before_s, view.reservation(reserved)[0]))


# The second job leaves two processors spare, and each of the next two could have them for long.
TWO_FOR_ONE_GAP = log((0, 4, 100, 100), (1, 6, 100, 100), (1, 2, 900, 900), (1, 2, 900, 900))


@settings(max_examples=120)
@given(cases(), names, st.booleans())
@example((TWO_FOR_ONE_GAP, Site(8)), "fcfs", True)
def test_backfilled_job_never_moves_the_reservation_of_the_moment(case, name, asks):
    jobs, site = case
    by = policy(name, site)
    state = Watched(jobs, site, by.order)
    drive(play_on(state, QueueRules("easy"), asks), by)
    assume(state.moves)
    assert all(after_s == before_s for before_s, after_s in state.moves)


@quick
@given(cases(), names, backfills, st.data())
def test_runtime_of_a_job_decides_nothing_before_it_ends(case, name, backfill, data):
    jobs, site = case
    before = played(jobs, site, backfill, name)
    at = data.draw(st.integers(0, len(jobs) - 1))
    jobs[at] = replace(jobs[at], runtime_s=jobs[at].runtime_s + 1000)
    after = played(jobs, site, backfill, name)
    known_s = before[at].end_s
    assert [min(run.start_s, known_s) for run in after] == [
        min(run.start_s, known_s) for run in before
    ]


def plain_easy(jobs, procs):
    """EASY as Lifka describes it, with no index and no shortcut."""
    began, waiting, now = {}, list(jobs), 0.0
    while waiting:
        running = [j for j in jobs if began.get(j.request.id, -1e9) + j.runtime_s > now]
        free, shadow = procs - sum(j.request.procs for j in running), None
        for job in [j for j in waiting if j.request.submit_s <= now]:
            asked = job.request
            if shadow is None and asked.procs > free:
                dues = [(began[j.request.id] + j.request.estimate_s, j) for j in running]
                free_at = {
                    t: free + sum(j.request.procs for due, j in dues if due <= t) for t, _ in dues
                }
                shadow = min(t for t in free_at if free_at[t] >= asked.procs)
                spare = free_at[shadow] - asked.procs
            elif asked.procs <= free:
                if shadow is not None and now + asked.estimate_s > shadow:
                    if asked.procs > spare:
                        continue
                    spare -= asked.procs
                began[asked.id], free = now, free - asked.procs
                waiting.remove(job)
                running.append(job)
        now += 50
    return [began[job.request.id] for job in jobs]


@quick
@given(cases(with_nodes=False))
def test_easy_is_the_textbooks(case):
    jobs = [job for job in case[0] if job.runtime_s]
    assert starts(jobs, 8) == plain_easy(jobs, 8)


@settings(max_examples=120)
@given(cases(overruns=True, with_nodes=False), st.sampled_from(NAMES[:3]), st.booleans())
def test_direct_schedule_is_the_models_run_for_run(case, name, easy):
    jobs, site = case
    by, rules = policy(name, site), QueueRules("easy" if easy else "none")
    direct = schedule_directly(jobs, site.procs, by.order, easy)
    assert list(map(astuple, direct)) == list(map(astuple, drive(play(jobs, site, rules, by), by)))
