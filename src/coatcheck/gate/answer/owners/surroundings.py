"""What the text around a value says of it: whose it is, and whether it is made up."""

import re
from enum import Enum, auto

from propcache import cached_property

from coatcheck.detect import Detector, is_ordinary_word, label_of, read
from coatcheck.gate.answer.owners import words
from coatcheck.gate.answer.owners.setting import Setting
from coatcheck.gate.answer.vocabulary import (
    MONTHS_AND_DAYS,
    OPENERS,
    PRONOUNS,
    READER,
    SENTENCE_END,
    STATES,
    STATES_OF_READER,
)
from coatcheck.text import lowered

REACH = 2000  # how far below a person a field of their record may stand
PERSON = "\ue000"  # written over each character of what identifies a hidden person
BLANK = "~"  # and over each of any other token
SOMEBODY = re.compile(f"{PERSON}{PERSON}*")  # a literal start is found far sooner
_NEAR = 240
_AFTER = 80

_NAME = rf"{PERSON}++(?: {PERSON}++){{0,3}}"
_HONORIFIC = "(?: ?(?:고객|회원|선생)?[님씨])"
_ADDRESSED = re.compile(
    rf"(?:{words.GREETING.pattern})[^.!?\n{PERSON}]{{0,24}}(?:\. )?{_NAME}(?!['’]s)"
    rf"|, {_NAME}(?=[.!?])|(?<!{PERSON}){_NAME}{_HONORIFIC}(?=[,!.\n]| 안녕)"
    rf"|\b(?:{words.BEFORE_THE_READER}),? {_NAME}(?=,)"
    rf"|(?<!{PERSON}){_NAME}(?=, (?:{words.AFTER_THE_READER})[ '’])"
)
_STATEMENT = re.compile(rf"{PERSON}(?:{_HONORIFIC}| )?(?:{STATES})(?!\w)")
_STATEMENT_BY_PRONOUN = re.compile(rf"(?<!\w)(?:{PRONOUNS}) ?(?:{STATES})(?!\w)")
_STATEMENT_OF_READER = re.compile(
    rf"(?<!\w)(?<!do )(?<!did )(?:{READER}) ?(?:{STATES_OF_READER})(?!\w)"
    r"(?! (?:to|right|welcome|asking|gelijk|any|more)\b)"
    r"(?!.{0,32}\b(?:asked|questions?|vra(?:ag|gen)|gevraagd)\b)[^,;:]{0,32}\Z"
)
_MONTH_OF_MAY = re.compile(r"(?:\b(?:in|since|last|of)|\d|\dth) may\b|\bmay \d")
_POSSESSION = re.compile(
    rf"{PERSON}(?:['’]s|{_HONORIFIC}?의) ?(?:\w{{1,12}} )?{words.BELONGINGS}"
    rf"|{words.BELONGINGS} (?:of|van) {PERSON}"
)
_FIELD_SIGN = re.compile(r"""(?:[:=|\t>]["'*`\[ ]{0,6}|[,;]|[,;\[]\s{0,12}")\Z""")
_KEY = re.compile(r"[\w \-]{0,40}+")
_FIELD_OF_PERSON = re.compile(
    rf"^[^\w\n]{{0,8}}?(?:\d{{1,3}}\. \**)?{PERSON}"
    rf"""|(?:[:=|\t>]["'*` ]{{0,6}}|[,;]"?){PERSON}"""
    rf"|{PERSON}[^\n{PERSON}]{{0,24}}:\**\n"
)
# The tagger cannot tell a shop from a person in "2. **Artis** - ".
_ONE_WORD_LABEL = re.compile(
    r"\W{0,4}(?:[A-Z]\w{1,24}|[가-힣]{4,12})\**+ ?[:–—\-]\W{0,4}(?:[A-Z]\w{1,24} )?"
)
_CAPITALISED = re.compile(r"[A-ZÀ-Þ][^\W\d_]++")


class Owner(Enum):
    PERSON = auto()
    INSTITUTION = auto()


class Surroundings:
    """Of one value. Each answer is worked out only if a rule asks for it."""

    def __init__(
        self,
        before: str,
        after: str,
        question: str,
        setting: Setting,
        detector: Detector,
    ) -> None:
        self._before = before[-REACH:]
        self.after = after[:_AFTER]
        self._marked_question = question
        self.is_sample = setting.is_sample
        self.is_code = setting.is_code
        self._is_in_fence = setting.is_in_fence
        self._detector = detector

    def follows(self, phrase: re.Pattern[str]) -> bool:
        """In its own sentence."""
        return phrase.search(lowered(self._sentence)) is not None

    def is_below(self, phrase: re.Pattern[str]) -> bool:
        return phrase.search(lowered(self._before[-2 * _NEAR :])) is not None

    @cached_property
    def is_example(self) -> bool:
        """Enough to believe a value that looks made up, and no other."""
        if self.is_sample or self._is_in_fence or self._before.endswith("`"):
            return True
        near = (self._before[-_NEAR:], self._rest_of_sentence, self._question)
        return any(words.EXAMPLE.search(lowered(text)) for text in near)

    @cached_property
    def is_secret_asked_for(self) -> bool:
        """By the question; or the answer says that it has just made one up."""
        if words.ASKS_FOR_A_SECRET.search(lowered(self._question)):
            return True
        return self.is_below(words.OFFERS_A_SECRET)

    @cached_property
    def is_possessed(self) -> bool:
        """As in "Ann's address is", or a field of her record, where Ann is hidden."""
        return self._is_in_record or bool(_POSSESSION.search(lowered(self._sentence)))

    @cached_property
    def is_of_hidden_person(self) -> bool:
        """It stands in their record or their sentence, or in one about "her"."""
        if self._is_in_record or PERSON in self._sentence + self._rest_of_sentence:
            return True
        return self.follows(words.THIRD_PERSON) and PERSON in self._spoken_of[-_NEAR:]

    @cached_property
    def is_near_hidden_person(self) -> bool:
        """They were just mentioned, addressed or asked about, and nobody else is."""
        if self.is_of_hidden_person:
            return True
        _, person, since = self._before[-_NEAR:].rpartition(PERSON)
        if not person:
            return self._continues_with_hidden_person
        if PERSON in self._spoken_of[-_NEAR:]:
            since = self._sentence
        return self._named_in(since) is None

    @cached_property
    def is_stated_of_hidden_person(self) -> bool:
        """As in "Ann has", and unlike "if Ann has" or "Ann should avoid"."""
        if self._is_field and self._is_in_record:
            return True
        sentence = lowered(self._sentence)
        whole = sentence + lowered(self._rest_of_sentence)
        if words.SUPPOSING.search(_MONTH_OF_MAY.sub(" ", whole)):
            return False
        if (
            _STATEMENT_BY_PRONOUN.search(sentence)
            and self._continues_with_hidden_person
        ):
            return True
        if _STATEMENT_OF_READER.search(sentence) and self._addresses_hidden_person:
            return True
        return _STATEMENT.search(sentence) is not None

    @cached_property
    def is_in_nameless_record(self) -> bool:
        if not self._is_field:
            return False
        return self._named_in(self._before[-_NEAR:]) is not Owner.PERSON

    @cached_property
    def is_called_personal(self) -> bool:
        """Its own sentence or record says so, by more than a name."""
        return self.is_possessed or self._last_owner(self._sentence) is Owner.PERSON

    @cached_property
    def owner(self) -> Owner | None:
        """According to the nearest words or names that tell."""
        if self.is_possessed or (PERSON in self._sentence and self.follows(words.HOME)):
            return Owner.PERSON
        earlier = self._spoken_of[: len(self._spoken_of) - len(self._sentence)]
        texts = (
            self._sentence,
            self._rest_of_sentence,
            earlier[-_NEAR:],
            self._question[-_NEAR:],
        )
        for text in texts:
            if owner := self._last_owner(text) or self._named_in(text):
                return owner
            if words.OPEN_TO_THE_PUBLIC.search(lowered(text)):
                return Owner.INSTITUTION
        return None

    @cached_property
    def _continues_with_hidden_person(self) -> bool:
        """They are the last person whom the answer spoke of, or else the question."""
        _, person, since = self._spoken_of[-_NEAR:].rpartition(PERSON)
        if self._named_in(since) is Owner.PERSON:
            return False
        if person:
            return True
        if len(self._before) > _NEAR or PERSON in self._before:
            return False
        if not _asks_about_somebody(self._marked_question):
            return False
        return self._named_in(self._question[-_NEAR:]) is not Owner.PERSON

    @property
    def _addresses_hidden_person(self) -> bool:
        return self._spoken_of != self._before

    @cached_property
    def _question(self) -> str:
        return self._marked_question.replace(PERSON, BLANK)

    @cached_property
    def _spoken_of(self) -> str:
        """The text before."""
        return _without_the_addressed(self._before)

    @cached_property
    def _sentence(self) -> str:
        """Up to the value."""
        return SENTENCE_END.split(self._spoken_of[-_NEAR:])[-1]

    @cached_property
    def _rest_of_sentence(self) -> str:
        rest = SENTENCE_END.split(self.after, 1)[0]
        is_addressed = rest.rstrip(PERSON + ". ").endswith(",") and ", " in rest
        return rest.replace(PERSON, " ") if is_addressed else rest

    @cached_property
    def _is_field(self) -> bool:
        return _FIELD_SIGN.search(self._before[-16:]) is not None

    @cached_property
    def _is_in_record(self) -> bool:
        """A field below a hidden person, whose key names no institution."""
        above, person, between = self._spoken_of.rpartition(PERSON)
        if not (person and self._is_field):
            return False
        if words.INSTITUTION.search(lowered(self._key)):
            return False
        rest_of_line, newline, below = between.partition("\n")
        if "\n\n" in below.lstrip("\n"):
            return False
        line = above.rpartition("\n")[2][-_NEAR:] + person + rest_of_line[:_NEAR]
        return _FIELD_OF_PERSON.search(line + newline) is not None

    @property
    def _key(self) -> str:
        """Empty for a cell, whose key is far above it."""
        named = self._before[-64:].rstrip("\"'*`[ ")
        if not named.endswith((":", "=")):
            return ""
        backwards = _KEY.match(named[:-1].rstrip("\"'* ")[::-1])
        return backwards[0][::-1] if backwards else ""

    def _last_owner(self, text: str) -> Owner | None:
        _, person, since = lowered(text).rpartition(PERSON)
        owner = Owner.PERSON if person else None
        for word in words.OWNER.finditer(since):
            owner = Owner.PERSON if word["person"] else Owner.INSTITUTION
        return owner

    def _named_in(self, text: str) -> Owner | None:
        """A proper name that is not a person's is taken for an institution's."""
        capitalised = [each for each in _CAPITALISED.finditer(text) if _may_name(each)]
        if (text.isascii() and not capitalised) or _ONE_WORD_LABEL.fullmatch(text):
            return None
        # Before a comma, the tagger would read any name as a letterhead's.
        found = self._detector.find(read(text.rstrip(",: \n") + ":"))
        labels = {finding.label for finding in found.guessed}
        if "PERSON" in labels:
            return Owner.PERSON
        if "ORG" in labels or any(map(_is_proper_name, capitalised)):
            return Owner.INSTITUTION
        return None


def _without_the_addressed(text: str) -> str:
    """People who are merely addressed become spaces."""
    if PERSON not in text:
        return text
    for greeting in _ADDRESSED.finditer(lowered(text)):
        start, end = greeting.span()
        blank = text[start:end].replace(PERSON, " ")
        text = text[:start] + blank + text[end:]
    return text


def _asks_about_somebody(question: str) -> bool:
    """Who is hidden, and is not the writer."""
    sentences = SENTENCE_END.split(lowered(_without_the_addressed(question)))
    asking = (each for each in sentences if words.ASKS_ABOUT.search(each))
    return any(
        PERSON in each and not words.INTRODUCES_THE_WRITER.search(each)
        for each in asking
    )


def _may_name(word: re.Match[str]) -> bool:
    lower = word[0].lower()
    return not (lower in OPENERS or lower in MONTHS_AND_DAYS or label_of(lower))


def _is_proper_name(word: re.Match[str]) -> bool:
    previous = word.string[max(word.start() - 2, 0) : word.start()]
    is_inside_sentence = previous[:1].isalpha() and previous.endswith(" ")
    return is_inside_sentence or not is_ordinary_word(word[0].lower())
