"""Finding knows no policy; selecting applies one."""

import pickle

import pytest

from coatcheck.detect import DENIED, HIDDEN_LABELS, STRICT_LABELS, Detector, read
from tests.support.helpers import EMAIL, NAME

TEXT = f"My name is {NAME}, {EMAIL}. We met Microsoft in Rotterdam about Heron."


@pytest.fixture(scope="module")
def candidates():
    return Detector(labels=[]).find(read(TEXT))


@pytest.mark.parametrize(
    ("policy", "values"),
    [
        ({"labels": ["EMAIL"]}, [EMAIL]),
        ({"labels": STRICT_LABELS, "allow": ["heron"]}, ["Microsoft", "Rotterdam"]),
        ({"labels": ["EMAIL", DENIED], "allow": [EMAIL], "deny": ["heron"]}, ["Heron"]),
        ({"allow": [EMAIL, "heron"]}, [NAME]),
    ],
)
def test_one_search_serves_every_policy(candidates, policy, values):
    detector = Detector(**policy)
    analysis = detector.select(read(TEXT), candidates)
    assert [TEXT[each.start : each.end] for each in analysis.findings] == values
    assert analysis == detector.analyse(read(TEXT))


def test_candidates_hold_no_text(candidates):
    stored = pickle.dumps(candidates)
    assert not [word for word in [*NAME.split(), EMAIL, "Rotterdam"] if word.encode() in stored]


def test_a_diagnosis_is_hidden_beside_a_name_that_stays_readable():
    text = f"{NAME} has diabetes."
    detector = Detector(labels=set(HIDDEN_LABELS) - {"PERSON"})
    assert [text[each.start : each.end] for each in detector.scan(text)] == ["diabetes"]
