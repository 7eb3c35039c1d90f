"""A forecast holds no secret, and a reducer that uses secrets still starts early."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engines.nextflow.support import PIPELINES, nextflow, outcomes, write_shards
from tests.engines.nextflow.test_forecast import paired_reads
from tests.support import require
from wfxform.engines.nextflow.overlay import overlay_text
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.engines.nextflow.forecast import read_forecasts, write_forecast
from wfxform_wrapper.engines.nextflow.secret_values import SecretValues


def store(monkeypatch, folder, **secrets):
    path = folder / "store.json"
    path.write_text(json.dumps([{"name": name, "value": v} for name, v in secrets.items()]))
    path.chmod(0o600)
    monkeypatch.setenv("NXF_SECRETS_FILE", str(path))


@pytest.mark.timeout(600)
def test_a_reducer_with_secrets_is_adopted_from_a_forecast_without_them(tmp_path, monkeypatch):
    require("nextflow")
    names = ["BY_DIRECTIVE", "IN_SET_UP", "IN_SCRIPT", "IN_CONFIG"]
    store(monkeypatch, tmp_path, **{name: f"swordfish{n}" for n, name in enumerate(names)})
    monkeypatch.setenv("API_TOKEN", "swordfish4")
    write_shards(tmp_path)
    config = tmp_path / "early.config"
    config.write_text(overlay_text(tmp_path, {"GATHER": False}, command_prefix()))

    def run(licence, turns=""):
        nextflow(PIPELINES / "secrets", tmp_path, "-c", config, "--licence", licence, turns=turns)

    run("swordfish5")
    run("swordfish6", "SHARD c early GATHER")
    assert outcomes(tmp_path) == {"GATHER": True}
    words = (tmp_path / "output" / "all.txt").read_text().split()
    assert words[3:] == [*(f"swordfish{n}" for n in (2, 4, 0, 1, 3, 6)), "second", "line"]
    (forecast,) = (tmp_path / "forecasts").iterdir()
    assert "swordfish" not in forecast.read_text()


def test_a_forecast_is_not_used_with_another_value_of_its_secret(tmp_path, monkeypatch):
    folder, forecast = str(tmp_path / "forecasts"), paired_reads("abc")
    store(monkeypatch, tmp_path, WORD="cat")
    write_forecast(folder, forecast, 0)
    assert read_forecasts(folder) == [forecast]
    store(monkeypatch, tmp_path, WORD="rm")
    assert read_forecasts(folder) == []


def test_a_forecast_of_version_1_is_read_whole(tmp_path):
    forecast = paired_reads("abc")
    (tmp_path / "old.json").write_text(json.dumps({"version": 1, "forecast": forecast}))
    assert read_forecasts(str(tmp_path)) == [forecast]


@given(st.lists(st.text("xy.(\n", max_size=4), max_size=3), st.text("xy.(0a \n"))
def test_what_is_hidden_is_restored(tmp_path_factory, values, text):
    with pytest.MonkeyPatch.context() as patch:
        store(patch, tmp_path_factory.getbasetemp(), **{f"S{n}": v for n, v in enumerate(values)})
        secrets = SecretValues()
    hidden = secrets.hide(text)
    assert secrets.restore(hidden) == text
    assert not [line for value in values for line in value.split() if line in hidden]
