"""The wrapper in jobs that are laid out as PegasusLite's are: a script, and a random directory."""

import os
import shlex
import subprocess
import sys
import tempfile

import pytest

from tests.wrapper.support import LIMIT_S
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.engines.kickstart import LEASE_VARIABLE, UNAIDED_VARIABLE
from wfxform_wrapper.engines.pegasus_isolation import SCRATCH_VARIABLE
from wfxform_wrapper.protocol.spool import Spool

SCRIPT = """\
pegasus_lite_version_major="5"
export pegasus_lite_start_dir=$PWD PATH={directory}/pegasus/bin:$PATH
cd {directory}
{body}
: <<'eof'
 {{ "type": "transfer",
   "lfn": "some/file",
   "src_urls": [
     {{ "site_label": "pool", "url": "file://$PWD/some/file" }}
   ],
   "dest_urls": [
     {{ "site_label": "pool", "url": "file://{staged}/some/file" }}
   ] }}
eof
"""
WRAP = shlex.join(command_prefix())


class Workflow:
    def __init__(self, root, mapped="."):
        self.root, self.staged = root, f"{root}/scratch/run/{mapped}"
        os.makedirs(self.staged)
        self.spool = Spool(root / "scratch/run/spool")

    def job(self, body):
        directory = f"{tempfile.mkdtemp(dir=self.root)}/pegasus.{os.urandom(5).hex()[:9]}"
        os.mkdir(directory)
        with open(script := f"{directory}.sh", "w") as stream:
            stream.write(SCRIPT.format(directory=directory, body=body, staged=self.staged))
        ours = {SCRATCH_VARIABLE: f"{self.root}/scratch", LEASE_VARIABLE: "30"}
        ours |= {"PEGASUS_WF_UUID": "1", UNAIDED_VARIABLE: "1"}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen(["bash", script], env=os.environ | ours, **streams)

    def run(self, tool, meanwhile=":"):
        """The producer's stage-out takes a while. Returns what the finish has in `out`."""
        words = f"--spool=spool --input=a --output=out -- sh -c {shlex.quote(tool)}"
        start = self.job(f"{WRAP} start {words}")
        hook, there = f"{WRAP} kickstart", f"{self.staged}/a"
        producer = f"{hook} begin spool,a; echo whole >a; {hook} done spool,a"
        self.job(f"{producer}; printf wh >{there}; sleep 1; echo ole >>{there}").wait(LIMIT_S)
        start.wait(LIMIT_S)
        finish = self.job(f"cp {there} a; {meanwhile}; {WRAP} finish {words}; cat out")
        return finish.communicate(timeout=LIMIT_S)[0]


@pytest.mark.parametrize("mapped", [".", "00/1F"])
def test_a_result_made_from_another_copy_of_the_input_is_adopted(tmp_path, mapped):
    workflow = Workflow(tmp_path, mapped)
    assert workflow.run("cat a >out") == "whole\n"
    assert workflow.spool.outcome().adopted, workflow.spool.outcome()


@pytest.mark.parametrize(
    ("tool", "meanwhile", "result", "reason"),
    [
        ("cat a >out", "echo other >a", "other\n", '"a" changed'),
        ("cat a >/dev/null; stat -c %a a >out", "chmod 400 a", "400\n", '"a" changed'),
        ("cat a b >out 2>&-; :", "echo more >b", "whole\nmore\n", '"b" changed'),
        ("cat a >/dev/null; echo * >out", ": >b", "a b\n", '"." changed'),
        ('cat a >/dev/null; ln -s "$PWD/a" out', ":", "whole\n", "link into"),
    ],
)
def test_what_the_finish_would_do_otherwise_is_run_again(tmp_path, tool, meanwhile, result, reason):
    workflow = Workflow(tmp_path)
    assert workflow.run(tool, meanwhile) == result
    assert reason in workflow.spool.outcome().reason


@pytest.mark.parametrize(("extra", "is_adopted"), [("parent.meta", True), ("json.py", False)])
def test_pythons_imports_mind_only_modules_among_the_engines_files(tmp_path, extra, is_adopted):
    workflow = Workflow(tmp_path)
    code = "import json; print(open('a').read(), end='')"
    assert workflow.run(f'{sys.executable} -BSc "{code}" >out', f": >{extra}") == "whole\n"
    assert workflow.spool.outcome().adopted == is_adopted, workflow.spool.outcome()
