"""Invented support traffic with known labels."""
