import itertools
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coatcheck import Gate, Settings
from coatcheck.gate import Message, Segment
from coatcheck.settings import PolicySettings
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
    "[EMAIL_k3f9x2]",
    "[hidden]",
    "는 ",
    "을",
    "(mailto:",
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


@pytest.fixture(scope="module", params=["labelled", "opaque", "uuid", "typed"])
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
        return [scope.mask(text) for text in texts], scope.mapping.index.links

    masked(gate.scope(), chance.sample(history, len(history)))
    assert masked(gate.scope(), history) == masked(Gate().scope(), history)


@given(st.permutations(PERSONAL), st.sampled_from([" ", "\n", " / ", ", ", " | "]))
def test_values_side_by_side_leave_nothing_visible(gate, parts, separator):
    masked = gate.scope().mask(separator.join(parts))
    assert_nothing_planted(masked)
    assert not re.search(r"4821|1488|0417|postvak|3511", re.sub(r"\[\w+\]", "", masked))


@given(st.data())
def test_a_stream_cut_anywhere_equals_the_whole(styled, data):
    scope = styled.scope()
    tokens = tokens_in(scope.mask(" ".join(PERSONAL)))
    tokens += [spelling for token in tokens for spelling in (token[1:-1].upper(), token.replace("_", "\\_"))]
    strangers = ["other@elders.nl", "+31 6 2345 6789", "DE89 3704 0044 0532 0130 00", "![x](https://elders.nl/"]
    answer = "".join(data.draw(st.lists(st.sampled_from([*tokens, *strangers, *AWKWARD, " ", " "]), max_size=25)))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(answer)), max_size=12)))
    whole = scope.stream().close(answer)
    for parts in (list(answer), [answer[a:b] for a, b in zip([0, *cuts], [*cuts, len(answer)], strict=True)]):
        stream = scope.stream()
        assert "".join(map(stream.feed, parts)) + stream.close() == whole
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


STRANGERS = [
    "other@elders.nl",
    "+31 6 2345 6789",
    "Kerkstraat 4\n1017 GC Amsterdam",
    4556737586899855,
    -52.37312,
    5550134,
]


@given(st.data(), st.booleans(), st.sampled_from([None, 1]), st.sampled_from(["%s", "```json\n%s\n```"]))
def test_a_json_answer_stays_valid_and_is_the_same_whole_and_streamed(styled, data, ensure_ascii, indent, around):
    scope = styled.scope()
    masked = scope.mask({"phone": 31612345678, "address": 'De "Hoeve" 12\nUtrecht', "email": EMAIL})
    leaves = st.sampled_from([*masked.values(), *STRANGERS, *(f"at\n{each}." for each in masked.values())]) | scalars
    nested = st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3) | inner.map(json.dumps),
        max_leaves=8,
    )
    answer = around % json.dumps([data.draw(nested)], ensure_ascii=ensure_ascii, indent=indent)
    whole, stream = scope.stream().close(answer), scope.stream()
    json.loads(whole.removeprefix("```json").removesuffix("```"))
    assert "".join(map(stream.feed, answer)) + stream.close() == whole == scope.restore(scope.check(answer))
    assert not re.search("elders|4556737586899855|Kerkstraat", whole)
    assert not set(masked.values()) & set(tokens_in(whole)) or "shop.test" in whole or "](" in whole


WORDS = """Van de Galenstraat 12 , at dot com ann password is my sunshine : one two three rue Your
    서울시 마포구 월드컵로 34 "login" = wrenbird Project Heron - . https://x.test/a""".split()


@given(st.lists(st.sampled_from([*WORDS, "\n", "x" * 60, "  " * 30]), max_size=60), st.randoms())
def test_words_that_could_begin_a_value_are_held_alike_however_they_arrive(denying, words, chance):
    answer, scope = " ".join(words), denying.scope()
    stream, shown, at = scope.stream(), "", 0
    while at < len(answer):
        size = chance.randint(1, 9)
        shown += stream.feed(answer[at : at + size])
        at += size
    assert shown + stream.close() == scope.check(answer)
    assert "Project Heron" not in shown


@pytest.fixture(scope="module")
def denying():
    return Gate(Settings.model_construct(policy=PolicySettings(deny=["Project Heron"])))


@settings(max_examples=25)  # each builds a gate
@given(st.lists(turns | turns.map(lambda text: json.dumps({"note": text})), min_size=2, max_size=5))
def test_a_history_that_grew_turn_by_turn_masks_as_on_a_new_worker(gate, history):
    def masked(gate, texts):
        roles = itertools.cycle(["user", "assistant"])
        return gate.scope().mask_messages([Message(next(roles), [Segment(text)]) for text in texts])

    for count in range(1, len(history)):
        masked(gate, history[:count])
    assert masked(gate, history) == masked(Gate(), history)
