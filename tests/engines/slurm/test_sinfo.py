from wfxform.engines.slurm.sinfo import slurm_features


def test_slurm_is_asked_only_where_its_configuration_exists(tmp_path, monkeypatch):
    (tmp_path / "sinfo").write_text("#!/bin/sh\necho 4 1000 avx2\n")
    (tmp_path / "sinfo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("SLURM_CONF", str(tmp_path / "slurm.conf"))
    assert slurm_features() is None
    (tmp_path / "slurm.conf").touch()
    assert slurm_features() == {"avx2": (4, 1000)}
