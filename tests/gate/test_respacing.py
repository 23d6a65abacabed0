"""A phrase that a person chose to hide stays hidden however it is spaced."""

import pytest

from coatcheck import Gate, Settings
from tests.support.helpers import tokens_in


def hidden_by_hand(phrase, text):
    scope = Gate().scope("case")
    scope.mask(text)  # what was cached then must not be used again
    scope.hide(phrase)
    return scope


def on_the_deny_list(phrase, _text):
    return Gate(Settings(policy={"deny": [phrase]})).scope()


@pytest.mark.parametrize("scope_with", [hidden_by_hand, on_the_deny_list])
@pytest.mark.parametrize(
    ("phrase", "written", "is_hidden"),
    [
        ("blue shed", "blue  shed", True),
        ("blue shed", "blue\r\nshed", True),
        ("blue shed", "blue\n> > shed", True),
        ("blue\nshed", "blue-shed", True),
        ("파란 대문", "파란대문", True),
        ("파란대문", "파란 대문", True),
        ("blue shed", "blue  shedding", False),
        ("atone", "at one", False),
    ],
)
def test_other_spacing_does_not_show_it(scope_with, phrase, written, is_hidden):
    text = f"leave it by the {written} today"
    scope = scope_with(phrase, text)
    masked = scope.mask(text)
    expected = text
    if is_hidden:
        expected = text.replace(written, tokens_in(masked)[0])
    assert (masked, scope.restore(masked)) == (expected, text)
