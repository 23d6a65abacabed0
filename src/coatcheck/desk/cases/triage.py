"""A first topic, priority and language from keywords, so that the desk works before or without a model."""

import re
from typing import NamedTuple

from coatcheck.settings.desk import DeskSettings, Priority

OTHER, AUTOMATIC = "other", "automatic"
_HOURS: dict[Priority, float] = {"urgent": 1, "high": 4, "normal": 24, "low": 72}
_TOPICS = {
    "billing": (
        "invoice|charged|payment|billing|receipt|factuur|betaling|afgeschreven|incasso|결제|청구|요금|계산서|영수증"
    ),
    "delivery": "deliver|parcel|package|shipp|tracking|courier|pakket|bezorg|levering|배송|택배|도착",
    "returns": r"\breturn|refund|exchange|damaged|retour|terugbetal|ruilen|beschadigd|환불|반품|교환|파손",
    "account": "password|log ?in|sign ?in|account|wachtwoord|inlog|로그인|비밀번호|계정|탈퇴",
    "technical": r"error|crash|\bbug|not working|timeout|\bapi\b|storing|foutmelding|werkt niet|오류|에러|장애|안 ?돼",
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
    hits = {
        topic: len(re.findall(_TOPICS.get(topic, re.escape(topic.lower())), text))
        for topic in settings.topics
    }
    topic = max(hits, key=hits.__getitem__) if any(hits.values()) else OTHER
    language = "nl" if len(_DUTCH.findall(text)) > len(_ENGLISH.findall(text)) else "en"
    is_korean = 10 * len(re.findall("[가-힣]", text)) > len(text)
    return Triage(
        topic,
        "high" if _PRESSING.search(text) else "normal",
        "ko" if is_korean else language,
    )


def allowed_seconds(priority: Priority, settings: DeskSettings) -> float:
    return (_HOURS | settings.due_hours)[priority] * 3600
