"""Reads SQL and shell commands, so that a value can be put into one safely."""
