import json
import subprocess
import sys

import pytest

from wfxform.formats.weights import SHIPPED, read_weights
from wfxform.model.batch import Generated
from wfxform.model.errors import BadInput
from wfxform.sim.job_queue.experiment import simulate_batch
from wfxform.sim.job_queue.learned.catalogue import AGENTS
from wfxform.sim.job_queue.learned.records import Learning

WITHOUT_THE_EXTRA = (
    "import sys; sys.modules.update(jax=None, optax=None, gymnasium=None);"
    "from wfxform.cli.main import main; main()"
)


def slowdowns(*strategies, **options):
    outcome = simulate_batch(Generated(1500, 0.9), 128, strategies=strategies, seed=7, **options)
    return [result.mean_bsld for result in outcome.results]


def test_shipped_weights_were_trained_on_no_real_log():
    assert {read_weights(None, model).settings["jobs"] for model in AGENTS} == {"synthetic"}


def test_shipped_weights_beat_fcfs_with_easy_on_unseen_jobs():
    fcfs, *learned = slowdowns("fcfs", "rlscheduler", "dras", "dras-dql")
    assert max(learned) < fcfs


def test_only_networks_are_bound_by_default_and_a_given_patience_binds_all():
    def longest_s(**options):
        names, learning = ("sjf", "rlscheduler"), Learning(**options)
        outcome = simulate_batch(Generated(600, 1.1), 64, strategies=names, learning=learning)
        return [result.max_wait_s for result in outcome.results]

    bound, unbound = longest_s(patience_s="backlog"), longest_s(patience_s=float("inf"))
    assert longest_s() == [unbound[0], bound[1]]
    assert bound[0] != unbound[0] and bound[1] != unbound[1]


def test_shipped_inspector_beats_its_base_in_the_preset():
    base, inspected = slowdowns("sjf", "inspector", preset="rlscheduler", backfill="none")
    assert inspected < base


def test_without_the_extra_all_run_and_each_rejection_is_explained(tmp_path):
    words = "simulate batch --generate 200 --load 1.5 --procs 32 --preset rlscheduler --json"
    words += " --window 0:100 --window 100:100 --base SLURM --explain why.json"
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_THE_EXTRA, *words.split()]
        + [f"--strategy={model}" for model in AGENTS],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    printed = json.loads(done.stdout)
    assert [result["strategy"] for result in printed["results"]] == list(AGENTS)
    rejections = json.loads((tmp_path / "why.json").read_text())["rejections"]
    assert {one["window"] for one in rejections} == {0, 1}
    assert "The inspector's base is slurm." in printed["notes"]
    assert f"rejected {len(rejections):,} of" in printed["notes"][-1]
    for one in rejections:
        assert (int(one["job"]) - 1) // 100 == one["window"]
        assert one["features"].keys() == one["pulls"].keys()
        assert one["pulls"][one["reason"]] == max(one["pulls"].values())
        explained = one["usual_log_odds"] + sum(one["pulls"].values())
        assert explained == pytest.approx(one["log_odds"], abs=1e-3)
        assert one["log_odds"] > -1e-3


@pytest.mark.parametrize(
    ("strategies", "options", "words"),
    [
        (["fcfs"], {"weights": "w.json"}, "exactly one --strategy"),
        (["dras", "dras-dql"], {"weights": "w.json"}, "exactly one --strategy"),
        (["dras"], {"weights": SHIPPED / "dras-dql.json"}, "for 'dras-dql', not for 'dras'"),
        (["dras"], {"explain": True}, "need --strategy inspector"),
        (["fcfs"], {"patience_s": "soon"}, "or backlog"),
        (["dras"], {"patience_s": float("nan")}, "a time, from 0 up"),
        (["inspector"], {"base": "dras"}, "no base 'dras'"),
        (["inspector"], {"queues": ("gpu",)}, "queue 'gpu'. They name no queue"),
    ],
)
def test_options_that_cannot_apply_are_refused(strategies, options, words):
    with pytest.raises(BadInput, match=words):
        simulate_batch(Generated(5), 8, strategies=strategies, learning=Learning(**options))
