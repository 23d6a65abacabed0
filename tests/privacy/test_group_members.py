"""Of a group's member only the name may be known, and a refusal must still reach them."""

import pytest

from coatcheck import privacy
from coatcheck.desk.cases import actions
from coatcheck.desk.people import joining
from coatcheck.privacy import doubts
from tests.privacy.test_copies import HER, HERS, JORIS, JORIS_MAIL
from tests.support.helpers import EMAIL, NAME
from tests.support.mail import mail


def take_members(bench):
    """As an upgrade finds them: a group's mail without the headers that give the address."""
    for name, text in ((NAME, HERS), ("Joris Bakhuizen", "The greengage jam was late.")):
        bench.take(mail(text, f"\"'{name}' via Club\" <club@groups.test>"), draft=False)


def sent_to_the_model(bench, upstream):
    upstream.received.clear()
    for case in bench.desk.cases.all():
        actions.redraft(bench.desk, case.id)
    bench.draft()
    return [word for word in ("quincefruit", "greengage") if word.encode() in upstream.everything]


@pytest.mark.parametrize(
    ("sender", "sent"), [(HER, ["greengage"]), (f'"Oosterhuis, M." <{EMAIL}>', ["greengage"]), (EMAIL, [])]
)
def test_a_refusal_by_address_holds_back_each_member_who_may_be_her(bench, upstream, sender, sent):
    take_members(bench)
    bench.take(mail("Hello", sender))
    assert sent_to_the_model(bench, upstream) == ["quincefruit", "greengage"]
    bench.gate.record_consent(EMAIL, granted=False)
    assert sent_to_the_model(bench, upstream) == sent


def test_a_strangers_refusal_holds_back_all_members_until_each_is_told_apart(bench, upstream):
    take_members(bench)
    bench.gate.record_consent("mo77@post.example", granted=False)
    assert sent_to_the_model(bench, upstream) == []
    her = bench.desk.people.one(bench.case(1).person_id)
    joining.join(bench.desk, "test", her.id, "mo77@post.example")
    assert sent_to_the_model(bench, upstream) == ["greengage"]


def test_a_members_refusal_holds_for_the_address_with_her_name(bench):
    take_members(bench)
    bench.gate.record_consent(NAME, granted=False)
    bench.take(mail("Hello"))
    bench.take(mail("Hello", JORIS))
    assert [bench.gate.consent_of([each]).model for each in (EMAIL, JORIS_MAIL)] == [False, True]


def test_a_member_whose_name_her_address_spells_is_offered(bench):
    take_members(bench)
    assert list(privacy.preview(bench.gate, EMAIL).to_confirm.values()) == [doubts.SAME_PERSON]
    assert privacy.export(bench.gate, EMAIL)["customers_to_confirm"] == 1
