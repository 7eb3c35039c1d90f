"""What `transform` finds in checkouts of nf-core pipelines, under real Nextflow.

    python benchmarks/nf_core.py survey CHECKOUT...

It counts each pipeline's reducers, and gives its overlay to both of Nextflow's config parsers.
Checkouts are only read, and nothing is run or timed.
"""

import argparse
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from scratch import scratch

from wfxform.api.transform import transform_pipeline
from wfxform.engines.nextflow.command_line import find_nextflow


def accepts(config: Path, parser: str) -> bool:
    """The overlay alone: a pipeline's own config asks for plugins and for remote files."""
    done = subprocess.run(
        [find_nextflow(), "-C", config, "config"],
        cwd=config.parent,
        env=os.environ | {"NXF_OFFLINE": "true", "NXF_SYNTAX_PARSER": parser},
        capture_output=True,
        timeout=600,
    )
    return done.returncode == 0 and b"no early start" not in done.stderr


def survey(root: Path, checkouts: list[Path]) -> bool:
    print("| Pipeline | Reducers | Split | Refused, by cause | Files left alone | Parsers passed |")
    is_sound = True
    for number, checkout in enumerate(checkouts):
        overlay = transform_pipeline(checkout, root / str(number))
        causes = Counter(decision.cause for decision in overlay.decisions)
        split = causes.pop("split", 0)
        passed = [parser for parser in ("v1", "v2") if accepts(overlay.config, parser)]
        is_sound &= len(passed) == 2
        refused = ", ".join(f"`{cause}` {count}" for cause, count in causes.most_common())
        unread = sum("left as it is" in note for note in overlay.notes)
        cells = (checkout.name, len(overlay.decisions), split, refused, unread, ", ".join(passed))
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    return is_sound


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["survey"])
    parser.add_argument("checkouts", type=Path, nargs="+", metavar="CHECKOUT")
    options = parser.parse_args()
    with scratch() as root:
        sys.exit(0 if survey(root, options.checkouts) else 1)


if __name__ == "__main__":
    main()
