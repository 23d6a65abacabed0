"""Ranking the stored chunks for a question."""
