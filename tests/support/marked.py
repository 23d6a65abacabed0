"""Texts in which each value stands between ‹ and ›."""

import re


def lines(block):
    """A text for each line. ⏎ is a line break inside one."""
    return [line.strip().replace("⏎", "\n") for line in block.strip().splitlines()]


def unmarked(text):
    return re.sub("[‹›]", "", text)


def marked_values(text):
    return re.findall("‹(.*?)›", text, re.DOTALL)
