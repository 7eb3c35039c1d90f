"""Train a learned strategy, if the optional packages are there."""

from collections.abc import Callable
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from wfxform.formats.file_scope import writes_files
from wfxform.formats.outputs import check_outputs
from wfxform.model.errors import BadInput
from wfxform.model.training import Progress, Schedule, Trained
from wfxform.sim.job_queue.learned.catalogue import AGENTS

MODELS = ("stages", *AGENTS)


@writes_files
def train(
    model: str,
    output: str | PathLike[str],
    schedule: Schedule,
    report: Callable[[Progress], None] = lambda _: None,
    *,
    force: bool = False,
    **settings: Any,
) -> Trained:
    """Train `model` and write its weights. `settings` are its learner's own arguments."""
    if model not in MODELS:
        raise BadInput(f"there is no model {model!r} to train. Use {', '.join(MODELS)}.")
    if missing := [name for name in ("gymnasium", "jax", "optax") if not find_spec(name)]:
        raise BadInput(
            f"training needs {', '.join(missing)}. Install wfxform with its `learn` extra: "
            "pip install '.[learn]' in its checkout."
        )
    if Path(output).is_dir():
        raise BadInput("is a directory. Name a file for the weights.", output)
    check_outputs([Path(output)])
    from wfxform.learn import stages, trainer
    from wfxform.learn.batch.learners import learner

    own = stages.StagesLearner(**settings) if model == "stages" else learner(model, **settings)
    return trainer.train(own, Path(output), schedule, report)
