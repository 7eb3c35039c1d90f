"""What an overlay with no plan costs a pipeline that has nothing to gain, on two cores.

    python benchmarks/nextflow_busy.py [--samples N] [--rounds N]

That is the overlay of `wfxform nextflow`. Times are of the whole command.
"""

import argparse
import os
import shutil
from functools import partial
from pathlib import Path

from paired import Spread, alternate, ratio, show
from scratch import scratch

from wfxform.api.transform import transform_pipeline
from wfxform.engines.nextflow.launch import run_pipeline

CORES = 2
MAIN = Path(__file__).resolve().with_name("many_samples.nf")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=12)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with scratch(CORES) as root:

        def play(*more, samples=options.samples):
            shutil.rmtree(launch := root / "launch", ignore_errors=True)
            os.sync()
            return run_pipeline(MAIN, launch, CORES, [f"--samples={samples}", *more])

        early = partial(play, "-c", str(transform_pipeline(MAIN, root / "overlay").config))
        early(samples=1)  # It compiles the plugin.
        times = alternate({"plain": play, "overlay": early}, options.rounds)
    show("plain, s", Spread.of(times["plain"]), ".1f")
    show("with the overlay / plain", ratio(times["overlay"], times["plain"]), ".3f", at_most=1.02)


if __name__ == "__main__":
    main()
