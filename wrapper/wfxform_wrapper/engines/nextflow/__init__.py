"""Early start under Nextflow, with no change to a pipeline's dataflow.

    Nextflow's plugin ── coordinator   starts, feeds and ends early runs (in wfxform itself)
       │                    └── early  the forecast command, in a directory like the task's
       └── the reducer ── adopt        takes the early result, or leaves the task to run as ever

Everything before `adopt` is a guess. Only `adopt` decides what becomes a result.
"""
