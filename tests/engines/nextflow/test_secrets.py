"""A reducer with secrets and an environment of its own starts early, and no secret is kept."""

import json
import os

import pytest

from tests.engines.nextflow.support import PIPELINES, nextflow, outcomes, write_shards
from tests.support import require


@pytest.mark.timeout(600)
def test_a_reducer_with_secrets_is_adopted_and_no_record_has_them(tmp_path, monkeypatch):
    require("nextflow")
    names = ["BY_DIRECTIVE", "IN_SET_UP", "IN_SCRIPT", "IN_CONFIG"]
    store = tmp_path / "store.json"
    secrets = [{"name": name, "value": f"swordfish{n}"} for n, name in enumerate(names)]
    store.write_text(json.dumps(secrets))
    store.chmod(0o600)
    monkeypatch.setenv("NXF_SECRETS_FILE", os.fspath(store))
    monkeypatch.setenv("API_TOKEN", "swordfish4")
    write_shards(tmp_path)
    options = {"turns": "SHARD c early GATHER", "early": True}
    nextflow(PIPELINES / "secrets", tmp_path, "--licence", "swordfish6", **options)
    assert outcomes(tmp_path) == {"GATHER": True}
    words = (tmp_path / "output" / "all.txt").read_text().split()
    assert words[3:] == [*(f"swordfish{n}" for n in (2, 4, 0, 1, 3, 6)), "second", "line"]
    records = [path for path in (tmp_path / ".nextflow/wfxform").rglob("*") if path.is_file()]
    assert records and not [path for path in records if "swordfish" in path.read_text()]
