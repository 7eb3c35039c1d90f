"""Read a WfFormat instance and one ten times its size: time should grow tenfold, no more.

Each side is a fresh process, so that its peak memory is its own. The standard library's
bare parse of the large file, which builds no workflow, is the yardstick.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from paired import Spread, alternate, ratio, show

MEASURE = """
import json, resource, sys, time
from pathlib import Path
from wfxform.formats.records import read_record
began = time.process_time()
if sys.argv[1] == "ours":
    tasks = read_record(Path(sys.argv[2])).workflow.tasks
else:
    tasks = json.loads(Path(sys.argv[2]).read_bytes())["workflow"]["specification"]["tasks"]
print(len(tasks), time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
FAN_IN = 9


def write_instance(path: Path, count: int) -> None:
    """Groups of nine producers and their reducer; every task has a file, a command and a time."""

    def name(index: int) -> str:
        return f"{'merge' if index % (FAN_IN + 1) == FAN_IN else 'map'}_ID{index:07}"

    def specified(index: int) -> dict[str, object]:
        reducer = index - index % (FAN_IN + 1) + FAN_IN
        parents = range(index - FAN_IN, index) if index == reducer else ()
        return {
            "id": name(index),
            "name": name(index),
            "parents": [name(parent) for parent in parents],
            "children": [name(reducer)] if index < reducer < count else [],
            "inputFiles": [f"part{parent}.dat" for parent in parents],
            "outputFiles": [f"part{index}.dat"],
        }

    def measured(index: int) -> dict[str, object]:
        command = {"program": name(index).partition("_")[0], "arguments": [f"part{index}.dat"]}
        return {"id": name(index), "runtimeInSeconds": 1 + index % 97 / 10, "command": command}

    def listed(entries: Iterator[dict[str, object]]) -> Iterator[str]:
        return ("," * bool(at) + json.dumps(entry) for at, entry in enumerate(entries))

    with path.open("w") as file:
        file.write('{"schemaVersion": "1.5", "workflow": {"specification": {"tasks": [')
        file.writelines(listed(map(specified, range(count))))
        file.write('], "files": [')
        file.writelines(listed({"id": f"part{i}.dat", "sizeInBytes": i} for i in range(count)))
        file.write(']}, "execution": {"tasks": [')
        file.writelines(listed(map(measured, range(count))))
        file.write("]}}}")


def measure(side: str, path: Path, count: int) -> tuple[float, float]:
    """CPU seconds and peak GiB."""
    command = [sys.executable, "-c", MEASURE, side, str(path)]
    tasks, cpu_s, peak_kib = subprocess.check_output(command, timeout=900).split()
    assert int(tasks) == count
    return float(cpu_s), int(peak_kib) / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    count = options.tasks
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.json"), Path(folder, "large.json")
        write_instance(small, count // 10)
        write_instance(large, count)
        print(f"{count:,} tasks, {large.stat().st_size / 1e6:,.0f} MB")
        sides = {
            "small": partial(measure, "ours", small, count // 10),
            "large": partial(measure, "ours", large, count),
            "bare": partial(measure, "bare", large, count),
        }
        samples = alternate(sides, options.rounds)
    cpu_s = {side: [sample[0] for sample in own] for side, own in samples.items()}
    peak_gib = {side: [sample[1] for sample in own] for side, own in samples.items()}
    show("CPU seconds", Spread.of(cpu_s["large"]))
    show("time / time of a tenth", ratio(cpu_s["large"], cpu_s["small"]), at_most=13)
    show("time / bare json.loads", ratio(cpu_s["large"], cpu_s["bare"]))
    show("peak GiB", Spread.of(peak_gib["large"]), at_most=2 * max(1, count / 1e6))
    show("memory / bare json.loads", ratio(peak_gib["large"], peak_gib["bare"]), at_most=1)


if __name__ == "__main__":
    main()
