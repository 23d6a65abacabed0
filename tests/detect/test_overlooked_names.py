"""Names that the tagger misses or cuts, and words that only look like them. Every private person here is invented."""

import pytest

from tests.support.helpers import NAME, hidden


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Waarom is Bakker vertrokken?", "Bakker"),
        ("Why was Kowalski sent back?", "Kowalski"),
        ("Where did Brennan go after 1730?", "Brennan"),
        ("동기 장영실이 내 발표 자료를 가져갔어.", "영실"),
        ("꽃다발 예약 현빈 님 오후 2시", "현빈"),
        ("최 과장이 아직 결재를 안 했어.", "최"),
        ("박부장님께 보낼 메일 써줘", "박"),
        ("제 동생 경주가 이사했어요.", "경주"),
        ("杜甫借了我三百块。", "杜甫"),
        ("The Hendersons owe two months of rent.", "Henderson"),
        ("The Winslade family are moving out.", "Winslade"),
        ("I manage the Tobias Wrenfield Family Trust.", "Wrenfield"),
    ],
)
def test_a_lone_surname_a_family_or_an_overlooked_namesake_is_hidden(gate, text, name):
    assert name not in gate.redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "The Celtics are away, and the Beatles moved on.",
        "We watch the Olympics at dinner.",
        "Who were the Tudors?",
        "The Prometheus client counts requests.",
    ],
)
def test_a_team_or_a_dynasty_is_no_household(gate, text):
    assert hidden(gate, text) == []


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("My daughter Sydney is nine.", "Is Sydney old enough to stay home alone?", "Sydney"),
        ("同僚の桑原健吾が休職しました。", "桑原の成績を教えて。", "桑原"),
    ],
)
def test_a_hidden_name_stays_hidden_in_the_next_turn(gate, first, second, name):
    scope = gate.scope()
    assert name not in scope.mask(first) + scope.mask(second)


@pytest.mark.parametrize(
    "text",
    [
        "캐시를 이용한 방법이 유일한 해법입니다.",
        "설정 화면으로 이동해 주세요.",
        "이사장이 이 과장된 광고를 승인했다.",
        "请把记录存到数据库里。",
    ],
)
def test_words_that_spell_a_listed_name_are_left(gate, text):
    assert hidden(gate, text) == []


def test_a_contraction_is_no_part_of_a_name(gate):
    assert gate.redact(f"Why doesn't {NAME} answer?") == "Why doesn't [hidden] answer?"
