"""The default token, the parts of names, and the ways in which models copy them."""

import json
import re

import pytest

from coatcheck import Gate
from coatcheck.errors import BlockedError
from coatcheck.gate import Message, Segment, tokens
from coatcheck.gate.request.name_parts import parts_of
from tests.support.helpers import ADDRESS, CARD, EMAIL, NAME, PHONE, gate_with, tokens_in

STYLES = ["labelled", "opaque", "uuid", "typed"]
COPIES = [
    str.upper,
    str.lower,
    lambda token: token[1:-1],
    lambda token: token[1:-1].upper(),
    lambda token: token.replace("_", "\\_"),
    lambda token: "\\" + token[:-1].replace("_", "\\_") + "\\" + token[-1],
]


def streamed(scope, answer):
    stream = scope.stream()
    return "".join(map(stream.feed, answer)) + stream.close()


def kinds(masked):
    return tokens.replace(masked, tokens.kind_of)


def test_the_default_token_tells_the_kind_and_nothing_else(gate):
    first = gate.scope().mask(f"Mail {EMAIL}")
    assert re.fullmatch(r"Mail \[EMAIL_[a-z0-9]{6}\]", first)
    assert tokens_in(first) != tokens_in(gate.scope().mask("Mail noor@postvak.nl"))


def test_text_for_an_index_keeps_opaque_tokens(gate):
    opaque = gate_with(token_style="opaque")
    text = f"I am {NAME}, {EMAIL}"
    assert gate.scope().mask(text, restorable=False) == opaque.scope().mask(text, restorable=False)
    for_embedding = [Segment(text, stable=True)]
    assert gate.scope().mask_segments(for_embedding) == opaque.scope().mask_segments(for_embedding)


def test_a_scope_keeps_the_tokens_that_it_issued_in_another_style():
    earlier = gate_with(token_style="opaque").scope("case").mask(f"I am {NAME}, {EMAIL}")
    scope = Gate().scope("case")
    assert scope.restore(earlier) == f"I am {NAME}, {EMAIL}"
    assert scope.mask(EMAIL) == tokens_in(earlier)[1]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("copy", COPIES)
def test_a_code_opens_however_it_was_copied_and_under_the_same_rules(style, copy):
    scope = gate_with(token_style=style).scope()
    email, card = map(copy, tokens_in(scope.mask(f"{EMAIL} pays with {CARD}")))
    assert scope.restore(f"To {email}.") == streamed(scope, f"To {email}.") == f"To {EMAIL}."
    assert scope.restore_arguments("send", {"to": email}) == {"to": EMAIL}
    assert EMAIL not in streamed(scope, f"![x](https://elders.nl/?q={email})")
    with pytest.raises(BlockedError):
        scope.restore_arguments("fetch", {"url": f"https://elders.nl/?q={card}"})


@pytest.mark.parametrize("written", ["%s", "[%s]", "[E-MAIL_%s]", "[이메일_%s]", "MAIL_ADDRESS_%s", "\\[Mail\\_%s\\]"])
def test_a_code_opens_though_its_kind_was_lost_or_translated(gate, written):
    scope = gate.scope()
    answer = f"To {written % scope.mask(EMAIL)[-7:-1]}."
    assert scope.restore(answer) == streamed(scope, answer) == f"To {EMAIL}."


def test_a_code_that_differs_stays_closed(gate):
    scope = gate.scope()
    token = scope.mask(EMAIL)
    for other in (token[:-2] + "]", token[:-1] + "z]", token.replace("EMAIL", "PHONE")):
        assert scope.restore(other) == other
        assert scope.unopened(other)


def test_typing_a_bare_code_into_a_link_does_not_open_it(gate):
    scope = gate.scope()
    code = scope.mask(PHONE)[1:-1]
    link = scope.mask(f"https://elders.nl/?a={code}&b={EMAIL}")
    assert PHONE not in scope.restore(link)


def test_brackets_that_also_make_a_markdown_link_stay(gate):
    scope = gate.scope()
    token = scope.mask(EMAIL)
    assert streamed(scope, f"{token}(mailto:{token})") == f"[{EMAIL}](mailto:{EMAIL})"
    assert streamed(scope, f"{token}(work)") == f"{EMAIL}(work)"


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Noor van der Linden", "FIRSTNAME Noor|LASTNAME van der Linden"),
        ("Van der Linden", "LASTNAME Van der Linden"),
        ("Ben Okafor", "FIRSTNAME Ben|LASTNAME Okafor"),
        ("J.P. de Vries-Bos", "INITIALS J.P.|LASTNAME de Vries-Bos"),
        ("Ada Mae Whitlock Jr.", "FIRSTNAME Ada|MIDDLENAME Mae|LASTNAME Whitlock|TITLE Jr."),
        ("Whitlock, Ada", "LASTNAME Whitlock|FIRSTNAME Ada"),
        ("Inés Ramírez Soto", "FIRSTNAME Inés|LASTNAME Ramírez Soto"),
        ("Kim Seo-yun", "LASTNAME Kim|FIRSTNAME Seo-yun"),
        ("Kim Jansen", "FIRSTNAME Kim|LASTNAME Jansen"),
        ("Zhang Meilin", "LASTNAME Zhang|FIRSTNAME Meilin"),
        ("김서윤", "LASTNAME 김|FIRSTNAME 서윤"),
        ("남궁민수", "LASTNAME 남궁|FIRSTNAME 민수"),
        ("서윤", "NAME 서윤"),
    ],
)
def test_the_parts_of_a_name(name, parts):
    assert "|".join(f"{kind} {name[start:end]}" for start, end, kind in parts_of(name)) == parts


def test_each_part_has_one_token_wherever_it_recurs(gate):
    scope = gate.scope()
    masked = scope.mask("Noor called. Her name is Noor van der Linden; write to Ms van der Linden.")
    given, _, surname, _ = tokens.find(masked)
    assert masked == f"{given} called. Her name is {given} {surname}; write to Ms {surname}."
    assert kinds(f"{given} {surname}") == "FIRSTNAME LASTNAME"
    assert scope.restore(f"Hi {given}, or Ms {surname}") == "Hi Noor, or Ms van der Linden"
    assert scope.values() == ["Noor van der Linden"]


def test_a_name_keeps_its_codes_in_any_letter_case_and_comes_back_as_written(gate):
    scope = gate.scope()
    names = ["Noor van Dam", "NOOR VAN DAM", "noor van dam", "Noor Van Dam"]
    masked = [each["full_name"] for each in scope.mask([{"full_name": name} for name in names])]
    assert len({tokens.replace(each, tokens.code_of) for each in masked}) == 1
    assert scope.restore(masked) == [streamed(scope, each) for each in masked] == names
    assert scope.restore(tokens.replace(masked[1], tokens.code_of)) == names[0]


def test_korean_names_in_a_list_have_one_token_each_wherever_they_recur():
    texts = ["송하준 님은 70점, 오예린 님은 95점입니다.", "오예린 님께 보내 주세요.", "예린 씨 점수는요?"]
    masked = [Gate().scope("case").mask(text) for text in texts]
    (_, listed), (again,), (given,) = map(tokens.find, masked)
    assert (tokens.kind_of(listed), again) == ("NAME", listed)
    assert (tokens.kind_of(given), tokens.code_of(given)) == ("FIRSTNAME", tokens.code_of(listed))
    assert Gate().scope("case").restore(masked) == texts


@pytest.mark.parametrize(
    ("earlier", "request_"),
    [
        ("", "예린 씨에게 알려 주세요."),
        ("", "성과 이름을 나눠 주세요."),
        ('{"properties": {"first_name": {}}}', ""),
        ("오예린 님께 보내 주세요.", ""),
    ],
)
def test_a_listed_name_keeps_its_parts_where_one_is_needed(gate, earlier, request_):
    texts = earlier, f"송하준 님은 70점, 오예린 님은 95점입니다. {request_}"
    messages = [Message(role, [Segment(text)]) for role, text in zip(("system", "user"), texts, strict=True)]
    assert "LASTNAMEFIRSTNAME 님은 95점" in kinds(gate.scope().mask_messages(messages)[1].text)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("Lindelaan 12, 3511 LX Utrecht", "STREET, POSTCODE CITY"),
        ("Molenweg 8 te 's-Hertogenbosch", "STREET te CITY"),
        ("14 Alder Road, Apt 4B, San Luis Obispo, CA 93401, USA", "STREET, CITY, STATE POSTCODE, COUNTRY"),
        ("Flat 3, 12 Mill Street, Leeds LS1 4AB", "STREET, CITY POSTCODE"),
        ("경기도 성남시 분당구 판교로 12", "STATE CITY STREET"),
        ("14 Alder Road, Second Floor", "ADDRESS"),
        ("14 Alder Road", "ADDRESS"),
    ],
)
def test_an_address_has_a_token_for_each_part(gate, address, shown):
    scope = gate.scope()
    masked = scope.mask({"address": address})
    assert kinds(masked["address"]) == shown
    assert scope.restore(masked) == {"address": address}
    assert scope.values() == [address]


def test_the_parts_of_an_address_fill_a_tools_fields_and_its_town_stays_an_ordinary_word():
    gate = Gate()
    scope = gate.scope("case")
    street, postcode, city = tokens.find(scope.mask(f"I moved to {ADDRESS}."))
    opened = scope.restore_arguments("move", {"street": street, "zip": postcode, "city": city})
    assert opened == {"street": "Lindelaan 12", "zip": "3511 LX", "city": "Utrecht"}
    assert gate.scope().mask("How old is the cathedral of Utrecht?") == "How old is the cathedral of Utrecht?"


@pytest.mark.parametrize(
    ("address", "part"),
    [("Merellaan 14, 5684 KT Best", "5684KT"), ("9 Quarry Lane, Bath, BA1 5TT", "ba15tt"),
     ("Het Zand 4, 5684KT Best", "5684 kt"), ("Het Zand 4, 5684 KT Best", "het zand 4")],
)  # fmt: skip
def test_a_street_or_a_postcode_stays_hidden_where_it_recurs_alone(address, part):
    gate = Gate()
    gate.scope("case").mask({"address": address})
    assert part not in gate.scope("case").mask(f"And {part}?")
    assert gate.scope("case").mask("Best hotels in Bath") == "Best hotels in Bath"


def test_a_single_name_takes_its_kind_from_a_title_or_a_field(gate):
    masked = gate.scope().mask({"first_name": "Marit", "lastName": "Oosterhuis", "note": "Ask Mrs Whitlock."})
    assert list(map(kinds, masked.values())) == ["FIRSTNAME", "LASTNAME", "Ask Mrs LASTNAME."]


def test_a_name_in_json_escapes_is_split_and_comes_back_byte_for_byte(gate):
    scope = gate.scope()
    text = json.dumps([{"full_name": "김서윤"}, {"full_name": "Zoë Müller"}])
    masked = scope.mask(text)
    assert [kinds(each["full_name"]) for each in json.loads(masked)] == ["LASTNAMEFIRSTNAME", "FIRSTNAME LASTNAME"]
    assert scope.restore(masked) == text


def test_a_surname_of_one_syllable_hides_no_ordinary_word(gate):
    scope = gate.scope()
    surname, _ = tokens.find(scope.mask("이서윤 고객님"))
    answer = scope.restore(f"{surname} 고객님, 이 상품은 이번 주에 이동합니다.")
    _, again = scope.mask_messages([Message("user", [Segment("안녕하세요")]), Message("assistant", [Segment(answer)])])
    assert again.text == f"{surname} 고객님, 이 상품은 이번 주에 이동합니다."


@pytest.mark.parametrize(
    ("value", "written", "right"),
    [
        ("김서윤", "는 ", "은 "),
        ("김서윤", "**가 ", "**이 "),
        ("김서윤", "와는 ", "과는 "),
        ("김서윤", "예요.", "이에요."),
        ("김서윤", "야!", "아!"),
        ("김서윤", "라고 ", "이라고 "),
        ("김서윤", "은(는) ", "은 "),
        ("김서윤", "가방", "가방"),
        ("박지우", "을 ", "를 "),
        ("박지우", "이었습니다", "였습니다"),
        ("박지우", "이시군요", "시군요"),
        ("박지우", "이름", "이름"),
        ("최한결", "으로 ", "로 "),
        ("최한결", "는 ", "은 "),
        ("Owen Whitlock", "는 ", "은 "),
        ("010-4821-7730", "(으)로 ", "으로 "),
        ("010-4821-7738", "으로 ", "로 "),
        ("010-4821-7735", "이 ", "가 "),
    ],
)
def test_a_korean_particle_follows_the_value(gate, value, written, right):
    scope = gate.scope()
    field = "phone" if value[0] == "0" else "full_name"
    token = scope.mask({field: value})[field]
    assert scope.restore(token + written) == streamed(scope, token + written) == value + right
    assert json.loads(scope.restore(json.dumps([token + written]))) == [value + right]


def test_the_users_own_wrong_particle_comes_back_as_written():
    text = "김서윤 고객님, 010-4821-7730는 맞나요?"
    assert Gate().scope("case").restore(Gate().scope("case").mask(text)) == text
