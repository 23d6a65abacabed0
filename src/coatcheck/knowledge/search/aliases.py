"""The tokens that stand in the index for the values in a question."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from sqlalchemy import Connection, select

from coatcheck.knowledge.tables import mentions
from coatcheck.knowledge.terms import terms, token_term
from coatcheck.store import Database
from coatcheck.vault import value_hash

_MOST_WORDS = 200
_LONGEST_VALUE = 4  # words
_LONGEST_PARTICLES = 3  # syllables, as in 박서연에게는
_LAST_SYLLABLE = re.compile("(?<=.)[가-힣]$")


def aliases_in(
    connection: Connection, database: Database, question: str, found: Iterable[str]
) -> dict[str, str]:
    """For the term of each such token, the terms of its value.

    The detector can see a name in a document and miss it in a short question, so each
    run of words is tried beside the values that it `found`.
    """
    candidates = chain(_possible_values(question), found)
    values = {value_hash(database, value): value for value in candidates}
    known = select(mentions.c.token, mentions.c.value_hash).distinct()
    rows = connection.execute(known.where(mentions.c.value_hash.in_(values)))
    return {token_term(row.token): terms(values[row.value_hash]) for row in rows}


def _possible_values(question: str) -> Iterator[str]:
    words = list(filter(None, map(_bare, question.split()[:_MOST_WORDS])))
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_VALUE, len(words)) + 1):
            value = " ".join(words[start:end])
            yield value
            yield from _without_particles(value)


def _bare(word: str) -> str:
    return word.strip("?!.,;:()\"'").removesuffix("'s")


def _without_particles(value: str) -> Iterator[str]:
    for _ in range(_LONGEST_PARTICLES):
        value, was_cut = _LAST_SYLLABLE.subn("", value)
        if was_cut and len(value) > 1:
            yield value
