"""Train a learned strategy, if the optional packages are there."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

from wfxform.formats.file_scope import writes_files
from wfxform.formats.outputs import check_outputs
from wfxform.model.errors import BadInput
from wfxform.model.training import Progress, Schedule, Trained

LEARNERS = {
    "stages": "stages:StagesLearner",
    "rlscheduler": "batch.learners:rlscheduler",
    "dras": "batch.learners:dras",
    "dras-dql": "batch.learners:dras_dql",
    "inspector": "batch.learners:inspector",
}
"""Where in `wfxform.learn` each model's learner is."""


@writes_files
def train(
    model: str,
    output: str | PathLike[str],
    schedule: Schedule,
    report: Callable[[Progress], None] = lambda _: None,
    *,
    force: bool = False,
    **settings: object,
) -> Trained:
    """Train `model` and write its weights. `settings` are its learner's own arguments."""
    if model not in LEARNERS:
        raise BadInput(f"there is no model {model!r} to train. Use {', '.join(LEARNERS)}.")
    if missing := [name for name in ("gymnasium", "jax", "optax") if not find_spec(name)]:
        raise BadInput(
            f"training needs {', '.join(missing)}. Install wfxform with its `learn` extra: "
            "pip install '.[learn]' in its checkout."
        )
    if Path(output).is_dir():
        raise BadInput("is a directory. Name a file for the weights.", output)
    check_outputs([Path(output)])
    from wfxform.learn import trainer

    module, _, name = LEARNERS[model].partition(":")
    learner = getattr(import_module(f"wfxform.learn.{module}"), name)(**settings)
    return trainer.train(learner, Path(output), schedule, report)
