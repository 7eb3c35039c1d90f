"""Train a learned batch strategy, on a site's own log or on synthetic ones."""

from collections.abc import Callable, Iterable, Mapping

from wfxform.formats.file_scope import writes_files
from wfxform.learn.launch import train
from wfxform.model.arguments import PathLike
from wfxform.model.batch import Backfill, JobLog, QueueRules, Site
from wfxform.model.errors import BadInput
from wfxform.model.training import Progress, Schedule, Trained
from wfxform.sim.job_queue.conditions import Window, load_log, load_slurm_conf, windows_of
from wfxform.sim.job_queue.experiment import PRESETS, USUAL
from wfxform.sim.job_queue.learned.catalogue import AGENTS
from wfxform.sim.job_queue.learned.loading import check_queues, checked_bases
from wfxform.sim.job_queue.learned.records import REWARDS


@writes_files
def train_batch(
    model: str,
    output: PathLike,
    schedule: Schedule,
    report: Callable[[Progress], None] = lambda _: None,
    *,
    log: PathLike | JobLog | None = None,
    site: Site | int | None = None,
    window: Window | None = None,
    backfill: Backfill | None = None,
    preset: str | None = None,
    slurm_conf: PathLike | None = None,
    qos: Mapping[str, int] | None = None,
    bases: Iterable[str] = (),
    queues: Iterable[str] = (),
    reward: str = "slowdown",
    algorithm: str | None = None,
    force: bool = False,
) -> Trained:
    """The arguments are those of `simulate_batch`. With no `log`, `backfill` or `preset`, the
    episodes mix all rules that can be trained for; with no `bases`, all heuristics. `algorithm` is
    "evolution", the default, or "ppo", and only for `rlscheduler` and `inspector`.
    """
    bases, queues = checked_bases(bases, USUAL), tuple(queues)
    for word, value, known in ("model", model, AGENTS), ("reward", reward, REWARDS):
        if value not in known:
            raise BadInput(f"there is no batch {word} {value!r}. Use {', '.join(known)}.")
    if preset not in (None, *PRESETS):
        raise BadInput(f"there is no preset {preset!r}. Use {', '.join(PRESETS)}.")
    if model != "inspector" and (bases or queues):
        raise BadInput("only the inspector has a base, or is limited to some queues.")
    if algorithm not in (None, "evolution", "ppo"):
        raise BadInput(f"there is no algorithm {algorithm!r}. Use evolution or ppo.")
    if algorithm and model not in ("rlscheduler", "inspector"):
        raise BadInput("only rlscheduler and the inspector have a choice of algorithm.")
    if reward != "slowdown" and model in ("rlscheduler", "inspector") and algorithm != "ppo":
        raise BadInput("evolution has no reward but the slowdown. Use the algorithm ppo.")
    rules = (
        QueueRules(backfill or "easy", preset is not None) if log or backfill or preset else None
    )
    if rules and rules.plans:
        raise BadInput("training takes the backfill none or easy. Weights for easy serve the rest.")
    conf = load_slurm_conf(slurm_conf, qos)
    settings = {"rules": rules, "bases": bases, "priorities": conf.priorities, "reward": reward}
    settings["algorithm"] = algorithm
    if log is None:
        if site or window or queues:
            raise BadInput("--procs, --window and --inspect-queue need a LOG to train on.")
        return train(model, output, schedule, report, force=force, **settings)
    loaded, site = load_log(log, conf.site if site is None else site, preset=preset is not None)
    (jobs,) = windows_of(loaded, [window] if window else [])
    check_queues(queues, jobs)
    return train(
        model, output, schedule, report, force=force, **settings, log=(jobs, site), queues=queues
    )
