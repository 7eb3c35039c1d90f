"""What `wfxform advise` says of every record in a folder, as a Markdown table.

    python benchmarks/advice.py FOLDER_OF_RECORDS

No clock is read, so the table repeats exactly. A record of a single slot, where nothing can
overlap, is given --slots instead.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from wfxform.api.advise import advise
from wfxform.formats.records import read_record
from wfxform.model.advice import short_names


def row(path: Path, slots: int) -> str:
    record = read_record(path)
    advice = advise(record, slots=slots if record.cores == 1 else None)
    names = short_names(advice.gathers)
    if advice.split:
        name, first = next(p for p in zip(names, advice.gathers, strict=True) if p[1].split)
        more = sum(reducer.split > 0 for reducer in advice.gathers) - 1
        says = f"{name} {first.gain or 0:.1%}" + f", and {more} more" * (more > 0)
    elif advice.gathers:
        name, best = max(zip(names, advice.gathers, strict=True), key=lambda p: p[1].ceiling or 0)
        says = f"Nothing. {name}: {best.reason}"
    else:
        says = "Nothing: no reducers"
    cells = (
        path.name.partition(".json")[0],
        f"{advice.tasks:,}",
        f"{advice.cluster.slots}{'*' * (record.cores == 1)}",
        f"{advice.simulated_s:,.0f}",
        f"{advice.recorded_s:,.0f}" if advice.recorded_s else "",
        f"{advice.ceiling:.1%}",
        f"{advice.unmeasured_ceiling:.1%}",
        f"{advice.stream_ceiling:.1%}",
        f"{advice.profiled_share:.0%}",
        f"{advice.forecast.gain:.1%}",
        f"{advice.slot_cost_s / advice.slot_time_s:+z.1%}" if advice.split else "",
        says,
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="searched for *.json and *.json.gz")
    parser.add_argument("--slots", type=int, default=16)
    parser.add_argument("--jobs", type=int, default=2, help="processes")
    options = parser.parse_args()
    paths = sorted(options.folder.rglob("*.json*"))
    if not paths:
        parser.error(f"{options.folder} holds no records")
    print(
        "| Record | Tasks | Slots | Simulated, s | Recorded, s | Ceiling | Unmeasured | Streams "
        "| Profiled | Gain | Slot time | Best reducer and its gain alone, or the cause |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|")
    with ProcessPoolExecutor(options.jobs) as pool:
        for line in pool.map(partial(row, slots=options.slots), paths):
            print(line, flush=True)


if __name__ == "__main__":
    main()
