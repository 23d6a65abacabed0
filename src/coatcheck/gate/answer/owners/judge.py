"""Follows one answer, and decides which of the findings in it are private."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from coatcheck.cancellation import cancellable
from coatcheck.detect import SENSITIVE_LABELS, STRICT_LABELS, Finding, merged
from coatcheck.gate.answer.owners import rules
from coatcheck.gate.answer.owners.setting import Setting
from coatcheck.gate.answer.owners.surroundings import (
    BLANK,
    PERSON,
    REACH,
    SOMEBODY,
    Surroundings,
)
from coatcheck.gate.answer.visible import VisibleText
from coatcheck.gate.edits import Edit, applied
from coatcheck.gate.mapping import Mapping
from coatcheck.gate.organisations import is_of_an_organisation
from coatcheck.gate.policy import FILE, Policy
from coatcheck.gate.request.mentions import names_a_danger
from coatcheck.text import normalised

# A value of one of these stands for no person.
_IMPERSONAL = frozenset(
    {"ADDRESS", "GPS", "IP", "ONLINE_ID", "SECRET", "USERNAME", FILE}
    | {*SENSITIVE_LABELS, *STRICT_LABELS}
)


class Judge:
    """Offsets count from the start of the answer."""

    def __init__(self, policy: Policy, mapping: Mapping, visible: VisibleText) -> None:
        self.has_looked_up = False  # the model could look people up
        self._policy = policy
        self._mapping = mapping
        self._visible = visible
        self._is_a_persons = lru_cache(1000)(partial(_stands_for_a_person, mapping))
        self._asked = visible.question()
        self._question = ""  # marked, once there is a value to judge
        self._released: list[str] = []  # since the last judgement
        self._earlier = ""  # the end of what was released before that
        self._setting = Setting()
        self._hidden_by_label: dict[str, dict[str, list[str]]] = {}

    def follow(self, text: str, start: int, private: Sequence[Finding] = ()) -> None:
        """Takes each text that is released, with the private values in it."""
        if private:
            text = _without_values(text, start, private)
        self._released.append(text)

    def marked(self, text: str) -> str:
        """The text with `PERSON` over each person's token, and a blank over others."""
        edits = []
        for start, end, token in self._mapping.tokens_in(text):
            sign = PERSON if self._is_a_persons(token) else BLANK
            edits.append(Edit(start, end, sign * (end - start)))
        return applied(text, edits)

    def private(
        self, values: dict[Finding, str], held: str, start: int
    ) -> list[Finding]:
        """Of these findings. The `held` text follows the released, from `start` on."""
        self._catch_up()
        origin = start - len(self._earlier)
        text = self.marked(self._earlier + held)
        found = list(self._private(values, text, origin))
        others = {each: values[each] for each in values.keys() - found}
        if found and others:  # they may be said of the same stranger
            text = _without_values(text, origin, found)
            found += self._private(others, text, origin)
        return found

    def _private(
        self, values: dict[Finding, str], text: str, origin: int
    ) -> Iterator[Finding]:
        for finding, value in cancellable(values.items()):
            before = text[: max(finding.start - origin, 0)]
            after = text[finding.end - origin :]
            setting = self._setting.after(before[len(self._earlier) :])
            if self.has_looked_up:  # what it found may be real, in any setting
                setting = Setting()
            around = Surroundings(
                before, after, self._question, setting, self._policy.detector
            )
            if self._is_private(finding.label, value, around):
                yield finding

    def _is_private(self, label: str, value: str, around: Surroundings) -> bool:
        if label in SENSITIVE_LABELS:
            return self._is_private_term(label, value, around)
        if label in self._policy.chosen_labels or rules.is_private(
            label, value, around
        ):
            return True
        return self._was_hidden_in_request(label, value)

    def _is_private_term(self, label: str, term: str, around: Surroundings) -> bool:
        if self._policy.shows_danger and names_a_danger(term):
            return False
        if self.has_looked_up:
            return label in self._policy.chosen_labels or around.is_of_hidden_person
        is_allowed = self._policy.actions[label] == "allow"
        return not is_allowed and around.is_stated_of_hidden_person

    def _was_hidden_in_request(self, label: str, value: str) -> bool:
        """Other than in an earlier answer, from which the model may well repeat it."""
        if label not in self._hidden_by_label:
            self._hidden_by_label[label] = self._tokens_by_value(label)
        tokens = self._hidden_by_label[label].get(normalised(value), ())
        return not all(map(self._visible.came_from_model, tokens))

    def _tokens_by_value(self, label: str) -> dict[str, list[str]]:
        tokens: dict[str, list[str]] = {}
        for token, entry in self._mapping.index.entries.copy().items():
            if entry.label == label:
                tokens.setdefault(normalised(entry.value), []).append(token)
        return tokens

    def _catch_up(self) -> None:
        """Reads the question and the released text. Most answers never need that."""
        if self._asked and not self._question:
            self._question = SOMEBODY.sub(PERSON, self.marked(self._asked))
            self._setting = Setting.for_question(self._question)
        text = "".join(self._released)
        self._released.clear()
        self._setting = self._setting.after(text)
        self._earlier = (self._earlier + text)[-REACH:]


def _stands_for_a_person(mapping: Mapping, token: str) -> bool:
    entry = mapping.index.entries.get(token)
    if entry is None or entry.label in _IMPERSONAL:
        return False
    return not is_of_an_organisation(entry.label, entry.value)


def _without_values(text: str, origin: int, findings: Sequence[Finding]) -> str:
    """A stranger's value stands for them, as a token does."""
    edits = []
    for finding in merged(findings):
        start = max(finding.start, origin)
        end = min(finding.end, origin + len(text))
        if start < end and finding.label not in _IMPERSONAL:
            edits.append(Edit(start, end, PERSON * (end - start)))
    return applied(text, edits, origin)
