"""Faint signs that a word stands for a person.

Any one of them keeps a guess that a list or the document would call a term.
"""

import re

_PERSON_BEFORE = re.compile(
    r"(?:\b(?:mrs?|ms|dr|dear|hi|hey|hello|cc|ask\w{0,3}|ping\w{0,3}|tell|told|met"
    r"|e?mail|contact|name is|todo|fixme)[\W_]{0,4}"
    r"|[@~]|/(?:home|users?|u)/|(?:github|gitlab|twitter)\.com/)\Z"
)
_PERHAPS_A_PERSON_BEFORE = re.compile(r"\b(?:per|by|to|call|called|named)[\W_]{0,4}\Z")
_PERSON_NEARBY = re.compile(
    r"\b(?:s?he|hi[ms]|her|i|me|my|who|thank\w{0,2}|thx|kudos|please|pls|staff|people"
    r"|assigned|on.call|pair(?:ed|ing)|spoke|talk\w{0,3}|away|sick|leave|vacation"
    r"|today|tomorrow|[a-z]{3,6}day|user(?=\W{0,2}[:=])"
    r"|(?:colleague|intern|customer|tenant|patient|student|employee|contractor|friend"
    r"|wife|husband|kid|son|daughter|team|attendee|assignee|owner|reviewer|author|hire"
    r"|maintainer|contributor|credit|candidate|meeting|week|login"
    r"|(?:user|first|last|full|nick|sur).?name)s?)\b"
    r"|담당|작성자|참석|리뷰어|어제|오늘|내일|휴가|감사합|부탁"
)
_PERSON_AFTER = re.compile(
    r"[*_`\]]{0,2}(?:'s\b|,? et al| ?[<(]\S{0,30}@"
    r"|(?: and \w{2,20})?(?: (?:also|just|already|then|has|had|have))?"
    r" (?:[a-z]{2,12}ed|wrote|said|says|broke|found|left|made|took|sent|got|ran|built"
    r"|saw|did|gave|went|came|thought|will|would|cannot|can't|needs|wants|thinks|knows"
    r"|likes|prefers|owns|maintains|leads|agrees|approves|reviews|suggests"
    r"|is (?:out|off|on|our|[a-z]{2,12}ing))\b"
    r"|[이가은는도] [^\n.]{0,50}[했었았였렸쳤꿨냈줬봤왔갔켰겼])"
)
_KOREAN_TITLE = re.compile(
    "[*_`]{0,2} ?(?:님|씨|한테|에게|께|이?랑|책임|선임|매니저|대리|[과차부팀]장)"
)
_OPENS_A_SENTENCE = re.compile(r"(?:\A|[\n.?!:|])[ \t*_`'\"#>+\-\[]{0,24}\Z")
_OPENS = re.compile(r"(?:\A|[\n|(\[,:=]|--)[ \t*_`'\"#>+\-]{0,24}\Z")
_CLOSES = re.compile(r"[ \t*_`'\".]{0,24}(?:\Z|[\r\n|)\],:;(}]|--? )")


def may_be_a_person(before: str, after: str) -> bool:
    """`before` and `after` are the text beside the word, in lower case."""
    if _PERHAPS_A_PERSON_BEFORE.search(before[-12:]) or _PERSON_AFTER.match(after):
        return True
    return is_among_people(before, after)


def is_among_people(before: str, after: str) -> bool:
    """By the words around it alone, without the grammar that products share."""
    if _PERSON_BEFORE.search(before[-16:]) or _KOREAN_TITLE.match(after):
        return True
    paragraph_before = before.rpartition("\n\n")[2]
    paragraph_after = after.partition("\n\n")[0]
    return _PERSON_NEARBY.search(f"{paragraph_before} {paragraph_after}") is not None


def opens_a_sentence(before: str) -> bool:
    """There, any word has a capital, and a person is its likeliest subject."""
    return _OPENS_A_SENTENCE.search(before[-26:]) is not None


def stands_alone(before: str, after: str) -> bool:
    """In a cell, an item, a string or brackets, where no sentence tells what it is."""
    return bool(_CLOSES.match(after) and _OPENS.search(before[-26:]))
