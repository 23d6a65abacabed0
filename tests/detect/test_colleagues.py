"""People in a team's notes and chat. All are invented."""

import pytest

from coatcheck.detect import Finding, read
from coatcheck.detect.names.colleagues import colleagues_in
from coatcheck.detect.ordinary.guesses import without_ordinary_words
from tests.support.helpers import hidden
from tests.support.marked import lines, marked_values, unmarked

TEXTS = """
Ticket `OPS-4`: ‹Mercer› cannot open the dashboard.
`ci` is green; ‹Kiran› merged it and ‹Oksana› replied.
‹Kaniko›, our intern, broke `main`.
‹Gemini› from sales has no `crm` seat.
Check with ‹Jackson› before you touch `pom.xml`.
[‹Priya›](https://example.com/p) maintains the `cli` package.
‹Hunter› wrote the `parser`, reviewed by ‹Max›.
Is the ‹Okafor› file closed, and the ‹Sanne Kowalski› case?
* Add `--quiet` (‹Dmitri›)⏎* Add `--fast` (Linux)
Action items:⏎- ‹Mark› to update the mock-ups⏎- ‹April› to book the room⏎- Remember to call⏎- Link to share
Actie: ‹Bas› belt de leverancier
1:1 w/ ‹Sunny› - wants a promotion
See CV ‹SanneKowalski›.pdf, ‹Priya_Raghunathan›_2026.docx, AnnualReport.pdf and DmitriSlides.pptx
Sync with ‹Giulia› on the `api`.
‹도윤› 브랜치와 작업 브랜치를 합쳐요
Open the Docker file, and the Excel file.
`배포`는 ‹지원›이가 맡았어요
Kafka cannot reach the broker, and Jenkins deployed nothing.
Google said that the API is stable.
Amazon Kendra cannot read the bucket.
Payment approved by the bank. Just asked to be sure.
Check with Stripe before you refund. Thanks to Docker, it runs anywhere.
Revenue from sales rose.
Why The Mercer Reviewed List Matters
고양이가 밥을 먹고 어린이가 놀아요.
"""


@pytest.mark.parametrize("marked", lines(TEXTS))
def test_what_is_said_of_a_word_makes_it_a_name(marked):
    text = unmarked(marked)
    assert [text[each.start : each.end] for each in colleagues_in(read(text), [])] == marked_values(marked)


def test_the_gate_hides_them(gate):
    assert "Jackson" not in gate.scope().mask("Check with Jackson before you touch `pom.xml`.")


@pytest.mark.parametrize("marked", ["‹서준 커밋›이 `main`에 들어갔어요", "`PR` 리뷰어는 ‹민수›입니다"])
def test_a_korean_given_name_beside_code_stays_a_name(marked):
    start = marked.index("‹")
    guess = Finding(start, marked.index("›") - 1, "PERSON", 0.8, "the tagger")
    (kept,) = without_ordinary_words([guess], read(unmarked(marked)))
    assert (kept.start, kept.end) == (guess.start, guess.end)


@pytest.mark.parametrize(
    "marked",
    [
        "Standup: ‹Arjun› - API tests; ‹Lotte› - on leave; ‹Femi› - blocked on design",
        "Pickup: ‹Zuri› at 3, ‹Mateo› at 4:15, Gym at 6",
        "dis à ‹maëlle› que je serai en retard",
        "dis à ton frère que je serai en retard",
        "oye dile a ‹nacho› que llego tarde",
        "dile a tu madre que llego tarde",
        "hello its ‹zihan he› i lost my card",
        "Pourquoi ‹Fatoumata› ne me répond plus ?",
    ],
)
def test_a_name_in_a_short_note_is_hidden(gate, marked):
    assert hidden(gate, unmarked(marked)) == marked_values(marked)
