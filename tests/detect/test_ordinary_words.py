"""What the tagger takes for a name, and is none. Every person here is invented."""

import json

import pytest

from coatcheck import Gate
from coatcheck.cli.scan import scan_text
from coatcheck.detect import Finding, KnownValues, read
from coatcheck.detect.findings import IN_DOUBT
from tests.support.helpers import hidden

ORDINARY = [
    "Run `npm completion >> ~/.bashrc` once.",
    'Set `{"name": "SourceOutput"}` in the manifest.',
    "What is the Michaelis-Menten constant?",
    "Where is the Kuiper belt?",
    "cat <<EOF > a.txt\nhello\nEOF\nls",
    "Translate this word to French:\nautumn",
    "Suggest a wine for the following dish.\nBibimbap",
    "What is the population of the given city?\nFlorence",
    'password = f"{login}"',
    'password = f"{pin:04d}"',
    'password = "{pin:04d}".format(pin=pin)',
    'email = f"{user}@{domain}"',
    'email: "${first}.${last}@example.com"',
    'address = f"{host}:{port}"',
    'full_name = f"{user.first_name} {user.last_name}"',
    'username = f"user_{number}"',
    "what was the monroe doctrine",
    "`eval`은 표현식의 값을 돌려줍니다. 마지막 슬래쉬가 없어도 됩니다.",
    "The DAX client sends each read to the EFA device.",
    "VPC will tell you.",
    "Amazon Kendra returns a list.",
    "Run it with `pip`, and start Uvicorn.",
    "Store it in a Cassandra cluster.",
    "Explain Parkinson's law and Dijkstra's algorithm.",
    "Gibbs sampling converges slowly.",
    "Wat is de wet van Ohm?",
    "Hoe laat sluit de Albert Heijn?",
    "Should I open a Roth IRA?",
    '{"AttributeName": "SongTitle"}',
    "level=INFO thread=MainThread worker=Gunicorn",
    "Use `x` instead.\n\n#### Deprecations\n- `y`",
    "Annuleer mijn afspraak van morgen",
    "Toon mijn herinneringen",
    "Het Marit Oosterhuis Centrum is dicht.",
    "보일러 껐니",
    "거실 불 다 꺼줘",
    "짝녀한테 연락해도 될까",
    "월요일 아홉시에 깨워줘",
    "`useState`는 이 컴포넌트의 스코프에 있습니다.",
    "미주입니다.",
    "`run`은 오케스트레이터를 거쳐 디스패처로 갑니다.",
    "Wie wird das Wetter morgen? Brauche ich einen Regenschirm?",
]
PEOPLE = [
    ("Taylor will test it.", "Taylor"),
    ("We went round Robin's house.", "Robin"),
    ("Ask that lazy Susan to call me back.", "lazy Susan"),
    ("Mijn naam is Albert Heijn", "Albert Heijn"),
    ("I want my money back for this dish.\nFlorence", "Florence"),
    ("Play this song for:\nMarit", "Marit"),
    ('password = f"Tr0ub{n}x"', "Tr0ub{n}x"),
    ('email = "marit.oosterhuis@{domain}"', "marit.oosterhuis@{domain}"),
    ("Charles sent code for the door.", "Charles"),
    ("Is Monroe on the cheaper plan?", "Monroe"),
    ("Verteidigungsminister Rühe forderte, die Truppe zu verkleinern.", "Rühe"),
    ("Das betonte Gesamtbetriebsratschefin Silke Oosterhuis.", "Silke Oosterhuis"),
    ("Please send the contract to Yuxuan He before Friday.", "Yuxuan He"),
    ("my wife is wei tan", "wei tan"),
    ("pls add kim so ra to the booking", "kim so ra"),
    ("tell xiao ming he is late", "xiao ming"),
    ("Cassandra called about her order.", "Cassandra"),
    ("Dear Mr Jenkins, the build failed.", "Jenkins"),
    ("Charles Murphy's test came back.", "Charles Murphy"),
    ("What is Morgan's number?", "Morgan"),
    ("Toon belde gisteren.", "Toon"),
    ("Bel Lotte morgen", "Lotte"),
    ("Vergeet niet Femke op te halen", "Femke"),
    ("Hallo, ich bin Jürgen Hoffmann.", "Jürgen Hoffmann"),
    ("Thanks,\nRJ", "RJ"),
    ("Please call OYELARAN today", "OYELARAN"),
    ("Please call OKORO today", "OKORO"),
    ("Run `make`, then ask Oyelaran.", "Oyelaran"),
    ("은혜입니다.", "은혜"),
    ("유나 어디야", "유나"),
    ("`배포`는 하늘 씨가 했어요", "하늘"),
    ("`run` 오류는 어제 스테파니가 고쳤다고 합니다", "스테파니"),
    ("전남친 김도윤한테 연락 왔어", "김도윤"),
]
OTHER_SCRIPTS = [
    "Где находится ближайшая станция метро?",
    "ما هي عاصمة فرنسا؟ أريد أن أعرف",
    "Ποια είναι η ώρα; Θέλω να μάθω.",
    "भारत की राजधानी क्या है?",
    "สวัสดีครับ วันนี้อากาศดี",
    "מה השעה עכשיו ומתי נפתחת החנות",
    "What does спасибо mean?",
]


@pytest.mark.parametrize("text", ORDINARY + OTHER_SCRIPTS)
def test_ordinary_words_are_left_alone(gate, text):
    assert hidden(gate, text) == []


@pytest.mark.parametrize(("text", "name"), PEOPLE)
def test_a_person_with_such_a_name_is_hidden(gate, text, name):
    assert hidden(gate, text) == [name]


def test_a_doubtful_guess_spreads_only_once_it_is_confirmed():
    known = KnownValues()
    reading = read("Zorvath is down.")
    known.add_found([Finding(0, 7, "PERSON", 0.4, IN_DOUBT)], "Zorvath")
    before = known.version
    assert known.recurrences(reading) == []
    assert known.recurrences(reading, restored=True) == [(0, 7, "PERSON", True)]
    known.add_found([Finding(0, 7, "PERSON", 0.99, "the tagger")], "Zorvath")
    assert known.recurrences(reading) == [(0, 7, "PERSON", False)]
    assert known.added_since(before)


def test_an_acronym_does_not_spread_through_a_document(gate):
    text = "Contact:\n\nThanks,\nFAA\n\n" + "The FAA issued this rule. " * 20
    assert hidden(gate, text) == ["FAA"]
    assert gate.scope().mask(text).count("FAA") == 20


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Здравствуйте, меня зовут Иван Петров. Помогите мне.", "Иван Петров"),
        ("My name is محمد علي and I need help", "محمد علي"),
        ('{"full_name": "สมชาย ใจดี"}', "สมชาย ใจดี"),
    ],
)
def test_a_name_in_another_script_is_hidden_by_its_form_or_place(gate, text, name):
    assert hidden(gate, text) == [name]


def test_text_in_another_script_is_counted(gate):
    assert gate.unread("Привет, мир") == gate.unread(json.dumps(["Привет, мир"])) == 9
    assert gate.unread("café π 안녕 山田 です") == 0
    events = []
    Gate().scope(on_event=events.append).mask("Привет, мир")
    assert events[0].rows() == [{"door": "input", "label": "CHARACTERS", "action": "unread", "count": 9}]


def test_scan_reports_what_the_tagger_cannot_read(tmp_path, capsys):
    path = tmp_path / "note.txt"
    path.write_text("Привет, мир", "utf-8")
    scan_text(path, None, None, show=False)
    assert capsys.readouterr().err.startswith("9 characters are in a script that the tagger cannot read.")
