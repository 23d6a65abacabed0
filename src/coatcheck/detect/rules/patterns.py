"""Runs recognizers over a text."""

import re
from collections.abc import Iterator, Sequence

import re2

from coatcheck.detect.findings import Finding
from coatcheck.detect.rules import context
from coatcheck.detect.rules.context import Mention, Vocabulary
from coatcheck.detect.rules.recognizer import Recognizer

_REACH = 400  # bytes around a context word in which a value is sought
_SHORT = (
    48  # a refused candidate up to this long may hide a true one that starts inside it
)
_JOINED_BEFORE = re.compile(
    rb"(?:\d[.\-]|(?<=[A-Z])(?<!TE)[A-Z]-|(?<![A-Za-z])[a-z]_)\d"
)
_JOINED_AFTER = re.compile(rb"\d(?:\.\d|-[0-9a-f]{4})")


class Patterns:
    def __init__(self, recognizers: Sequence[Recognizer]) -> None:
        self._recognizers = list(recognizers)
        self._anywhere = [
            index for index, each in enumerate(recognizers) if not each.needs_context
        ]
        self._vocabulary = Vocabulary(
            [each.context for each in recognizers]
            + [each.unless for each in recognizers]
        )
        options = re2.Options()
        options.max_mem = 32 << 20
        self._any = re2.Set.SearchSet(
            options
        )  # one pass tells which of them are worth running
        for index in self._anywhere:
            self._any.Add(recognizers[index].expression)
        self._any.Add(
            b""
        )  # always matches, so an empty result can only mean that the pass failed
        self._any.Compile()

    def find(self, text: str) -> list[Finding]:
        data, count = text.encode(), len(self._recognizers)
        mentions = self._vocabulary.mentions(data)
        called_for = [
            index
            for index in mentions
            if index < count and self._recognizers[index].needs_context
        ]
        found: list[Finding] = []
        matching = sorted(self._any.Match(data) or range(len(self._anywhere) + 1))[:-1]
        for index in [self._anywhere[each] for each in matching] + called_for:
            found += _matches(
                self._recognizers[index],
                data,
                mentions.get(index, []),
                mentions.get(count + index, []),
            )
        return found if len(data) == len(text) else _in_code_points(found, data)


def _matches(
    recognizer: Recognizer, data: bytes, helps: list[Mention], vetoes: list[Mention]
) -> Iterator[Finding]:
    at = 0
    for first, last in _around(helps) if recognizer.needs_context else [(0, len(data))]:
        at = max(at, first)
        while at < last and (match := recognizer.compiled.search(data, at, last)):
            start, end = match.span(recognizer.value_group)
            if (
                last < len(data) and end > last - _SHORT
            ):  # the value may run on past the stretch searched
                match = recognizer.compiled.search(
                    data, match.start(), min(last + (1 << 14), len(data))
                )
                if not match:
                    break
                start, end = match.span(recognizer.value_group)
            finding = (
                _judged(recognizer, data, start, end, helps, vetoes)
                if start < end
                else None
            )
            if finding:
                yield finding
            at = max(
                end if finding or end - start > _SHORT else start, match.start() + 1
            )


def _around(mentions: list[Mention]) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for start, end, _ in mentions:
        if stretches and start - _REACH <= stretches[-1][1]:
            stretches[-1] = stretches[-1][0], end + _REACH
        else:
            stretches.append((max(start - _REACH, 0), end + _REACH))
    return stretches


def _judged(
    recognizer: Recognizer,
    data: bytes,
    start: int,
    end: int,
    helps: list[Mention],
    vetoes: list[Mention],
) -> Finding | None:
    help_ = context.supporting(helps, data, start, end) if helps else None
    if recognizer.needs_context and not help_:
        return None
    if recognizer.unless and _inside_longer_number(data, start, end):
        return None
    veto = context.vetoing(vetoes, data, start) if vetoes else None
    if veto and not (help_ and veto.end <= help_.end <= start):
        return None
    checked = recognizer.check is not None and recognizer.check(
        data[start:end].decode()
    )
    if (
        recognizer.check
        and not checked
        and not (help_ and recognizer.requires == "any")
    ):
        return None
    reason = (
        recognizer.name
        + ", check passed" * checked
        + (f', near "{help_.word}"' if help_ else "")
    )
    return Finding(
        start,
        end,
        recognizer.label,
        round(0.8 + 0.1 * checked + 0.1 * bool(help_), 2),
        reason,
    )


def _inside_longer_number(data: bytes, start: int, end: int) -> bool:
    """Part of a version, a fraction, a UUID or a code such as RT-0612345987."""
    return bool(
        (start > 1 and _JOINED_BEFORE.match(data, start - 2))
        or _JOINED_AFTER.match(data, end - 1)
    )


def _in_code_points(findings: list[Finding], data: bytes) -> list[Finding]:
    places, byte, character = {}, 0, 0
    for offset in sorted(
        {offset for finding in findings for offset in (finding.start, finding.end)}
    ):
        character += len(data[byte:offset].decode())
        places[offset], byte = character, offset
    return [
        finding.at(places[finding.start], places[finding.end]) for finding in findings
    ]
