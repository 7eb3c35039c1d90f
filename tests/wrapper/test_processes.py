import subprocess
import sys

from tests.support import require
from tests.wrapper.support import need_root
from wfxform_wrapper import processes

NODE = [sys.executable, "-c", "from wfxform_wrapper.processes import node; print(node(), end='')"]


def test_containers_that_follow_each_other_are_not_taken_for_one_node():
    """Each has its own /etc/passwd, which on one node would count as changed."""
    need_root()
    require("unshare")
    contained = ["unshare", "--pid", "--fork", "--mount-proc", *NODE]
    assert len({subprocess.check_output(contained, timeout=60) for _ in range(8)}) == 8
    assert subprocess.check_output(NODE, text=True, timeout=60) == processes.node()
