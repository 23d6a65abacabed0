import json
import re

import pytest

from coatcheck import Gate, Settings
from coatcheck.detect import HIDDEN_LABELS
from coatcheck.detect.rules.recognizers import BUILT_IN
from coatcheck.errors import BlockedError
from coatcheck.settings import PolicySettings
from coatcheck.store.events import Count
from tests.support.helpers import EMAIL, IBAN, PHONE, gate_with, hidden, tokens_in


def streamed(scope, answer, **options):
    stream = scope.stream(**options)
    return "".join(map(stream.feed, answer)) + stream.close()


def test_an_identifier_that_did_not_come_through_the_gate_is_redacted_and_audited(gate):
    events = []
    scope = gate.scope(on_event=events.append)
    token = scope.mask(PHONE)
    assert (
        streamed(scope, f"Call {token}, or mail {EMAIL} and pay {IBAN}.")
        == f"Call {PHONE}, or mail [hidden] and pay [hidden]."
    )
    assert events[-1].counts == {
        Count("output", "EMAIL", "redact"): 1,
        Count("output", "BANK", "redact"): 1,
        Count("answer", "PHONE", "restored"): 1,
    }


def test_names_are_only_audited_unless_the_provider_could_look_them_up(gate):
    events, answer = [], "That manual was written by Marit Oosterhuis."
    scope = gate.scope(on_event=events.append)
    assert scope.check(answer) == answer
    assert events[-1].counts[Count("output", "PERSON", "allow")] >= 1
    assert "Oosterhuis" not in scope.check(answer, hide_names=True)


def test_documentation_values_and_values_that_the_model_could_read_pass():
    scope = gate_with(policy={"allow": ["020 624 1111"]}).scope()
    scope.mask("Our order number 0612345678 and line 020 624 1111")
    answer = "Use ann@example.com or 192.0.2.7, call 020-6241111 about 06 12345678."
    assert scope.check(answer) == answer


def test_the_policy_can_block_or_allow():
    assert gate_with(policy={"output": "allow"}).scope().check(EMAIL) == EMAIL
    stream = gate_with(policy={"output": "block"}).scope().stream()
    with pytest.raises(BlockedError, match=r"policy\.output"):
        stream.close(f"Mail {EMAIL}")


def test_a_json_answer_stays_valid(gate):
    scope, address = gate.scope(), "12 Main Street\nSalem, OR 97301"
    answer = json.dumps({"to": scope.mask(address), "card": 4539148803436467, "mail": EMAIL})
    assert json.loads(streamed(scope, answer)) == {"to": address, "card": "[hidden]", "mail": "[hidden]"}


def test_a_long_key_is_held_and_redacted_whole(gate):
    key = (
        "-----BEGIN PRIVATE KEY-----\n"
        + "aW52ZW50ZWQga2V5IG1hdGVyaWFsIGZvciBhIHRlc3Q\n" * 70
        + "-----END PRIVATE KEY-----"
    )
    assert streamed(gate.scope(), f"Here it is:\n{key}\nKeep it safe.") == "Here it is:\n[hidden]\nKeep it safe."


def test_prose_is_held_back_by_a_bounded_amount(gate):
    stream, answer, shown = gate.scope().stream(), "Your parcel left the depot today and should arrive soon. " * 40, 0
    for count, character in enumerate(answer, 1):
        shown += len(stream.feed(character))
        assert count - shown <= 16


@pytest.mark.parametrize(
    "answer",
    [
        "Thank you for your message, we will look into it.",
        "Unfortunately, your parcel was delayed.",
        "Your order 58213 left the depot on 14 March.",
        "Bedankt voor uw bericht over de bestelling.",
        "안녕하세요, 문의해 주셔서 감사합니다.",
        "The password reset link is on its way.",
    ],
)
def test_the_first_word_is_shown_within_sixteen_characters(gate, answer):
    assert gate.scope().stream().feed(answer[:16]).split()[0] == answer.split()[0]


@pytest.fixture(scope="module")
def choosy():
    """It takes no value for public."""
    return Gate(Settings.model_construct(policy=PolicySettings(labels=dict.fromkeys(HIDDEN_LABELS, "token"))))


@pytest.mark.parametrize("example", [each for recognizer in BUILT_IN for each in recognizer.examples])
def test_a_stream_stops_every_kind_of_value_that_a_scan_finds(gate, choosy, example):
    answer = "As I said, " + re.sub("[‹›]", "", example).replace("example", "postvak") + " and that is all there is."
    values = [value for value in hidden(gate, answer) if not re.match(r"203\.0\.113|2001:db8", value)]
    names = [answer[each.start : each.end] for each in gate.scan(answer) if each.label == "PERSON"]
    shown = streamed(choosy.scope(), answer)
    assert [value for value in values if value in shown and value not in names] == []
    assert shown.count("[hidden]") >= len(values) - len(names)


def test_a_number_in_a_json_value_is_redacted_as_a_string(gate):
    scope = gate.scope()
    assert scope.check([4539148803436467, {"pin": 5927}, 7]) == ["[hidden]", {"pin": "[hidden]"}, 7]
    assert json.loads(scope.check([json.dumps([4539148803436467])])[0]) == ["[hidden]"]


def test_a_number_comes_back_as_one_unless_a_string_is_asked_for(gate):
    scope = gate.scope()
    answer = json.dumps(scope.mask({"phone": 31612345678}))
    assert streamed(scope, answer) == '{"phone": 31612345678}'
    assert streamed(scope, answer, strings={"phone"}) == '{"phone": "31612345678"}'


def test_no_json_escape_hides_a_link(gate):
    scope = gate.scope()
    answer = '{"see": "https:\\/\\/elders\\u002enl\\/?q=%s"}' % scope.mask(EMAIL)  # noqa: UP031
    assert streamed(scope, answer) == scope.restore(answer) == answer


def test_a_value_from_a_text_that_only_looked_like_json_is_escaped_in_json(gate):
    scope, address = gate.scope(), "12 Main Street\nSalem, OR 97301"
    (token,) = tokens_in(scope.mask(f"[Ticket] {address}"))
    assert scope.restore({"to": token}) == {"to": address}


def test_an_identifier_of_the_operators_needs_no_cue():
    scope = gate_with(recognizers=[{"name": "code", "label": "CODE", "pattern": "zq[a-z]{4}"}]).scope()
    assert streamed(scope, "the code of the day is zqabcd for now") == "the code of the day is [hidden] for now"
