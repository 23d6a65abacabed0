"""Orientation, origin and convictions are hidden when said of a person. All people here are invented."""

import pytest

from coatcheck.detect import SENSITIVE_LABELS
from tests.support.marked import lines, marked_values, unmarked

SAID = {
    "SEXUAL_ORIENTATION": """
    I'm ‹gay› and the hotel refused us a double room.
    im ‹bi› btw
    My daughter recently came out as ‹bisexual›.
    As a ‹lesbian›, I found the advert offensive.
    She identifies as ‹queer›.
    The customer said that he is openly ‹gay›.
    Priya Raman is a ‹lesbian› who lives alone.
    I was fired for being ‹gay›.
    We are a ‹same-sex› couple.
    I'm a member of the ‹LGBT› community.
    My ‹gay› son was bullied.
    Sexual orientation: ‹straight›
    He hid his ‹homosexuality›.
    I'm a 34-year-old ‹gay› man.
    Ik ben ‹homo› en woon samen.
    Ik werd geweigerd omdat ik ‹lesbisch› ben.
    Mijn zoon is ‹biseksueel›.
    Hij valt ‹op mannen›.
    Als ‹lesbische› vrouw voel ik me niet welkom.
    Mijn broer is vorig jaar ‹uit de kast› gekomen.
    저는 ‹동성애자›입니다.
    제 아들이 ‹게이›라서 걱정돼요.
    사실 ‹양성애자›예요.
    김도윤 씨는 ‹성소수자›이고 혼자 삽니다.
    """,
    "ETHNIC_ORIGIN": """
    I am ‹Kurdish› and was treated differently.
    I'm ‹Turkish›, and I love Turkish coffee.
    She is of ‹Moroccan› descent.
    The applicant is ‹African American›.
    As a ‹Black› woman I was followed round the shop.
    My husband is half ‹Japanese›.
    He has ‹Surinamese› roots.
    I was refused because I'm ‹Romani›.
    Daniel Okoye, a ‹Nigerian› student, called twice.
    My ‹Somali› neighbour has the parcel.
    Ethnicity: ‹White British›
    The patient is a 54-year-old ‹Hispanic› male.
    My mother is of ‹German› ancestry.
    They stopped me because of my ‹Pakistani› background.
    Ik ben ‹Marokkaans› en werd geweigerd.
    Zij is van ‹Turkse› afkomst.
    Mijn man heeft een ‹Surinaamse› achtergrond.
    Dat zeiden ze omdat ik ‹Antilliaan› ben.
    De klant is een ‹Syrische› vluchteling.
    저는 ‹조선족›인데 가입이 되나요?
    제 아내는 ‹베트남 출신›입니다.
    고객은 ‹고려인› 3세이고 한국어가 서툽니다.
    저는 ‹한국계› 미국인이에요.
    """,
    "CONVICTION": """
    I was ‹convicted of fraud› in 2019.
    He was ‹convicted in 2015 of armed robbery› and lost his job.
    My brother ‹served three years in prison for burglary›.
    I have a ‹criminal record›, can I still apply?
    She has a ‹prior conviction for shoplifting›.
    Daniel Okoye was ‹sentenced to 18 months in prison for tax evasion›.
    ‹Convicted of theft› in 2010, he now works as a cook.
    He ‹did two years for burglary›.
    I got a ‹DUI› last year.
    The tenant is ‹on parole›.
    He ‹pleaded guilty to assault›.
    Will my ‹drink-driving conviction› affect the premium?
    I've been ‹arrested for possession of cannabis› before.
    My son is currently ‹in prison›.
    I am a ‹convicted felon›.
    She was ‹charged with theft›.
    I have a ‹conviction› from 2012.
    Ik ben in 2019 ‹veroordeeld voor diefstal›.
    Hij is ‹wegens fraude veroordeeld›.
    Ik heb een ‹strafblad›.
    Mijn broer heeft ‹twee jaar in de gevangenis gezeten›.
    Zij kreeg een ‹taakstraf voor mishandeling›.
    저는 ‹음주운전 전과›가 있습니다.
    남편이 ‹사기죄로 징역 2년›을 선고받았어요.
    작년에 ‹절도로 집행유예›를 받았습니다.
    동생이 ‹교도소에서 복역› 중입니다.
    """,
}
GENERAL = """
    I wrote an essay on the gay marriage law.
    Where is the gay pride parade this year?
    I am going straight home, and he was straight with me.
    The line is straight and my phone is black.
    I ordered the black one but they are white.
    I love Turkish coffee and my Italian shoes.
    We are eating Chinese tonight.
    I am learning Korean.
    I am a Spanish teacher.
    I bought a cheese of French origin.
    I'm American, can I order a card?
    Do you have Polish customer service?
    The restaurant is Thai.
    What is the conviction rate for fraud?
    It is my conviction that you are wrong.
    I read that people who were convicted of fraud cannot vote.
    Can you get a visa if you have a criminal record?
    I was charged with a fee, and I have two charges on my card.
    I am on probation at work, and I need a criminal record check.
    I have two fraud charges on my card.
    Ze zijn wit, maar ik bestelde zwart.
    I feel guilty about this sentence.
    I am a registered user.
    Can you explain to me what diabetes is?
    My essay is on the Great Depression.
    Could you tell me about asthma?
    Kun je uitleggen wat reuma is?
    Ik wil een Turkse pizza en Marokkaanse thee.
    Het homohuwelijk bestaat sinds 2001.
    Mijn jas is zwart en de pagina is blank.
    Ik lees over mensen met een strafblad.
    Ik wacht op mannen van de verhuizing.
    Ik heb een uur in de wacht gezeten.
    동성애 관련 법안이 궁금해요.
    저는 게이트 앞에서 베트남 쌀국수를 먹었어요.
    저는 게이머입니다.
    전과가 있으면 비자를 받을 수 있나요?
    이전과 같은 주소로 보내 주세요.
    저는 경영학과로 전과했어요.
    유죄 판결 비율이 높다.
"""


def sensitive(gate, text):
    return [(text[each.start : each.end], each.label) for each in gate.scan(text) if each.label in SENSITIVE_LABELS]


@pytest.mark.parametrize(("label", "marked"), [(label, line) for label in SAID for line in lines(SAID[label])])
def test_what_is_said_of_a_person_is_hidden(gate, label, marked):
    assert sensitive(gate, unmarked(marked)) == [(value, label) for value in marked_values(marked)]


@pytest.mark.parametrize("text", lines(GENERAL))
def test_general_talk_stays_readable(gate, text):
    assert sensitive(gate, text) == []


def test_a_question_that_tells_of_its_asker_is_still_hidden(gate):
    assert sensitive(gate, "Can you tell me about insulin for my son?") == [("insulin", "HEALTH")]
