import subprocess
import sys

import wfxform
from wfxform_wrapper.engines.nextflow.commands import hook


def test_a_users_text_that_looks_like_a_blank_stays_text():
    script = hook("/work/@wrapper@", "/bin/@run@")
    assert "/bin/@run@ nextflow adopt /work/@wrapper@ " in script


def test_the_zipapp_holds_its_templates(tmp_path):
    wfxform.write_zipapp(app := tmp_path / "wrap.pyz")
    code = f"from {hook.__module__} import hook; print(hook('/r', 'w'), end='')"
    for root in (app, app / sys.implementation.cache_tag):
        words = [sys.executable, "-S", "-c", code]
        printed = subprocess.check_output(words, env={"PYTHONPATH": str(root)}, cwd="/", text=True)
        assert printed == hook("/r", "w")
