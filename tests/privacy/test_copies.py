"""A person's words are theirs also where somebody else, or a program, passed them on."""

import email.policy
import json
from dataclasses import replace

import pytest

from coatcheck import Gate, privacy
from coatcheck.desk import schema
from coatcheck.desk.cases import actions, authors, hiding, merging, unsent
from coatcheck.desk.cases.replies import ConfirmationNeededError
from coatcheck.desk.people import exporting, upgrading
from coatcheck.errors import InputError
from coatcheck.privacy import doubts
from tests.support.helpers import EMAIL, IBAN, NAME, run
from tests.support.mail import mail
from tests.support.people import default_recipients, everything_readable

HER = f"{NAME} <{EMAIL}>"
JORIS_MAIL = "joris@elders.nl"
JORIS = f"Joris Bakhuizen <{JORIS_MAIL}>"
HERS = "My lease ends soon, quincefruit."
HEADERS = f"From: {HER}\nSent: 3 May 2026\nTo: {JORIS}\nSubject: medlar"


def exported(bench, who):
    return json.dumps(privacy.export(bench.gate, who), ensure_ascii=False)


COPIES = [
    ("Fwd: medlar", f"---------- Forwarded message ---------\n{HEADERS}\n\n{HERS}"),
    ("FW: medlar", f"-----Original Message-----\n{HEADERS}\n\n{HERS}"),
    ("RE: medlar", f"{HEADERS}\n\n{HERS}"),
    (
        "Help",
        f"On 3 May 2026, {HER} wrote:\n> {HERS}\n> On 2 May 2026, {JORIS} wrote:\n>> damson\n> And the quincefruit?",
    ),
    ("RE: medlar", f"-------- Original message --------From: {HER} Date: 3/5/26 To: {JORIS} Subject: medlar {HERS}"),
]


@pytest.mark.parametrize(("subject", "copy"), COPIES)
def test_her_mail_goes_although_only_a_copy_came_here(bench, subject, copy):
    bench.take(mail("Where is my parcel?"))
    bench.take(mail(f"See this, greengage.\n\n{copy}\n", JORIS, subject=subject))
    privacy.erase(bench.gate, EMAIL)
    left = everything_readable(bench.gate)
    assert [word for word in ("quincefruit", "medlar", "greengage", "damson") if word in left] == [
        word for word in ("greengage", "damson") if word in f"greengage {copy}"
    ]


@pytest.mark.parametrize(("subject", "copy"), COPIES)
def test_her_mail_is_exported_although_only_a_copy_came_here(bench, subject, copy):
    bench.take(mail(f"See this, greengage.\n\n{copy}\n", JORIS, subject=subject))
    hers = exported(bench, EMAIL)
    words = ("quincefruit", "greengage", "damson", "Joris", JORIS_MAIL)
    assert [word for word in words if word in hers] == ["quincefruit"]


@pytest.mark.parametrize("filename", [None, "hers.eml"])
def test_her_mail_that_came_only_as_an_attachment_is_exported_and_erased(bench, filename):
    bench.take(mail("Where is my parcel?"))
    his = email.message_from_bytes(mail("See this, greengage.", JORIS), policy=email.policy.default)
    his.add_attachment(email.message_from_bytes(mail(HERS, to=JORIS)), filename=filename)
    bench.take(his.as_bytes())
    hers = exported(bench, EMAIL)
    assert (hers.count("quincefruit"), "greengage" in hers) == (1, False)
    privacy.erase(bench.gate, EMAIL)
    left = everything_readable(bench.gate)
    assert ("quincefruit" in left, "greengage" in left) == (False, True)


def test_an_answer_between_her_lines_stays_and_her_quoted_account_is_no_use_of_it(bench):
    hers = f"My IBAN is {IBAN}.\n{HERS}"
    case_id = bench.take(mail(hers, subject="medlar"))
    answer = f"See below.\n\n{HEADERS}\n\n{hers}\nI will pay, greengage.\n"
    bench.take(mail(answer, JORIS, subject="RE: medlar", References=bench.messages(case_id)[0].mail_id))
    assert privacy.erase(bench.gate, EMAIL).outcome == "checked"
    left = everything_readable(bench.gate)
    assert ["greengage" in left, "quincefruit" in left, "medlar" in left] == [True, False, False]


@pytest.mark.parametrize("fields", ["Name: %s\nEmail: %s", "Naam: %s\r\nE-mailadres: %s", "이름: %s\n이메일: %s"])
def test_a_form_that_states_its_writer_only_in_its_fields(bench, fields):
    case_id = bench.take(mail(f"{fields % (NAME, EMAIL)}\n{HERS}", "WordPress <wordpress@shop.test>"))
    assert (bench.case(case_id).name, default_recipients(bench, case_id)) == (NAME, [EMAIL])
    assert "quincefruit" in exported(bench, EMAIL)
    privacy.erase(bench.gate, EMAIL)
    assert "quincefruit" not in everything_readable(bench.gate)


def test_members_of_a_group_stay_apart_where_only_their_names_are_known(bench):
    bench.take(mail("Where is my parcel?"))
    bench.take(mail(HERS, f"\"'{NAME}' via Club\" <club@groups.test>"))
    bench.take(mail("greengage", "\"'Joris Bakhuizen' via Club\" <club@groups.test>", subject="Other"))
    reasons = privacy.preview(bench.gate, EMAIL).to_confirm
    (member,) = (value for value, why in reasons.items() if why == doubts.SAME_PERSON)
    privacy.erase(bench.gate, EMAIL, [member])
    left = everything_readable(bench.gate)
    assert ("quincefruit" in left, "greengage" in left) == (False, True)


def test_a_groups_address_is_no_members_own(bench):
    bench.take(mail(HERS, "Club <club@groups.test>", X_Original_Sender=EMAIL, Reply_To="club@groups.test"))
    assert privacy.preview(bench.gate, EMAIL).linked == []


def test_a_second_address_with_her_name_and_number_is_offered(bench):
    for sender in (HER, f"{NAME} <m.o@werk.example>"):
        bench.take(mail("My number is 06 2468 1357.", sender))
    bench.take(mail("Hello", f"{NAME} <namesake@elders.nl>"))
    reasons = privacy.preview(bench.gate, EMAIL).to_confirm
    assert [value for value in reasons if "@" in value] == ["m.o@werk.example"]


def test_a_mail_that_names_her_in_reply_to_stays_its_senders(bench):
    bench.take(mail("Where is my parcel?"))
    case_id = bench.take(mail("greengage", JORIS, subject="Orders", Reply_To=HER))
    assert bench.case(case_id).customer == JORIS_MAIL
    assert "greengage" not in exported(bench, EMAIL)


def test_a_reply_to_two_people_is_each_ones(bench):
    case_id = bench.take(mail(HERS))
    bench.take(mail("Mine too.", JORIS, References=bench.messages(case_id)[0].mail_id))
    reply = {"text": "Both leave today, greengage.", "to": [EMAIL, JORIS_MAIL]}
    with pytest.raises(ConfirmationNeededError) as asked:
        bench.send(case_id, **reply)
    bench.send(case_id, **reply, confirmation=asked.value.confirmation)
    assert "greengage" in exported(bench, EMAIL)
    assert "greengage" in exported(bench, JORIS_MAIL)
    privacy.erase(bench.gate, EMAIL)
    assert "greengage" in exported(bench, JORIS_MAIL)


def test_what_she_wrote_is_exported_as_she_wrote_it(bench):
    text = "제 번호는 010-4821-7735입니다. Ask Joris Bakhuizen."
    bench.take(mail(text))
    assert text in exported(bench, EMAIL)


def test_a_name_of_ordinary_words_takes_no_such_word_with_it(bench):
    bench.take(mail("Hello", "Rose May <rose.may@postvak.nl>"))
    case_id = bench.take(mail("Rose May sent me. Dear Rose, she says. Rose bushes come in May.", JORIS))
    privacy.erase(bench.gate, "rose.may@postvak.nl", ["Rose May"])
    text = bench.messages(case_id)[0].text
    assert text.startswith("[erased] sent me.")
    assert "Rose bushes come in May." in text


def test_a_refusal_outlasts_the_restoring_of_a_backup(tmp_path):
    run("consent", EMAIL, "yes")
    run("backup", str(tmp_path / "old.db"))
    run("consent", EMAIL, "no")
    run("restore-backup", str(tmp_path / "old.db"), "--yes")
    assert not Gate().consent_of([EMAIL]).model


ASKED = """Hello,

Do you want it red or blue?
Which size fits the damson? See https://shop.test/sizes for all of them.

Regards,
Joris"""
HIS_HEADERS = f"From: {JORIS}\nSent: 3 May 2026\nTo: {HER};\n Shop <support@shop.test>\nCc: Ann\nSubject: medlar"
ANSWERED = """Hello,

Do you want it red or blue?
Blue
Which size fits the
damson? Large, quincefruit.
See https://shop.test/sizes<https://shop.test/sizes> for all of them.
My lease ends soon.

Regards,
Joris"""


def message_texts(bench, who):
    held = privacy.export(bench.gate, who)["held"]
    return [message["text"] for each in held for message in each.get("messages", [])]


@pytest.mark.parametrize(
    "above", ["", "See below.\n\n________________________________\n", "-----Original Message-----\n"]
)
def test_her_answers_between_unmarked_lines_are_hers_and_the_lines_are_his(bench, above):
    his = mail(ASKED, JORIS, subject="medlar")
    bench.take(his)
    bench.take(mail(f"{above}{HIS_HEADERS}\n\n{ANSWERED}", subject="RE: medlar", replying_to=his))
    answers = "Blue\nLarge, quincefruit.\nMy lease ends soon."
    [before] = message_texts(bench, EMAIL)
    assert before.removeprefix(above).strip() == answers

    privacy.erase(bench.gate, JORIS_MAIL)
    left = everything_readable(bench.gate)
    assert [word for word in ("damson", "red or", "sizes", "medlar") if word in left] == []
    [after] = message_texts(bench, EMAIL)
    assert [line in after for line in answers.splitlines()] == [True] * 3


@pytest.mark.parametrize(
    ("asked", "answered", "answers"),
    [
        (
            "화분 색상은 어떤 것으로 하시겠어요?\n배송지는?",
            "화분 색상은 어떤 것으로 하시겠어요?\n파란색이요\n배송지는? 회사로",
            "파란색이요\n회사로",
        ),
        (
            "stuur de maten van de tuinbank\nkleur",
            "stuur de maten van de tuinbank -> 2 meter\nkleur - groen",
            "-> 2 meter\n- groen",
        ),
        (
            "My mother has died and I must clear her house.\nCan you collect it?",
            "Can you collect it?\nI can.",
            "I can.",
        ),
    ],
    ids=["Korean", "without stops", "cut short"],
)
def test_inline_answers_are_found_however_they_are_set(bench, asked, answered, answers):
    his = mail(asked, JORIS)
    bench.take(his)
    bench.take(mail(f"{HIS_HEADERS}\n\n{answered}", replying_to=his))
    assert message_texts(bench, EMAIL) == [answers]


def test_a_header_line_of_his_mail_stays_although_hers_has_the_same(bench):
    bench.take(mail("Where is my parcel?"))
    his = f"From: {JORIS}\nSent: 3 May 2026\nSubject: damson\n\ngreengage"
    case_id = bench.take(mail(f"See this.\n\n{HEADERS}\n\n{HERS}\n\n{his}", JORIS))
    privacy.erase(bench.gate, EMAIL)
    assert bench.messages(case_id)[0].text == f"See this.\n\n[erased]\n\n[erased]\n\n{his}"


def test_her_inline_answer_goes_where_he_quotes_it_back(bench):
    his = mail(ASKED, JORIS, subject="medlar")
    hers = mail(f"{HIS_HEADERS}\n\n{ANSWERED}", subject="RE: medlar", replying_to=his)
    again = mail("Good.\n\n> Do you want it red or blue?\n> Large, quincefruit.", JORIS, "RE: medlar", replying_to=hers)
    for each in (his, hers, again):
        bench.take(each)
    privacy.erase(bench.gate, EMAIL)
    assert [each.text for each in bench.desk.messages.all()][1] == "Good.\n\n> Do you want it red or blue?\n> [erased]"


def test_an_unmarked_quote_of_a_mail_that_the_desk_lacks_is_not_exported_as_hers(bench):
    his = mail(ASKED, JORIS, subject="medlar")
    bench.take(his)
    private = "Hello,\n\nI have lost my job, greengage.\n\nRegards,\nJoris"
    bench.take(mail(f"Look.\n\n{HIS_HEADERS}\n\n{private}", subject="RE: medlar", replying_to=his))
    assert message_texts(bench, EMAIL) == ["Look."]


def test_a_note_in_a_merged_case_is_exported_to_whom_it_is_about(bench):
    def note(case_id, text, about=None):
        actions.add_note(bench.desk, bench.user(), case_id, text, about)

    hers, his = bench.take(mail("One")), bench.take(mail("Two", JORIS))
    note(hers, "She sounded drunk.")
    note(his, "He was rude.")
    unsent.keep(bench.desk, bench.user(), hers, "An unsent reply.")
    merging.merge(bench.desk, bench.user(), hers, his)
    note(his, "She rang again.", bench.desk.people.with_contact(EMAIL).id)
    note(his, "Refused a refund.")
    assert message_texts(bench, EMAIL) == ["One", "She sounded drunk.", "An unsent reply.", "She rang again."]
    assert message_texts(bench, JORIS_MAIL) == ["Two", "He was rude.", exporting.MAY_BE_ANOTHERS]
    with pytest.raises(InputError, match="no message in this case"):
        note(his, "About a stranger.", 99)


def test_an_upgrade_finds_whom_the_notes_of_a_merged_case_are_about(bench):
    hers, his = bench.take(mail("One")), bench.take(mail("Two", JORIS))
    actions.add_note(bench.desk, bench.user(), hers, "She sounded drunk.")
    merging.merge(bench.desk, bench.user(), hers, his)
    actions.add_note(bench.desk, bench.user(), his, "Refused a refund.")
    for note in bench.desk.messages.all(bench.desk.messages.c.direction == "note"):
        bench.desk.messages.save(replace(note, person_id=None, may_be_about_others=False))
    bench.desk.set_state(schema.UPGRADE)
    upgrading.upgrade(bench.gate)
    assert message_texts(bench, EMAIL) == ["One", "She sounded drunk."]
    assert message_texts(bench, JORIS_MAIL) == ["Two", exporting.MAY_BE_ANOTHERS]


SCAN = b"\x89PNG\0 a passport"


def file_names(bench):
    return [each.filename for each in bench.desk.attachments.all()]


@pytest.mark.parametrize("way", ["in her thread", "in a new mail"])
def test_her_file_goes_where_somebody_else_attached_it_again(bench, way):
    hers = mail(HERS, files=[("hers.png", SCAN)])
    bench.take(hers)
    files = [("renamed.png", SCAN), ("same size.png", SCAN[::-1])]
    bench.take(mail("greengage", JORIS, files=files, replying_to=hers if way == "in her thread" else None))
    preview = privacy.preview(bench.gate, EMAIL)
    assert privacy.erase(bench.gate, EMAIL).others["files deleted"] == preview.others["files deleted"] == 1
    assert (file_names(bench), "a passport" in everything_readable(bench.gate)) == (["same size.png"], False)


@pytest.mark.parametrize("senders", [[JORIS, HER], [HER, JORIS, "rana@post.example"]], ids=["his first", "a logo"])
def test_a_file_that_was_not_only_hers_stays(bench, senders):
    for sender in senders:
        bench.take(mail("Hello", sender, files=[("logo.png", SCAN)]))
    privacy.erase(bench.gate, EMAIL)
    assert len(file_names(bench)) == len(senders) - 1


@pytest.mark.parametrize("with_references", [True, False])
def test_a_bounce_loses_the_reply_to_her_that_it_returned(bench, with_references):
    answer = "Sorry that you were evicted, quincefruit."
    reply = bench.send(bench.take(mail(HERS)), answer)
    headers = {"References": reply.mail_id} if with_references else {}
    bench.take(mail(f"<{EMAIL}>: mailbox full\n\n{answer}", "MAILER-DAEMON@mx.shop.test", "Undelivered", **headers))
    assert bench.desk.messages.all()[-1].kind == "bounce"
    privacy.erase(bench.gate, EMAIL)
    assert "quincefruit" not in everything_readable(bench.gate)


@pytest.mark.parametrize(
    ("his", "subject"),
    [
        ("Hello,\nMy lamp flickers. It is new.", "My lamp flickers."),
        (f"I live next to {NAME}. My lamp flickers.", "My lamp flickers."),
        (f"Ask {EMAIL} about it", "other"),
    ],
)
def test_a_case_that_loses_her_subject_gets_one_from_its_own_mail(bench, his, subject):
    hers = mail(HERS, subject="medlar")
    bench.take(hers)
    bench.take(mail(his, JORIS, "Re: medlar", replying_to=hers))
    privacy.erase(bench.gate, EMAIL)
    [case] = bench.desk.cases.all()
    assert (case.subject, bench.send(case.id).subject) == (subject, f"Re: {subject}")


def test_she_goes_from_another_persons_identities_and_hidden_values(bench):
    bench.take(mail("My number is 06 2468 1357."))
    his = bench.take(mail(f"Try the walnut gate 0624681357 or {NAME} upstairs.", f"Joris 0624681357 <{JORIS_MAIL}>"))
    for value in ("walnut gate 0624681357", f"{NAME} upstairs"):
        hiding.hide(bench.desk, bench.user(), his, value)
    assert privacy.erase(bench.gate, EMAIL, ["06 2468 1357"]).outcome == "checked"
    assert [word for word in ("24681357", "oosterhuis") if word in everything_readable(bench.gate)] == []
    assert bench.desk.people.with_contact(JORIS_MAIL).hidden == ["walnut gate", "upstairs"]
    assert "walnut" not in bench.draft().prompt


def test_the_self_check_edits_a_person_who_got_her_value_since_the_preview(bench):
    bench.take(mail())
    his = bench.take(mail("Hello", JORIS))
    preview = privacy.preview(bench.gate, EMAIL)
    with bench.desk.write():
        authors.keep_hidden(bench.desk, bench.desk.cases.one(his), [], f"walnut {EMAIL}")
    expected = privacy.Expected(preview.theirs, preview.others, preview.searched)
    privacy.finish_erasure(bench.gate, privacy.begin_erasure(bench.gate, EMAIL, expected=expected).id)
    assert EMAIL not in everything_readable(bench.gate)


def test_a_customer_whose_address_holds_her_number_awaits_confirming(bench):
    bench.take(mail("My number is 06 2468 1357."))
    bench.take(mail("Hello", "0624681357@sms.example"))
    assert privacy.preview(bench.gate, EMAIL, ["06 2468 1357"]).to_confirm == {
        "0624681357@sms.example": doubts.CLAIMANT
    }


def test_her_words_that_were_hidden_by_hand_in_his_forward_go_with_her(bench):
    bench.take(mail("Where is my parcel?"))
    his = bench.take(mail(f"See this.\n\n{HEADERS}\n\n{HERS}", JORIS, subject="RE: medlar"))
    hiding.hide(bench.desk, bench.user(), his, "quincefruit")
    bench.take(mail("Another question", JORIS))
    privacy.erase(bench.gate, EMAIL)
    assert "quincefruit" not in everything_readable(bench.gate)
