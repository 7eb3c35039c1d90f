"""Regenerate profiles/, and its table in the manual, from real runs on Debian or Ubuntu.

python scripts/make_catalogue.py                  every entry
python scripts/make_catalogue.py cat "tar -c"     only these
"""

import argparse
import re
import shutil
import sys
from pathlib import Path

from catalogue.entries import ENTRIES
from catalogue.measure import bench_for, version_of
from msgspec.structs import replace

from wfxform.formats.profile import read_profiles, write_profile
from wfxform.model.profile import Profile

ROOT = Path(__file__).resolve().parent.parent
HEAD = "| Command | Version | Early share | Eligible |\n|---|---|--:|---|\n"


def table(profiles: list[Profile]) -> str:
    ordered = sorted(profiles, key=lambda p: (not p.eligible, p.name.lower()))
    return HEAD + "".join(
        f"| `{p.name}` | {p.tool_version} | {int(100 * p.early_share)}% "
        f"| {'Yes' if p.eligible else f'No, it {p.reason}'} |\n"
        for p in ordered
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="ENTRY")
    parser.add_argument("--runs", type=int, default=3, help="of each command; the median is kept")
    options = parser.parse_args()
    if unknown := set(options.names) - {entry.name for entry in ENTRIES}:
        parser.error(f"no such entry: {', '.join(sorted(unknown))}")
    entries = [entry for entry in ENTRIES if entry.name in options.names or not options.names]
    if lacking := {
        entry.package for entry in entries if not shutil.which(entry.command.split()[0])
    }:
        sys.exit(f"First: apt install {' '.join(sorted(lacking))}")
    measured = []
    for make_inputs in dict.fromkeys(entry.make_inputs for entry in entries):
        with bench_for(make_inputs) as bench:
            for entry in (entry for entry in entries if entry.make_inputs is make_inputs):
                found = replace(bench.measure(entry, options.runs), tool_version=version_of(entry))
                print(f"{found.name:30} {found.usage.runtime_s:6.2f} s  {found.reason}", flush=True)
                measured.append(found)
    directory, page = ROOT / "profiles", ROOT / "docs/reference/profiles.md"
    for stale in () if options.names else directory.glob("*.yml"):
        stale.unlink()
    for found in measured:
        write_profile(found, directory)
    rows = table(read_profiles(directory))
    page.write_text(re.sub(re.escape(HEAD) + r"(\|.*\n)*", lambda _: rows, page.read_text()))


if __name__ == "__main__":
    main()
