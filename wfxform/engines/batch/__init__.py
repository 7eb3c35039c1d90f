"""Run a workflow through HTCondor DAGMan or Slurm.

    plan --> submission --> dagman | slurm --> worker, in every job
                 |                               |
               client <-- outcome <---------- job_files (files on the shared filesystem)

The engine holds the whole graph and the workers do all the rest, so the client may leave.
"""
