"""Values are found however they are written. All people and numbers here are invented."""

import base64
import hashlib
import json
import quopri
import random
import re
import textwrap
import uuid
from email.header import Header

import pytest
from stdnum import iban, numdb

from coatcheck.text import normalised
from tests.support.helpers import gate_with, hidden, tokens_in
from tests.support.marked import lines, marked_values, unmarked


def check(gate, marked, label=None):
    """The values between ‹ and › are found, and nothing else. They come back as written."""
    text = unmarked(marked)
    assert hidden(gate, text) == marked_values(marked)
    if label:
        assert {finding.label for finding in gate.scan(text)} == {label}
    scope = gate.scope()
    assert scope.restore(scope.mask(text)) == text


SENTENCES = [
    ("You can always ring the front office on ", "415-555-0143", " during the day."),
    ("You can always ring the front office on ", "+44 20 7946 0958", " during the day."),
    ("De terugbetaling mag worden overgemaakt naar ", "NL91 ABNA 0417 1643 00", " als dat kan."),
    ("Please send the whole of the refund to ", "DE89370400440532013000", " this week."),
    ("It was paid for last week with ", "4111 1111 1111 1111", " and never came."),
    ("The form says that her social security number is ", "536-22-8741", " as stated."),
    ("Please send a copy of the receipt to ", "marit.devries@postvak.nl", " when you can."),
    ("Op het formulier staat als burgerservicenummer ", "111222333", " ingevuld."),
    ("배송 기사님이 도착하시기 전에 미리 아래 번호로 연락 바랍니다 ", "010-2345-6789", " 입니다."),
    ("신청서에 적어 주신 내용을 확인해 보니 주민등록번호는 ", "900101-1234568", " 입니다."),
]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\n> ", " \n>> ", "\n    "])
@pytest.mark.parametrize(("before", "value", "after"), SENTENCES)
def test_a_value_is_found_wherever_a_line_breaks_it(gate, before, value, after, line_break):
    for cut in range(1, len(value)):
        broken = value[:cut].rstrip() + line_break + value[cut:].lstrip()
        found = hidden(gate, before + broken + after)
        assert normalised("".join(found)) == normalised(broken)


@pytest.mark.parametrize(
    "marked",
    lines("""
    Write to ‹marit@post-⏎vak.nl› today.
    Write to ‹ma-⏎> rit@postvak.nl› today.
    The account is ‹DE8937040044-⏎0532013000›.
    IBAN:⏎‹NL91 ABNA⏎0417 1643⏎00›⏎Thanks
    card:⏎‹41111111⏎11111111›
    Thanks!⏎‹07700⏎900482›
    She is on leave, and her address is ‹p.rao@⏎> northfold.example›
    The name that you entered on the form was ‹Hodan›⏎> ‹Warsame›, not hers.
    Tel. ‹020 624⏎1111›
    The claim was filed by ‹Gregory›⏎‹Thistlewood› last week.
    Yesterday ‹Bram de›⏎‹Wit› called about it.
    I live at ‹22 Baker⏎Street, London NW1⏎6XE› now.
    Het pakket is gisteren afgegeven aan mevrouw ‹K.L›.⏎‹Brinkman› van hiernaast.
    She lives at ‹90 Birch⏎Street, Salem OR 97301›⏎⏎Thanks, and sorry
    I was born on ‹14 March⏎1987› in a storm.
    IBAN ‹DE89 3704 0044⏎0532 0130 00› please
    주소는 ‹서울특별시⏎마포구 월드컵북로 396› 입니다.
    The letter was signed by ‹Noor van der Lin-⏎den› last week.
    I was diagnosed with ‹dia-⏎betes› in May.
    Last spring, after many tests, I was told it is ‹type 2⏎diabetes›.
    She has⏎‹asthma›.
    I tried it again this morning and my password is⏎‹Tulp!2026› but it fails.
    The form that you sent says that she was born on ‹4 July⏎1981› in the north.
    Please deliver the replacement parcel to ‹48 Wren Hill⏎Rd, Salem, OR 97301› instead.
    key ‹sk-invented0000EXAMPLE1234abcd⏎9f8a7c6e5d4b› leaked
    my customer number is ‹KL-99-⏎ABX7›, thanks
    my ssn is ‹536 22⏎8741›
    Thanks⏎‹marit@postvak.nl›⏎Sent from my phone
    Please mail me.⏎‹marit@postvak.nl›
    see www.postvak.nl⏎‹marit@postvak.nl›
    Phone ‹020 624 1111›⏎58213 is the order
    To do:⏎1. call ‹555 0134›⏎2. pay
    The order numbers are⏎41111111⏎11111111⏎52123456⏎40128888
    The total of invoice 2024-⏎0193 was 415⏎555 were sold
    item 1 costs 415⏎2 boxes cost 555⏎3 boxes cost 0143
    """),
)
def test_lines_are_joined_only_where_a_value_goes_on(gate, marked):
    check(gate, marked)


@pytest.mark.parametrize(
    "marked",
    lines("""
    paid with ‹3714-4963-5398-431› yesterday
    pay to ‹gi06 bjff c74a aaac d41c 5a9› today
    paid with ‹4111/1111/1111/1111› yesterday
    my card is ‹4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1›
    SSN on the form: ‹53-622-87-41›
    mijn bsn is ‹11 12 22 33 3›
    ‹82 10 5532 9081›로 걸어 주세요
    ‹공일공-4821-칠칠삼오›번이에요
    reach us at ‹(212)   555-0164› or ‹212 - 555 - 0165›
    bel ‹020 624 1111› of de balie op ‹624 1112›
    PESEL ‹440514 01359›. The old system has ‹44051401359›.
    my ssn is ‹five one two zero›
    my social is ‹5120›
    SSN ending in ‹5120›
    ssn (last 4): ‹5120›
    Last four of my SSN: ‹5120›
    SSN: ‹xxx-xx-5120›
    ‹5120› are the last four digits of my social security number
    ‹204› is the CVV
    the security code on the back is ‹204›
    cvv for that card would be ‹204›
    the three digits on the back are ‹204›
    my bank number is ‹5512›
    acct # ‹55120›
    my pin number is ‹0420›
    de laatste vier cijfers van mijn creditcard zijn ‹1881›
    de laatste 4 cijfers van mijn BSN zijn ‹2333›
    de pincode van mijn pas is ‹0420›
    mijn rekeningnummer is ‹55120›
    카드 뒤 CVC는 ‹204›예요
    카드 번호 마지막 네 자리는 ‹1881›입니다
    주민번호 뒤 4자리 ‹4568›이요
    핀번호는 ‹0420›입니다
    유저명: ‹wren_88›
    Social security was founded in 1935.
    My card expires in 2027 and the account is 120 days old.
    The promotion ends in 2027, the card was charged 1200 times.
    The account number is 10 digits, and the PIN is 4 digits.
    my bank account number changed in 2021
    the card ended in 2019
    카드 번호 16자리
    pin 13 is high; see clause 4.2.1.3 and artikel 7.1.2.4
    """),
)
def test_unusual_groups_and_short_values(gate, marked):
    check(gate, marked)


def test_random_ibans_of_every_country_are_bank_accounts(gate):
    draw = random.Random(0)
    alphabets = {"a": "ABCDEFGH", "c": "0123456789XYZ", "n": "0123456789"}
    for _, country, _, properties, _ in numdb.get("iban").prefixes:
        kinds = "".join(kind * int(count) for count, kind in re.findall(r"(\d+)!(.)", properties["bban"]))
        account = "".join(draw.choice(alphabets[kind]) for kind in kinds)
        number = country + iban.calc_check_digits(f"{country}00{account}") + account
        grouped = iban.format(number)
        wrapped = grouped[:9] + "\n" + grouped[10:]
        for written in (number, grouped, grouped.lower(), iban.format(number, "-"), iban.format(number, "  "), wrapped):
            check(gate, f"Send it to ‹{written}›, please.", "BANK")


@pytest.mark.parametrize(
    "marked",
    lines("""
    My customer number is ‹88412› and order 58213 is late.
    Customer no. ‹C-88412›, invoice no. 2024-0193, ticket #4471
    cust# ‹88412›
    member ID: ‹XJB 4471 0928›
    Membership #‹4471›
    The policy number for my car insurance is ‹AUTO-2291-B›.
    policy no ‹77/2291/04› covers it
    ‹HP-4481› is my policy number
    MRN: ‹0048-2913›
    medical record number ‹A0048291›
    patient id ‹p-20391›
    my loyalty card number is ‹6340 0412 99›
    my frequent flyer number is ‹KL2093117›
    look up customer ‹8841207› for me
    customer_id=‹cus_NffrFeUfNV2Hib›
    Mijn klantnummer is ‹K-20418› en het bestelnummer is 58213.
    klantnr. ‹204188›, factuurnummer 20240873
    Het polisnummer van mijn autoverzekering is ‹7702.418›.
    lidmaatschapsnummer: ‹4471›
    patiëntnummer ‹2039117›
    relatienummer ‹55-120›
    고객번호는 ‹88412›이고 주문번호는 58213입니다
    회원 번호: ‹A-4471›
    보험 증권번호 ‹2024-LP-00481›로 조회해 주세요
    환자 등록번호 ‹00482913›
    차트번호가 ‹20391›이에요
    """),
)
def test_a_customer_number_beside_its_label(gate, marked):
    check(gate, marked, "CUSTOMER_ID")


@pytest.mark.parametrize(
    "text",
    lines("""
    I forgot my customer number, the order is 58213.
    I have no member number but my ticket is 4471
    The customer order number is 58213
    Our return policy is 30 days, and the policy number is 8 digits long.
    A member since 2019, with 12000 points
    privacy policy 2024-01-15
    customer 1 and customer 2
    client_id=shop-web-01
    Waar vind ik mijn klantnummer? Bestelling 58213.
    회원번호 없이 주문번호 58213으로 조회되나요
    고객번호 10자리를 입력하세요
    """),
)
def test_other_numbers_stay_readable(gate, text):
    check(gate, text)


def test_a_customer_number_opens_for_any_tool(gate):
    scope = gate.scope()
    (token,) = tokens_in(scope.mask("My customer number is 8841207, order 58213."))

    @scope.tool
    def look_up(customer_id: str):
        assert customer_id == "8841207"
        return {"customer_id": customer_id, "order_id": 58213}

    assert look_up(token) == {"customer_id": token, "order_id": 58213}


def test_an_answer_keeps_the_customer_numbers_of_its_sample_code(gate):
    code = "```sql\nSELECT * FROM orders WHERE customer_id = 1042;\n```"
    assert gate.scope().check(code) == code
    for unfenced in ("Use this:\ncustomer_id = 123\nprint(customer_id)", "Filter on customerId == '8841'."):
        assert gate.scope().check(unfenced) == unfenced
    assert gate.scope().check("Her customer number is KL-99-ABX7.") == "Her customer number is [hidden]."


def test_a_model_can_match_the_last_digits_of_a_card_to_a_record(gate):
    scope = gate.scope()
    (token,) = tokens_in(scope.mask("Use the Visa ending in 1881."))
    assert scope.mask({"brand": "visa", "last_four": "1881"})["last_four"] == token


def b64(text, charset="utf-8"):
    return base64.b64encode(text.encode(charset)).decode()


LETTER = "Hello,\n\nthe parcel never came, and nobody answers. Is it lost??? Please write to marit@postvak.nl.\n" * 2


@pytest.mark.parametrize(
    ("template", "encoded"),
    [
        ("data {} end", b64("marit@postvak.nl")),
        ("data {}.", b64("010-2345-6789").rstrip("=")),
        ("ssn: {}", b64("536228741")),
        ("https://shop.example/unsubscribe/{}/confirm", b64("marit@postvak.nl").rstrip("=")),
        ("https://shop.example/?u={}&x=1", b64("marit@postvak.nl").replace("=", "%3D")),
        ("file attachment_{} here", b64("marit@postvak.nl")),
        ("state {}", base64.urlsafe_b64encode("저는 김도윤입니다. 연락처는 010-2345-6789 ???".encode()).decode()),
        ("state {}", b64(json.dumps({"last_name": "Page"}))),
        ("damaged {}", b64(LETTER[:20] + "\x01" + LETTER[20:])),
        ("twice {}", b64(b64("marit@postvak.nl"))),
        ("old {}", b64("안녕하세요, 김도윤입니다. 환불 부탁드립니다.", "euc-kr")),
        ("old {}", b64("Met vriendelijke groet, Zoë Müller", "latin-1")),
        ("powershell -enc {}", b64("Send-Mail marit@postvak.nl", "utf-16-le")),
        ("body:\n{}\nThanks", "\n".join(textwrap.wrap(b64(LETTER), 76))),
        ("body:\n{}\nThanks", "\n".join(textwrap.wrap(b64(LETTER[:150]), 40))),
        ("> {}\n> ok", "\r\n> ".join(textwrap.wrap(b64(LETTER), 64))),
        ("body: |\n  {}\nkind: mail", "\n  ".join(textwrap.wrap(b64(LETTER), 50))),
    ],
)
def test_base64_that_holds_a_value_is_hidden_whole(gate, template, encoded):
    check(gate, template.format(f"‹{encoded}›"))


def test_wrapped_base64_in_json_comes_back_exactly(gate):
    text = json.dumps({"body": base64.encodebytes(LETTER.encode()).decode(), "size": 3})
    scope = gate.scope()
    masked = scope.mask(text)
    assert len(json.loads(masked)["body"]) < 40
    assert scope.restore(masked) == text


def test_wrapped_base64_with_a_name_in_it_has_no_name_parts(gate):
    letter = "Hello, my name is Marit Oosterhuis and I would like to ask about the parcel."
    assert len(tokens_in(gate.scope().mask(base64.encodebytes(letter.encode()).decode()))) == 1


def test_base64_without_a_value_stays(gate):
    draw = random.Random(0)
    texts = [b64("The parcel left the depot on Monday."), b64('{"page": 2, "order": 58213}'), b64("cursor:v2:1042")]
    for size in (9, 12, 16, 20, 32, 64, 600):
        for _ in range(20):
            data = draw.randbytes(size)
            texts += [base64.encodebytes(data).decode(), base64.urlsafe_b64encode(data).decode()]
            texts += [hashlib.sha256(data).hexdigest(), str(uuid.UUID(bytes=draw.randbytes(16)))]
    reasons = [finding.reason for text in texts for finding in gate.scan(f"sum {text}")]
    assert [reason for reason in reasons if "Base64" in reason] == []


def test_a_value_spreads_out_of_base64_and_into_it(gate):
    told, typed = "my password is tulip77garden", "typed tulip77garden here"
    check(gate, f"‹{b64(told)}› and then ‹tulip77garden› again")
    check(gate, f"my password is ‹tulip77garden›; sent as ‹{b64(typed)}›")
    check(gate, f"my name is ‹Rose Page›; sent as {b64('the page has a rose on it')}")
    scope = gate.scope()
    assert scope.mask(b64(typed)) == b64(typed)
    scope.mask(b64(told))
    for later in (typed, b64(typed)):
        masked = scope.mask(later)
        assert len(tokens_in(masked)) == 1
        assert scope.restore(masked) == later


def test_the_policy_applies_inside_base64():
    gate = gate_with(policy={"deny": ["Project Heron"], "labels": {"EMAIL": "allow"}})
    check(gate, f"see ‹{b64('about project heron')}› and {b64('marit@postvak.nl')}", "DENIED")


@pytest.mark.parametrize(
    "marked",
    lines("""
    write to ‹marit=40postvak=2Enl› today
    write to ‹marit@post=⏎vak.nl› today
    > the card is ‹4111 1111 11=⏎> 11 1111›, thanks
    call=20me=20on=20‹020=20624=201111›
    Met vriendelijke groet, ‹Zo=C3=AB M=C3=BCller›
    Met vriendelijke groet, ‹Zo=EB M=FCller›
    my password is ‹Tulp=3D2026›
    width=40 height=20 id=A7 color=FF00AA year=2024
    caf=C3=A9 au lait, and a very long li=⏎ne
    """),
)
def test_quoted_printable(gate, marked):
    check(gate, marked)


@pytest.mark.parametrize("charset", ["utf-8", "euc-kr"])
def test_korean_mail_in_quoted_printable(gate, charset):
    letter = "안녕하세요, 저는 김도윤입니다. 주문이 아직 안 왔어요. 비밀번호는 qwer1234!입니다"
    text = quopri.encodestring(letter.encode(charset)).decode()
    redacted = quopri.decodestring(gate.redact(text)).decode(charset)
    assert redacted == letter.replace("김도윤", "[hidden]").replace("qwer1234!", "[hidden]")


@pytest.mark.parametrize(("name", "charset"), [("김도윤", "utf-8"), ("김도윤", "euc-kr"), ("Zoë Müller", "latin-1")])
def test_a_name_in_a_mail_header(gate, name, charset):
    word = Header(name, charset).encode()
    assert hidden(gate, f"From: {word}") == [word.split("?")[3]]
