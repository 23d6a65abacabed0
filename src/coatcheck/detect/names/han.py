"""Japanese and Chinese names beside an honorific, in an introduction, a header or a
signature.

No space shows where such a name starts, so a listed surname has to.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from coatcheck.cancellation import cancellable
from coatcheck.detect.dictionary import sections_of

Span = tuple[int, int]

_LISTS = {
    heading: frozenset(words.split())
    for heading, words in sections_of(
        Path(__file__).with_name("han.txt").read_text("utf-8")
    )
}
_HAN = "[\u4e00-\u9fff々ヶ]"
_KATAKANA = "[ァ-ヺー・]"
_REACH = 12

_JAPANESE_HONORIFIC = re.compile(
    "様(?![々子式相])|さま(?!ざま)|さん|くん|ちゃん|殿|先生|氏(?!名)|君|[部課係社]長|主任"
)
_JAPANESE_INTRODUCTION = re.compile(
    "と申します|と(?:言|い)います|でございます|です(?!か)"
)
_JAPANESE_BEFORE = re.compile(
    rf"(?:{_HAN}{{1,4}} )?{_HAN}{{1,8}}(?: ?(?:{_KATAKANA}{{2,4}}|[ぁ-ん]{{2,3}}))? ?\Z"
    rf"|{_KATAKANA}{{2,12}} ?\Z"
)
_JAPANESE_NAME = re.compile(
    rf"(?:{_HAN}{{1,4}} )?{_HAN}{{1,6}}|{_KATAKANA}{{2,12}}(?: {_KATAKANA}{{2,8}})?"
)
_NAME_IS = re.compile("(?:(?:私|僕|わたし)の名前|氏名)は、? ?")
_PARTICLE = re.compile("[のはがをにへ]|から|たく|みな")
_TIME = re.compile("^(?:[本昨先今明]日|今回|前回|先週)")
_ROLE_ENDINGS = tuple("者員客師士長屋家主手人様各御生社店部課係医母父兄姉")

_CHINESE_HONORIFIC = re.compile(
    "先生|女士|小姐|太太|老[师師]|[经經]理|[医醫]生|律[师師]|教授|主任|[师師]傅|同[学學]"
    "|阿姨|敬上"
)
_CHINESE_INTRODUCTION = re.compile("我叫|(?:我的?名字|姓名)(?:是|叫|为)|我是|我姓|本人")
_ENDS_A_CHINESE_NAME = re.compile(rf"(?!{_HAN})|[我是的想在来來今住电電手请請和要有]")
_HEADER = re.compile(
    "(?:[氏姓]名|名前|差出人|宛先|送信者|担当者?|作成者|連絡先|[发發收寄]件人|收[货貨]人|抄送"
    f"|[联聯][系絡繫]人|[申负負][请請责責]人): ?(?P<value>{_HAN}{{1,4}} ?{_HAN}{{1,3}})"
    f"(?!{_HAN})"
)
_CLOSING = re.compile(
    r"(?:敬具|よろしくお願い\w{0,7}|此致|敬礼|敬禮|祝好|[谢謝]{2})[。!,]?\s{1,8}"
)
_SIGNATURE = re.compile(rf"{_HAN}{{1,4}} ?{_HAN}{{1,3}}(?= {{0,4}}\r?$)", re.MULTILINE)


def names_in(text: str) -> Iterator[Span]:
    yield from _before_japanese_honorifics(text)
    yield from _in_japanese_introductions(text)
    yield from _before_chinese_honorifics(text)
    yield from _in_chinese_introductions(text)
    yield from _in_signatures(text)
    yield from _in_headers(text)


def _surname_length(text: str, at: int, heading: str) -> int:
    """Of the longest listed surname that starts here, or 0."""
    for length in (3, 2, 1):
        surname = text[at : at + length]
        if len(surname) == length and surname in _LISTS[heading]:
            return length
    return 0


def _japanese_name_before(text: str, end: int, needs_surname: bool) -> Iterator[Span]:
    run = _JAPANESE_BEFORE.search(text, max(end - _REACH, 0), end)
    if not run:
        return
    word = run[0].rstrip()
    end = run.start() + len(word)
    for start in range(run.start(), end):
        length = _surname_length(text[start:end], 0, "japanese surnames")
        is_whole = length > 1 or (length == 1 and start == run.start())
        if is_whole and _is_a_given_name(text[start + length : end].lstrip()):
            yield start, end
            return
    last = _TIME.sub("", word.rpartition(" ")[2])
    if not needs_surname and _may_be_a_name(last):
        yield end - len(last), end


def _is_a_given_name(rest: str) -> bool:
    """Or nothing. A place or a firm may start with a surname too."""
    if len(rest) > 4 or _PARTICLE.search(rest):
        return False
    return not rest.endswith(tuple("県市区町村駅店社線産製行港城"))


def _may_be_a_name(word: str) -> bool:
    if not 1 < len(word) <= 8 or re.search("[ぁ-ん]", word):
        return False
    if word.endswith(_ROLE_ENDINGS):
        return False
    return not any(word.endswith(each) for each in _LISTS["japanese words"])


def _before_japanese_honorifics(text: str) -> Iterator[Span]:
    for honorific in cancellable(_JAPANESE_HONORIFIC.finditer(text)):
        start = honorific.start()
        if text[start - 1 : start + 1] in _LISTS["japanese words"]:  # such as 仕様
            continue
        is_telling = honorific[0] in ("様", "さま", "さん", "くん")
        yield from _japanese_name_before(text, start, needs_surname=not is_telling)


def _in_japanese_introductions(text: str) -> Iterator[Span]:
    for verb in cancellable(_JAPANESE_INTRODUCTION.finditer(text)):
        needs_surname = verb[0] != "と申します"
        for start, end in _japanese_name_before(text, verb.start(), needs_surname):
            has_long_surname = _surname_length(text, start, "japanese surnames") > 1
            if has_long_surname or not needs_surname:  # 森林です names nobody
                yield start, end
    for lead in cancellable(_NAME_IS.finditer(text)):
        name = _JAPANESE_NAME.match(text, lead.end())
        if name and _may_be_a_name(name[0]):
            yield name.span()


def _is_a_chinese_name(word: str) -> bool:
    """A surname, with up to two characters that are no part of a sentence."""
    length = _surname_length(word, 0, "chinese surnames")
    given = word[length:]
    if not length or len(given) > 2 or not re.fullmatch(f"{_HAN}*", given):
        return False
    if word[:2] in _LISTS["chinese words"] or word[-2:] in _LISTS["chinese words"]:
        return False
    return _LISTS["chinese grammar"].isdisjoint(given)


def _before_chinese_honorifics(text: str) -> Iterator[Span]:
    for honorific in cancellable(_CHINESE_HONORIFIC.finditer(text)):
        end = honorific.start() - text.endswith(" ", 0, honorific.start())
        for start in range(max(end - 4, 0), end):
            is_in_a_word = (
                text[max(start - 1, 0) : start + 1] in _LISTS["chinese words"]
            )
            if not is_in_a_word and _is_a_chinese_name(text[start:end]):
                yield start, end
                break


def _in_chinese_introductions(text: str) -> Iterator[Span]:
    for lead in cancellable(_CHINESE_INTRODUCTION.finditer(text)):
        start = lead.end()
        shortest = 1 if lead[0] == "我姓" else 2
        for end in range(start + shortest, min(start + 4, len(text)) + 1):
            if _ENDS_A_CHINESE_NAME.match(text, end):
                if _is_a_chinese_name(text[start:end]):
                    yield start, end
                break


def _in_signatures(text: str) -> Iterator[Span]:
    for closing in cancellable(_CLOSING.finditer(text)):
        line = _SIGNATURE.match(text, closing.end())
        if line:
            yield from _in_either_language(text, *line.span())


def _in_headers(text: str) -> Iterator[Span]:
    """A department in brackets or another name may follow."""
    for header in cancellable(_HEADER.finditer(text)):
        yield from _in_either_language(text, *header.span("value"))


def _in_either_language(text: str, start: int, end: int) -> Iterator[Span]:
    if _is_a_chinese_name(text[start:end]):
        yield start, end
    else:
        yield from _japanese_name_before(text, end, needs_surname=True)
