"""Finds the values that a line break cuts in two, as a mail program or a PDF does.

The lines around a likely break are joined and read again: once with a space for the
break, and once with nothing.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from propcache import cached_property

from coatcheck.cancellation import cancellable
from coatcheck.detect.dictionary import is_ordinary_word
from coatcheck.detect.findings import Finding, merged, touches
from coatcheck.detect.rules.patterns import Patterns
from coatcheck.detect.rules.recognizer import digits
from coatcheck.detect.rules.recognizers.finance import is_card, is_iban
from coatcheck.text import LINE_BREAK, Rewritten, words_around

_REACH = 160  # around a break: for the value, and for the words that name it
_NEAR = 24  # on each side of a break, where a digit shows that a value may cross it
_MOST_BREAKS = 10_000  # that are joined at once, so that memory stays flat
_LONGEST_IBAN = 42  # with its spaces
_FULL_LINE = 32  # bytes, as Hangul is wide; a shorter line was ended by its writer
# With fewer, a number at the end of a line may go on.
_USUAL_DIGITS = {
    "CARD": 15,
    "PHONE": 10,
    "BANK": 10,
    "NATIONAL_ID": 9,
    "CUSTOMER_ID": 5,
}

_FIELD = re.compile(r"[^\W\d][\w .\-]{0,24}[:=]")
_ROW_START = (
    r"[1-9]\d?[.)] |\d{1,8}(?:\t|  |[,;|:]\S|:\s|→| \|)|(?:19|20)\d\d-\d\d-\d\d|- "
)
_LAST_GROUP = r"(?<= \d{4} \d{4}\n)(?=\d\d[.)] )"  # of an IBAN, and no item's number
_NEW_SENTENCE = r"(?<=[.,;:!?]\n)(?:[A-Z][a-z]{1,24}[ ,]|[가-힣])"
_NEXT_LINE = re.compile(
    rf"\n(?<!\n\n)(?!{_NEW_SENTENCE})[ >]{{0,16}}+(?=[\w@.(+\-])"
    rf"(?!{_FIELD.pattern})(?:(?<=[0-9]-\n)|{_LAST_GROUP}|(?!{_ROW_START}))"
)
# Unlike the start of a sentence or of an item, and so also after a short line.
_MID_SENTENCE = re.compile(r"[a-zà-ÿ]|\d[^\n]*[a-z가-힣]\.|[가-힣]{1,5}[시군구] ")
_BREAK = re.compile(LINE_BREAK)
_BREAK_OR_HYPHENATION = re.compile(f"-?{LINE_BREAK}")
_DIGIT = re.compile(r"\d")
_DIGIT_OR_AT = re.compile(r"[0-9@]")
_LETTER = re.compile(r"[^\W\d_]")
_GROUP = re.compile(r"[+(]?(?:[A-Z]{1,4}|[\w()+./\-]{0,200}\d[\w()./\-]{0,200})")
_START_OF_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){0,7}\Z")
_KEY_PART = re.compile(r"(?=[^\d]{0,40}\d)[\w.+/\-]{4,200}")
_MAILBOX_START = re.compile(r"[a-z][a-z\d]{0,30}(?:[._\-+][a-z\d]{0,30}){0,3}")
_ANNOUNCES_AN_ADDRESS = frozenset("to at is address email naar op via adres".split())
_BEFORE_AN_ADDRESS = _ANNOUNCES_AN_ADDRESS | frozenset(
    """me us him her them you mail e-mail contact use write reach now still below this
    mij ons hem haar nu mailen mailadres e-mailadres""".split()
)
_HOST = re.compile(r"\.(?:com|org|net|edu|gov|info|biz|[a-z]{2})$")
_FILE = re.compile(r"\.(?:py|sh|md|txt|log|conf|html?|xml|ya?ml|toml|csv|pdf|java)$")
_DOMAIN_END = re.compile(r"\.?(?:com|org|net|edu|gov|nl|be|kr|uk|co\.[a-z]{2})\b")


class _Break(NamedTuple):
    """A line break, with the text on each side of it."""

    start: int
    end: int
    before: str  # the end of its line
    after: str  # the start of the next one

    @property
    def last_word(self) -> str:
        return self.before.rpartition(" ")[2]

    @property
    def first_word(self) -> str:
        return self.after.partition(" ")[0]

    @property
    def has_at_sign(self) -> bool:
        """Whether the two words together may be an e-mail address."""
        return "@" in (self.last_word + self.first_word)[1:]


class WrappedValues:
    """For one text, in which the `patterns` have `found` these without joining."""

    def __init__(self, patterns: Patterns, text: str, found: list[Finding]) -> None:
        self._patterns = patterns
        self._text = text
        self._found = found
        self._ends = {each.end for each in found}
        self._starts = {each.start for each in found}

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return [(each.start, each.end) for each in merged(self._found)]

    def find(self, parts_cells: Callable[[int], bool]) -> list[Finding]:
        """The further findings that show once the lines are joined. No value crosses
        a line break at a place that `parts_cells`."""
        breaks = filter(self._may_cut_a_value, _breaks_in(self._text, parts_cells))
        findings: list[Finding] = []
        for cluster in _clusters(breaks):
            findings += self._joined(cluster, _BREAK, _space_between_words)
            if any(map(_may_cut_a_word, cluster)):
                findings += self._joined(cluster, _BREAK_OR_HYPHENATION, _nothing)
        return findings

    def _may_cut_a_value(self, cut: _Break) -> bool:
        if cut.has_at_sign:
            return self._may_cut_an_address(cut)
        if _START_OF_IBAN.search(cut.before[-_LONGEST_IBAN:]):
            return True
        if cut.start in self._ends:
            return cut.end not in self._starts and _may_go_on(cut)
        if _is_between_groups(cut):
            is_open = cut.before.endswith("-") or cut.end not in self._starts
            return is_open or _is_wrap(cut)
        has_digit = _DIGIT.search(cut.before[-_NEAR:] + cut.after[:_NEAR]) is not None
        return has_digit and _is_wrap(cut)

    def _may_cut_an_address(self, cut: _Break) -> bool:
        """An e-mail address on a line of its own is whole, whatever stands above it."""
        first_word = cut.first_word.rstrip(".,;>)")
        if first_word.startswith("@") and not _HOST.search(first_word):
            return False  # a decorator, such as `@app.route`
        if cut.start in self._ends or cut.start - 1 in self._ends:
            return _DOMAIN_END.fullmatch(first_word) is not None
        if cut.end in self._starts:
            return _ends_in_a_mailbox(cut.before)
        return cut.last_word[-1] not in ">:,;)"

    def _joined(
        self,
        cluster: Sequence[_Break],
        pattern: re.Pattern[str],
        joint: Callable[[re.Match[str]], str],
    ) -> Iterator[Finding]:
        first, last = words_around(
            self._text, cluster[0].start, cluster[-1].end, _REACH
        )
        is_tight = joint is _nothing
        starts = [cut.start for cut in cluster]
        ends = {cut.end - first for cut in cluster}

        def replace(match: re.Match[str]) -> str:
            return joint(match) if match.end() in ends else match[0]

        view = Rewritten(self._text[first:last], pattern, replace)
        for finding in self._patterns.find(view.text):
            start, end = view.source_span(finding.start, finding.end)
            placed = finding.at(first + start, first + end)
            first_crossed = bisect_right(starts, placed.start)
            crossed = cluster[first_crossed : bisect_left(starts, placed.end)]
            if not crossed:  # only its label stands on another line
                if not is_tight and not touches(self._spans, placed.start, placed.end):
                    yield placed
            elif is_tight and not all(map(_may_cut_a_word, crossed)):
                continue
            elif self._is_one_value(placed, crossed, len(crossed) == len(cluster)):
                yield placed

    def _is_one_value(
        self, finding: Finding, crossed: Sequence[_Break], is_alone: bool
    ) -> bool:
        """`is_alone` says that no other line nearby could be joined."""
        value = _BREAK_OR_HYPHENATION.sub("", self._text[finding.start : finding.end])
        if finding.label == "BANK" and is_iban(value):
            return True
        if finding.label == "EMAIL":
            return not _FILE.search(value)
        if any(cut.has_at_sign for cut in crossed) and finding.label != "SECRET":
            return False
        is_bare = any(map(_is_between_bare_numbers, crossed))
        if is_bare and not is_alone:  # a column
            return False
        if finding.label == "CARD" and is_card(value):
            return True
        if is_bare and len(crossed[0].before) == len(crossed[0].after):
            return False
        cut = crossed[-1]
        if cut.start not in self._ends or finding.label == "ADDRESS":
            return True
        if finding.label == "SECRET":
            return _is_long_key(cut)
        head = self._text[finding.start : cut.start]
        usual = _USUAL_DIGITS.get(finding.label, 0) + head.count("+")
        is_short = len(digits(head)) < usual
        return is_short or _is_wrap(cut)


def _breaks_in(text: str, parts_cells: Callable[[int], bool]) -> Iterator[_Break]:
    for match in cancellable(_NEXT_LINE.finditer(text)):
        newline, end = match.span()
        if parts_cells(newline):
            continue
        if not _DIGIT_OR_AT.search(text, max(newline - 2 * _NEAR, 0), end + 2 * _NEAR):
            continue
        line = text[max(newline - _REACH, 0) : newline].rpartition("\n")[2]
        before = line.rstrip(" \r")
        if before.strip(" >"):
            after = text[end : end + _REACH].partition("\n")[0].rstrip()
            yield _Break(newline - len(line) + len(before), end, before, after)


def _clusters(breaks: Iterator[_Break]) -> Iterator[list[_Break]]:
    """The breaks, grouped where their reaches overlap."""
    cluster: list[_Break] = []
    for cut in breaks:
        is_apart = cluster and cut.start - cluster[-1].end > 2 * _REACH
        if is_apart or len(cluster) == _MOST_BREAKS:
            yield cluster
            cluster = []
        cluster.append(cut)
    if cluster:
        yield cluster


def _is_wrap(cut: _Break) -> bool:
    """Whether a sentence goes on over the break."""
    if cut.last_word.istitle() and cut.first_word.istitle():  # as in a signature
        return _DIGIT.search(cut.before[-_NEAR:]) is not None
    is_sentence = " " in cut.before and not _FIELD.match(cut.before)
    if not is_sentence or cut.before[-1] in ".!?:;":
        return False
    return len(cut.before.encode()) >= _FULL_LINE or bool(
        _MID_SENTENCE.match(cut.after)
    )


def _is_between_groups(cut: _Break) -> bool:
    """Whether both words could be groups of one number or code."""
    if not _GROUP.fullmatch(cut.last_word.lstrip("\"'<[")):
        return False
    return _GROUP.match(cut.first_word.lstrip(".-")) is not None


def _may_cut_a_word(cut: _Break) -> bool:
    return cut.has_at_sign or _is_between_groups(cut) or _is_long_key(cut)


def _may_go_on(cut: _Break) -> bool:
    """Whether a value that seems to end with its line may have a rest on the next."""
    return _is_between_groups(cut) or _is_long_key(cut) or _is_wrap(cut)


def _is_long_key(cut: _Break) -> bool:
    rest = cut.first_word.rstrip(".,;\"')")
    return len(cut.last_word) > 16 and _KEY_PART.fullmatch(rest) is not None


def _ends_in_a_mailbox(line: str) -> bool:
    """Whether its last word may be the start of the address on the next line."""
    earlier, _, word = line.rpartition(" ")
    word = word.lstrip("<(")
    if "mailto:" in word.lower():  # a calendar folds its lines anywhere
        return True
    if not earlier or not _MAILBOX_START.fullmatch(word) or word.startswith("www."):
        return False
    if word.rstrip(".") in _BEFORE_AN_ADDRESS:
        return False
    if earlier.rpartition(" ")[2].rstrip(":") in _ANNOUNCES_AN_ADDRESS:
        return True
    word = word.rstrip(".")
    return not is_ordinary_word(word) and not _HOST.search(word)


def _is_between_bare_numbers(cut: _Break) -> bool:
    has_letters = _LETTER.search(cut.before + cut.after) is not None
    return not has_letters and not cut.before.endswith("-")


def _space_between_words(match: re.Match[str]) -> str:
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    if before in "-./@_" or after in "-.@":
        return ""
    return " "


def _nothing(_: re.Match[str]) -> str:
    return ""
