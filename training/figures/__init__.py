"""Compiles the list of public figures."""
