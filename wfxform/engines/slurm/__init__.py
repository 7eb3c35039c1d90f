"""Slurm: submit a run, place its jobs by label, and read sacct, slurm.conf and job scripts."""
