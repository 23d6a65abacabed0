"""Listed names that the tagger overlooks, or takes together with another word."""

import re
from collections.abc import Sequence

from coatcheck.cancellation import cancellable
from coatcheck.detect.dictionary import is_ordinary_word
from coatcheck.detect.figures.names import Figure, built_in_list
from coatcheck.detect.figures.passage import Passage, is_about_own_affairs
from coatcheck.detect.figures.topics import topic_of
from coatcheck.detect.findings import Finding, touches
from coatcheck.detect.ordinary.lists import has_known_name
from coatcheck.detect.phrases import is_hangul
from coatcheck.detect.reading import Reading

Span = tuple[int, int]

_AS_A_SUBJECT = re.compile(r"\b(?:did|does|has|will|can) _ ")
_WITH_A_WORD_MORE = re.compile(
    r"(?:Will |[a-z]{2,20} )?(?P<name>[A-Z]\w{0,20}(?: [A-Z]\w{0,20}){1,2})"
    r"(?: [a-z]{2,20})?|(?P<korean>[가-힣]{3}) (?P<rest>[가-힣]{1,8})"
)
_ARTICLE = re.compile(r"\b(?:the|de|het) \Z")  # before a shop or a prize
_SHORT_AND_ADDRESSED = re.compile("[가-힣](?<![가-힣].)[가-힣](?= ?[님씨](?![름앗]))")
_GOES_ON = re.compile(r"[ \-][A-Z]")  # as the name of a museum or an airport does


def suspected_figures(maybe_names: Sequence[Span], reading: Reading) -> list[Span]:
    """The tagger has met some famous names mostly as titles or brands."""
    capitalised = [span for span in maybe_names if reading.text[span[0]].isupper()]
    household = built_in_list().household_names_in(reading.lower)
    if reading.lower.isascii():
        return capitalised + household
    unspaced = built_in_list().unspaced_names_in(reading.lower)
    korean = _korean_names(maybe_names, reading.lower)
    addressed = [name.span() for name in _SHORT_AND_ADDRESSED.finditer(reading.lower)]
    return capitalised + household + unspaced + korean + addressed


def overlooked(
    suspects: Sequence[Span], taken: list[Span], reading: Reading
) -> dict[Finding, Figure]:
    """The suspects that are listed names, and are not `taken` by a finding."""
    lower = reading.lower
    found = {}
    for start, end in cancellable(suspects):
        if touches(taken, start, start + 1) and touches(taken, end - 1, end):
            continue
        figure = built_in_list().figure_at(lower, start, end)
        if not figure or _ARTICLE.search(lower, max(figure.start - 4, 0), figure.start):
            continue
        is_one_word = len(figure.words) == 1 and figure.words[0].isascii()
        if is_one_word and not _is_asked_after(figure, lower):
            continue
        if not _GOES_ON.match(reading.text, figure.end):
            guess = Finding(figure.start, figure.end, "PERSON", 0.5, "a listed name")
            found[guess] = figure
    return found


def figure_inside(guess: Finding, reading: Reading) -> Figure | None:
    """The tagger may take in a word more: "early Taylor Swift", "이중섭 황소"."""
    parts = _WITH_A_WORD_MORE.fullmatch(reading.text, guess.start, guess.end)
    if guess.label != "PERSON" or not parts:
        return None
    if rest := parts["rest"]:  # it may be somebody else's name
        is_a_word = is_ordinary_word(rest) or rest in topic_of([parts["korean"]])
        if not is_a_word:
            return None
    span = parts.span("name" if parts["name"] else "korean")
    if span == (guess.start, guess.end):
        return None
    return built_in_list().figure_at(reading.lower, *span)


def _korean_names(maybe_names: Sequence[Span], lower: str) -> list[Span]:
    """Each word that starts with three syllables which may all be of a name."""
    starts = {start for start, _ in maybe_names if is_hangul(lower[start])}
    return [
        (start, start + 3)
        for start in sorted(starts)
        if {start + 1, start + 2} <= starts and start - 1 not in starts
    ]


def _is_asked_after(figure: Figure, lower: str) -> bool:
    """Whether a name that may be a town is a namesake's: "Did Lincoln have lunch?"."""
    passage = Passage(lower, figure.start, figure.end)
    if not _AS_A_SUBJECT.search(passage.sentence) or not has_known_name(*figure.words):
        return False
    return is_about_own_affairs(passage.sentence)
