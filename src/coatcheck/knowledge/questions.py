"""A question gets the tokens that its words became in the documents."""

import re
from collections.abc import Iterable, Iterator

from sqlalchemy import Connection, select

from coatcheck.formats import clean, spaced
from coatcheck.gate import Gate, Masked
from coatcheck.knowledge.masking import DocumentScope
from coatcheck.knowledge.tables import mentions
from coatcheck.knowledge.terms import terms, token_term
from coatcheck.store import Database
from coatcheck.vault import value_hash

LONGEST_QUESTION = 20_000
_MOST_WORDS = 200
_LONGEST_VALUE = 4  # words
_PARTICLE = re.compile("(?<=.)[가-힣]$")


def embeddable(gate: Gate, question: str) -> Masked:
    """For your own vector database: the question cleaned, masked and spaced as `embed_text` is."""
    return Masked(spaced(DocumentScope(gate).text(clean(question))))


def aliases(
    connection: Connection, database: Database, question: str, found: Iterable[str]
) -> dict[str, str]:
    """For each such token's term, the terms of its value.

    The detector can see a name in a document and miss it in a short question, so each run of words is tried.
    """
    values = {
        value_hash(database, value): value
        for value in (*_possible_values(question), *found)
    }
    known = (
        select(mentions.c.token, mentions.c.value_hash)
        .where(mentions.c.value_hash.in_(values))
        .distinct()
    )
    return {
        token_term(row.token): terms(values[row.value_hash])
        for row in connection.execute(known)
    }


def _possible_values(question: str) -> Iterator[str]:
    words = [
        word.strip("?!.,;:()\"'").removesuffix("'s")
        for word in question.split()[:_MOST_WORDS]
    ]
    words = [word for word in words if word]
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_VALUE, len(words)) + 1):
            yield (value := " ".join(words[start:end]))
            for _ in range(3):  # 박서연에게는
                value, cut = _PARTICLE.subn("", value)
                if cut and len(value) > 1:
                    yield value
