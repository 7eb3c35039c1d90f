"""A reducer with secrets and an environment of its own starts early, and no secret is kept."""

import json
import os
import subprocess

import pytest

from tests.engines.nextflow.support import PIPELINES, nextflow, outcomes, write_shards
from tests.support import require


@pytest.mark.timeout(600)
@pytest.mark.parametrize("manager", ["conda", "micromamba"])
def test_a_reducer_with_secrets_a_module_and_conda_is_adopted(tmp_path, monkeypatch, manager):
    require("nextflow", manager, "modulecmd")
    names = ["BY_DIRECTIVE", "IN_SET_UP", "IN_SCRIPT", "IN_CONFIG"]
    store = tmp_path / "store.json"
    secrets = [{"name": name, "value": f"swordfish{n}"} for n, name in enumerate(names)]
    store.write_text(json.dumps(secrets))
    store.chmod(0o600)
    monkeypatch.setenv("NXF_SECRETS_FILE", os.fspath(store))
    monkeypatch.setenv("API_TOKEN", "swordfish4")
    set_up = {
        "modules/tool": "#%Module\nsetenv BY_MODULE loaded\n",
        "environment/conda-meta/history": "",
        "environment/etc/conda/activate.d/tool.sh": "export BY_CONDA=active\n",
    }
    for name, text in set_up.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("MODULEPATH", os.fspath(tmp_path / "modules"))
    monkeypatch.setenv("MANAGER", manager)
    # Conda makes its cache at its first use, which for a user was to make the environment.
    subprocess.run([manager, "info"], check=True, capture_output=True, timeout=120)
    write_shards(tmp_path)
    options = {"turns": "SHARD c early GATHER", "early": True}
    nextflow(PIPELINES / "secrets", tmp_path, "--licence", "swordfish6", **options)
    assert outcomes(tmp_path) == {"GATHER": True}
    words = (tmp_path / "output" / "all.txt").read_text().split()
    assert words[3:9] == [f"swordfish{n}" for n in (2, 4, 0, 1, 3, 6)]
    assert words[9:] == ["second", "line", "loaded", "active"]
    records = [path for path in (tmp_path / ".nextflow/wfxform").rglob("*") if path.is_file()]
    assert records and not [path for path in records if "swordfish" in path.read_text()]
