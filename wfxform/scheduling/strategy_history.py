"""Give the simulator's learning strategies what the user knows, and keep what they saw."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from wfxform.formats.history import LEARNED_FILE, is_learned, write_learned
from wfxform.formats.outputs import check_outputs
from wfxform.labels.measurements import read_knowledge
from wfxform.model.arguments import Files, PathLike, paths_of
from wfxform.model.errors import BadInput
from wfxform.model.labels import observation
from wfxform.model.trace import Trace
from wfxform.model.workflow import Workflow
from wfxform.scheduling.policy import Strategy
from wfxform.scheduling.strategies import INFORMED


class StrategyHistory:
    def __init__(
        self,
        nodes: Files,
        history: Files,
        save_to: PathLike | None,
        strategies: Collection[str],
        notes: list[str],
    ) -> None:
        nodes, history = paths_of(nodes), paths_of(history)
        self._save_to, self._first = Path(save_to) if save_to else None, next(iter(strategies))
        if (nodes or history) and not set(strategies) & set(INFORMED):
            raise BadInput(f"--nodes and --history inform only {', '.join(INFORMED)}. Choose one.")
        if save_to and len(strategies) > 1:
            raise BadInput("holds what one strategy saw. Choose one --strategy.", save_to)
        self._known = read_knowledge(nodes, history, notes)
        # What was learned before and is given as history goes into the new file.
        if not (self._save_to and _is_extended(self._save_to, history)):
            check_outputs([self._save_to])

    def check_names(self, machines: Iterable[str]) -> None:
        if self._known.speeds and self._known.speeds.keys().isdisjoint(machines):
            raise BadInput(
                f"--nodes measures {next(iter(self._known.speeds))}, but no machine of the "
                "simulated cluster. Give --cluster with a file that uses the nodes' names."
            )

    def about_history(self, workflow: Workflow) -> list[str]:
        seen = {one.name for one in self._known.history}
        if seen and seen.isdisjoint(task.name for task in workflow.tasks.values()):
            return ["The history has none of this workflow's task types, so it labels no task."]
        return []

    def informed(self, strategies: Mapping[str, Strategy]) -> Mapping[str, Strategy]:
        if not strategies.keys() & set(INFORMED):
            return strategies
        from wfxform.scheduling.informed import Informed  # Loads NumPy.

        own = {n: Informed(n, self._known, benchmarked=True) for n in strategies if n in INFORMED}
        return {**strategies, **own}

    def save(self, workflow: Workflow, traces: Mapping[str, Trace]) -> None:
        if self._save_to:
            spans = (span for span in traces[self._first].spans if span.role == "plain")
            seen = (observation(workflow.tasks[s.task], s.busy_s, s.machine) for s in spans)
            write_learned([*self._known.history, *seen], self._save_to)


def _is_extended(path: Path, history: Iterable[Path]) -> bool:
    files = (given / LEARNED_FILE if given.is_dir() else given for given in history)
    return path.resolve() in map(Path.resolve, files) and path.is_file() and is_learned(path)
