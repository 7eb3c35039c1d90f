"""Have a released wfxform write the files that `test_released.py` opens.

    git archive af0fcfe | tar -x -C /tmp/released
    python -m tests.upgrade.record /tmp/released

Each scenario becomes one JSON file, since git keeps neither file times nor empty folders.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.engines.nextflow.support import PIPELINES
from tests.engines.support import catalog, shell, write_workflow
from tests.upgrade.support import ENVIRONMENT, WRITTEN, places, work_on, write_controller
from wfxform.engines.runs.files import source_stamp


def record(released, scenario, root):
    write_controller(root / "bin")
    sources = [f"{released}/{part}" for part in ("", "wrapper", "workflows")]
    code = f"import sys; sys.path[:0] = {sources}; from wfxform.cli.main import main; main()"
    environment = os.environ if scenario == "nextflow" else ENVIRONMENT

    def wfxform(*words, status=0):
        done = subprocess.run([sys.executable, "-c", code, *words], cwd=root, env=environment)
        assert done.returncode == status

    if scenario == "nextflow":
        wfxform("transform", PIPELINES / "shards", "-o", "early", "--split=GATHER")
        return
    write_workflow(
        root,
        shell("a", "echo a >a", keeps="a"),
        shell("b", "[ -e ../../mended ] && sleep 1 && echo b >b", keeps="b"),
        shell("R", "cat a b >all", reads="ab", writes=["all"]),
        transformationCatalog=catalog("sh", "/bin/sh"),
    )
    wfxform("transform", "workflow.yml", "-o", "early.yml", "--split=R")
    if scenario == "local":
        wfxform("run", "early.yml", "--dir=run", "--slots=1", status=1)
        return
    wfxform("run", "early.yml", "--dir=run", f"--on={scenario}", "--detach")
    work_on(root / "run", "a")


def entry(path, names):
    if path.is_symlink():
        return {"link": os.readlink(path)}
    status = path.stat()
    if path.is_dir():
        return {"mode": status.st_mode & 0o777}
    text = path.read_text()
    for blank, place in sorted(names.items(), key=lambda pair: -len(pair[1])):
        text = text.replace(place, blank)
    return {"mode": status.st_mode & 0o777, "mtime_ns": status.st_mtime_ns, "text": text}


def main(released):
    for scenario in ("local", "slurm", "dagman", "nextflow"):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            record(released, scenario, root)
            names = places(root, released) | {'"worker1"': json.dumps(socket.gethostname())}
            files = {
                str(path.relative_to(root)): entry(path, names)
                for path in sorted(root.rglob("*"))
                if not path.is_relative_to(root / "bin")
            }
        lines = (f"{json.dumps(name)}: {json.dumps(file)}" for name, file in files.items())
        head = f'{{"shell_stamp": "{source_stamp("/bin/sh")}", "files": {{\n'
        (WRITTEN / f"{scenario}.json").write_text(head + ",\n".join(lines) + "\n}}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
