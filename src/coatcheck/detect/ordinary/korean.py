"""Korean verbs, nouns and slang. A verb's syllables often look like a name's."""

import re

from coatcheck.detect.dictionary import (
    KOREAN_FREQUENT,
    KOREAN_GIVEN_NAME,
    KOREAN_GRAMMAR,
    KOREAN_NOUN,
    KOREAN_PERSON,
    KOREAN_PLACE,
    KOREAN_PREDICATE,
    classes_of,
    is_ordinary_word,
)
from coatcheck.detect.findings import Finding
from coatcheck.detect.ordinary.document import Document, Mention
from coatcheck.detect.ordinary.lists import is_listed
from coatcheck.detect.ordinary.people import may_be_a_person
from coatcheck.detect.ordinary.sounds import key_of_hangul
from coatcheck.detect.phrases import is_hangul

SURNAMES = frozenset(
    "김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민진"
    "지엄채원천방공현함변염추나여도소석선설마길연위표명기반라왕금옥육인맹제모탁국어은편용"
)

_VERY_SURE = 0.9
_UNSURE = 0.6
_COPULA = re.compile(r"입니다\.?")  # alone with it, a place is an answer to "where?"
_LONGEST_WORD = 5  # syllables, in the lexicon
_LONGEST_GUESS = 12
_REACH = 60  # characters on each side of a guess that are read
_WORD_CLASSES = KOREAN_NOUN | KOREAN_PREDICATE
_TITLE = re.compile(
    " ?(?:님|씨|쌤|[군양](?![가-힣])|고객|회원|환자|선생|교수|선수|감독|기자|의원"
    "|대표|사장|대리|과장|차장|부장|팀장|언니|오빠|누나|선배|후배|학생|드림|올림|작가"
    "|배우)"
)
_SAID_OF_A_PERSON = re.compile("이[가는를도랑네]|[아야](?![가-힣])|이?(?:한테|에게|께)")
_SAID_OF_A_THING = re.compile("(?:[을를에]|에[서는]|으?로)(?![가-힣])")
_INTRODUCED = re.compile(r"(?:이름[은이]|성함[은이]|저는|제가|[:=]) ?\Z")
_ENDING = re.compile(
    "[들후전중시상성]?(?:[은는이가을를의에도만로와과랑나야요라인]|으로|에서|이[랑나든야기]"
    "|인데|부터|까지|보다|처럼|입니다|이라[면는]|이[며다]|마다"
    "|[하해한할했합되돼된됐됩][가-힣]{0,4})?[은는의도]?"
)
_NUMBER = re.compile(
    "(?:[일이삼사오육칠팔구십백천]{1,5}|한|두|세|네|다섯|여섯|일곱|여덟|아홉|열[한두]?)"
    "(?:시|분|년|개월)(?:[전후뒤반]?에?)$"
)
_ENGLISH_GERUND = re.compile("[가-힣]{1,5}이[징팅]")
# Borrowed words are full of these syllables, and Korean names have none.
BORROWED = re.compile(
    "[스트드크프브츠즈션셔러터더커퍼버너머처저케레클블플링렌랜런텍젝럴컴콜쿼큐튜티캐패"
    "쉬쉘]"
)
# No particle is spelt like these, so they follow no name.
_ENDING_OF_A_VERB = re.compile(
    "(?:던|면|며|게|기|려[고면는]|거나|도록|므로|지만|더라도)(?![가-힣])"
)
_MODIFIER = re.compile("([가-힣]{2,4}?)(?:[한된할될]|[하되]는|적인)")
_CONJUGATION = re.compile("[합됩]니다|[하되][고면며지기어여]|해야|[할될] 수")
_GOES_ON = re.compile(" [가-힣`A-Za-z]")
_SYLLABLES = re.compile("[가-힣]*")


def is_no_name(guess: Finding, text: str, is_technical: bool) -> bool:
    """Whether the guess is some other word, and nothing treats it as a person.

    In technical text, a word of the dictionary is hardly ever a name too.
    """
    written = text[guess.start : guess.end]
    if len(written) > _LONGEST_GUESS or _TITLE.match(text, guess.end):
        return False
    whole = _whole_words(guess, text)
    if all(map(_is_slang, whole)):
        return True
    if guess.score >= _UNSURE and _is_mostly_a_given_name(written.split()[0]):
        return False
    if is_technical and _is_slang(whole[-1]) and not is_full_name(whole[0]):
        return True  # the last word of a term tells what it is
    if any(map(is_full_name, written.split())):
        return False
    if all(map(_is_listed_loanword, whole)):
        return True
    if is_technical and _is_inside_a_word(guess, text):
        return True
    if _has_syllable_of_no_name(written):
        return True
    if _INTRODUCED.search(text, max(guess.start - 5, 0), guess.start):
        return False
    if _SAID_OF_A_PERSON.match(text, guess.end):
        return False
    if is_technical and all(map(_is_technical_word, whole)):
        return True
    if is_technical and guess.score < _VERY_SURE and all(map(_is_new_loanword, whole)):
        return True
    if guess.start == 0 and _COPULA.fullmatch(text, guess.end) and _is_place(written):
        return True
    return _are_words(written, whole, 0 if is_technical else guess.score)


def is_a_term(guess: Finding, text: str, document: Document) -> bool:
    """Whether it is a verb or a term of computing, in a manual."""
    written = text[guess.start : guess.end]
    if len(written) > _LONGEST_GUESS or _TITLE.match(text, guess.end):
        return False
    if not document.is_a_manual:
        return False
    if _ENDING_OF_A_VERB.match(text, guess.end):
        return bool(classes_of(written) & KOREAN_PREDICATE)
    first, *others = _whole_words(guess, text)
    if others:
        is_term = _is_a_phrase(written.split(), document)
    elif _is_conjugated(first, document):
        is_term = _GOES_ON.match(text, guess.start + len(first)) is not None
    else:
        is_term = _is_computing(first) and _stands_as_a_thing(guess, text)
    if not is_term or _SAID_OF_A_PERSON.match(text, guess.end):
        return False
    before = text[max(guess.start - _REACH, 0) : guess.start]
    return not may_be_a_person(before, text[guess.end : guess.end + _REACH])


def _is_conjugated(word: str, document: Document) -> bool:
    """`구현한` has the form of a name, but the document has `구현합니다` too."""
    modifier = _MODIFIER.fullmatch(word)
    if not modifier or not classes_of(modifier[1]) & KOREAN_NOUN:
        return False
    return document.shows(modifier[1], _has_an_ending_of_a_verb)


def _has_an_ending_of_a_verb(mention: Mention) -> bool:
    return _CONJUGATION.match(mention.after) is not None


def _is_computing(word: str) -> bool:
    return any(is_listed(stem, "korean computing") for stem in _stems(word))


def _stands_as_a_thing(guess: Finding, text: str) -> bool:
    """A word with the form of a full name does so only as an object or a place."""
    if guess.score >= _VERY_SURE:
        return False
    if text[guess.start] in SURNAMES:
        return _SAID_OF_A_THING.match(text, guess.end) is not None
    return not _INTRODUCED.search(text, max(guess.start - 5, 0), guess.start)


def _is_a_phrase(words: list[str], document: Document) -> bool:
    """A modifier with a noun, or an English title that the document has too."""
    if len(words) != 2 or any(map(is_full_name, words)):
        return False
    first, last = words
    if classes_of(last) & KOREAN_GIVEN_NAME:
        return False
    if modifier := _MODIFIER.fullmatch(first):
        is_a_noun = classes_of(last) & KOREAN_NOUN and is_ordinary_word(last)
        is_plain = first[0] not in SURNAMES and is_ordinary_word(modifier[1])
        return bool(is_a_noun and is_plain)
    if not any(map(BORROWED.search, words)):
        return False
    return key_of_hangul(words) in document.english_titles


def _is_inside_a_word(guess: Finding, text: str) -> bool:
    """Edited text keeps its spaces, so a name there starts a word."""
    return is_hangul(text[max(guess.start - 1, 0) : guess.start])


def _is_technical_word(word: str) -> bool:
    """In a manual, 동안 and 지원 are words, although people are called so too."""
    return _is_slang(word) or _is_word(word, loosely=True)


def _stems(word: str) -> list[str]:
    """The word without each ending that it may have."""
    return [
        word[:end] for end in range(1, len(word) + 1) if _ENDING.fullmatch(word, end)
    ]


def _is_listed_loanword(word: str) -> bool:
    """A borrowed noun of the dictionary, which has no person of that name."""
    for stem in _stems(word):
        classes = classes_of(stem) & (KOREAN_NOUN | KOREAN_PERSON | KOREAN_GIVEN_NAME)
        if classes == KOREAN_NOUN and BORROWED.search(stem):
            return True
    return False


def _is_new_loanword(word: str) -> bool:
    """Computing borrows faster than a dictionary grows."""
    stems = _stems(word)
    if any(classes_of(stem) & KOREAN_PERSON for stem in stems):
        return False
    return BORROWED.search(stems[0]) is not None


def _are_words(written: str, whole: list[str], score: float) -> bool:
    """The surer the tagger is, the plainer the words must be."""
    guessed = [word for word in written.split() if not _is_slang(word)]
    if any(_counts_as_a_name(word, score) for word in guessed):
        return False
    if any(map(_is_slang, whole)):
        return True
    loosely = score < _VERY_SURE
    if written[:2].strip() in SURNAMES and not loosely:
        return False
    return all(_is_word(word, loosely=loosely) for word in whole)


def _counts_as_a_name(word: str, score: float) -> bool:
    """A frequent word may be a name too. It takes a surer guess if the dictionary has
    it as a place, and not as a person."""
    if not _may_be_a_name(word):
        return False
    if not is_ordinary_word(word):
        return True
    return score >= (_VERY_SURE if _is_place(word) else _UNSURE)


def _is_place(word: str) -> bool:
    """Whether the word is frequent, and in the dictionary a place and no person."""
    classes = classes_of(word) & (KOREAN_PLACE | KOREAN_PERSON)
    return classes == KOREAN_PLACE and is_ordinary_word(word)


def _whole_words(guess: Finding, text: str) -> list[str]:
    """The tagger cuts `보일` out of `보일러를`."""
    start = guess.start
    while start > max(guess.start - _LONGEST_WORD, 0) and is_hangul(text[start - 1]):
        start -= 1
    rest = _SYLLABLES.match(text, guess.end, guess.end + _LONGEST_GUESS)
    assert rest  # the pattern matches the empty string too
    return text[start : rest.end()].split()


def is_doubtful(guess: Finding, text: str) -> bool:
    """Whether it may be a name here, but is too unsure to be sought elsewhere."""
    if guess.score >= _VERY_SURE or _TITLE.match(text, guess.end):
        return False
    written = text[guess.start : guess.end]
    return not is_full_name(written) and not classes_of(written) & KOREAN_GIVEN_NAME


def is_full_name(word: str) -> bool:
    """A surname and a known given name, which together are no frequent word."""
    if len(word) != 3 or word[0] not in SURNAMES:
        return False
    if not classes_of(word[1:]) & KOREAN_GIVEN_NAME:
        return False
    classes = classes_of(word)
    return bool(classes & KOREAN_PERSON or not classes & _WORD_CLASSES)


def _is_mostly_a_given_name(word: str) -> bool:
    """The dictionary has a rare noun for nearly any two syllables."""
    classes = classes_of(word) & (KOREAN_GIVEN_NAME | KOREAN_PREDICATE)
    is_a_name = len(word) == 2 and classes == KOREAN_GIVEN_NAME
    return is_a_name and not is_ordinary_word(word)


def _may_be_a_name(word: str) -> bool:
    """By the dictionary, or by its form."""
    if len(word) == 3 and word[0] in SURNAMES and not classes_of(word) & _WORD_CLASSES:
        return True
    forms = {word, word.removesuffix("이")}
    return any(classes_of(form) & (KOREAN_PERSON | KOREAN_GIVEN_NAME) for form in forms)


def _is_slang(word: str) -> bool:
    """Or a product, or an English gerund, with any ending."""
    if _ENGLISH_GERUND.match(word):
        return True
    return any(is_listed(stem, "korean") for stem in _stems(word))


def _has_syllable_of_no_name(written: str) -> bool:
    """Such as the `줘` and `됐` of verbs. With a name beside it, the guess stays."""
    words = written.split()
    if len(words) > 1 and any(map(_may_be_a_name, words)):
        return False
    if len(words) == 1 and any(_may_be_a_name(written[:end]) for end in (2, 3)):
        return False
    return any(is_listed(syllable, "syllables of verbs") for syllable in written)


def _is_word(word: str, *, loosely: bool) -> bool:
    """A word of the dictionary with an ending. `loosely`, also a compound, a single
    syllable, or a word that is somebody's name too."""
    if _NUMBER.match(word) or (loosely and len(word) == 1):
        return True
    for end in range(min(len(word), _LONGEST_WORD), 1, -1):
        classes = classes_of(word[:end])
        is_place = classes & KOREAN_PLACE and classes & KOREAN_FREQUENT
        if not (classes & _WORD_CLASSES or is_place):
            continue
        if _ENDING.fullmatch(word, end):
            return loosely or not classes & KOREAN_PERSON
        if loosely and _is_noun_or_ending(word[end:]):
            return True
    return False


def _is_noun_or_ending(rest: str) -> bool:
    return any(
        classes_of(rest[:end]) & (KOREAN_NOUN | KOREAN_GRAMMAR)
        and _ENDING.fullmatch(rest, end)
        for end in range(2, len(rest) + 1)
    )
