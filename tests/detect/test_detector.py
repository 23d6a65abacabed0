import json
import tracemalloc
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coatcheck.detect.findings import Finding, merged
from coatcheck.detect.tagger.spans import WINDOW
from coatcheck.errors import TooLargeError
from coatcheck.text.limits import MAX_CHARACTERS
from tests.support.helpers import EMAIL, NAME, gate_with, hidden


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Hi, this is Thandiwe Mokoena. Order 58213 is late.", ["Thandiwe Mokoena"]),
        ("Kind regards,\nPriya Raman\nOffice Manager", ["Priya Raman"]),
        ("hi its deshawn, my parcel never came", ["deshawn"]),
        ("From: Okoye, Daniel <d.okoye@mailbox.org>", ["Okoye", "Daniel", "d.okoye@mailbox.org"]),
        (
            "Graag een kopie aan J.P. van den Heuvel en aan Fatima el Idrissi.",
            ["J.P. van den Heuvel", "Fatima el Idrissi"],
        ),
        ("김도윤이 접수했고 이하은에게 전달했습니다.", ["김도윤", "이하은"]),
        ("안녕하세요저는최민재인데요환불해주세요", ["최민재"]),
        ("Please call 박지훈 on 010-2345-6789이고 of mail Sanne de Wit.", ["박지훈", "010-2345-6789", "Sanne de Wit"]),
        ("주민번호는 210315-3948271입니다", ["210315-3948271"]),
        ("I was diagnosed with type 2 diabetes and take metformin.", ["type 2 diabetes", "metformin"]),
        ("Mijn moeder heeft reuma en is katholiek.", ["reuma", "katholiek"]),
        ("저는 우울증으로 치료 중이고 천주교 신자입니다.", ["우울증", "천주교"]),
        ("She has had tendinitis since May.", ["tendinitis"]),
        (
            "id,full_name,bsn,total\n7,Page,111222333,12.50\n8,Bloom,123456782,3.10",
            ["Page", "111222333", "Bloom", "123456782"],
        ),
        ('login failed for {"last_name": "Page"} twice', ["Page"]),
    ],
)
def test_hides(gate, text, values):
    assert hidden(gate, text) == values


@pytest.mark.parametrize(
    "text",
    [
        "Will you mark the invoice as paid in May?",
        "Jenkins cannot reach Postgres since we upgraded Kafka to 3.7.1.",
        "The Wireless Keyboard ships from Rotterdam on 14 March 2026.",
        "정산 내역서의 배송비가 이전 청구서와 다릅니다.",
        "제 메일은 어제 바뀌었고, 이 기능은 아직 안 됩니다.",
        "event 1710408413589123456 at 1710408413589, snowflake 1541815603606036480",
        "Voorbeeld B.V. | KvK 11122233 | factuurnummer 123456782",
        "\tat com.fasterxml.jackson.databind.Martin.read(Martin.java:88)",
        "Diabetes affects millions. Buddhism spread along trade routes.",
        "request 550e8400-e29b-41d4-a716-446655440000 took 0.4111111111111111 s",
    ],
)
def test_keeps(gate, text):
    assert hidden(gate, text) == []


@pytest.mark.parametrize(
    "spelling",
    [
        "ma\u200brit@post\u00advak.nl",
        "ｍａｒｉｔ＠ｐｏｓｔｖａｋ．ｎｌ",
        "marit%40postvak.nl",
        "marit%2540postvak.nl",
        "marit&#64;postvak&period;nl",
        r"marit\u0040postvak.nl",
        "010\u20112345\u20116789",
        "4111\u00a01111\u00a01111\u00a01111",
        unicodedata.normalize("NFD", "Zoë Müller"),
        unicodedata.normalize("NFD", "박서연"),
    ],
)
def test_disguises_are_read_and_offsets_point_at_the_source(gate, spelling):
    assert hidden(gate, f"😀 Contact: {spelling} (thanks)") == [spelling]


def test_markup_hides_nothing_from_the_detector(gate):
    assert hidden(gate, "\x1b[31m010-2345-6789\x1b[0m") == ["010-2345-6789"]
    assert gate.redact({"full_name": "<b>Page</b>\tBloom"}) == {"full_name": "[hidden]"}


def test_a_finding_explains_itself_without_the_value(gate):
    (finding,) = gate.scan("my BSN is 111222333")
    assert (finding.label, finding.reason) == ("NATIONAL_ID", 'Dutch citizen service number, near "bsn"')
    assert "111222333" not in repr(finding)


def test_a_context_word_is_used_up_by_its_own_number(gate):
    assert hidden(gate, "BSN 111222333, totaal 123456782") == ["111222333"]
    assert hidden(gate, "BSN 111222333 en 123456782") == ["111222333", "123456782"]


def test_name_parts_recur_but_particles_and_ordinary_words_do_not(gate):
    text = "My name is Will van Zandvoort. The van is here, and it will leave soon. ref/zandvoort/7"
    assert hidden(gate, text) == ["Will van Zandvoort", "zandvoort"]


def test_names_in_a_trace_are_hidden_in_its_message_and_paths(gate):
    trace = f'File "/home/mooster/app/jackson.py", line 3\nLookupError: No account for "{NAME}"'
    assert hidden(gate, trace) == ["mooster", NAME]


def test_a_windows_path_is_not_read_as_escapes(gate):
    assert hidden(gate, r"saved in C:\Users\nadia.t\reports") == ["nadia.t"]


def test_json_is_walked(gate):
    value = {
        "customer": {"name": "Page", "phone": 31612345678, "tags": ["vip"]},
        "items": [{"name": "Wesley Armchair", "sku": "88-41"}],
        "payload": json.dumps({"note": "박서연 님께 연락", "bsn": 111222333}),
        EMAIL: "admin",
    }
    assert gate.redact(value) == {
        "customer": {"name": "[hidden]", "phone": "[hidden]", "tags": ["vip"]},
        "items": [{"name": "Wesley Armchair", "sku": "88-41"}],
        "payload": json.dumps({"note": "[hidden] 님께 연락", "bsn": "[hidden]"}),
        "[hidden]": "admin",
    }


def test_redacted_keys_lose_no_values(gate):
    assert list(gate.redact({"a@postvak.nl": 1, "b@postvak.nl": 2}).values()) == [1, 2]


def test_places_and_organisations_are_hidden_only_under_strict(gate):
    text = "We met Microsoft in Rotterdam."
    assert hidden(gate, text) == []
    assert [each.label for each in gate_with(policy={"preset": "strict"}).scan(text)] == ["ORG", "LOCATION"]


@pytest.mark.parametrize("shift", range(-24, 8, 4))
def test_a_name_across_a_window_edge_is_found(gate, shift):
    filler = ("The parcel is late again. " * 400)[: WINDOW + shift - 12]
    assert hidden(gate, f"{filler} My name is {NAME}. Thanks.") == [NAME]


def test_the_very_end_of_a_long_text_is_scanned_in_bounded_memory(gate):
    text = "The parcel is late again. " * 40_000 + f"My name is {NAME}"
    tracemalloc.start()
    found = hidden(gate, text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [NAME]
    assert peak < 25 * len(text)


@pytest.mark.parametrize(
    "unit", ["a", "1", ".", "@", "A", "a.", "1 ", "%41", "a@", "\\", "[", "가", "a,", "password ", "x="]
)
def test_an_address_behind_a_long_run_is_found(gate, unit):
    text = unit * (60_000 // len(unit)) + f" {EMAIL}"
    assert EMAIL not in gate.redact(text)


def test_a_text_past_the_limit_is_refused(gate):
    with pytest.raises(TooLargeError, match="limit"):
        gate.scan("a" * (MAX_CHARACTERS + 1))


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 12), st.sampled_from(["PERSON", "EMAIL", "SECRET"]))))
def test_overlapping_findings_merge_into_their_union(spans):
    findings = [Finding(start, start + length, label, 1.0, "") for start, length, label in spans]
    covered = [index for each in merged(findings) for index in range(each.start, each.end)]
    assert covered == sorted({index for each in findings for index in range(each.start, each.end)})


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Contacten:\n- Joris Hoekstra, 06 48 29 17 53\n- Sanne de Wit, 06-23817459\n", ["PERSON", "PHONE"] * 2),
        ("저는 무슬림입니다.", ["BELIEF"]),
    ],
)
def test_a_value_has_the_label_that_its_token_should_tell(gate, text, labels):
    assert [finding.label for finding in gate.scan(text)] == labels
