import json

import pytest

from coatcheck.errors import BlockedError
from coatcheck.gate import output
from coatcheck.store.events import Count
from tests.support.helpers import EMAIL, IBAN, PHONE, gate_with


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
    events, answer = [], "Hamlet was written by William Shakespeare."
    scope = gate.scope(on_event=events.append)
    assert scope.check(answer) == answer
    assert events[-1].counts[Count("output", "PERSON", "allow")] >= 1
    assert "Shakespeare" not in scope.check(answer, hide_names=True)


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
        assert count - shown <= (64 if shown == 0 else output.LONGEST_STEP + output.LOOK_AHEAD + 24)
