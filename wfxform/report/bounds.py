"""Say what a run's time is owed to, by taking one limit after another out of its simulation.

Without the engine's delays, and then with slots for all, only a chain of tasks is left. So the
parts add up to the makespan.
"""

from collections.abc import Callable

from msgspec.structs import replace

from wfxform.model.advice import Bound
from wfxform.model.trace import Trace
from wfxform.model.wording import counted, endings_of
from wfxform.model.workflow import TaskId
from wfxform.report.critical_path import critical_path
from wfxform.report.runs import Run
from wfxform.sim.dag import Simulation

_LEAST_SHARE = 0.005


def bounds_of(simulation: Simulation, original_s: float) -> tuple[Bound, ...]:
    """The largest first. `original_s` may be that of a record, and longer than the simulation."""
    workflow, cluster = simulation.workflow, simulation.cluster
    prompt = replace(cluster, latency_s=0.0, dispatch_s=0.0)
    cores = sum(max(1, task.cores) for task in workflow.tasks.values()) or 1
    roomy = tuple(replace(machine, cores=cores, memory_bytes=None) for machine in cluster.machines)
    limited = replace(prompt, machines=roomy)
    chain = Simulation(workflow, replace(limited, most_at_once={})).trace()
    limited_s = (
        Simulation(workflow, limited).makespan_s() if cluster.most_at_once else chain.makespan_s
    )
    simulated_s = simulation.makespan_s()
    prompt_s = Simulation(workflow, prompt).makespan_s() if prompt != cluster else simulated_s
    work_s = _critical_work_s(chain)
    if not work_s:
        return ()
    longest = max(work_s, key=work_s.__getitem__)
    name, others = endings_of(workflow.tasks[longest].name)[-1], len(work_s) - 1
    rest = f"{counted(others, 'other task')} in the longest chain"
    bounds = (
        Bound("task", f"one task of {name}", work_s[longest]),
        Bound("chain", rest, chain.makespan_s - work_s[longest]),
        Bound("slots", "limits on the tasks of a type at once", limited_s - chain.makespan_s),
        Bound("slots", "too few slots", prompt_s - limited_s),
        Bound("engine", "the engine's delays", simulated_s - prompt_s),
        Bound("unexplained", "waits that the record does not explain", original_s - simulated_s),
    )
    large = (bound for bound in bounds if bound.cost_s > _LEAST_SHARE * original_s)
    return tuple(sorted(large, key=lambda bound: -bound.cost_s))


def critical_share(trace: Trace, counts: Callable[[TaskId], bool]) -> float:
    """Of the work on the critical path."""
    work_s = _critical_work_s(trace)
    return sum(work_s[task] for task in filter(counts, work_s)) / (sum(work_s.values()) or 1)


def _critical_work_s(trace: Trace) -> dict[TaskId, float]:
    steps = critical_path(Run("", trace))
    return {trace.spans[step.span].task: step.end_s - step.start_s for step in steps}
