"""Terms and products in technical text, in the Latin script.

The likelier a word is somebody's name, the more the document must show against that.
"""

import re

from coatcheck.detect.dictionary import is_ordinary_word, words_of
from coatcheck.detect.ordinary import terms
from coatcheck.detect.ordinary.alphabetic import Guess
from coatcheck.detect.ordinary.document import Document, Mention
from coatcheck.detect.ordinary.lists import has_known_name, is_listed
from coatcheck.detect.ordinary.people import (
    is_among_people,
    may_be_a_person,
    opens_a_sentence,
    stands_alone,
)

_VERY_SURE = 0.9
_SURE = 0.75
_UNSURE = 0.6
_LONGEST = 48

_PERSONAL_FIELD = re.compile(r"mail|phone|birth|\b(?:age|user|first|last|address)")
_NAME_OF_A_RESOURCE = re.compile(
    r"(?:action|stage|event|metric|attribute|function|table|column|index|policy|class"
    r"|repository|bucket|method|field|property|type|queue|topic|stream)[_\-]?name"
    r"['\"]? ?[:=] ?['\"]\Z"
)
_COMMAND = re.compile(r"(?:\bsudo |[\n\]]\$ |[a-z] --)\Z")
_DETERMINER = re.compile(
    r"(?:\b(?:an?|each|every|any|its)|(?<![가-힣])(?:이|각|해당|모든|여러)) \Z"
)
_INSTALLED = re.compile(
    r"(?:\b(?:pip3?|npm|yarn|pnpm|uv|conda|brew|apt|apt-get|yum|cargo|gem)"
    r" (?:install|add|i)(?: --?[a-z\-]{1,16}){0,2} ['\"]?"
    r"|(?:\n|>>> )import |\brequire\(['\"]|\.org/(?:project|pypi|p)/|\.com/package/)\Z"
)
_USED_AS_A_PACKAGE = re.compile(r"\.readthedocs\.|[=>~]=\d| v?\d{1,2}\.\d{1,2}\.\d")
_IMPORTED_FROM = re.compile(r"[\w.]{0,40} import ")
_VENDORS = ("amazon ", "aws ", "apache ", "azure ", "nvidia ", "oracle ")
_PART_OF_A_PROGRAM = re.compile(
    r"\d?[ \-]?(?:(?:api|sdk|cli|plugin|module|library|package|driver|annotation)s?\b"
    r"|플러그인|라이브러리|패키지|모듈|어노테이션|애너테이션)|(?:의|'s) `@[a-z]"
)
_DEFINED_AS_A_PROGRAM = re.compile(
    r"[*`_]{0,2} is an? (?:[a-z\-,+]{1,16} ){0,4}(?:library|framework|package|module"
    r"|tool|toolkit|plugin|server|engine|parser|compiler|algorithm|protocol"
    r"|implementation)(?:[.,]|\s(?:for|that|which|to|of|with|written|built)\b)"
)
# One works with people too, but does not use them.
_BEFORE_A_TOOL = re.compile(
    r"\b(?:us(?:e|es|ing)|via|in|into|run|runs|launch|start|install|configure|enable"
    r"|(?:[a-z]{2,12}(?:ization|isation|gration|uration)|compatible|built) with) \Z"
)
_AFTER_A_TOOL = re.compile(r"(?:[을를] (?:사용|설치|실행|이용)|에서)")
_MEASURE = re.compile(r"\s(?:[a-z]{3,14}(?:ity|tion|ence|ance)|values?|scores?)\b")
_ITEMS_BEFORE = re.compile(r"(?:[a-z]{2,20}, (?:and |or )?){0,3}\Z")
_ITEMS_AFTER = re.compile(r"(?:(?:,? and|,? or|,) [a-z]{2,20}){0,3}")
_PAIRED = re.compile(r"(?<![\w/])([a-z]{2,12})/\Z")
_PAIRED_WITH = re.compile(r"/([a-z]{2,12})(?![\w/])")


def is_a_term(guess: Guess, document: Document) -> bool:
    """Whether the guess is a term or a product, and nothing hints at a person."""
    if len(guess.written) > _LONGEST or not guess.written.isascii():
        return False
    if len(guess.words) == 1 and terms.is_a_party(guess.words[0]):
        return not guess.is_treated_as_a_person or guess.before.endswith("the ")
    if not guess.is_technical and not document.is_a_manual:
        return False
    if _is_software(guess) and not is_among_people(guess.before, guess.after):
        return True
    is_term = _is_listed_term(guess) or _is_placeholder(guess) or _is_code(guess)
    if not is_term and not (document.is_a_manual and _is_shown(guess, document)):
        return False
    return not may_be_a_person(guess.before, guess.after)


def _is_software(guess: Guess) -> bool:
    if len(guess.words) > 1:
        return False
    if terms.has_capitals_of_a_term(guess.written):
        return True
    return terms.is_software(guess.words[0])


def _is_code(guess: Guess) -> bool:
    """A command, an option, or a plain word that names a part of a system."""
    if len(guess.words) > 1:
        return False
    if _NAME_OF_A_RESOURCE.search(guess.before[-32:]):
        return terms.is_seldom_a_given_name(guess.words[0])
    if not guess.written.islower() or has_known_name(guess.written):
        return False
    return _COMMAND.search(guess.before[-8:]) is not None


def _is_listed_term(guess: Guess) -> bool:
    if len(guess.words) > 1:
        return _is_a_phrase_with_software(guess)
    word = guess.words[0]
    if terms.is_an_identifier(guess.written):
        return True
    if terms.is_an_example(guess.written):
        return True
    return terms.is_rare_english(word) and not guess.fills_a_field


def _is_a_phrase_with_software(guess: Guess) -> bool:
    """Such as "etcd peer". With a capital, the other word may be a surname."""
    others = [word for word in guess.words if not terms.is_software(word)]
    if len(others) == len(guess.words):
        return False
    return all(
        terms.is_seldom_a_given_name(word)
        and not (word.title() in guess.written and has_known_name(word))
        for word in others
    )


def _is_placeholder(guess: Guess) -> bool:
    """The name of an example that is no person's record. Foo is a surname too."""
    first, *others = guess.words
    if guess.score >= _VERY_SURE or not is_listed(first, "placeholders"):
        return False
    if not guess.before.endswith(("'", '"', "`")) or len(others) > 1:
        return False
    if _PERSONAL_FIELD.search(f"{guess.before} {guess.after}"):
        return False
    if first == "foo":
        return all(is_listed(word, "placeholders") for word in others)
    return all(map(terms.is_seldom_a_given_name, others))


def _is_shown(guess: Guess, document: Document) -> bool:
    """Whether a manual shows that a word which could be a name is none."""
    if guess.fills_a_field:
        return False
    if guess.written.isupper() and _is_a_keyword(guess):
        return True
    if len(guess.words) > 1:
        return len(guess.words) == 2 and guess.written.lower().startswith(_VENDORS)
    if _is_a_common_noun(guess, document) or _is_half_of_a_pair(guess, document):
        return True
    if _is_an_acronym(guess, document) or _qualifies_as_an_eponym(guess):
        return True
    return _is_a_program(guess, document) or _is_among_programs(guess)


def _is_a_keyword(guess: Guess) -> bool:
    """Capitals make a name of any word, for the tagger: headers, SQL, constants."""
    if guess.score >= _UNSURE or not all(
        map(terms.is_seldom_a_given_name, guess.words)
    ):
        return False
    if not all(map(has_known_name, guess.words)):
        return True
    if len(guess.words) > 1:
        return False
    if guess.before.endswith('"') and opens_a_sentence(guess.before):
        return not stands_alone(guess.before, guess.after)  # the word is spoken of
    following = guess.after[:16].partition(" ")[2].partition(" ")[0]
    return terms.is_software(following)


def _is_an_acronym(guess: Guess, document: Document) -> bool:
    """The document spells it out, or puts "a" before it."""
    if not guess.written.isupper() or has_known_name(guess.written):
        return False
    return document.shows(guess.words[0], _shows_an_acronym)


def _shows_an_acronym(mention: Mention) -> bool:
    if not mention.written.isupper():
        return False
    if mention.before.endswith((" a ", " an ")):
        return mention.is_a_whole_word
    if not mention.before.endswith("(") or len(mention.written) < 3:
        return False
    words = words_of(mention.before)[-len(mention.written) - 1 :]
    initials = "".join(word[0] for word in words)
    is_spelt_out = mention.written[:3].lower() in initials
    return is_spelt_out and all(map(is_ordinary_word, words[1:]))


def _qualifies_as_an_eponym(guess: Guess) -> bool:
    """A scientist's rare name before a noun of measurement: "Jaccard similarity"."""
    if not is_listed(guess.words[0], "eponyms") or has_known_name(guess.written):
        return False
    return _MEASURE.match(guess.after) is not None


def _is_a_common_noun(guess: Guess, document: Document) -> bool:
    """A surname that is a word, where the document uses that word."""
    word = guess.words[0]
    if not terms.is_seldom_a_given_name(word):
        return False
    if _qualifies_a_korean_term(guess):
        return True
    if _DETERMINER.search(guess.before[-8:]):
        return guess.score < _VERY_SURE
    if guess.score >= _SURE or opens_a_sentence(guess.before):
        return False
    if stands_alone(guess.before, guess.after):
        return False
    if has_known_name(word) and not _is_used_as_a_tool(guess):
        return False
    return document.shows(word, _is_in_lower_case)


def _qualifies_a_korean_term(guess: Guess) -> bool:
    """An abstract noun, which nobody owns: "Bean 유효성"."""
    following = guess.after[:12].split(" ")
    if len(following) < 2 or following[0]:
        return False
    return following[1].endswith("성") and is_listed(following[1], "korean")


def _is_half_of_a_pair(guess: Guess, document: Document) -> bool:
    """Such as "Min/Max", where the document has both in lower case."""
    other = _PAIRED.search(guess.before[-14:]) or _PAIRED_WITH.match(guess.after)
    if not other or guess.score >= _VERY_SURE:
        return False
    if opens_a_sentence(guess.before.removesuffix(other[0])):
        return False
    return all(
        is_ordinary_word(word) and document.shows(word, _is_in_lower_case)
        for word in (guess.words[0], other[1])
    )


def _is_in_lower_case(mention: Mention) -> bool:
    """As a word, and not as somebody's login or address."""
    if not mention.written.islower() or not mention.is_a_whole_word:
        return False
    is_in_a_path = mention.before.endswith(("/", "@", "~", "=", "."))
    return not is_in_a_path and not mention.after.startswith(("/", "@"))


def _is_a_program(guess: Guess, document: Document) -> bool:
    """The document installs, imports or defines it. A name that people have too must
    be a listed product's, and stand where a tool does."""
    word = guess.words[0]
    is_a_tool = terms.is_software_with_a_name(word) and _is_used_as_a_tool(guess)
    if has_known_name(word) and not is_a_tool:
        return False
    return document.shows(word, _shows_a_program)


def _is_used_as_a_tool(guess: Guess) -> bool:
    return bool(
        _BEFORE_A_TOOL.search(guess.before[-32:])
        or _AFTER_A_TOOL.match(guess.after)
        or _PART_OF_A_PROGRAM.match(guess.after)
    )


def _shows_a_program(mention: Mention) -> bool:
    before, _, after = mention
    if not mention.is_a_whole_word:
        return False
    if before.endswith("from ") and _IMPORTED_FROM.match(after):
        return True
    return bool(
        before.endswith(_VENDORS)
        or _USED_AS_A_PACKAGE.match(after)
        or _PART_OF_A_PROGRAM.match(after)
        or _DEFINED_AS_A_PROGRAM.match(after)
        or _INSTALLED.search(before)
    )


def _is_among_programs(guess: Guess) -> bool:
    """In a sentence that lists products. At the start of a row, it may own them."""
    if not guess.after.startswith((",", " and ", " or ")):
        return False
    items_before = _ITEMS_BEFORE.search(guess.before)
    items_after = _ITEMS_AFTER.match(guess.after)
    assert items_before and items_after  # both match the empty string too
    if not guess.before[: items_before.start()].removesuffix(" ")[-1:].isalpha():
        return False
    listed = words_of(f"{items_before[0]} {items_after[0]}")
    others = [word for word in listed if word not in ("and", "or")]
    if len(others) < 2 or any(map(has_known_name, others)):
        return False
    return any(map(terms.is_software, others)) and not any(
        map(is_ordinary_word, others)
    )
