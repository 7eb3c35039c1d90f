"""Small logs and clusters for the batch model's tests."""

from hypothesis import strategies as st

from wfxform.model.batch import LoggedJob, NodeType, Priorities, QueueRules, Request, Site
from wfxform.sim.job_queue.heuristics import HEURISTICS
from wfxform.sim.job_queue.model import schedule
from wfxform.sim.job_queue.multifactor import Multifactor
from wfxform.sim.job_queue.nodes import Placer, shape_of

GIB = 2**30
NAMES = [*HEURISTICS, "slurm"]


def log(*rows):
    """A row is submit time, processors, runtime, estimate, and perhaps more of the request."""
    jobs = []
    for number, (submit_s, procs, runtime_s, estimate_s, *more) in enumerate(rows):
        fields = dict(*more)
        hidden = {f"{key}_mb_per_s": fields.pop(key, 0.0) for key in ("io", "network")}
        request = Request(number, float(submit_s), procs, float(estimate_s), **fields)
        jobs.append(LoggedJob(request, float(runtime_s), **hidden))
    return jobs


def policy(name, site):
    return Multifactor(Priorities(), site) if name == "slurm" else HEURISTICS[name]()


def played(jobs, site, backfill="easy", by="fcfs", preset=False, patience_s=float("inf")):
    """The runs, in the jobs' order."""
    site = Site(site) if isinstance(site, int) else site
    by = policy(by, site) if isinstance(by, str) else by
    runs = schedule(jobs, site, QueueRules(backfill, preset, patience_s), by)
    return sorted(runs, key=lambda run: run.request.id)


def starts(*arguments, **options):
    return [run.start_s for run in played(*arguments, **options)]


def nodes(*kinds, **fields):
    return Site(sum(kind.count * kind.procs for kind in kinds), kinds, **fields)


@st.composite
def cases(draw, overruns=False, with_nodes=None):
    """Jobs and a site that each of them fits."""
    site, needs = Site(8), st.just({})
    if draw(st.booleans()) if with_nodes is None else with_nodes:
        grain = draw(st.sampled_from(["processor", "socket", "node"]))
        site = nodes(NodeType(2, 2, 1, 4 * GIB), NodeType(1, 4, 2, 8 * GIB, 2), grain=grain)
        needs = st.fixed_dictionaries(
            {
                "gpus": st.sampled_from([0, 0, 1, 2]),
                "memory_bytes": st.sampled_from([0, GIB, 3 * GIB, 7 * GIB]),
                "nodes": st.integers(0, 2),
            }
        )
    row = st.tuples(
        st.integers(0, 4),
        st.sampled_from([1, 1, 2, 3, 4, 6, 8]),
        st.integers(0, 9),
        st.integers(-5 if overruns else 0, 6),
        needs,
    )
    rows, now_s = [(0, 1, 100, 100)], 0
    for gap, procs, runtime, slack, more in draw(st.lists(row, min_size=6, max_size=20)):
        now_s += 50 * gap
        more = more | {"user": str(procs % 3)}
        rows.append((now_s, procs, 100 * runtime, 100 * max(1, runtime + slack), more))
    jobs = log(*rows)
    if site.node_types:
        jobs = [job for job in jobs if Placer(site).ever_fits(shape_of(job.request))]
    return jobs, site
