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
from catalogue.measure import bench_for, program_of, version_of
from msgspec.structs import replace

from wfxform.formats.profile import read_profiles, write_profile
from wfxform.model.profile import DIFFERS_AS_PIPE, Profile

ROOT = Path(__file__).resolve().parent.parent
HEAD = (
    "| Command | Version | Early share | Eligible | Reads a stream | Writes one |\n"
    "|---|---|--:|---|---|---|\n"
)
_OBSTACLES = {
    "does little": "reads in a burst",
    "does not read": "jumps about",
    DIFFERS_AS_PIPE: "differs with a pipe",
    "asks for the size": "asks for the size",
}


def table(profiles: list[Profile]) -> str:
    return HEAD + "".join(map(_row, sorted(profiles, key=lambda p: p.name.lower())))


def _row(profile: Profile) -> str:
    reader = writer = "Not measured"
    if streaming := profile.streaming:
        reader, writer = f"`{streaming.verdict}`", "Yes" if streaming.writing else "No"
        if streaming.verdict == "no":
            reader += next((f", {v}" for k, v in _OBSTACLES.items() if k in streaming.reason), "")
    return (
        f"| `{profile.name}` | {profile.tool_version} | {int(100 * profile.early_share)}% "
        f"| {'Yes' if profile.eligible else 'No'} | {reader} | {writer} |\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="ENTRY")
    parser.add_argument("--runs", type=int, default=3, help="of each command; the median is kept")
    options = parser.parse_args()
    if unknown := set(options.names) - {entry.name for entry in ENTRIES}:
        parser.error(f"no such entry: {', '.join(sorted(unknown))}")
    entries = [entry for entry in ENTRIES if entry.name in options.names or not options.names]
    if lacking := {entry.package for entry in entries if not shutil.which(program_of(entry))}:
        sys.exit(f"First install, with apt or pip: {' '.join(sorted(lacking))}")
    directory, page = ROOT / "profiles", ROOT / "docs/reference/profiles.md"
    for make_inputs in dict.fromkeys(entry.make_inputs for entry in entries):
        with bench_for(make_inputs) as bench:
            for entry in (entry for entry in entries if entry.make_inputs is make_inputs):
                found = replace(bench.measure(entry, options.runs), tool_version=version_of(entry))
                print(f"{found.name:30} {found.usage.runtime_s:6.2f} s  {found.reason}", flush=True)
                for path in directory.glob("*.yml"):
                    if f"\nname: {entry.name}\n" in path.read_text():
                        path.unlink()
                write_profile(found, directory)
    rows = table(read_profiles(directory))
    page.write_text(re.sub(re.escape(HEAD) + r"(\|.*\n)*", lambda _: rows, page.read_text()))


if __name__ == "__main__":
    main()
