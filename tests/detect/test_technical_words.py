"""Terms in technical text, and people who are called the same. All are invented.

Each marked word is put forward as a guess, so that no test depends on the tagger.
"""

import pytest

from coatcheck.detect import Finding, read
from coatcheck.detect.ordinary.guesses import without_ordinary_words

MANUAL = (
    """# Setup

Run `pip install quorvex`, then add the Jackson plugin and the Jenkins plugin. Install Hugo 0.9.1.
Zarvel is a small library for queues. Set `min` and `max`, a hook, a peer and a porter.
Bring your own vault (BYOV) is optional. The Data Loader batches reads. `load`로 구현합니다.

"""
    + "The settings are read once, when the process starts.\n\n" * 8
)

TERMS = [
    "‹Docutils› has moved.",
    "It is split into sign and ‹Mantissa›.",
    '{"eventName": "‹RotateKey›"}',
    '{"stageName": "‹Beta›"}',
    '{"name": "‹Foo›", "price": 3}',
    "docker run --name ‹mybucket› app",
    "Below that, ‹ReLU› is off.",
    "‹Quorvex› also supports queues.",
    "‹Zarvel› keeps the order.",
    "‹BYOV› is not available.",
    "Serialization with ‹Jackson› is slower.",
    "It ignores filters such as ‹Min›/Max.",
    "| ID | ‹PEER ADDRS› |",
    "‹AWS SAM› is an extension.",
    "‹Licensors› should read this.",
    "Compare it with ‹Daphne›, Gunicorn and Traefik.",
    "이 ‹Hook›은 상태를 돌려줍니다.",
    "‹원하›던 그대로입니다.",
    "직접 ‹구현한› 객체를 넘깁니다.",
    "같은 색 ‹구성표›를 따릅니다.",
    "‹데이타 로더›는 요청을 모읍니다.",
]
PEOPLE = [
    "‹Jackson› reviewed the `ObjectMapper` change.",
    "`deploy` is blocked on ‹Jackson›.",
    "Check with ‹Jackson› before changing `pom.xml`.",
    "| Mon | Tue |\n|---|---|\n| ‹Jackson› | open |",
    "‹Jenkins› has the `prod` password.",
    "Good point, ‹Hugo›. Will fix `x`.",
    "- Fix `retry` (‹Hugo›)",
    "Reviewers: ‹Min›/Max, see `limits.py`",
    "‹Min›/Max are on `auth`.",
    "- ‹Hook› to update `README`",
    "`npm test` passes for ‹Porter› only.",
    "Paged ‹PEER› at 03:00 for `db-1`",
    "| ‹MARK STONE› | 4 |",
    '{"name": "‹Foo›", "age": 41}',
    "Mr ‹Foo› cannot log in, see `auth.log`.",
    "‹Zorvath› opened a PR from `zorvath/fix-cache`.",
    "`quorvex` is ‹Quorvex›'s side project.",
    "‹Tamsin› is a tool maker and our first `beta` user.",
    "‹Mantine› is the new hire; add `ssh` access.",
    "Staff include ‹Daphne›, Kubernetes, Terraform",
    "‹DeShawn› and others own `search`.",
    "`회의`: ‹서버 케빈›",
    "`계정` 소유자 ‹고대비›, 내선 12",
    "리뷰는 ‹구현한› 님이 합니다.",
    "‹Jackson›한테 `@JsonProperty` 물어봐요",
]


def is_kept(marked, score):
    word = marked[marked.index("‹") + 1 : marked.index("›")]
    reading = read(marked.replace("‹", "").replace("›", ""))
    start = reading.text.rindex(word)
    return bool(without_ordinary_words([Finding(start, start + len(word), "PERSON", score, "the tagger")], reading))


@pytest.mark.parametrize("text", TERMS)
def test_a_term_in_a_manual_is_no_person(text):
    assert not is_kept(MANUAL + text, 0.5)


@pytest.mark.parametrize("text", PEOPLE)
def test_a_person_stays_hidden_beside_a_thing_of_that_name(text):
    assert is_kept(text, 0.5)
    assert is_kept(MANUAL + text, 0.5)


def test_a_word_that_is_a_person_anywhere_in_a_manual_is_no_program():
    assert is_kept(MANUAL + "Ask Quorvex.\n\n‹Quorvex› also supports queues.", 0.5)


def test_planets_need_each_other():
    assert not is_kept("Mercury, then ‹Venus›, then Earth", 0.9)
    assert is_kept("‹Venus› and Mars are my two kids", 0.9)
