"""Let tests and schedules run a verb on another node, as `scripts/test-nfs` does."""

import os
import shlex


def on_node_of(verb):
    """The words before the verb's command. They must keep its directory and its process id."""
    return shlex.split(os.environ.get(f"WFXFORM_ON_{verb.upper()}", ""))
