"""Identifiers that have a shape: a pattern, a checksum and the words nearby."""
