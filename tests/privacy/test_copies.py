"""A person's words are theirs also where somebody else, or a program, passed them on."""

import json

import pytest

from coatcheck import Gate, privacy
from coatcheck.desk.cases.replies import ConfirmationNeededError
from coatcheck.privacy import finding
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


@pytest.mark.parametrize(
    ("subject", "copy"),
    [
        ("Fwd: medlar", f"---------- Forwarded message ---------\n{HEADERS}\n\n{HERS}"),
        ("FW: medlar", f"-----Original Message-----\n{HEADERS}\n\n{HERS}"),
        ("RE: medlar", f"{HEADERS}\n\n{HERS}"),
        ("Help", f"On 3 May 2026, {HER} wrote:\n> {HERS}\n> On 2 May 2026, {JORIS} wrote:\n>> damson\n> quincefruit"),
    ],
)
def test_her_mail_goes_although_only_a_copy_came_here(bench, subject, copy):
    bench.take(mail("Where is my parcel?"))
    bench.take(mail(f"See this, greengage.\n\n{copy}\n", JORIS, subject=subject))
    privacy.erase(bench.gate, EMAIL)
    left = everything_readable(bench.gate)
    assert [word for word in ("quincefruit", "medlar", "greengage", "damson") if word in left] == [
        word for word in ("greengage", "damson") if word in f"greengage {copy}"
    ]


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
    doubts = privacy.preview(bench.gate, EMAIL).to_confirm
    (member,) = (value for value, why in doubts.items() if why == finding.SAME_PERSON)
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
    doubts = privacy.preview(bench.gate, EMAIL).to_confirm
    assert [value for value in doubts if "@" in value] == ["m.o@werk.example"]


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
