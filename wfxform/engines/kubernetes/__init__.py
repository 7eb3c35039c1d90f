"""Kubernetes: place pods by label."""
