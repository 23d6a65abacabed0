"""What the words around a name tell: of the world, or of the writer's own affairs."""

import re

from propcache import cached_property

from coatcheck.detect.dictionary import plain
from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.names import built_in_list
from coatcheck.detect.figures.titles import without_work
from coatcheck.detect.languages import has_han_or_kana, language_of, languages_in

_REACH = 240  # characters on each side of a name that are read
_FEWEST_WORDS = 4  # of a sentence. With fewer, a line may be a signature or a cell
_BESIDE = 24  # characters in which a title or a field's name is sought
_SENTENCE_END = re.compile(
    r"(?<!\b[a-z])(?<!\b(?:mr|ms|dr|st|jr|vs))(?<!\bmrs)[.?!]{1,4}(?:\s|\Z)|[\n。]"
    r"|(?<=[ぁ-鿿])[?!]"
)
_SEPARATOR = re.compile(r" ?[:=|\t<]|[,;]\w")
_AFTER_A_SEPARATOR = re.compile(r"[:=|\t<]\W{0,4}\Z")
_ENDS_A_VALUE = re.compile(r"(?!'s | [^\W\d]|[^\W\d])")
_OPENS_A_LINE = re.compile(r"(?:\A|[\n,;\]])[\W\d]{0,24}\Z")
# Beside another sentence, a name with a short word at most: "- _", "LG _", "Ici _."
_SIGNS = re.compile(r"\W{0,3}(?:\w{1,8},? )?_[.!]?")
_CLOSED = re.compile(r"[.?!。]\W{0,3}\Z")


class Passage:
    """The sentence of a name, and the text around that. `lower` is in lower case."""

    def __init__(self, lower: str, start: int, end: int) -> None:
        self.near = max(start - _REACH, 0), min(end + _REACH, len(lower))
        first, last = self.near
        for boundary in _SENTENCE_END.finditer(lower, first, start):
            first = boundary.end()
        if boundary_after := _SENTENCE_END.search(lower, end, last):
            last = boundary_after.end()
        self.span = first, last
        self.sentence = f"{lower[first:start]}_{lower[end:last]}".strip()
        self._lower = lower
        self._name = start, end

    @cached_property
    def wording(self) -> vocabulary.Wording:
        return vocabulary.wording_of(language_of(self.sentence))

    @property
    def is_alone(self) -> bool:
        return not any(map(str.isalpha, self.surroundings))

    @property
    def is_addressed_or_listed(self) -> bool:
        if self.wording.private and self.wording.private.search(self.sentence):
            return True
        if vocabulary.BEFORE_A_PRIVATE_NAME.search(self._before):
            return True
        if vocabulary.AFTER_A_PRIVATE_NAME.match(self._lower, self._name[1]):
            return True
        return self._is_a_field and not self.is_the_title_of_a_work

    @property
    def _is_a_field(self) -> bool:
        """Whether the name is all of a value or a cell, or is a speaker's."""
        end = self._name[1]
        if _AFTER_A_SEPARATOR.search(self._before):
            return _ENDS_A_VALUE.match(self._lower, end) is not None
        is_first = _OPENS_A_LINE.search(self._before) is not None
        return is_first and _SEPARATOR.match(self._lower, end) is not None

    @property
    def has_a_private_role(self) -> bool:
        """Whether a word beside the name calls them a tenant, a niece or the like."""
        if vocabulary.BEFORE_A_KOREAN_NAME.search(self._before):
            return True
        if vocabulary.SAID_TO_BE_PRIVATE.search(self.surroundings):
            return True
        before = vocabulary.ROLE_BEFORE.search(self._before)
        after = vocabulary.ROLE_AFTER.match(self._lower, self._name[1])
        words = [word for match in (before, after) if match for word in match.groups()]
        return any(built_in_list().is_a_role(plain(word)) for word in words if word)

    @property
    def is_the_title_of_a_work(self) -> bool:
        if ":" not in self._before and "\n" not in self._before:
            return False
        start = self._name[0]
        field = vocabulary.FIELD_OF_A_WORK.search(self._lower, self.near[0], start)
        return field is not None

    @cached_property
    def _before(self) -> str:
        start = self._name[0]
        return self._lower[max(start - _BESIDE, 0) : start]

    @property
    def is_prose(self) -> bool:
        """Whether it is a whole sentence, which a signature's line is not."""
        is_closed = _CLOSED.search(self.sentence) is not None
        is_long = len(self.sentence.split()) >= _FEWEST_WORDS
        return is_closed and (is_long or has_han_or_kana(self.sentence))

    @property
    def may_be_a_signature(self) -> bool:
        if self.is_the_title_of_a_work:
            return False
        has_more = self.sentence != self.surroundings.strip()
        if has_more and _SIGNS.fullmatch(self.sentence):
            return True
        is_later_line = "\n" in self._lower[self.near[0] : self._name[0]]
        opens_line = self.sentence.lstrip("-~> ").startswith("_")
        return is_later_line and opens_line and not _CLOSED.search(self.sentence)

    @property
    def sides(self) -> tuple[str, str]:
        """What is near the name, before and after it, with no `_` to pass for it."""
        start, end = self._name
        before = self._lower[self.near[0] : start]
        after = self._lower[end : self.near[1]]
        return before.replace("_", " "), after.replace("_", " ")

    @cached_property
    def surroundings(self) -> str:
        return "_".join(self.sides)

    @property
    def sentence_in_surroundings(self) -> tuple[int, int]:
        start, end = self._name
        first, last = (place - self.near[0] for place in self.span)
        return first, last - (end - start) + len("_")

    @property
    def asks(self) -> bool:
        sentence = self.sentence
        if self.wording.asks.search(self.wording.polite.sub("", sentence)):
            return True
        return vocabulary.TELL_ABOUT.search(sentence) is not None

    @property
    def may_ask(self) -> bool:
        return self.asks or vocabulary.MAY_ASK.search(self.sentence) is not None


def is_about_own_affairs(lower: str) -> bool:
    wordings = _wordings_in(lower)
    said = _without_titles(lower)
    for wording in wordings:
        said = wording.polite.sub("", said)
    if vocabulary.PARTICULARS.search(said) or is_about_business(lower):
        return True
    return any(wording.of_dealings.found_in(said) for wording in wordings)


def _without_titles(lower: str) -> str:
    """The "my" of a song or a show is not the writer's."""
    if vocabulary.ASKS_FOR_A_SONG.match(lower):
        return vocabulary.IN_LYRICS.sub("", lower)
    return without_work(lower)


def is_about_business(lower: str) -> bool:
    return any(wording.of_business.found_in(lower) for wording in _wordings_in(lower))


def _wordings_in(lower: str) -> list[vocabulary.Wording]:
    """A sign of privacy counts in every language that the text may hold."""
    codes = {None, language_of(lower), *languages_in(lower)}
    return [vocabulary.wording_of(code) for code in sorted(codes, key=str)]
