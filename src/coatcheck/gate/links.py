"""Finds tokens, and tells which stand inside a URL, where opening one would send its value to a stranger."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

import re2

from coatcheck.gate.tokens import TOKEN
from coatcheck.text import json_leaves, trace

_FILLER = "\x01"  # stands in for a token's characters, whatever its brackets
_RUN = r"""[^\s"<>`]*+"""
_HOST = r"(?<![\w.\-\x01])(?:[\w\-\x01]++\.)++"
_HARMLESS = r"(?:mailto|tel):\x01++"  # the token alone, as the recipient
_LINK = re.compile(
    rf"""\]\(\s*+<?(?!{_HARMLESS}\)) ((?:[^()\n]++|\([^()\n]*+\)?)*+)  # a Markdown target
      | \b(?:src|srcset|href|action|poster|background)\s?=\s?["'](?!{_HARMLESS}["']) ((?<=")[^"]*+|(?<=')[^']*+)
      | ( (?<![a-z0-9+.\-])[a-z][a-z0-9+.\-]*+:(?://|\\\\){_RUN}
        | \b(?:https?|data|javascript):[^\s"<>`]{_RUN}
        | \b(?:mailto|sms):[^\s?]{{0,320}}+\?{_RUN}
        | (?<![\w:/])//[\w\x01\[]{_RUN}
        | \bwww\.{_RUN}
        | {_HOST}(?:[a-z]{{2,24}}|\d{{1,3}})(?::\d++)?[/?]{_RUN}
        | (?<!\x01)\x01++[\w\-]*+\.(?:[\w\-]++\.)++[a-z]{{2,24}}\b  # a token as a subdomain
        )""",
    re.VERBOSE | re.IGNORECASE,
)
_SIGN_OF_A_LINK = re2.compile(  # no link is without one of these, and looking for them is far quicker
    rb"""(?i)\]\(|=\s?["']|//|:\\\\|(?:https?|data|script|mailto|sms):|www\.|\.\w+(?::\d+)?[/?]|[}>][^\s.]*\.[^\s.]+\.[a-z]"""
)
_REST_OF_WORD = re.compile(r"""[^\s"<>`]{0,2048}""")
_AFTERMATH = re.compile(r"[.,;:!?)\]*_'가-힣]{0,40}$")
LONGEST_LINK = 4096


class Place(NamedTuple):
    token: str
    start: int
    end: int
    link: str | None  # the URL around it
    json_depth: int = 0
    whole_value_of: str | None = None  # the key, if the token alone is a JSON value


def may_hold_link(text: str) -> bool:
    return _SIGN_OF_A_LINK.search(text.encode("utf-8", "replace")) is not None


def blanked(text: str) -> str:
    return TOKEN.sub(lambda match: _FILLER * len(match[0]), text)


def link_spans(blank: str) -> list[tuple[int, int]]:
    return [match.span(match.lastindex or 0) for match in _LINK.finditer(blank)]


def open_link_start(text: str) -> int | None:
    """Where the link starts that the text ends in the middle of."""
    matches = list(_LINK.finditer(blanked(text)))
    return matches[-1].start() if matches and matches[-1].end() == len(text) else None


def places_in_prose(text: str, tokens: Container[str]) -> Iterator[Place]:
    found = [match for match in TOKEN.finditer(text) if match[0] in tokens]
    blank = blanked(text) if found and may_hold_link(text) else ""
    spans, index = link_spans(blank), 0
    for match in found:
        while index < len(spans) and spans[index][1] < match.end():
            index += 1
        link = None
        if index < len(spans) and (start := spans[index][0]) <= match.start():
            rest = _REST_OF_WORD.match(blank, match.end(), spans[index][1])
            end = rest.end() if rest else match.end()
            link = text[
                max(start, match.start() - LONGEST_LINK) : match.end()
            ] + _AFTERMATH.sub("", text[match.end() : end], count=1)
        yield Place(match[0], *match.span(), link)


def linked_tokens(text: str) -> list[int]:
    """Where anything shaped like a token stands inside a link."""
    return [
        place.start for place in places(text, set(TOKEN.findall(text))) if place.link
    ]


def places(text: str, tokens: Container[str]) -> Iterator[Place]:
    leaves = json_leaves(text)
    if leaves is None:
        yield from places_in_prose(text, tokens)
        return
    for leaf in leaves:
        for place in places_in_prose(leaf.text, tokens):
            key = (
                leaf.scalar.key
                if leaf.scalar.kind == "string" and leaf.text == place.token
                else None
            )
            yield Place(
                place.token,
                *trace(place.start, place.end, leaf.origin),
                place.link,
                leaf.depth,
                key,
            )
