"""A first topic, priority and language from keywords, before or without a model."""

import re
from typing import NamedTuple

from coatcheck.settings import DeskSettings, Priority

OTHER = "other"
_DUE_HOURS: dict[Priority, float] = {"urgent": 1, "high": 4, "normal": 24, "low": 72}
_KEYWORDS = {
    "billing": (
        "invoice|charged|payment|billing|receipt|factuur|betaling|afgeschreven|incasso"
        "|결제|청구|요금|계산서|영수증"
    ),
    "delivery": (
        "deliver|parcel|package|shipp|tracking|courier|pakket|bezorg|levering"
        "|배송|택배|도착"
    ),
    "returns": (
        r"\breturn|refund|exchange|damaged|retour|terugbetal|ruilen|beschadigd"
        "|환불|반품|교환|파손"
    ),
    "account": (
        "password|log ?in|sign ?in|account|wachtwoord|inlog|로그인|비밀번호|계정|탈퇴"
    ),
    "technical": (
        r"error|crash|\bbug|not working|timeout|\bapi\b|storing|foutmelding|werkt niet"
        "|오류|에러|장애|안 ?돼"
    ),
}
_PRESSING = re.compile(
    r"urgent|asap|outage|fraud|hacked|dringend|spoed|gehackt|긴급|급합|급해|해킹|도용"
)
_DUTCH = re.compile(
    r"\b(?:de|het|een|ik|mijn|niet|van|voor|graag|met|wij|jullie|groet)\b"
)
_ENGLISH = re.compile(r"\b(?:the|a|i|my|not|for|please|with|to|you|and|regards)\b")


class Triage(NamedTuple):
    topic: str
    priority: Priority
    language: str


def by_keywords(text: str, settings: DeskSettings) -> Triage:
    text = text[:4000].lower()
    return Triage(_topic(text, settings.topics), _priority(text), _language(text))


def _topic(text: str, topics: list[str]) -> str:
    """The topic with the most keywords. A topic of the user's own has only its name."""
    hits = {}
    for topic in topics:
        keywords = _KEYWORDS.get(topic, re.escape(topic.lower()))
        hits[topic] = len(re.findall(keywords, text))
    if not any(hits.values()):
        return OTHER
    return max(hits, key=hits.__getitem__)


def _priority(text: str) -> Priority:
    if _PRESSING.search(text):
        return "high"
    return "normal"


def _language(text: str) -> str:
    korean_syllables = len(re.findall("[가-힣]", text))
    if 10 * korean_syllables > len(text):
        return "ko"
    if len(_DUTCH.findall(text)) > len(_ENGLISH.findall(text)):
        return "nl"
    return "en"


def allowed_seconds(priority: Priority, settings: DeskSettings) -> float:
    """The time in which a case of this priority should be answered."""
    return (_DUE_HOURS | settings.due_hours)[priority] * 3600
