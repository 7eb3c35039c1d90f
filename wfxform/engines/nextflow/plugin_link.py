"""The coordinator's process, which the plugin starts and talks to in lines of JSON.

    plugin -> settings
    plugin -> update           forecasts, and the reducers that have ended
           <- write, submit or kill, each of which the plugin answers with an error or none
           <- done

It ends when its input does, so it ends with Nextflow.
"""

import os
import signal
import sys
from contextlib import suppress

import msgspec

from wfxform.engines.nextflow.coordinator import Coordinator
from wfxform.engines.nextflow.forecast import Settings, Update


def _say(verb: str, **fields: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode({"verb": verb, **fields}) + b"\n")
    sys.stdout.buffer.flush()


def _ask(verb: str, **fields: object) -> None:
    """Raises OSError with Nextflow's reason."""
    _say(verb, **fields)
    line = sys.stdin.buffer.readline()
    if error := msgspec.json.decode(line)["error"] if line else "Nextflow has ended":
        raise OSError(error)


def main() -> None:
    with suppress(OSError):
        os.setsid()  # Ctrl-C is for Nextflow, which then ends this process in good order.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    lines = sys.stdin.buffer
    coordinator = Coordinator(msgspec.json.decode(lines.readline(), type=Settings), _ask)
    try:
        for line in lines:
            update = msgspec.json.decode(line, type=Update)
            coordinator.update(update)
            if update.is_over:
                coordinator.close()
                _say("done", text=coordinator.closing_lines())
                return
            _say("done", busy=coordinator.is_busy(), mayRest=coordinator.may_rest())
    finally:
        coordinator.close()


if __name__ == "__main__":
    main()
