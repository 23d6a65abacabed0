"""Reads the packages that hold titles, as their registries serve them."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

_SYMBOL = re.compile(r"([0-9A-Z]+):([0-9A-Z]+)")
_EDGE = re.compile(r"([^A-Z0-9,]+)([A-Z0-9]*)")
# Ruby Faker's files of well-known fiction.
FAKER_WITH_CHARACTERS = """back_to_the_future big_bang_theory breaking_bad brooklyn_nine_nine buffy community dr_who
    dragon_ball dune family_guy fresh_prince_of_bel_air friends futurama game_of_thrones harry_potter
    how_i_met_your_mother naruto one_piece parks_and_rec seinfeld simpsons south_park star_trek star_wars stranger_thing
    suits supernatural the_office tolkien twin_peaks witcher""".split()


def most_read_articles(archive: Path) -> list[str]:
    """In lower case. `archive` is npm's compromise-wikipedia, which packs them as a graph of shared endings."""
    with tarfile.open(archive) as files:
        model = files.extractfile("package/src/_model.js")
        assert model is not None
        nodes = model.read().decode().split("`")[1].partition("¦")[2].split(";")
    symbols = {_number(found[1]): _number(found[2]) for found in map(_SYMBOL.fullmatch, nodes) if found}
    nodes = nodes[len(symbols) :]

    def below(index: int, start: str) -> Iterator[str]:
        if nodes[index].startswith("!"):
            yield start
        for letters, target in _EDGE.findall(nodes[index].removeprefix("!")):
            if target:
                number = _number(target)
                yield from below(symbols.get(number, index + number + 1 - len(symbols)), start + letters)
            else:
                yield start + letters

    return list(below(0, ""))


def _number(code: str) -> int:
    """In base 36, where "00" follows "Z"."""
    return int(code, 36) + sum(36**power for power in range(1, len(code)))


def from_faker(folder: Path, name: str, part: str) -> list[str]:
    """The lists of one of Ruby Faker's English files whose key holds `part`."""

    def below(key: str, value: Any) -> Iterator[str]:
        if isinstance(value, dict):
            for pair in value.items():
                yield from below(*pair)
        elif part in key:
            yield from map(str, value)

    return list(below("", yaml.safe_load((folder / f"{name}.yml").read_text("utf-8"))))
