import random
import subprocess
import sys

import jax.numpy as jnp
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from tests.support import wfxform_json
from wfxform.formats.weights import read_weights, write_weights
from wfxform.learn.stages import StagesEnv, mean_actions
from wfxform.model.dag_jobs import Workload
from wfxform.model.weights import Weights
from wfxform.sim.job_streams.workloads import invented
from wfxform.sim.stages import network
from wfxform.sim.stages.experiment import simulate_stages
from wfxform.sim.stages.job_groups import group_of
from wfxform.sim.stages.model import follow
from wfxform.sim.stages.records import StageCluster

UNSEEN = Workload(name="unseen", kind="invented", jobs=tuple(invented(240, random.Random("test"))))


def over_bound(strategy, weights=None):
    return simulate_stages(UNSEEN, strategies=strategy, weights=weights).results[0].mean_over_bound


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_environment_follows_gymnasiums_rules():
    check_env(StagesEnv(), skip_render_check=True)


def test_numpy_plans_what_jax_is_trained_to_plan():
    arrays, environment = network.untrained(np.random.default_rng(1)), StagesEnv()
    seen, _ = environment.reset(seed=3)
    actions = mean_actions(arrays, {name: jnp.asarray(array) for name, array in seen.items()})
    trained = environment.answer(environment.question, np.asarray(actions))
    used = network.learned(arrays, environment.question)
    assert used.priorities == pytest.approx(trained.priorities, abs=1e-5)
    assert used.patience_s == pytest.approx(trained.patience_s, rel=1e-4)


@pytest.mark.timeout(400)
def test_short_training_beats_the_untrained_policy(tmp_path):
    trained = wfxform_json("train stages", "-o", tmp_path / "w.json", "--rounds", 81, timeout=360)
    assert trained["score"] < trained["untrained_score"] - 0.01
    untrained = Weights(model="stages", arrays=network.untrained(np.random.default_rng([0, 0])))
    write_weights(untrained, tmp_path / "untrained.json")
    assert over_bound("rl", tmp_path / "w.json") < over_bound("rl", tmp_path / "untrained.json")


def test_shipped_weights_beat_every_heuristic_on_unseen_jobs():
    assert over_bound("rl") < min(map(over_bound, ("default", "johnson", "delaystage")))


def test_variations_never_lengthen_the_networks_plan_and_shorten_some():
    arrays, gains_s = read_weights(None, "stages").arrays, []
    for first in range(0, 80, 8):
        group = group_of(UNSEEN.jobs[first : first + 8], StageCluster())
        alone, varied = (follow(group, network.learned(arrays, group, n)) for n in (0, 16))
        gains_s.append(alone.makespan_s - varied.makespan_s)
    assert min(gains_s) >= 0 < max(gains_s)


def test_environment_names_its_limit_on_a_group_of_the_users():
    with pytest.raises(ValueError, match="at most 64 stages"):
        StagesEnv().reset(options={"batch": group_of(UNSEEN.jobs, StageCluster())})


def test_without_the_extra_rl_still_runs_and_training_names_the_remedy(tmp_path):
    (tmp_path / "t").write_text("2 M1,M2 0 1,2\n")
    script = (
        "import sys; sys.modules.update(jax=None, optax=None, gymnasium=None);"
        "from wfxform.cli.main import main; main()"
    )
    simulated, trained = (
        subprocess.run(
            [sys.executable, "-c", script, *words.split()],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            timeout=120,
        )
        for words in ("simulate stages t --strategy rl", "train stages -o w.json")
    )
    assert (simulated.returncode, trained.returncode) == (0, 2)
    assert "`learn` extra" in trained.stderr
