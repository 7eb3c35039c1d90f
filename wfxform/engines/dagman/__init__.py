"""HTCondor DAGMan: submit a run, place its jobs by label, and read DAG files and their logs."""
