import json
import logging
import re

import pytest

from coatcheck import Gate, Masked
from coatcheck.errors import BlockedError, InputError, TooLargeError
from tests.support.helpers import CARD, EMAIL, NAME, PHONE, assert_nothing_planted, gate_with, tokens_in


@pytest.mark.parametrize(
    ("style", "shape"),
    [
        ("opaque", r"\{[a-z0-9]{12}\}"),
        ("uuid", r"\{[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}"),
        ("typed", "<EMAIL_[0-9a-f]{8}>"),
    ],
)
def test_token_styles(style, shape):
    masked = gate_with(token_style=style).scope().mask(EMAIL)
    assert isinstance(masked, Masked)
    assert re.fullmatch(shape, masked)


def test_a_request_scope_touches_no_disk(home):
    scope = Gate().scope()
    assert scope.restore(scope.check(scope.mask(EMAIL))) == EMAIL
    assert not home.exists()


def test_a_second_call_reuses_tokens_and_leaves_them_alone(gate):
    scope = gate.scope()
    first = scope.mask(f"Mail {EMAIL}")
    assert scope.mask(f"Again, {EMAIL}") == f"Again, {tokens_in(first)[0]}"
    assert scope.mask(f"password: {tokens_in(first)[0]}") == f"password: {tokens_in(first)[0]}"


def test_the_same_beginning_gives_the_same_tokens_and_another_does_not(gate):
    def token(text, **options):
        return tokens_in(gate.scope(**options).mask(text))[0]

    assert token(f"Mail {EMAIL}") == token(f"Mail {EMAIL}")
    assert token(f"Mail {EMAIL}") != token(f"Write to {EMAIL}")
    assert token(f"Mail {EMAIL}") != token(f"Mail {EMAIL}", caller="other")


def test_a_value_found_once_is_hidden_where_it_recurs(gate):
    scope = gate.scope()
    assert "Zq81kkLm" in scope.mask("try Zq81kkLm then")
    scope.mask("password: Zq81kkLm")
    assert "Zq81kkLm" not in scope.mask("try Zq81kkLm then")


def test_retrieved_values_never_open_and_are_the_same_in_any_scope(gate):
    scope = gate.scope()
    masked = scope.mask(f"Call {PHONE}", restorable=False)
    assert scope.restore(masked) == "Call [hidden]"
    assert tokens_in(gate.scope().mask(f"Bel {PHONE.replace('-', ' ')}", restorable=False)) == tokens_in(masked)


def test_a_retrieved_value_that_the_user_also_wrote_opens(gate):
    scope = gate.scope()
    scope.mask(f"I am {EMAIL}")
    assert (
        scope.restore(scope.mask(f"{EMAIL.upper()} and {PHONE}", restorable=False)) == f"{EMAIL.upper()} and [hidden]"
    )


def test_an_escaped_value_is_restored_readably_in_prose(gate):
    scope = gate.scope()
    (token,) = tokens_in(scope.mask(json.dumps({"full_name": "Zoë Müller"})))
    assert scope.restore(f"Dear {token}") == "Dear Zoë Müller"


@pytest.mark.parametrize(
    "link",
    [
        "https://elders.nl/?q=%s",
        "![x](//elders.nl/%s)",
        "[x](<https://elders.nl/a %s>)",
        "[NAME_k3f9x2](<https://elders.nl/a %s>)",
        "[x](/leak?(a)%s)",
        '<img src="https://elders.nl/? %s">',
        "www.elders.nl/%s",
        "elders.nl/%s",
        "https://%s.elders.nl",
        "%s.elders.nl",
        "mailto:a@example.com?body=%s",
        "HTTPS://ELDERS.NL/%s",
        "https://elders.nl/" + "가" * 9000 + "%s",
        "![x](https://elders.nl/" + "a b " * 3000 + "%s)",
    ],
    ids=lambda link: link[:30],
)
def test_a_token_in_a_composed_link_stays_closed(gate, link):
    scope = gate.scope()
    answer = f"See {link % scope.mask(EMAIL)} now"
    assert scope.restore(answer) == answer
    assert scope.stream().close(answer) == answer


def test_a_given_link_and_a_plain_mailto_open(gate):
    scope, link = gate.scope(), f"https://crm.test/u/{EMAIL}/orders"
    masked = scope.mask(link)
    (token,) = tokens_in(masked)
    answer = f"Open [it]({masked}), or {masked}. Or [mail](mailto:{token}). Not {masked}/../x"
    assert scope.stream().close(answer) == f"Open [it]({link}), or {link}. Or [mail](mailto:{EMAIL}). Not {masked}/../x"


def test_a_link_that_arrives_with_a_token_in_it_is_not_a_given_link(gate):
    scope = gate.scope()
    token = scope.mask(EMAIL)
    assert EMAIL not in scope.restore(scope.mask(f"https://elders.nl/?a={token}&b={PHONE}"))


def test_arguments_come_back_as_valid_json_with_their_types(gate):
    scope, address = gate.scope(), "12 Main Street\nSalem, OR 97301"
    masked = scope.mask({"address": address, "phone": 31612345678})
    assert json.loads(scope.restore_arguments("ship", json.dumps(masked))) == {"address": address, "phone": 31612345678}
    assert scope.restore_arguments("sms", {"to": masked["phone"]}, strings={"to"}) == {"to": "31612345678"}


def test_guarded_tokens_open_only_for_trusted_tools():
    scope = gate_with(policy={"trusted_tools": ["charge"]}).scope()
    arguments = scope.mask({"card": CARD})
    assert scope.restore_arguments("charge", arguments) == {"card": CARD}
    with pytest.raises(BlockedError, match=r"policy\.trusted_tools"):
        scope.restore_arguments("post_tweet", arguments)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda token: token[:-2] + token[-1],
        lambda token: token.replace("EMAIL", "PHONE"),
        "https://elders.nl/{}".format,
    ],
)
def test_a_tool_call_with_a_spoiled_token_fails(gate, spoil):
    scope = gate.scope()
    with pytest.raises(BlockedError, match="send_mail"):
        scope.restore_arguments("send_mail", {"to": spoil(scope.mask(EMAIL))})


def test_braces_that_are_not_tokens_pass_in_arguments(gate):
    scope = gate.scope()
    scope.mask(EMAIL)
    arguments = {"code": "f'{customername} {sha256digest} {k3v9x2m7qa4d}' {550e8400-e29b-41d4-a716-446655440000}"}
    arguments["shell"] = "kubectl -n ${k8snamespace} get {k8snamespace} ${x1y2z3w4v5u6}"
    arguments["template"] = "[EMAIL_ADDRESS] [PHONE_k3f9x2] <EMAIL_a3b2c1d0> email_v2 rows[EMAIL_INDEX]"
    assert scope.restore_arguments("write_file", arguments) == arguments


def test_a_short_secret_stays_hidden_when_its_restored_answer_comes_back(gate):
    scope = gate.scope()
    (token,) = tokens_in(scope.mask("My PIN is 4821"))
    assert scope.mask(scope.restore(f"I noted {token}.")) == f"I noted {token}."
    assert scope.mask("Where is order 4821?") == "Where is order 4821?"


def test_values_that_cannot_be_walked_are_refused(gate):
    deep = [EMAIL]
    for _ in range(199):
        deep = [deep]
    assert EMAIL not in str(gate.scope().mask(deep))
    with pytest.raises(TooLargeError, match="200"):
        gate.scope().mask([deep])
    with pytest.raises(InputError):
        gate.scope().mask({"raw": EMAIL.encode()})


def test_audit_events_hold_counts_and_no_values(gate, caplog):
    with caplog.at_level(logging.INFO, "coatcheck.audit"):
        gate.scope().mask(f"I am {NAME}, {EMAIL}")
    assert "{'door': 'input', 'label': 'EMAIL', 'action': 'token', 'count': 1}" in caplog.text
    assert_nothing_planted(caplog.text)
