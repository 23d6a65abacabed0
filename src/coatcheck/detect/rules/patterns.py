"""Runs recognizers over a text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import re2

from coatcheck.cancellation import cancellable, checkpoint
from coatcheck.detect.findings import Finding
from coatcheck.detect.rules import context
from coatcheck.detect.rules.recognizer import Recognizer
from coatcheck.detect.rules.vocabulary import Mention, Mentions, Vocabulary

_REACH = 400  # bytes around a context word in which a value is sought
_RUN_ON = 1 << 14  # bytes past those, for a value that they cut off
_SHORT = 48  # a refused candidate up to this long may hide a true one inside it
# An automaton is built as it meets text, with a state for each combination of its
# rules' states. Larger sets cost more to build than the passes that they save.
_RULES_IN_A_SET = 16
_JOINED_BEFORE = re.compile(
    rb"(?:\d[.\-]|(?<=[A-Z])(?<!TE)[A-Z]-|(?<![A-Za-z])[a-z]_)\d"
)
_JOINED_AFTER = re.compile(rb"\d(?:\.\d|-[0-9a-f]{4})")


@dataclass(frozen=True, slots=True)
class _Rule:
    """A recognizer, and the places of its two lists of words in the vocabulary."""

    recognizer: Recognizer
    order: int
    context_list: int
    unless_list: int


class Patterns:
    """Finds what the recognizers describe, running only those that may match."""

    def __init__(self, recognizers: Sequence[Recognizer]) -> None:
        lists: dict[tuple[str, ...], int] = {}  # many recognizers share theirs
        anywhere: list[_Rule] = []
        self._called_by: dict[int, list[_Rule]] = {}
        for order, recognizer in enumerate(recognizers):
            context_list = lists.setdefault(tuple(recognizer.context), len(lists))
            unless_list = lists.setdefault(tuple(recognizer.unless), len(lists))
            rule = _Rule(recognizer, order, context_list, unless_list)
            if recognizer.needs_context:
                self._called_by.setdefault(context_list, []).append(rule)
            else:
                anywhere.append(rule)
        self._vocabulary = Vocabulary(lists)
        self._rule_sets = [
            _RuleSet(anywhere[first : first + _RULES_IN_A_SET])
            for first in range(0, len(anywhere), _RULES_IN_A_SET)
        ]

    def find(self, text: str) -> list[Finding]:
        data = text.encode()
        mentions = self._vocabulary.mentions(data)
        found: list[Finding] = []
        for rule_set in self._rule_sets:
            for rule in rule_set.matching(data):
                found += _Search(rule, data, mentions).anywhere()
        for rule in self._called_for(mentions):
            found += _Search(rule, data, mentions).near_its_words()
        if len(found) > 1:
            found = _without_repeats(found)
        if len(data) == len(text):
            return found
        return _in_code_points(found, data)

    def _called_for(self, mentions: dict[int, Mentions]) -> list[_Rule]:
        """The rules that need context and have some, in the order of its mention."""
        rules: list[_Rule] = []
        for word_list in mentions:
            rules += self._called_by.get(word_list, ())
        rules.sort(key=lambda rule: (mentions[rule.context_list].ends[0], rule.order))
        return rules


class _RuleSet:
    """Tells in one pass which rules have a hint, or else a pattern, that matches."""

    def __init__(self, rules: list[_Rule]) -> None:
        self._rules = rules
        options = re2.Options()
        options.max_mem = 12 << 20
        self._set = re2.Set.SearchSet(options)
        for rule in rules:
            recognizer = rule.recognizer
            self._set.Add(recognizer.hint.encode() or recognizer.expression)
        self._set.Add(rb"\A")  # always matches, so that no result can only be a failure
        self._set.Compile()

    def matching(self, data: bytes) -> list[_Rule]:
        indexes = self._set.Match(data)
        if not indexes:  # the pass ran out of memory
            return self._rules
        return [self._rules[index] for index in sorted(indexes)[:-1]]


class _Search:
    """One recognizer's way through one text."""

    __slots__ = ("_at", "_data", "_helps", "_recognizer", "_vetoes")

    def __init__(self, rule: _Rule, data: bytes, mentions: dict[int, Mentions]) -> None:
        self._recognizer = rule.recognizer
        self._data = data
        self._helps = mentions.get(rule.context_list)
        self._vetoes = mentions.get(rule.unless_list)
        self._at = 0

    def anywhere(self) -> list[Finding]:
        return self._up_to(len(self._data), len(self._data))

    def near_its_words(self) -> list[Finding]:
        assert self._helps
        recognizer = self._recognizer
        if recognizer.hint and not recognizer.compiled_hint.search(self._data):
            return []
        found: list[Finding] = []
        for start, end in _clusters(self._helps):
            self._at = max(self._at, start - _REACH)
            found += self._up_to(end + _REACH, end + context.BEFORE)
        return found

    def _up_to(self, limit: int, last_start: int) -> list[Finding]:
        """The findings from here to `limit` that start by `last_start`."""
        search = self._recognizer.compiled.search
        value_group = self._recognizer.value_group
        data = self._data
        found = []
        while self._at <= last_start and (match := search(data, self._at, limit)):
            checkpoint()
            start, end = match.span(value_group)
            may_run_on = limit < len(data) and end > limit - _SHORT
            if may_run_on:
                match = search(data, match.start(), limit + _RUN_ON)
                if not match:
                    break
                start, end = match.span(value_group)
            finding = self._judged(start, end)
            if finding:
                found.append(finding)
            resume = end if finding or end - start > _SHORT else start
            self._at = max(resume, match.start() + 1)
            if self._at >= min(limit, len(data)):
                break
        return found

    def _judged(self, start: int, end: int) -> Finding | None:
        if start >= end:
            return None
        recognizer = self._recognizer
        support = None
        if self._helps:
            support = context.supporting(self._helps, self._data, start, end)
        if not support and recognizer.needs_context:
            return None
        if recognizer.unless and self._is_something_else(start, end, support):
            return None
        if not recognizer.check:
            return _finding(recognizer, start, end, support, is_checked=False)
        is_checked = bool(recognizer.check(self._data[start:end].decode()))
        if is_checked or (support and recognizer.requires == "any"):
            return _finding(recognizer, start, end, support, is_checked)
        return None

    def _is_something_else(self, start: int, end: int, support: Mention | None) -> bool:
        if _is_inside_longer_number(self._data, start, end):
            return True
        if not self._vetoes:
            return False
        veto = context.vetoing(self._vetoes, self._data, start)
        if not veto:
            return False
        is_overruled = support and veto.end <= support.end <= start
        return not is_overruled


def _clusters(mentions: Mentions) -> Iterator[tuple[int, int]]:
    """The stretches from a first mention to a last, where their reaches overlap."""
    spans = mentions.spans()
    first, last = next(spans)
    for start, end in cancellable(spans):
        if start - last > 2 * _REACH:
            yield first, last
            first = start
        last = end
    yield first, last


def _finding(
    recognizer: Recognizer,
    start: int,
    end: int,
    support: Mention | None,
    is_checked: bool,
) -> Finding:
    reason = recognizer.name
    tenths = recognizer.score * 10
    if is_checked:
        reason += ", check passed"
        tenths += 1
    if support:
        reason += f', near "{support.word}"'
        tenths += 1
    return Finding(start, end, recognizer.label, tenths / 10, reason)


def _is_inside_longer_number(data: bytes, start: int, end: int) -> bool:
    """Part of a version, a fraction, a UUID or a code such as RT-0612345987."""
    if start > 1 and _JOINED_BEFORE.match(data, start - 2):
        return True
    return _JOINED_AFTER.match(data, end - 1) is not None


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """Of those with one label in one place, the surest."""
    surest: dict[tuple[int, int, str], Finding] = {}
    for finding in cancellable(findings):
        key = finding.start, finding.end, finding.label
        if key not in surest or finding.score > surest[key].score:
            surest[key] = finding
    return list(surest.values())


def _in_code_points(findings: list[Finding], data: bytes) -> list[Finding]:
    offsets = {finding.start for finding in findings}
    offsets.update(finding.end for finding in findings)
    places = {}
    previous = 0
    characters = 0
    for offset in cancellable(sorted(offsets)):
        characters += len(data[previous:offset].decode())
        places[offset] = characters
        previous = offset
    return [
        finding.at(places[finding.start], places[finding.end])
        for finding in cancellable(findings)
    ]
