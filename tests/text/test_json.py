import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coatcheck.errors import TooLargeError
from coatcheck.text import MAX_DEPTH, is_json, json_leaves, refuse_deep, trace, unescape
from coatcheck.text.limits import MAX_JSON_IN_STRINGS

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text('a"\\\n가😀,:', max_size=4)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text("ab", max_size=2), inner))
FRAGMENTS = ["", *'[]{},:"\\ \n\x0b\x01-+.0e١', "true", "NaN", "\\u12", "1"]


def decodes(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def nested(depth):
    return "[" * depth + "1" + "]" * depth


@given(VALUES, st.sampled_from([None, 1]), st.sampled_from(FRAGMENTS))
def test_validity_agrees_with_the_decoder_after_any_edit(value, indent, fragment):
    text = json.dumps({"key": value}, indent=indent)
    assert is_json(text)
    for at in range(1, min(len(text) - 1, 120)):
        for edited in (text[:at] + fragment + text[at:], text[:at] + fragment + text[at + 1 :]):
            assert is_json(edited) == decodes(edited), edited


@pytest.mark.parametrize("count", [1023, 1024, 1025, 2049])
def test_long_runs_are_checked_to_their_end(count):
    assert is_json("[" + "1," * count + "1]")
    assert not is_json("[" + "1," * count + "]")
    assert is_json("{" + '"a":1,' * count + '"a":[]}')
    assert not is_json("{" + '"a":1,' * count + "1}")


def test_several_documents_are_json_and_a_bare_scalar_is_not():
    assert is_json('\ufeff{"a": 1}\n[2]\n')
    assert not any(map(is_json, ["", "1", '"a"', "[1] x", "[1]]"]))


@given(VALUES)
def test_each_leaf_points_at_its_own_spelling(value):
    text = json.dumps([value, json.dumps([value])])
    for leaf in json_leaves(text):
        start, end = trace(0, len(leaf.text), leaf.origin)
        assert unescape(text[start:end], leaf.depth) == leaf.text


def test_leaves_know_their_keys_and_can_be_walked_twice():
    leaves = json_leaves('{"a": [1, {"b": "x"}, 2], "c": 3}')
    wanted = [("a", "a"), ("a", "1"), ("b", "b"), ("b", "x"), ("a", "2"), ("c", "c"), ("c", "3")]
    for _ in range(2):
        assert [(leaf.scalar.key, leaf.text) for leaf in leaves] == wanted


def test_a_run_of_numbers_can_be_one_leaf():
    leaves = json_leaves('{"a": [1, -2.5,3, "x", 4], "b": 5}', join_numbers=True)
    assert [leaf.text for leaf in leaves] == ["a", "1, -2.5,3", "x", "4", "b", "5"]


def test_the_depth_limit_is_exact():
    refuse_deep(json.loads(nested(MAX_DEPTH)))
    with pytest.raises(TooLargeError, match="deeper"):
        refuse_deep({"shallow": [], "deep": (json.loads(nested(MAX_DEPTH - 1)),)})
    assert json_leaves(nested(MAX_DEPTH + 1)) is not None
    assert json_leaves(nested(MAX_DEPTH + 2)) is None


def test_json_packed_in_too_many_strings_is_refused():
    text = "[1]"
    for _ in range(MAX_JSON_IN_STRINGS - 1):
        text = json.dumps([text])
    assert [leaf.depth for leaf in json_leaves(text)] == [MAX_JSON_IN_STRINGS]
    with pytest.raises(TooLargeError, match="strings"):
        list(json_leaves(json.dumps([text])))
