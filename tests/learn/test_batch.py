import math

import numpy as np
import pytest
from click.testing import CliRunner
from gymnasium.utils.env_checker import check_env

from tests.sim.job_queue.jobs import log, played
from wfxform.cli.train import train
from wfxform.formats.swf import write_swf
from wfxform.formats.weights import read_weights
from wfxform.learn.batch import linear_networks, returns
from wfxform.learn.batch.environment import BatchEnv
from wfxform.learn.batch.experiment import train_batch
from wfxform.learn.batch.learners import learner
from wfxform.model.batch import QueueRules, Site
from wfxform.model.errors import BadInput
from wfxform.model.training import Schedule
from wfxform.sim.job_queue.experiment import simulate_batch
from wfxform.sim.job_queue.generator import generate
from wfxform.sim.job_queue.learned.catalogue import AGENTS
from wfxform.sim.job_queue.learned.inspector import FEATURES
from wfxform.sim.job_queue.learned.records import Learning

JOBS = generate(1100, 32, load=0.8, seed=3)
OVER_SJF = {"bases": ["sjf"], "preset": "rlscheduler", "backfill": "none"}


@pytest.mark.parametrize("model", ["rlscheduler", "dras", "inspector"])
def test_environment_follows_gymnasiums_rules_and_ends(model):
    environment = BatchEnv(model)
    check_env(environment, skip_render_check=True)
    environment.reset(seed=0)
    done = False
    while not done:
        _, reward, done, _, info = environment.step(0)
    assert reward < -1
    assert len(info["result"]) == 512


@pytest.mark.parametrize(
    ("model", "rounds", "options"),
    [
        ("rlscheduler", 2, {}),
        ("dras", 4, {}),
        ("dras-dql", 4, {}),
        ("inspector", 1, OVER_SJF),
        ("inspector", 4, {**OVER_SJF, "algorithm": "ppo"}),
    ],
)
def test_short_training_beats_the_untrained_policy_on_held_back_jobs(
    tmp_path, model, rounds, options
):
    trained = train_batch(model, tmp_path / "w.json", Schedule(rounds=rounds), log=JOBS, **options)
    assert trained.score < 0.95 * trained.untrained_score

    # The simulator makes the same choices, one at a time, as the trainer's episodes in step.
    options = {key: options[key] for key in options.keys() - {"bases", "algorithm"}}
    options |= {"windows": [(588, 512)], "learning": Learning(weights=trained.weights)}
    (result,) = simulate_batch(JOBS, strategies=model, **options).results
    assert result.mean_bsld == pytest.approx(trained.score, rel=0.02)


def test_command_trains_on_a_window_and_resumes_on_no_other(tmp_path):
    idle = log(*((1000 * number, 1, 10, 10) for number in range(1100)))
    write_swf(idle, 4, tmp_path / "log.swf")

    def run(words):
        files = [str(tmp_path / "log.swf"), "-o", str(tmp_path / "w.json")]
        return CliRunner().invoke(train, ["dras", *files, "--rounds", "2", *words.split()])

    assert run("--window 0:1024 --minutes 0 --reward capability").exit_code == 0
    assert "begun with jobs" in str(run("--window 1:1024 --resume --reward capability").exception)
    assert run("--window 0:1024 --resume --reward capability").exit_code == 0
    assert read_weights(tmp_path / "w.json", "dras").rounds == 2


def test_resumed_evolution_ends_with_the_same_bytes(tmp_path):
    jobs = generate(1024, 32, load=0.4, seed=3)
    train_batch("rlscheduler", tmp_path / "whole", Schedule(rounds=2), log=jobs)
    for schedule in Schedule(rounds=2, time_limit_s=0), Schedule(rounds=2, resume=True):
        train_batch("rlscheduler", tmp_path / "parts", schedule, log=jobs)
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "whole").read_bytes()


@pytest.mark.parametrize("preset", [0, 1])
@pytest.mark.parametrize("model", linear_networks.STARTS)
def test_network_scores_as_the_line_that_evolution_tried(model, preset):
    chance, agent = np.random.default_rng(0), AGENTS[model]
    both = chance.normal(size=(2, linear_networks.STARTS[model].shape[1])).astype(np.float32)
    rows = chance.uniform(-4, 4, (50, agent.features)).astype(np.float32)
    rows[:, FEATURES.index("fits")], rows[:, -2] = chance.choice([-1, 1], 50), preset
    expected = linear_networks.summed(model, rows, both[[preset] * 50]).ravel()
    scores = agent.scores(linear_networks.network(model, both), rows).ravel()
    assert scores == pytest.approx(expected, abs=1e-3)


def test_inspector_that_would_harm_the_held_back_jobs_rejects_nothing(tmp_path):
    # In turn: a job that fills half, one that needs all, and a short one that could slip past.
    helped = [(0, 2, 3000, 3000), (1, 4, 100, 100), (2, 1, 10, 10), (3, 1, 10, 10)]
    harmed = [(0, 2, 3000, 3000), (1, 4, 10, 10), (2, 1, 5000, 5000), (3, 1, 5000, 5000)]

    def scores(held_back):
        turns = enumerate([helped] * 128 + [held_back] * 128)
        jobs = log(*((20_000 * at + s, *rest) for at, turn in turns for s, *rest in turn))
        write_swf(jobs, 4, tmp_path / "log.swf")
        options = {"log": tmp_path / "log.swf", "bases": ["fcfs"], "backfill": "none"}
        trained = train_batch("inspector", tmp_path / "w.json", Schedule(rounds=1), **options)
        return trained.score / trained.untrained_score

    assert scores(helped) < 0.5
    assert scores(harmed) == 1


def test_held_back_jobs_are_never_trained_on():
    course = learner("dras", log=(JOBS.jobs, Site(32)), rules=QueueRules()).course
    assert [stretch.jobs for stretch in course.stretches] == [JOBS.jobs[:588]]


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ("dras", {"log": JOBS, "window": (0, 100)}, "1,024 jobs or more, not 100"),
        ("dras", {"log": JOBS, "window": (1000, 1024)}, "not within"),
        ("dras", {"window": (0, 2000)}, "need a LOG"),
        ("dras", {"backfill": "conservative"}, "none or easy"),
        ("dras", {"bases": ["sjf"]}, "only the inspector"),
        ("dras", {"algorithm": "ppo"}, "choice of algorithm"),
        ("inspector", {"algorithm": "sarsa"}, "evolution or ppo"),
        ("rlscheduler", {"reward": "capability"}, "no reward but"),
        ("stages", {}, "no batch model"),
        ("inspector", {"log": JOBS, "queues": ["gpu"]}, "queue 'gpu'"),
    ],
)
def test_training_that_cannot_work_is_refused_and_writes_nothing(tmp_path, model, options, words):
    with pytest.raises(BadInput, match=words):
        train_batch(model, tmp_path / "w.json", Schedule(rounds=1), **options)
    assert not list(tmp_path.iterdir())


def test_return_is_the_discounted_slowdown_still_to_come():
    jobs = log((0, 1, 1e6, 1e6), (0, 1, 100, 100))
    payments, horizon_s = returns.slowdown(played(jobs, 1), returns.urgencies(jobs)), 86_400
    expected = [-horizon_s * (1 - math.exp(-left_s / horizon_s)) / 100 for left_s in (1e6, 50, 0)]
    assert payments.after(np.array([0, 1e6 - 50, 2e6])) == pytest.approx(expected)


def test_capability_reward_is_the_mean_of_utilisation_wait_and_size():
    runs = played(log((0, 2, 10_800, 10_800), (0, 3, 10, 10)), 4)
    expected = [(0.5 + 0 + 0.5) / 3, (0.75 + 0.5 + 0.75) / 3]
    assert returns.capability(runs, 4).discounted == pytest.approx(expected)
