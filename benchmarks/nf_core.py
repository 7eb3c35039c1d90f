"""wfxform on checkouts of nf-core pipelines, under real Nextflow. Neither command reads a clock.

    python benchmarks/nf_core.py survey CHECKOUT...
    python benchmarks/nf_core.py reducer CHECKOUT [--reads FASTQ FASTQ]

`survey` counts each pipeline's reducers, and gives its overlay to both of Nextflow's config
parsers. `reducer` runs the checkout's CAT_FASTQ module, unmodified, on trimmed lanes of paired
reads: plainly, and then early. Checkouts are only read. nf-core/rnaseq has that module.
"""

import argparse
import gzip
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from scratch import scratch

from wfxform.api.demo import compare_outputs
from wfxform.api.transform import transform_pipeline
from wfxform.engines.nextflow.command_line import find_nextflow
from wfxform.engines.nextflow.launch import early_runs, run_pipeline
from wfxform_workflows.alignment import EXAMPLES, MATES

MODULE = "modules/nf-core/cat/fastq/main.nf"
LANES = 4
# The lanes end two seconds apart, so that both runs group them in the same order.
PIPELINE = r'''
include { CAT_FASTQ } from './checkout/modules/nf-core/cat/fastq/main'

process TRIM {
    tag "${lane}"
    input: tuple val(lane), path(reads)
    output: path '*.trimmed.fastq.gz'
    script:
    """
    for mate in 1 2; do
        gzip -dcf reads_\$mate |
            awk 'int((NR - 1) / 4) % 4 == ${lane} { print NR % 2 ? \$0 : substr(\$0, 6) }' |
            gzip -n > L${lane}_\$mate.trimmed.fastq.gz
    done
    sleep ${2 * lane}
    """
}

workflow {
    def reads = [1, 2].collect { mate -> file("${projectDir}/reads_${mate}") }
    TRIM(channel.of(0..3).map { lane -> [lane, reads] })
        | map { pair -> [groupKey([id: 'sample', single_end: false], 4), pair] }
        | groupTuple
        | map { key, pairs -> [key.getGroupTarget(), pairs.flatten()] }
        | CAT_FASTQ
    CAT_FASTQ.out.reads
        .mix(channel.topic('versions'))
        .map { row -> row.flatten().collect { v -> v instanceof Path ? v.name : v }.toString() }
        .collectFile(name: 'emitted.txt', newLine: true, sort: true, storeDir: 'output')
}
'''
CONFIG = """\
process.shell = ['bash', '-C', '-e', '-u', '-o', 'pipefail']
process { withName: CAT_FASTQ { publishDir = [path: 'output', mode: 'copy'] } }
trace.enabled = true
"""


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


def reducer(root: Path, checkout: Path, reads: list[Path]) -> bool:
    main = root / "pipeline" / "main.nf"
    main.parent.mkdir()
    main.write_text(PIPELINE)
    main.with_name("nextflow.config").write_text(CONFIG)
    for name, path in zip(("checkout", "reads_1", "reads_2"), (checkout, *reads), strict=True):
        main.with_name(name).symlink_to(path.resolve())
    run_pipeline(main, root / "plain", LANES, [])
    overlay = transform_pipeline(main, root / "overlay", earlier_run=root / "plain")
    run_pipeline(main, root / "early", LANES, ["-c", str(overlay.config)])
    outcomes, same = early_runs(root / "overlay"), compare_outputs(root / "plain", root / "early")
    for outcome in outcomes:
        print(f"{outcome.reducer}: {'adopted' if outcome.adopted else outcome.reason}")
    for name, is_same in same.items():
        content = (root / "early" / "output" / name).read_bytes()
        lines = (gzip.decompress(content) if name.endswith(".gz") else content).count(b"\n")
        print(f"{name}: {lines:,} lines, {'identical' if is_same else 'DIFFERENT'}")
    return [o.adopted for o in outcomes] == [True] and list(same.values()) == [True] * 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["survey", "reducer"])
    parser.add_argument("checkouts", type=Path, nargs="*", metavar="CHECKOUT")
    parser.add_argument(
        "--reads",
        type=Path,
        nargs=2,
        default=[EXAMPLES / mate for mate in MATES],
        metavar="FASTQ",
        help="the two mates (default: bowtie2's examples)",
    )
    options = parser.parse_args()
    if not options.checkouts:
        print("Skipped: no checkout of an nf-core pipeline was given.")
        return
    needed = [options.checkouts[0] / MODULE, *options.reads] if options.what == "reducer" else []
    if missing := next((path for path in needed if not path.is_file()), None):
        parser.error(f"{missing} is missing")
    with scratch() as root:
        if options.what == "survey":
            is_sound = survey(root, options.checkouts)
        else:
            is_sound = reducer(root, options.checkouts[0], options.reads)
    sys.exit(0 if is_sound else 1)


if __name__ == "__main__":
    main()
