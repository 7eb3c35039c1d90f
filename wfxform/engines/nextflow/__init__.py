"""Nextflow: read a pipeline and the records of its runs, and write an overlay for it."""
