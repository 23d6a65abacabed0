"""The contract of every built-in recognizer: its own examples, and nothing but the marked values."""

import re

import pytest
from stdnum import iban, numdb

from coatcheck.detect.findings import LABELS
from coatcheck.detect.rules.patterns import Patterns
from coatcheck.detect.rules.recognizers import BUILT_IN, countries
from tests.support.marked import marked_values, unmarked

each_recognizer = pytest.mark.parametrize("recognizer", BUILT_IN, ids=lambda recognizer: recognizer.name)


@each_recognizer
def test_finds_exactly_the_marked_values(recognizer):
    assert recognizer.examples
    assert recognizer.label in LABELS
    for example in recognizer.examples:
        text = unmarked(example)
        found = [text[each.start : each.end] for each in Patterns([recognizer]).find(text)]
        assert found == marked_values(example)


@each_recognizer
def test_its_examples_are_hidden_by_the_whole_detector(recognizer, gate):
    for example in recognizer.examples:
        redacted = gate.redact(unmarked(example))
        assert not [value for value in marked_values(example) if value in redacted]


@pytest.mark.parametrize(
    "recognizer", [each for each in BUILT_IN if each.counterexamples], ids=lambda recognizer: recognizer.name
)
def test_leaves_its_counterexamples(recognizer):
    for text in recognizer.counterexamples:
        assert Patterns([recognizer]).find(text) == [], text


def test_other_countries_need_their_word_and_their_checksum(gate):
    assert len({recognizer.name.split()[0] for recognizer in countries.RECOGNIZERS}) >= 20
    assert gate.redact("PESEL 44051401359") == "PESEL [hidden]"
    assert gate.scan("PESEL 44051401358") == []
    assert gate.scan("batch size 44051401359") == []


def test_an_iban_of_every_country_in_the_registry_is_found(gate):
    registry = numdb.get("iban").prefixes
    assert len(registry) >= 89
    for _, country, _, properties, _ in registry:
        fields = re.findall(r"(\d+)!(.)", properties["bban"])
        account = "".join({"a": "B", "c": "3", "n": "7"}[kind] * int(count) for count, kind in fields)
        number = iban.format(country + iban.calc_check_digits(f"{country}00{account}") + account)
        assert gate.redact(f"Send it to {number}, please.") == "Send it to [hidden], please."


def test_a_mistyped_iban_is_hidden_beside_its_name(gate):
    assert gate.redact("IBAN DE89 37O4 0044 0532 0130 01") == "IBAN [hidden]"
