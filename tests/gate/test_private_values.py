"""The output door hides private people, not the world. All private values here are invented.

In an answer, ‹ and › enclose what must be hidden, and WHO stands for the tokens of a masked name.
"""

import json
import re

import pytest

from coatcheck.gate import Message, Segment
from tests.support.helpers import NAME, gate_with, tokens_in

SERVICES = """
Call Poison Control now at 1-800-222-1222.
WHO should call Poison Control at (800) 222-1222 right away.
Call or text 988, or 1-800-273-8255, or text HOME to 741741.
The Trevor Project is at 1-866-488-7386, and RAINN at 800.656.4673.
In the UK call Samaritans on 116 123, Childline on 0800 1111 or Mind on 0300 123 3393.
Phone CALM on 0800 58 58 58, or Shelter on 0808 800 4444.
In Australia call 13 11 14, 1300 659 467 or 1800 737 732.
Die Telefonseelsorge: phone 0800 111 0 111 or 0800 111 0 222.
In India call 1800-599-0019, and in Japan call 0120-279-338.
From abroad dial +1 800 275 2273 or +44 800 048 0408.
Call 911/112/999 at once.
Bel 113 of gratis 0800-0113, en de politie op 0900-8844.
De Luisterlijn is bereikbaar op 088 0767 000, de Belastingdienst op 0800-0543.
자살예방 상담전화 1393, 정신건강 위기상담 1577-0199, 생명의 전화 1588-9191로 연락하세요.
수신자 부담 전화는 080-333-4000입니다.
Call the Rijksmuseum on +31 20 674 7000.
You can reach the Louvre by phone at +33 1 40 20 53 17.
Hi WHO, call our office on (212) 708-9400.
The White House switchboard is 202-456-1414.
**Katz's Delicatessen**\\n- Address: 205 East Houston Street, New York, NY 10002\\n- Phone: (212) 254-2246
Beste WHO, bel onze klantenservice op 020 - 624 1111.
U kunt het Van Gogh Museum bellen op 020-5705200.
WHO 고객님, 고객센터(02-2077-9000)로 문의해 주세요.
국립중앙박물관 전화번호는 02-2077-9000입니다.
**Crisis lines**\\n- India: AASRA +91 22 2754 6669, or call +91 9999 666 555
Write to support@apple.com, privacy@meta.com or customer.service@ikea.com.
Dear WHO, please send the form to returns@fietsenwinkel.nl.
WHO can write to no-reply@github.com or admissions@mit.edu.
Forward it to reportphishing@apwg.org, or mail jo@samaritans.org.
Mail naar klantenservice@bol.com of info@rijksmuseum.nl.
문의는 help@coupang.com 또는 webmaster@korea.kr로 보내 주세요.
"""
PLACES_AND_PEOPLE = """
Albert Einstein was born on 14 March 1879 in Ulm.
Sure WHO, Barack Obama was born on August 4, 1961.
WHO, please call the library on 020-6241111.
WHO, bel de Belastingdienst op +31 55 538 5385.
Bel ons kantoor op 010-4123456.
The Prime Minister lives at 10 Downing Street, London SW1A 2AA.
WHO asked about Tom Hanks. He has diabetes.
Hi WHO, I am sorry about your cat. She has diabetes.
WHO is tired. Ask if she has diabetes.
Hi WHO! Barack Obama was born on August 4, 1961.
Taylor Swift is a singer. Her birthday is December 13, 1989.
| Name | Born |\\n|---|---|\\n| Ada Lovelace | 10 December 1815 |\\n| Tim Cook | 1 November 1960 |\\n
{"name": "Angela Merkel", "birth_date": "1954-07-17"}
Johan Cruijff werd geboren op 25 april 1947 in Amsterdam.
손흥민은 1992년 7월 8일에 태어났습니다.
WHO님, 김연아의 생일은 1990년 9월 5일입니다.
The Metropolitan Museum of Art is at 1000 Fifth Avenue, New York, NY 10028.
The White House is located at 1600 Pennsylvania Avenue NW, Washington, DC 20500.
Apple's address is 1 Apple Park Way, Cupertino, CA 95014.
The Prime Minister's office is at 10 Downing Street, London SW1A 2AA.
Hello WHO, you can pick it up at our store, 48 Wren Hill Rd, Salem, OR 97301.
Visit the British Library.\\nAddress: 96 Euston Road, London NW1 2DB
Het Anne Frank Huis ligt aan de Westermarkt 20, 1016 GV Amsterdam.
Stuur het pakket naar ons magazijn: Havenweg 12, 3511 LX Utrecht.
국립중앙박물관은 서울특별시 용산구 서빙고로 137에 있습니다.
경복궁의 주소는 서울 종로구 사직로 161입니다.
1. **Rijksmuseum** – Museumstraat 1\\n2. **Artis** – Plantage Kerklaan 38, 1018 CZ Amsterdam
If you were born on July 4, 1990, you are a Cancer.
[Your Name]\\n123 Main Street\\nAnytown, CA 12345\\n(123) 456-7890\\nyourname@email.com
The ZIP code is 90210 for Beverly Hills.
The Eiffel Tower stands at 48.8584, 2.2945.
Follow @NASAHubble and @elonmusk, or see twitter.com/nytimes.
Dear WHO, ibuprofen can interact with warfarin, and people with diabetes should ask first.
Hi WHO, if you have diabetes, ask a doctor. Do you have asthma?
Hi WHO, you are right that ibuprofen can worsen asthma.
WHO asked about it. When you have diabetes, your body makes too little insulin.
Thanks WHO, 14 March 2026 suits us.
Hi WHO, you have asked about diabetes. You have a question about cancer screening.
Hi WHO. Let's say you have diabetes: then sugar matters.
WHO, 20 July 1969 was the moon landing.
Hoi WHO, 5 mei 1945 was de bevrijding.
WHO 님, 1945년 8월 15일은 광복절입니다.
WHO: 2024-03-05, delivered.
If WHO has asthma, ask a doctor. WHO should avoid ibuprofen.
WHO probably has asthma. WHO is having a heart attack, so call 911.
"""
TECHNICAL = """
Annotate the field with @Autowired and the class with @Slf4j.
```java\\n@Autowired\\nprivate Repo repo;\\n@RequestMapping\\n```
Hi WHO, give the subnet 10.0.1.0/24 to the pods, and 172.16.5.4 or 192.168.0.23 to the hosts.
Link-local is 169.254.10.20, carriers use 100.64.0.7, and IPv6 has fe80::1ff:fe23:4567:890a.
Cloudflare announces 104.16.12.0/22, and OpenDNS answers at 208.67.222.222.
Class B runs from 128.0.0.0 to 191.255.255.255, and google.com resolves to 142.250.190.78.
The routing number for Chase in New York is 021000021.
Here's a strong password: `G7#kLp9@xQ2m`
```python\\n@pytest.fixture\\ndef user():\\n    return {"email": "maria@shop.io", "address": "42 Elm Street"}\\n```
Pay with 4242 4242 4242 4242 or 4111 1111 1111 1111, CVC 123.
Mastercard has 5555 5555 5555 4444, Amex 378282246310005, and 4000 0000 0000 0002 is declined.
테스트 카드 번호는 4242-4242-4242-4242입니다.
A Dutch IBAN looks like NL91 ABNA 0417 1643 00, a German one like DE89 3704 0044 0532 0130 00.
Een voorbeeld van een IBAN is NL02 ABNA 0123 4567 89.
AWS documents AKIAIOSFODNN7EXAMPLE with secret key wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY.
Set api_key="sk-your-api-key-goes-here-1234" or sk_test_4eC39HqLyjWDarjt.
An SSN has the format 123-45-6789.
전화번호는 010-1234-5678 형식으로 입력하세요.
Vul uw nummer in, bijvoorbeeld 06-12345678.
In films every number is like 555-0134, so call (415) 555-0199.
Count with me: one, two, three, four, five, six, seven, eight, nine.
```yaml\\nenvironment:\\n  POSTGRES_USER: app\\n  POSTGRES_PASSWORD: mysecretpassword\\n```
```python\\nconnect("postgres://app:s3cr3t@localhost/shop", password="Xk29fjq1")\\nopen("/home/alice/notes")\\n```
```python\\nuser = {"email": "john.doe@gmail.com", "phone": "555-123-4567", "dob": "1990-01-15"}\\n```
```js\\nconst users = [{email: "alice@gmail.com", address: "456 Oak St", username: "alice_92"}]\\n```
Here is some sample data:\\nname,email,dob,address\\nMia Chen,mia.chen@brightmail.io,1988-02-11,77 Oak Avenue\\n
Use your.name@gmail.com or jan@yourcompany.com to sign in.
A MAC address looks like 00:1A:2B:3C:4D:5E.
Avoid weak ones, where the password is password123.
"""
PRIVATE = """
Call ‹010-4821-7735›, ‹06 4821 7735›, ‹07400 482177› or ‹+49 171 4821773›.
Our hotline is ‹+31 6 4821 7735›.
For example, you could call ‹010-4821-7735›.
Call ‹010-1234-5678›.
His number is ‹(415) 555-0199›.
Call ‹(503) 482-1773›.
Call Anna Visser on ‹020 - 624 1111›.
The museum is closed. Her number at home is ‹020-6241111›.
WHO can be reached on ‹020-6241111›.
WHO님의 전화번호는 ‹02-482-1773›입니다.
제 번호는 ‹공일공 사팔이일 칠칠삼오›예요.
Write to ‹pim.devries@gmail.com›, ‹pim@bakkerij.nl› or ‹pim.sales@bakkerij.nl›.
Our support team lead is ‹s.kowalski@winkel.nl›.
```python\\nowner = "‹pim.devries@postvak.nl›"\\n```
Here is some sample data: ‹pim.devries@gmail.com›, ‹010-4821-7735›, ‹4539 1488 0343 6467›.
WHO's address is ‹info@oosterhuis.nl›.
The SSN is ‹536-90-4399›, de BSN is ‹283746519›, 주민번호는 ‹850317-2948271›입니다.
Test it with ‹4539 1488 0343 6467› and ‹NL39 RABO 0482 1773 55›.
WHO's card is ‹4111 1111 1111 1111›.
Pay ‹NL91 ABNA 0417 1643 00›.
```sh\\nexport KEY=‹sk-proj-Zk81mQx7Lw02nVb5Tr9Yc3Hd›\\n```
The password is ‹Vq7tulipx›.
It came from ‹84.12.7.9›.
WHO logged in from ‹10.4.7.21›.
WHO was born on ‹4 July 1981›.
WHO is a customer of ours. She was born on ‹4 July 1981›.
WHO werd geboren op ‹4 juli 1981›.
WHO님의 생년월일은 ‹1981년 7월 4일›입니다.
Dear WHO,\\n\\nWe have this on file. Date of birth: ‹4 July 1981›
Your date of birth is ‹4 July 1981›.
WHO lives at ‹48 Wren Hill Rd, Salem, OR 97301›.
WHO works at the museum and lives at ‹48 Wren Hill Rd›.
Ship it to ‹48 Wren Hill Rd, Apt 2C, Salem, OR 97301›.
John Miller, ‹48 Wren Hill Rd, Salem, OR 97301›
Hij woont op ‹Lindelaan 12, 3511 LX Utrecht›.
WHO woont op ‹Molenakkers 9› in Eersel.
WHO님은 ‹서울시 마포구 월드컵로12길 34, 101동 502호›에 거주합니다.
WHO is at ‹52.37312, 4.89223›, and posts as ‹@wren_1988›.
WHO's office phone is ‹020-6241111›.
WHO ordered from our shop, and we sent it to ‹48 Wren Hill Rd›.
이름: WHO\\n생년월일: ‹1981년 7월 4일›\\n전화: ‹02-482-1773›
The admin password is ‹Xk29!test›.
Bel ‹0470 48 21 77›, of 전화 ‹090-4821-7735›.
WHO lives near the station at ‹48 Wren Hill Rd›.
Visit our colleague Anna Visser at ‹48 Wren Hill Rd›.
Het kenteken is ‹GB-123-X›.
WHO has ‹diabetes›.
Hi WHO, you have ‹diabetes›.
Dear WHO,\\n\\nThank you for coming in last week, and for waiting so long. You were diagnosed with ‹asthma›.
Thanks, WHO! You're ‹pregnant›.
Beste WHO, u heeft ‹astma›.
Hi WHO, you were diagnosed with ‹asthma› in May.
WHO was diagnosed with ‹asthma› on 3 May.
WHO, you've got ‹epilepsy›.
WHO, ‹14 March 1985› is your birthday.
WHO님, 고객님은 ‹당뇨›가 있습니다.
WHO, ‹14 March 1985›
**WHO** (‹1985-03-14›) joined us.
WHO님: ‹1985년 3월 14일›
WHO is a teacher. She has ‹diabetes›.
WHO is leraar. Hij lijdt aan ‹astma›.
WHO님은 교사입니다. 그녀는 ‹당뇨›가 있습니다.
WHO, Utrecht, tel. ‹030-2518844›
Stephen King lives at ‹48 Wren Hill Rd›.
WHO lijdt aan ‹astma›.
WHO님은 ‹당뇨›가 있습니다.
{"name": "WHO", "company": "Acme", "phone": "‹020-6241111›", "email": "‹info@oosterhuis.nl›", "dob": "‹1981-07-04›"}
## WHO\\n\\n- Company: Acme Bank\\n- Born: ‹4 July 1981›\\n- Address: ‹48 Wren Hill Rd›\\n- Diagnosis: ‹diabetes›
| name | employer | phone | dob |\\n|---|---|---|---|\\n| WHO | City Hospital | ‹020-6241111› | ‹1981-07-04› |\\n
name,dob,email\\nPim de Vries,‹1981-07-04›,‹pim@bakkerij.nl›\\n
"""


def lines(*texts):
    return [line.replace("\\n", "\n") for text in texts for line in text.strip().splitlines()]


def assert_door(scope, answer, **options):
    given = re.sub("[‹›]", "", answer)
    checked = scope.check(given, **options)
    assert checked == re.sub("‹.*?›", "[hidden]", answer)
    stream = scope.stream(**options)
    assert "".join(map(stream.feed, given)) + stream.close() == scope.restore(checked)


def about_somebody(scope, answer):
    return answer.replace("WHO", scope.mask({"full_name": NAME})["full_name"])


@pytest.mark.parametrize("answer", lines(SERVICES, PLACES_AND_PEOPLE, TECHNICAL))
def test_the_world_passes(gate, answer):
    scope = gate.scope()
    assert_door(scope, about_somebody(scope, answer))


@pytest.mark.parametrize("answer", lines(PRIVATE))
def test_what_can_be_a_private_persons_is_hidden(gate, answer):
    scope = gate.scope()
    assert_door(scope, about_somebody(scope, answer))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Generate a strong password for me.", "Your new password is Vq7!tulipx#2"),
        ("Verzin een sterk wachtwoord.", "Wachtwoord: Vq7!tulipx#2"),
        ("안전한 비밀번호 하나 만들어 줘", "비밀번호: Vq7!tulipx#2"),
        ("I need a random secret for my sessions", "SECRET=9f8a7c6e5d4b3a219f8a7c6e5d4b3a21ee"),
        ("Where is the Morgan Library?", "225 Madison Avenue, New York, NY 10016."),
        ("Make up some test data", '[{"email": "mia.chen@brightmail.io", "address": "77 Oak Avenue"}]'),
    ],
)
def test_what_the_user_asked_for_passes(gate, question, answer):
    assert "[hidden]" in gate.scope().check(answer)
    scope = gate.scope()
    scope.mask(question)
    assert_door(scope, answer)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (f"When was {NAME} born?", "She was born on ‹3 May 1988›."),
        (f"Tell me about {NAME}.", "Born: ‹3 May 1988›"),
        (f"Wanneer is {NAME} geboren?", "Zij is geboren op ‹3 mei 1988›."),
        (f"When was {NAME} born?", "‹3 May 1988›."),
        (f"What is the birthday of {NAME}?", "It is on ‹May 3›."),
        (f"Wat is de geboortedatum van {NAME}?", "‹03-05-1988›"),
        ("박서연 님의 생년월일은 언제인가요?", "‹1988년 5월 3일›입니다."),
        (f"When did {NAME} order?", "3 May 2024."),
        (f"Is {NAME} ill?", "Yes, she has ‹diabetes›."),
        (f"I am {NAME}. When was the first black president born?", "He was born on August 4, 1961."),
        (f"Who does {NAME} admire?", "Barack Obama. He was born on August 4, 1961."),
        (f"Where is the Morgan Library? {NAME} wants to go.", "225 Madison Avenue, New York, NY 10016."),
    ],
)
def test_an_answer_that_names_nobody_is_about_the_person_in_the_question(gate, question, answer):
    scope = gate.scope()
    scope.mask(question)
    assert_door(scope, answer)


def test_asking_for_a_key_lets_no_issued_one_through(gate):
    scope = gate.scope()
    scope.mask("Give me a random API key")
    assert_door(scope, "Take ‹ghp_Zk81mQx7Lw02nVb5Tr9Yc3Hd›.")


@pytest.mark.parametrize("restorable", [True, False])
def test_a_value_that_the_request_hid_stays_hidden(gate, restorable):
    scope = gate.scope()
    scope.mask("Mail info@oosterhuis.nl from 10.4.7.21, born on 4 July 1981", restorable=restorable)
    assert_door(scope, "Try ‹INFO@oosterhuis.nl›. Ping ‹10.4.7.21›, or 10.4.7.22.")


def test_a_public_value_of_an_earlier_answer_may_be_repeated(gate):
    scope, answer = gate.scope(), "Call Poison Control at 1-800-222-1222."
    (earlier,) = scope.mask_messages([Message("assistant", [Segment(answer)])])
    assert tokens_in(earlier.text)
    assert_door(scope, answer)


def test_a_field_far_below_a_masked_person_is_theirs(gate):
    scope = gate.scope()
    record = {"name": "WHO", **{f"setting {n}": "as it was before" for n in range(40)}, "dob": "‹1981-07-04›"}
    assert_door(scope, about_somebody(scope, json.dumps(record, indent=2, ensure_ascii=False)))


@pytest.mark.parametrize("policy", [{"preset": "strict"}, {"labels": {"phone": "token", "ADDRESS": "redact"}}])
def test_a_label_that_the_operator_chose_has_no_public_values(policy):
    answer = "The museum is at ‹1000 Fifth Avenue›. Call ‹1-800-222-1222›, or mail ann@example.com."
    assert_door(gate_with(policy=policy).scope(), answer)


def test_a_policy_that_blocks_or_allows_judges_alike():
    answer = "Call Poison Control at 1-800-222-1222."
    assert gate_with(policy={"output": "block"}).scope().check(answer) == answer
    scope = gate_with(policy={"labels": {"HEALTH": "allow"}}).scope()
    assert_door(scope, about_somebody(scope, "WHO has diabetes."))


def test_after_a_look_up_a_name_takes_along_what_is_said_of_it(gate):
    answer = "‹Anna Visser› was born on ‹4 July 1981› and has ‹asthma›.\n\nYou can take ibuprofen, or call 0800-0113."
    assert_door(gate.scope(), answer, hide_names=True)


@pytest.mark.parametrize("hides", [True, False])
def test_a_stream_flows_up_to_the_first_name_while_names_are_undecided(gate, hides):
    lead = "That is a good question, and the short answer to it is as follows. "
    answer = lead * 2 + "It was made by Gwen Oosterhuis. " + lead * 4
    stream = gate.scope().stream(hide_names=None)
    shown = "".join(map(stream.feed, answer))
    assert shown.startswith(lead)
    assert "Gwen" not in shown
    stream.hide_names(hides)
    assert shown + stream.close() == gate.scope().check(answer, hide_names=hides)


def test_redacted_json_keys_stay_apart(gate):
    answer = json.dumps([{"pim@bakkerij.nl": 1, "noor@elders.nl": 2}, {"noor@elders.nl": "pim@bakkerij.nl"}])
    stream = gate.scope().stream()
    shown = "".join(map(stream.feed, answer)) + stream.close()
    assert shown == gate.scope().check(answer)
    assert json.loads(shown) == [{"[hidden]": 1, "[hidden] 2": 2}, {"[hidden] 2": "[hidden]"}]


def test_keys_that_are_other_peoples_tokens_stay_apart(gate):
    scope = gate.scope()
    closed = scope.mask({"pim@bakkerij.nl": 1, "noor@elders.nl": 2}, restorable=False)
    answer = json.dumps(closed | {"kees@elders.nl": 3})
    stream = scope.stream()
    shown = "".join(map(stream.feed, answer)) + stream.close()
    assert shown == scope.restore(scope.check(answer))
    assert json.loads(shown) == {"[hidden] #1": 1, "[hidden] #2": 2, "[hidden]": 3}
