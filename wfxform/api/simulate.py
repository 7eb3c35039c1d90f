"""Predict a workflow's makespan under several strategies, with and without early start."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from wfxform.formats.file_scope import writes_files
from wfxform.formats.profile import profiles_of, read_catalogue
from wfxform.formats.records import read_record
from wfxform.model.arguments import Files, PathLike, names_of
from wfxform.model.cluster import Cluster
from wfxform.model.errors import BadInput
from wfxform.model.plan import SplitPlan
from wfxform.model.prediction import Prediction, Predictions, gain
from wfxform.model.profile import Profile
from wfxform.model.record import Record
from wfxform.model.trace import Trace
from wfxform.planner.recover import recover_plan
from wfxform.planner.scenario import (
    ClusterChoice,
    choose_cluster,
    describe_limits,
    estimated,
    plan_for,
    retimed,
)
from wfxform.scheduling.policy import Strategy
from wfxform.scheduling.strategies import BUILT_IN, OWN_NAMES, find_strategy
from wfxform.scheduling.strategy_history import StrategyHistory
from wfxform.sim.dag import Simulation, bound_s, ceiling_s
from wfxform.sim.workflowsim import model

PRESETS = ("workflowsim",)


@writes_files
def simulate_dag(
    source: PathLike | Record,
    cluster: Cluster | ClusterChoice,
    *,
    strategies: Iterable[str] = (),
    split: Iterable[str] = (),
    profiles: PathLike | Iterable[Profile] | None = None,
    runtimes: PathLike | None = None,
    unknown_runtime_s: float | None = None,
    preset: str | None = None,
    seed: int = 0,
    noise: float = 0.0,
    keep_traces: bool = False,
    nodes: Files = (),
    history: Files = (),
    save_learned: PathLike | None = None,
    force: bool = False,
) -> Predictions:
    """Simulate any record that `read_record` reads; by default under every built-in strategy.

    A transformed workflow is played as it stands. Any other is split as `transform` would,
    given `split` (task types or ids) or `profiles`. `runtimes` is the record of a run, for a
    workflow that states none. `nodes` and `history` inform the strategies that learn, and
    `save_learned` keeps what the only strategy saw, for a later `history`.
    """
    if not 0 <= noise <= 10:
        raise BadInput(f"the noise is a share of the runtime from 0 to 10, not {noise}.")
    chosen = _strategies(names_of(strategies), preset)
    forced = names_of(split)
    record = source if isinstance(source, Record) else read_record(Path(source))
    notes = list(record.notes)
    strategy_history = StrategyHistory(nodes, history, save_learned, chosen, notes)
    chosen = strategy_history.informed(chosen)
    if isinstance(cluster, ClusterChoice):
        cluster = choose_cluster(cluster, record, notes)
    strategy_history.check_names(machine.name for machine in cluster.machines)
    notes += strategy_history.about_history(record.workflow)
    own_profiles = None if profiles is None else profiles_of(profiles)
    known_profiles = [] if own_profiles is None else [*own_profiles, *read_catalogue()]

    workflow, plan = record.graph(), SplitPlan()
    if any(task.role != "plain" for task in workflow.tasks.values()):
        if forced:
            raise BadInput("is transformed already. Drop --split.", workflow.source)
        workflow, plan = recover_plan(workflow)
        plan = retimed(workflow, plan, known_profiles)
        if own_profiles is None:
            notes.append(
                "Without --profiles, each reducer's work is spread evenly over its inputs."
            )
    workflow = estimated(workflow, runtimes, own_profiles or (), unknown_runtime_s, notes)
    if preset:
        workflow, cluster = model.adapt(workflow, cluster)
    if not plan.splits and (forced or own_profiles is not None):
        workflow, plan = plan_for(workflow, cluster, forced, own_profiles, notes)
    describe_limits(workflow, cluster, notes)

    player = _Player(Simulation(workflow, cluster), seed, noise, keep_traces or bool(save_learned))
    finest = retimed(workflow, plan, known_profiles, every_input=True)
    results = [player.predict(name, strategy, plan, finest) for name, strategy in chosen.items()]
    strategy_history.save(workflow, player.traces)
    return Predictions(
        workflow=workflow.name,
        tasks=len(workflow.tasks),
        cluster=cluster,
        plan=plan,
        results=tuple(results),
        traces=player.traces,
        recorded_s=record.makespan_s,
        skipped=record.skipped,
        notes=tuple(notes),
    )


def _strategies(names: Iterable[str], preset: str | None) -> Mapping[str, Strategy]:
    if preset not in (None, *PRESETS):
        raise BadInput(f"there is no preset {preset!r}. Use {', '.join(PRESETS)}.")
    usual = model.STRATEGIES if preset else BUILT_IN
    spelt = (name.lower() if name.lower() in OWN_NAMES else name for name in names)
    return {name: usual.get(name) or find_strategy(name) for name in spelt} or usual


class _Player:
    def __init__(self, simulation: Simulation, seed: int, noise: float, keep: bool) -> None:
        self.simulation, self.luck, self.keep = simulation, (seed, noise), keep
        self.traces: dict[str, Trace] = {}

    def predict(
        self, name: str, strategy: Strategy, plan: SplitPlan, finest: SplitPlan
    ) -> Prediction:
        if not plan.splits:
            return Prediction(name, self._play(name, name, strategy, None).makespan_s)
        original_s = self._play(f"{name}-original", name, strategy, None).makespan_s
        trace = self._play(name, name, strategy, plan)
        workflow, cluster = self.simulation.workflow, self.simulation.cluster
        reducers = [split.reducer for split in plan.splits]
        return Prediction(
            name,
            trace.makespan_s,
            original_s,
            gain(original_s, trace.makespan_s),
            bound_s(workflow, cluster, finest, strategy, *self.luck),
            ceiling_s(workflow, cluster, reducers, strategy, *self.luck),
            tuple(trace.adopted),
        )

    def _play(self, key: str, name: str, strategy: Strategy, plan: SplitPlan | None) -> Trace:
        trace = replace(self.simulation.trace(plan, strategy, *self.luck), strategy=name)
        if self.keep:
            self.traces[key] = trace
        return trace
