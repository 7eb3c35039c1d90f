"""Streams of graph jobs, which the federated and stages models play."""
