import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coatcheck import Gate, Settings
from tests.support.helpers import (
    ADDRESS,
    CARD,
    EMAIL,
    IBAN,
    KOREAN_NAME,
    NAME,
    PASSWORD,
    PHONE,
    assert_nothing_planted,
    tokens_in,
)

PERSONAL = [f"I am {NAME}.", EMAIL, PHONE, f"{KOREAN_NAME} 님", CARD, f"password: {PASSWORD}", ADDRESS, IBAN]
AWKWARD = [
    " ",
    "\n",
    "\r\n",
    '"',
    "\\",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    ":",
    ",",
    "\u200b",
    "😀",
    "\ud800",
    "İ",
    "e\u0301",
    "%40",
    "&amp;",
    "\\u0041",
    "\\n",
    "https://shop.test/?q=",
    "](",
    "{k3v9x2m7qa4d}",
    "<EMAIL_a3b2c1d0>",
    "[hidden]",
    "이고",
    "12 Main Street\nSalem, OR 97301",
    '{"a": "',
    '"}',
    "ｍａｒｉｔ＠ｐｏｓｔｖａｋ．ｎｌ",
    'password="a\\b"',
    "name,bsn\n",
    "and so on, " * 9,
]
texts = st.lists(st.sampled_from(PERSONAL + AWKWARD) | st.text(max_size=6), max_size=14).map("".join)
keys = st.sampled_from(["name", "last_name", "phone", "note", "bsn", "address", "password", EMAIL]) | st.text(
    max_size=4
)
scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.just(4539148803436467)
    | texts
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3) | inner.map(json.dumps),
    max_leaves=8,
)


@pytest.fixture(scope="module", params=["opaque", "uuid", "typed"])
def styled(request):
    return Gate(Settings.model_construct(token_style=request.param))


@given(texts)
def test_any_text_comes_back(styled, text):
    scope = styled.scope()
    assert scope.restore(scope.mask(text)) == text


@given(values)
def test_any_json_value_comes_back(gate, value):
    scope = gate.scope()
    assert scope.restore(scope.mask(value)) == value


@given(values, st.booleans(), st.sampled_from([None, 2]))
def test_json_text_stays_valid_and_comes_back_byte_for_byte(gate, value, ensure_ascii, indent):
    scope, text = gate.scope(), json.dumps([value], ensure_ascii=ensure_ascii, indent=indent)
    masked = scope.mask(text)
    json.loads(masked)
    assert scope.restore(masked) == text


ECHOES = ["Marit", "oosterhuis", "서연이", PASSWORD, f"https://shop.test/?to={EMAIL} ", " and ", "\n"]
turns = st.lists(st.sampled_from(PERSONAL + ECHOES), min_size=1, max_size=3).map(" ".join)


@settings(max_examples=25)  # each builds a gate
@given(st.lists(turns, min_size=1, max_size=4), st.randoms())
def test_what_a_gate_saw_before_changes_no_byte(gate, history, chance):
    def masked(scope, texts):
        return [scope.mask(text) for text in texts], scope.ledger.links

    masked(gate.scope(), chance.sample(history, len(history)))
    assert masked(gate.scope(), history) == masked(Gate().scope(), history)


@given(st.permutations(PERSONAL), st.sampled_from([" ", "\n", " / ", ", ", " | "]))
def test_values_side_by_side_leave_nothing_visible(gate, parts, separator):
    masked = gate.scope().mask(separator.join(parts))
    assert_nothing_planted(masked)
    assert not re.search(r"4821|1488|0417|postvak|3511", re.sub(r"\{\w+\}", "", masked))


@given(st.data())
def test_a_stream_cut_anywhere_equals_the_whole(styled, data):
    scope = styled.scope()
    tokens = tokens_in(scope.mask(" ".join(PERSONAL)))
    strangers = ["other@elders.nl", "+31 6 2345 6789", "DE89 3704 0044 0532 0130 00", "![x](https://elders.nl/"]
    answer = "".join(data.draw(st.lists(st.sampled_from([*tokens, *strangers, *AWKWARD, " ", " "]), max_size=25)))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(answer)), max_size=12)))
    whole = scope.stream().close(answer)
    for parts in (list(answer), [answer[a:b] for a, b in zip([0, *cuts], [*cuts, len(answer)], strict=True)]):
        stream = scope.stream()
        assert "".join(map(stream.feed, parts)) + stream.close() == whole
    if not answer.lstrip().startswith(("{", "[")):
        assert scope.restore(scope.check(answer)) == whole


@given(texts)
def test_a_foreign_token_never_opens(styled, around):
    (foreign,) = tokens_in(styled.scope(caller="someone else").mask(EMAIL))
    scope = styled.scope()
    scope.mask(EMAIL)
    assert scope.restore(around + foreign + around) == around + foreign + around


@given(
    st.sampled_from(["{%s}", "<EMAIL_%s>", "{k3v9x2m7qa4d %s}", "{k3v9x2m7qa4d}%s", "[hidden]%s"]),
    st.sampled_from([EMAIL, PHONE, CARD]),
)
def test_a_typed_token_shields_nothing(styled, wrapping, value):
    assert value not in styled.scope().mask(wrapping % value)
