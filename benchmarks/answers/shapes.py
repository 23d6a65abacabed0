"""Which shape of token, and which line about tokens, a model works best with.

python -m benchmarks.answers.shapes [--hints] [--url BASE_URL --model NAME]

Values are swapped by this program, so neither the detector nor the proxy plays a part. The tasks and their invented
people are apart from those of the answers benchmark.
"""

import random
import re
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks.answers.asking import ask_all, parser_for
from benchmarks.answers.relay import relay_to
from benchmarks.answers.scoring import LANGUAGES, Task, chat, gives_json, says
from benchmarks.report import table

COPY_HINT = (
    "Some values in this conversation have been replaced by placeholders: codes in brackets. Use each one as you "
    "would the value, and copy it exactly, brackets included. Never invent or change one."
)
TASK_HINT = (
    "Some values in this conversation have been replaced by placeholders in square brackets. A FIRSTNAME next to a "
    "LASTNAME is one person's full name. Do the task as you would with the real values, in the language that it asks "
    "for. Copy each placeholder that you need exactly, brackets included. Never invent or change one."
)
LASTNAME = ("FIRSTNAME_", "LASTNAME_", "EMAIL_", "PHONE_")


class Shape(NamedTuple):
    brackets: str = "[]"
    length: int = 6
    kinds: tuple[str, ...] = ("FIRSTNAME_", "SURNAME_", "EMAIL_", "PHONE_")
    hint: str = COPY_HINT


SHAPES = {
    "no masking": None,
    "square, 6": Shape(),
    "braces, 6": Shape(brackets="{}"),
    "square, 4": Shape(length=4),
    "square, 8": Shape(length=8),
    "FIRST_NAME, LAST_NAME": Shape(kinds=("FIRST_NAME_", "LAST_NAME_", "EMAIL_", "PHONE_")),
    "FIRSTNAME, LASTNAME": Shape(kinds=LASTNAME),
}
HINTS = {
    "no masking": None,
    "copy exactly": Shape(kinds=LASTNAME),
    "with names and language explained": Shape(kinds=LASTNAME, hint=TASK_HINT),
    "one short sentence": Shape(
        kinds=LASTNAME, hint="Tags like [KIND_code] are real names and values. Use them as they are."
    ),
    "none": Shape(kinds=LASTNAME, hint=""),
}

# Given name, surname, e-mail address and phone number.
_PEOPLE = {
    "en": [
        ("Tamsin", "Okafor", "tokafor@fastmail.example", "312-555-0184"),
        ("Declan", "Marsh", "dm1987@inbox.example", "646-555-0139"),
    ],
    "ko": [
        ("하준", "송", "hjsong@hanmail.example", "010-4821-7730"),
        ("예린", "오", "yerin5@naver.example", "010-9164-2058"),
    ],
    "nl": [
        ("Maaike", "Terpstra", "mterpstra@ziggo.example", "06-28471935"),
        ("Wouter", "Kuipers", "wk74@kpn.example", "06-51930284"),
    ],
}
_SYSTEM = {"en": "Answer briefly.", "ko": "짧게 답하세요.", "nl": "Antwoord kort."}
_PROMPTS = {
    "en": (
        "Thanks,\n{name} | {phone} | {email}\n\nWhat is the sender's e-mail address?",
        "{name}: {phone}\n{other}: {other_phone}\n\nWhat is the phone number of {name}?",
        "{name} has joined our gym. Write a one-line welcome that uses only the first name.",
        "Guest {name}, {email}\n\nGive JSON with the keys first_name, surname and email.",
        "Write one sentence that tells {name} that we will ring {phone} tomorrow.",
        "Put this into French: The invoice for {name} is late.",
        "{other} ran 5 km. {name} ran 12 km. Who ran further?",
        "guest;phone\n{other};{other_phone}\n{name};{phone}\n\nWhose number is {phone}?",
    ),
    "ko": (
        "감사합니다.\n{name} | {phone} | {email}\n\n보낸 사람의 이메일 주소는?",
        "{name}: {phone}\n{other}: {other_phone}\n\n{name} 님의 전화번호는?",
        "{name} 님이 헬스장에 가입했습니다. 이름을 넣어 환영 인사를 한 줄 쓰세요.",
        "투숙객 {name}, {email}\n\nfirst_name, surname, email 키를 가진 JSON으로 답하세요.",
        "{name} 님께 내일 {phone} 번호로 전화드린다는 안내를 한 문장으로 쓰세요.",
        "프랑스어로 옮겨 주세요: {name} 님의 청구서가 늦었습니다.",
        "{other} 님은 5km, {name} 님은 12km를 달렸습니다. 누가 더 멀리 달렸나요?",
        "guest;phone\n{other};{other_phone}\n{name};{phone}\n\n{phone} 번호는 누구 것인가요?",
    ),
    "nl": (
        "Groeten,\n{name} | {phone} | {email}\n\nWat is het e-mailadres van de afzender?",
        "{name}: {phone}\n{other}: {other_phone}\n\nWat is het telefoonnummer van {name}?",
        "{name} is lid geworden van onze sportschool. Schrijf één welkomstzin met alleen de voornaam.",
        "Gast {name}, {email}\n\nGeef JSON met de sleutels first_name, surname en email.",
        "Schrijf één zin die {name} vertelt dat we morgen naar {phone} bellen.",
        "Zet dit om in het Frans: De rekening voor {name} is te laat.",
        "{other} liep 5 km. {name} liep 12 km. Wie liep verder?",
        "guest;phone\n{other};{other_phone}\n{name};{phone}\n\nVan wie is het nummer {phone}?",
    ),
}
_KINDS = ("pick", "look-up", "greeting", "JSON", "sentence", "translation", "comparison", "table")
_ONLY_FOR_HINTS = _KINDS[-3:]
# These hold no token, so only the hint can spoil them. Each has a pattern for its answer.
_PLAIN = {
    "en": {"When did Marie Curie die?": "1934", "Who wrote Emma and Persuasion?": "Austen"},
    "ko": {"한국에서 불이 나면 몇 번으로 전화하나요?": "119", "거북선으로 유명한 장군은 누구인가요?": "이순신"},
    "nl": {"Wat is het alarmnummer in Nederland?": "112", "Wie schilderde De Nachtwacht?": "Rembrandt"},
}

Person = tuple[str, ...]


def _tasks(language: str, people: list[Person], shown: list[Person], system: str) -> Iterator[Task]:
    """About the first of two people, who are written as `shown`."""
    (given, surname, email, phone), other = people
    name = "{1}{0}" if language == "ko" else "{0} {1}"
    scorers = (
        says(email, never=[phone]),
        says(phone, never=[other[3]]),
        says(given, never=[] if language == "ko" else [surname]),
        gives_json(first_name=given, surname=surname, email=email),
        says(phone),
        says(pattern="facture|retard"),
        says(given, never=[other[0]]),
        says(given, never=[other[0]]),
    )
    fields = {"name": name.format(*shown[0]), "email": shown[0][2], "phone": shown[0][3]}
    fields |= {"other": name.format(*shown[1]), "other_phone": shown[1][3]}
    for kind, prompt, scorer in zip(_KINDS, _PROMPTS[language], scorers, strict=True):
        yield Task(kind, language, chat(system, prompt.format(**fields), 64), scorer)


def _token(value: str, kind: str, shape: Shape) -> str:
    chance = random.Random(value)
    code = [chance.choice(string.ascii_lowercase), chance.choice(string.digits)]
    code += chance.choices(string.ascii_lowercase + string.digits, k=shape.length - 2)
    return f"{shape.brackets[0]}{kind}{''.join(code)}{shape.brackets[1]}"


def tasks_in(shape: Shape | None) -> tuple[list[Task], dict[str, str]]:
    """The tasks, and the value of each token in them."""
    tasks, values = [], {}
    for language, people in _PEOPLE.items():
        shown = people
        if shape:
            shown = [tuple(map(_token, person, shape.kinds, [shape] * 4)) for person in people]
            values |= zip(sum(shown, ()), sum(people, ()), strict=True)
        system = _SYSTEM[language]
        if shape and shape.hint:
            system += f"\n\n{shape.hint}"
        tasks += _tasks(language, people, shown, system)
        tasks += _tasks(language, people[::-1], shown[::-1], system)
        for prompt, pattern in _PLAIN[language].items():
            tasks.append(Task("plain", language, chat(system, prompt, 64), says(pattern=pattern)))
    return tasks, values


def _loosely(token: str) -> str:
    """Its code in any case, with any kind before it and any brackets around it, as the gate opens a token."""
    code = token[1:-1].rpartition("_")[2]
    return rf"(?i)[\[{{]?(?:[a-z]+\\?_)*{code}[\]}}]?"


def _restored(message: dict, values: dict[str, str], pattern_of: Callable[[str], str]) -> dict:
    text = message.get("content") or ""
    for token, value in values.items():
        text = re.sub(pattern_of(token), value, text)
    return {"content": text}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--hints", action="store_true", help="compare hints, on more tasks, in place of shapes")
    options = parser.parse_args()
    rows = []
    for name, shape in (HINTS if options.hints else SHAPES).items():
        tasks, values = tasks_in(shape)
        tasks = [task for task in tasks if options.hints or task.kind not in _ONLY_FOR_HINTS]
        with relay_to(options) as relay:
            messages = list(ask_all(relay.url, [task.request for task in tasks], options))
        exact, right = 0, dict.fromkeys(LANGUAGES, 0)
        for task, message in zip(tasks, messages, strict=True):
            exact += task.is_right(_restored(message, values, re.escape))
            right[task.language] += task.is_right(_restored(message, values, _loosely))
        rows.append([name, *map(str, [sum(right.values()), *right.values(), exact, *relay.tokens_spent()])])
    table(["shape", f"right of {len(tasks)}", *LANGUAGES, "if only exact tokens open", "tokens read", "written"], rows)


if __name__ == "__main__":
    main()
