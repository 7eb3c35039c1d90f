"""A package an engine, with its readers, writers, submission and labels."""
