"""Start-up loads little, and Ctrl-C ends a command in one line whatever it is loading."""

import subprocess
import sys
import tomllib

import pytest

from tests.support import ROOT

SCRIPTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]
INTERRUPTED = """
import os, sys
module = sys.argv.pop(1)
sys.addaudithook(lambda what, of: what == "import" and of[0] == module and os.kill(os.getpid(), 2))
from {} import {} as main
main()
""".format(*SCRIPTS["wfxform"].split(":"))


@pytest.mark.parametrize("module", ["signal", "typing", "click", "msgspec", "yaml", "numpy"])
def test_ctrl_c_while_a_module_loads_prints_no_traceback(module):
    words = [sys.executable, "-c", INTERRUPTED, module, "simulate", "batch", "--generate=9"]
    done = subprocess.run([*words, "--procs=4"], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")


def test_help_loads_no_library_but_click():
    words = [sys.executable, "-X", "importtime", "-m", "wfxform", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    libraries = {"click", "jinja2", "msgspec", "networkx", "numpy", "psutil", "rich", "yaml"}
    assert loaded & libraries == {"click"}
