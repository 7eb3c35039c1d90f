"""A package an engine, with its readers, writers, templates, submission and labels.

`interface` says what an engine may do, and `registry` lists them. `runs` and `batch` are no
engines: they hold what those that run workflows share.
"""
