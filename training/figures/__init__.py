"""Compiles the list of public figures."""

from pathlib import Path

# For `training.words`, to which the words of less known people's names would be noise.
WELL_KNOWN_WORDS = Path(__file__).with_name("well_known_words.txt")
