"""Keep the values of secrets out of a forecast, which outlives the work directory.

Nextflow writes `secrets.NAME` into a task's files as plain text. A stored forecast has a digest
in its place, and is usable for as long as the secret has that value.
"""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress

from wfxform_wrapper.protocol import fingerprint

_SECRET_VARIABLE = re.compile("TOKEN|SECRET|PASSW|CREDENTIAL|(?:^|_|API)KEY", re.I)
# A shorter value of such a variable is a switch, as in TOKENIZERS_PARALLELISM=false.
_SHORTEST_VARIABLE = 6
# No script can hold a NUL.
_DIGEST = re.compile("\0[0-9a-f]+\0")


class SecretValues:
    """Those in Nextflow's store, and those of variables whose name says that they are secret."""

    def __init__(self) -> None:
        values = {
            value
            for name, value in os.environ.items()
            if _SECRET_VARIABLE.search(name) and len(value) >= _SHORTEST_VARIABLE
        }
        home = os.environ.get("NXF_HOME") or os.path.expanduser("~/.nextflow")
        store = os.environ.get("NXF_SECRETS_FILE") or f"{home}/secrets/store.json"
        with suppress(OSError, ValueError, LookupError, TypeError), open(store, "rb") as stream:
            values.update(str(secret["value"]) for secret in json.load(stream))
        # Nextflow indents the later lines of a value, so each line is a secret of its own.
        lines = {line.strip() for value in values for line in value.splitlines()} - {""}
        self._digests = {line: f"\0{fingerprint.digest([line])}\0" for line in lines}
        self._values = {digest: line for line, digest in self._digests.items()}
        longest_first = sorted(lines, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def hide(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._digests[found[0]], text)

    def restore(self, text: str) -> str:
        """Raises KeyError if a secret has changed or gone."""
        return _DIGEST.sub(lambda found: self._values[found[0]], text)
