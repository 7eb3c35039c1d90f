"""Read a Pegasus workflow of a given size in each of YAML's layouts, under a cap on memory.

The figure is the peak memory of the whole `wfxform inspect` process over the size of the file.
Names are short and there are no comments, which leaves the least text for each value.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from wfxform.formats.yaml_nodes import MAX_BYTES

AT_MOST = 25
CAP_BYTES = 3 * 10**9
FAN_IN = 9
# A layout's head, job, use of a file, what joins two uses, and tail.
LAYOUTS = {
    "block": (
        "pegasus: '5.0'\njobs:\n",
        "- type: job\n  name: cat\n  id: j{0}\n  arguments:\n  - f{0}\n  uses:\n{1}",
        "  - lfn: f{}\n    type: {}\n",
        "",
        "",
    ),
    "mixed": (
        "pegasus: '5.0'\njobs:\n",
        "- name: cat\n  id: j{0}\n  arguments: [-n, f{0}]\n  uses:\n{1}",
        "  - {{lfn: f{}, type: {}}}\n",
        "",
        "",
    ),
    "flow": (
        "{pegasus: '5.0',jobs: [",
        "{{name: cat,id: j{0},arguments: [-n,f{0}],uses: [{1}]}},",
        "{{lfn: f{},type: {}}}",
        ",",
        "]}",
    ),
}


def write_workflow(path: Path, layout: str, size_bytes: int) -> int:
    """Groups of nine producers and their reducer. Returns the number of jobs."""
    head, job, use, between, tail = LAYOUTS[layout]

    def jobs() -> Iterator[str]:
        for at in count():
            read = range(at - FAN_IN, at) if at % (FAN_IN + 1) == FAN_IN else ["in"]
            uses = [*(use.format(name, "input") for name in read), use.format(at, "output")]
            yield job.format(at, between.join(uses))

    left, written = size_bytes - len(head) - len(tail), 0
    with path.open("w") as file:
        file.write(head)
        for text in jobs():
            if (left := left - len(text)) < 0:
                break
            written += bool(file.write(text))
        file.write(tail)
    return written


def inspect(path: Path) -> tuple[int, int, float]:
    """Its tasks, the peak bytes and the CPU seconds."""
    with subprocess.Popen(
        [sys.executable, "-m", "wfxform", "inspect", "--json", path],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES)),
    ) as process:
        assert process.stdout
        summary = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return summary["tasks"], usage.ru_maxrss << 10, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=float, default=MAX_BYTES / 2**20)
    parser.add_argument("--layout", action="append", choices=LAYOUTS)
    options = parser.parse_args()
    times = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "workflow.yml")
        for layout in options.layout or LAYOUTS:
            jobs = write_workflow(path, layout, int(options.mib * 2**20))
            tasks, peak_bytes, cpu_s = inspect(path)
            assert tasks == jobs
            times.append(peak_bytes / path.stat().st_size)
            print(
                f"{layout:6}{jobs:>10,} jobs {peak_bytes / 1e9:5.2f} GB {times[-1]:5.1f} times "
                f"(at most {AT_MOST}) {cpu_s:5.0f} CPU s",
                flush=True,
            )
    sys.exit(max(times) > AT_MOST)


if __name__ == "__main__":
    main()
