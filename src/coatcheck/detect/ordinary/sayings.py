"""Sayings, rhymes and places in which a name is nobody: "robbing Peter to pay Paul"."""

import re
from collections import defaultdict
from functools import cache

from coatcheck.detect.findings import Finding
from coatcheck.detect.phrases import is_whole

_WORD = re.compile(r"\w{1,20}")
_NAME = re.compile(r"[A-Z]\w+")
# Each name in them has a capital. People say none of them of an acquaintance.
_SAYINGS = """
    Bob's your uncle; Bobs your uncle; robbing Peter to pay Paul; rob Peter to pay
    Paul; every Tom, Dick and Harry; every Tom, Dick, and Harry; any Tom, Dick or
    Harry; Jack of all trades; Jack-of-all-trades; makes Jack a dull boy; a Debbie
    Downer; a Negative Nancy; a Nervous Nellie; a Chatty Cathy; a Plain Jane; a
    Doubting Thomas; a Peeping Tom; a Nosy Parker; a smart Alec; a smart Aleck;
    average Joe; a cup of Joe; for Pete's sake; the real McCoy; keeping up with the
    Joneses; the life of Riley; Hobson's choice; beam me up Scotty; beam me up,
    Scotty; Elvis has left the building; Davy Jones's locker; Davy Jones' locker; a
    Hail Mary; Johnny-come-lately; Jekyll and Hyde; David and Goliath; Mary had a
    little lamb; Peter Piper picked; Old MacDonald had a farm; Jack be nimble; Mary,
    Mary, quite contrary; Polly put the kettle on; Simple Simon met; Little Bo Peep;
    Little Jack Horner; Little Miss Muffet; Humpty Dumpty; Georgie Porgie; Frère
    Jacques; Jack Sprat could; Sally sells seashells; Betty Botter bought; Jan en
    alleman; Jan Modaal; Jan met de pet; een Jantje van Leiden; voor Piet Snot; een
    nieuwsgierig Aagje; een houten Klaas; een brave Hendrik; Kortjakje; Berend Botje;
    Otto Normalverbraucher; Hinz und Kunz; Hänschen klein; El Salvador; San Marino;
    Saint Lucia; Santa Fe; the Mona Lisa; de Mona Lisa; die Mona Lisa"""


@cache
def _by_name() -> dict[str, list[tuple[str, int]]]:
    """Each saying in lower case, with the place of that name in it."""
    sayings = defaultdict(list)
    for listed in _SAYINGS.split(";"):
        saying = " ".join(listed.split())
        for name in _NAME.finditer(saying):
            sayings[name[0].lower()].append((saying.lower(), name.start()))
    return dict(sayings)


def is_in_a_saying(guess: Finding, lower: str) -> bool:
    first = _WORD.match(lower, guess.start)
    for saying, place in _by_name().get(first[0] if first else "", ()):
        start = guess.start - place
        end = start + len(saying)
        if start >= 0 and guess.end <= end and lower.startswith(saying, start):
            return is_whole(lower, start, end)
    return False
