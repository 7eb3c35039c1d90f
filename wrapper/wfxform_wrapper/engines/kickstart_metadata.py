"""Keep an early run's outcome in the kickstart record of its finish, which outlasts the spool.

Kickstart copies the `key=value` lines of the file $KICKSTART_METADATA into its record.
"""

from __future__ import annotations

import os

from wfxform_wrapper.protocol.spool import Outcome

OUTCOME_VARIABLE = "PEGASUS_WFXFORM_KEEPS_OUTCOME"
"""For a finish: Pegasus searches its record for no message, so more text cannot fail the job."""
KEY_PREFIX = "wfxform."


def leave_outcome(outcome: Outcome) -> None:
    if OUTCOME_VARIABLE not in os.environ:
        return
    lines = (f"{KEY_PREFIX}{key}={value}" for key, value in outcome.as_record().items())
    text = "".join(f"{''.join(map(_printable, line))}\n" for line in lines).encode()
    fd = os.open(os.environ["KICKSTART_METADATA"], os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK)
    with open(fd, "wb") as file:
        file.write(text)


def _printable(character: str) -> str:
    return character if " " <= character <= "~" else ascii(character)[1:-1]
