"""Tells a private person's value in an answer from the world's."""
