"""A question as search terms, with the tokens that its words may have become in the index."""

import re
import unicodedata
from collections.abc import Iterator

from sqlalchemy import Connection, select

from coatcheck.gate.vault import value_hash
from coatcheck.knowledge.tables import mentions
from coatcheck.knowledge.terms import token_term, weighted_terms
from coatcheck.store.database import Database

LONGEST_QUESTION = 20_000
_MOST_WORDS = 200
_LONGEST_VALUE = 4  # words
_PARTICLE = re.compile("(?<=.)[가-힣]$")


def question_terms(connection: Connection, database: Database, question: str, masked: str) -> dict[str, float]:
    """The detector can see a name in a document and miss it in a short question, or the reverse. So both count."""
    hashes = {value_hash(database, value) for value in _possible_values(question)}
    known = connection.scalars(select(mentions.c.token).where(mentions.c.value_hash.in_(hashes)).distinct())
    return weighted_terms(question) | weighted_terms(masked) | dict.fromkeys(map(token_term, known), 1.0)


def _possible_values(question: str) -> Iterator[str]:
    words = [word.strip("?!.,;:()\"'").removesuffix("'s") for word in unicodedata.normalize("NFC", question).split()]
    words = [word for word in words[:_MOST_WORDS] if word]
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_VALUE, len(words)) + 1):
            yield (value := " ".join(words[start:end]))
            for _ in range(3):  # 박서연에게는
                value, cut = _PARTICLE.subn("", value)
                if cut and len(value) > 1:
                    yield value
