"""Run a workflow on this machine."""
