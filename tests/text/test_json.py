import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coatcheck.errors import TooLargeError
from coatcheck.text import MAX_DEPTH, containers_in, is_json, items_of, one_by_one, refuse_deep, unescaped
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


def value_at(text, node):
    """What the nodes say, with each number as its text."""
    if node.kind == "array":
        return [value_at(text, item) for item in one_by_one(text, items_of(text, node))]
    if node.kind == "object":
        return {value_at(text, item.key): value_at(text, item) for item in items_of(text, node)}
    raw = text[node.start : node.end]
    if node.kind == "string":
        return unescaped(raw).text
    return json.loads(raw, parse_int=str, parse_float=str)


@given(VALUES, st.sampled_from([None, 1]))
def test_the_nodes_are_what_the_decoder_reads(value, indent):
    text = json.dumps([value, json.dumps([value])], indent=indent)
    (document,) = containers_in(text, is_json=True)
    assert value_at(text, document) == json.loads(text, parse_int=str, parse_float=str)


def test_a_run_of_numbers_is_one_node():
    text = '[1, -2.5,3, "x", 4]'
    (document,) = containers_in(text, is_json=True)
    assert [text[item.start : item.end] for item in items_of(text, document)] == ["1, -2.5,3", "x", "4"]


def test_a_repr_that_is_cut_off_is_read_amid_prose():
    text = """It's this: {'a': [("x", 1), ('it\\'s', date(2001, 2, 3))], 'b': ['y"""
    (document,) = containers_in(text, is_json=False)
    assert value_at(text, document) == {"a": [["x", "1"], ["it's", "2001, 2, 3"]], "b": ["y"]}


def test_the_depth_limit_is_exact():
    refuse_deep(json.loads(nested(MAX_DEPTH)))
    with pytest.raises(TooLargeError, match="deeper"):
        refuse_deep({"shallow": [], "deep": (json.loads(nested(MAX_DEPTH - 1)),)})
    assert is_json(nested(MAX_DEPTH + 1))
    assert not is_json(nested(MAX_DEPTH + 2))


def test_json_packed_in_too_many_strings_is_refused(gate):
    text = '[{"password": "marigold"}]'
    for _ in range(MAX_JSON_IN_STRINGS - 1):
        text = json.dumps([text])
    assert [finding.json_depth for finding in gate.scan(text)] == [MAX_JSON_IN_STRINGS]
    with pytest.raises(TooLargeError, match="strings"):
        gate.scan(json.dumps([text]))
