"""The output door. Whole and streamed text go through the same windows, so they come out the same."""

import ipaddress
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from coatcheck.detect import STRICT_LABELS, Finding, outside, read
from coatcheck.errors import BlockedError
from coatcheck.gate.json_cursor import JsonCursor, opens_as_json
from coatcheck.gate.ledger import Ledger
from coatcheck.gate.policy import Policy
from coatcheck.gate.tokens import HIDDEN, TOKEN
from coatcheck.store import Count

FIRST_STEP, LONGEST_STEP = 8, 96
LOOK_AHEAD, LOOK_AHEAD_PAST_DIGITS, LOOK_BACK = 32, 64, 112
LONGEST_WORD, LONGEST_VALUE = 1024, 16_384

AUDITED_ONLY = frozenset(
    {"PERSON", "HEALTH", "BELIEF", *STRICT_LABELS}
)  # "Who wrote Hamlet?"
_DIGIT = re.compile(r"\d")
_BREAK = re.compile(r"[\s,\x80-\U0010ffff]")
_DOCUMENTATION_MAIL = re.compile(
    r"[@.](?:example\.(?:com|org|net)|example|test|invalid)$", re.IGNORECASE
)
_DOCUMENTATION_NETWORKS = [
    ipaddress.ip_network(each)
    for each in ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32")
]
_HOME_ROUTER = re.compile(r"192\.168\.\d+\.(?:1|254)|10\.0\.0\.1")


class Checked(NamedTuple):
    text: str
    edits: list[
        tuple[int, int]
    ]  # where each redaction ended in the model's text, and by how much the text grew there


def _is_nobodys(label: str, value: str) -> bool:
    if label == "IP" and re.fullmatch(r"[0-9A-Fa-f:.]+", value):
        try:
            return bool(_HOME_ROUTER.fullmatch(value)) or any(
                ipaddress.ip_address(value) in each for each in _DOCUMENTATION_NETWORKS
            )
        except ValueError:
            return False
    return label == "EMAIL" and _DOCUMENTATION_MAIL.search(value) is not None


class OutputDoor:
    def __init__(
        self,
        policy: Policy,
        ledger: Ledger,
        was_sent: Callable[[str], bool],
        counts: Counter[Count],
        *,
        hide_names: bool,
    ) -> None:
        self._policy, self._ledger, self._was_sent, self._counts = (
            policy,
            ledger,
            was_sent,
            counts,
        )
        self._audited_only = frozenset() if hide_names else AUDITED_ONLY
        self._text = ""  # some released text as context, then all that is held
        self._at = self._released = 0
        self._answer: list[str] = []
        self._step = FIRST_STEP
        self._final = False
        self._cursor = JsonCursor(False)
        self.is_json = False

    def feed(self, text: str, *, final: bool = False) -> Iterator[Checked]:
        dropped = max(self._at - LOOK_BACK, 0)
        self._text, self._at, self._final = (
            self._text[dropped:] + text,
            self._at - dropped,
            final,
        )
        while self._at < len(self._text) and (window := self._next_window()):
            yield self._release(*window)
        self._answer.append(text)
        if final and self._audited_only:
            self._audit("".join(self._answer))

    def _break_after(self, at: int) -> int | None:
        """None while the text that decides it has yet to come; past the end if it never will."""
        if found := _BREAK.search(self._text, at, at + LONGEST_WORD):
            return found.end()
        if len(self._text) >= at + LONGEST_WORD:
            return at + LONGEST_WORD
        return len(self._text) + 1 if self._final else None

    def _next_window(self) -> tuple[int, list[tuple[Finding, str]]] | None:
        while (cut := self._break_after(self._at + self._step - 1)) and (
            end := self._break_after(cut + LOOK_AHEAD)
        ):
            if _DIGIT.search(TOKEN.sub("", self._text[self._at : end])) and not (
                end := self._break_after(cut + LOOK_AHEAD_PAST_DIGITS)
            ):
                return None
            if end > len(self._text):  # the last window
                cut = end = len(self._text)
            if not self._released:
                self.is_json = opens_as_json(self._text[:end])
                self._cursor = JsonCursor(self.is_json)
            judged = [
                (finding, self._action(finding))
                for finding in self._scan(end)
                if finding.start < cut
            ]
            reach = max(
                (
                    finding.end
                    for finding, action in judged
                    if action in ("redact", "block")
                ),
                default=0,
            )
            if reach <= cut:
                return cut, judged
            # A value crosses the cut. Hold all of it, in doubling steps if its end is not yet in sight.
            self._step = max(
                reach - self._at,
                0 if reach < end - FIRST_STEP else 2 * (cut - self._at),
            )
            if reach - self._at > LONGEST_VALUE:
                raise BlockedError(
                    f"The answer holds a value of over {LONGEST_VALUE:,} characters that did not come through the gate."
                )
        return None

    def _scan(self, end: int) -> list[Finding]:
        """What may have to be stopped. Of the tagger's findings that is an address, which has a digit."""
        start = max(self._at - LOOK_BACK, 0)
        window = self._text[start:end]
        found = self._findings(
            window,
            with_tagger=not self._audited_only
            or _DIGIT.search(TOKEN.sub("", window)) is not None,
        )
        wanted = (
            each
            for each in found
            if each.end + start > self._at and each.label not in self._audited_only
        )
        return [
            finding.at(finding.start + start, finding.end + start) for finding in wanted
        ]

    def _findings(self, text: str, *, with_tagger: bool) -> list[Finding]:
        findings = self._policy.detector.analyse(
            read(text), with_tagger=with_tagger
        ).findings
        return outside(findings, self._ledger.own_tokens_in(text), text)

    def _action(self, finding: Finding) -> str:
        value = self._text[finding.start : finding.end]
        return (
            "pass"
            if _is_nobodys(finding.label, value) or self._was_sent(value)
            else self._policy.output
        )

    def _audit(self, answer: str) -> None:
        """Names stop nothing, so one pass at the end serves for them."""
        for finding in self._findings(answer, with_tagger=True):
            if finding.label in self._audited_only and not self._was_sent(
                answer[finding.start : finding.end]
            ):
                self._counts[Count("output", finding.label, "allow")] += 1

    def _release(self, cut: int, judged: list[tuple[Finding, str]]) -> Checked:
        parts, edits, at = [], [], self._at
        for finding, action in judged:
            if action != "pass" and (finding.start >= self._at or action != "allow"):
                self._counts[Count("output", finding.label, action)] += 1
            if action == "block":
                raise BlockedError(
                    f"The answer holds a {finding.label} value that did not come through the gate, "
                    "and policy.output is block."
                )
            if action == "redact":
                start = max(finding.start, at)
                self._cursor.advance(self._text[at:start])
                parts += [
                    self._text[at:start],
                    self._redacted(self._text[start : finding.end]),
                ]
                edits.append(
                    (
                        self._released + finding.end - self._at,
                        len(parts[-1]) - (finding.end - start),
                    )
                )
                at = finding.end
        self._cursor.advance(self._text[at:cut])
        parts.append(self._text[at:cut])
        self._released, self._at = self._released + cut - self._at, cut
        self._step = min(FIRST_STEP + self._released // 2, LONGEST_STEP)
        return Checked("".join(parts), edits)

    def _redacted(self, value: str) -> str:
        if not self._cursor.active:
            return HIDDEN
        parts = []
        for part in re.split(r'((?<!\\)")', value):
            if self._cursor.in_string:
                parts.append(HIDDEN if any(map(str.isalnum, part)) else part)
            else:
                parts.append(re.sub(r"-?\d[\d.]*", f'"{HIDDEN}"', part))
            self._cursor.advance(part)
        return "".join(parts)
