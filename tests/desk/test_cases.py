import threading
import time

import pytest

from coatcheck.desk.cases import actions, conversation, intake, merging, worklist
from coatcheck.desk.cases.worklist import Wanted
from coatcheck.desk.channels.mail import receiving
from coatcheck.desk.records import Content
from coatcheck.errors import ConflictError, NotFoundError
from tests.support.desk import Visitor
from tests.support.helpers import EMAIL, NAME, PHONE
from tests.support.mail import mail

COLLEAGUE = "Joris Bakhuizen <joris@elders.nl>"


def test_a_colleague_who_answers_the_first_mail_joins_its_case_in_any_order(bench):
    first = mail(Cc=COLLEAGUE)
    assert bench.take(first) == bench.take(mail(sender=COLLEAGUE, replying_to=first)) == 1
    late = mail()
    assert bench.take(mail(sender=COLLEAGUE, replying_to=late)) == bench.take(late) == 2


def test_a_reused_message_id_loses_no_mail(bench):
    first = mail("One")
    bench.take(first)
    assert [
        receiving.take_mail(bench.desk, raw).result
        for raw in (first.replace(b"\r\n", b"\n"), first.replace(b"One", b"Two"))
    ] == ["duplicate", "added"]


def test_triage_sets_a_due_time_and_a_customers_reply_reopens(bench):
    first = mail("Urgent: mijn factuur klopt niet en ik heb het al betaald", subject="Factuur")
    case = bench.case(bench.take(first))
    assert (case.topic, case.priority, case.language, case.due_at - case.created_at) == (
        "billing",
        "high",
        "nl",
        4 * 3600,
    )
    actions.set_status(bench.desk, bench.user(), case.id, "resolved")
    bench.take(mail("Away until Monday", replying_to=first, Auto_Submitted="auto-replied"))
    assert bench.case(case.id).status == "resolved"
    bench.take(mail("Nog steeds fout", replying_to=first))
    assert (bench.case(case.id).status, bench.case(case.id).reopened, bench.case(case.id).resolved_at) == (
        "open",
        1,
        None,
    )


def test_automatic_mail_is_never_drafted_for_or_answered(bench, upstream, smtp):
    bench.send(bench.take(mail(), draft=False))
    for number in range(6):  # another desk, which changes its address each time
        bench.take(
            mail(
                "We got your request",
                sender=f"ticket{number}@other-desk.test",
                replying_to=smtp.received[0].content,
                Auto_Submitted="auto-replied",
            )
        )
    stray_bounce = bench.take(mail("Undeliverable", sender="MAILER-DAEMON@relay.test"))
    assert (bench.draft(), upstream.received, len(smtp.received)) == (None, [], 1)
    assert (len(bench.messages(1)), bench.case(1).status, bench.case(stray_bounce).status) == (8, "waiting", "resolved")


def test_the_intake_endpoint_is_authenticated_and_idempotent(make_bench, serve):
    bench = make_bench(client_keys={"chat": "chat-key"})
    visitor, by_mail = Visitor(serve(bench)), bench.take(mail())

    def post(key="chat-key", **body):
        return visitor.post(
            "/api/intake",
            json={"channel": "chat", "sender": EMAIL.upper(), "text": "hi", **body},
            headers={"X-Coatcheck-Key": key},
        )

    assert [post(key, id="1").status_code for key in ("", "wrong")] == [401, 401]
    first = post(id="1", thread="t").json()
    assert (first["result"], first["suggested_cases"]) == ("added", [by_mail])
    assert post(id="1", thread="t").json() == first | {"result": "duplicate"}
    assert post(id="2", thread="t").json()["case_id"] == first["case_id"]
    assert post(id="1", channel="voice", case_id=by_mail).json()["case_id"] == by_mail
    assert sorted(conversation.channels_of(bench.desk, bench.case(by_mail)).values()) == ["email", "voice"]
    assert [post(id="3", case_id=99).status_code, post().status_code] == [404, 400]


def test_of_two_operators_who_claim_at_once_one_wins(bench):
    case_id, operators, start, winners = (
        bench.take(mail()),
        [bench.user("ann"), bench.user("bob")],
        threading.Barrier(2),
        [],
    )

    def claim(user):
        start.wait()
        try:
            actions.claim(bench.desk, user, case_id)
            winners.append(user.id)
        except ConflictError:
            winners.append(None)

    threads = [threading.Thread(target=claim, args=(user,)) for user in operators]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert set(winners) == {bench.case(case_id).assignee_id, None}


def test_merging_keeps_tokens_attachments_and_threading_right(bench):
    second = mail(f"Call me on {PHONE}", files=[("a.txt", b"photo")])
    target, source = bench.take(mail(), draft=False), bench.take(second)
    draft, old_scope = bench.draft(), bench.case(source).scope_id
    merging.merge(bench.desk, bench.user(), source, target)
    assert (
        bench.desk.scope(bench.case(target)).restore(bench.desk.drafts.one(draft.id).reply).startswith(f"Dear {NAME}")
    )
    assert bench.desk.attachments.content(1) == b"photo"
    assert bench.take(mail(replying_to=second)) == target
    with pytest.raises(NotFoundError):
        bench.gate.vault.key_of(old_scope)


def test_merging_another_customers_case_leaves_their_evidence_behind(bench):
    target, source = bench.take(mail(), draft=False), bench.take(mail(sender=COLLEAGUE))
    draft = bench.draft()
    merging.merge(bench.desk, bench.user(), source, target)
    assert (bench.desk.drafts.one(draft.id).prompt, bench.case(target).customer) == ("", EMAIL)
    assert bench.desk.scope(bench.case(target)).restore(draft.reply) == draft.reply


def test_splitting_gives_a_new_scope_with_its_own_customer(bench):
    first = mail()
    case_id, theirs = bench.take(first), mail(f"Mine is late too, {PHONE}", sender=COLLEAGUE, replying_to=first)
    bench.take(theirs)
    old_draft = bench.draft()
    new = merging.split(bench.desk, bench.user(), case_id, [bench.messages(case_id)[1].id])
    assert (new.customer, len(bench.messages(case_id))) == ("joris@elders.nl", 1)
    assert PHONE in bench.desk.scope(new).values()
    assert NAME not in bench.desk.scope(new).restore(old_draft.reply)
    assert bench.take(mail(sender=COLLEAGUE, replying_to=theirs)) == new.id


def test_views_filters_and_search(bench):
    user = bench.user()
    late = bench.take(mail("배송이 너무 늦어요", subject="문의", at=time.time() - 90_000))
    mine = bench.take(mail(f"My invoice is wrong. Call {PHONE}", sender=COLLEAGUE))
    waiting = intake.take(
        bench.desk, intake.Arrival("1", "voice", Content(sender="+31 6 1234 5678", text="Hello"))
    ).case_id
    actions.claim(bench.desk, user, mine)
    actions.set_status(bench.desk, user, waiting, "waiting")

    def found(**wanted):
        return [case.id for case in worklist.cases_for(bench.desk, user, Wanted(**wanted))]

    assert [found(view=view) for view in ("open", "mine", "unassigned", "waiting", "overdue")] == [
        [late, mine],
        [mine],
        [late],
        [waiting],
        [late],
    ]
    assert worklist.counts_for(bench.desk, user) == {
        "open": 2,
        "mine": 1,
        "unassigned": 1,
        "waiting": 1,
        "overdue": 1,
        "resolved": 0,
    }
    assert (
        found(topic="billing")
        == found(q="INVOICE wrong")
        == found(q="+82 10 4821 7735")
        == found(q=f"#{mine}")
        == [mine]
    )
    assert found(q="배송") == found(q=EMAIL.upper()) == found(q=NAME) == [late]
    assert found(q="06-12345678") == [waiting]
    assert found(q='"; NEAR( * OR') == []


def test_a_case_is_kept_for_two_years_after_it_is_resolved(bench, monkeypatch):
    resolved, still_open, now = bench.take(mail("One")), bench.take(mail("Two")), time.time()
    actions.set_status(bench.desk, bench.user(), resolved, "resolved")
    for days, left in ((729, [resolved, still_open]), (731, [still_open]), (9000, [still_open])):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        bench.desk.database.purge()
        assert [case.id for case in bench.desk.cases.all()] == left
    assert bench.desk.scope(bench.case(still_open)).values("EMAIL")
