"""Runs work on a Ray cluster, with the results of a local run."""
