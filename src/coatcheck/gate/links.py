"""Tells which tokens stand in a URL, where opening one would send its value away."""

import re
from collections.abc import Iterator, Sequence

import re2

from coatcheck.detect import HIDDEN_LABELS
from coatcheck.gate import tokens
from coatcheck.gate.edits import Edit, applied
from coatcheck.vault import Entry

LONGEST_LINK = 4096
LONGEST_WORD = 2048

_FILLER = "\x01"  # stands in for a token's characters, whatever its brackets
_RUN = r"""[^\s"<>`]*+"""
_HOST = r"(?<![\w.\-\x01])(?:[\w\-\x01]++\.)++"
_HARMLESS = r"(?:mailto|tel):\x01++"  # the token alone, as the recipient
_LINK = re.compile(
    rf"""\]\(\s*+<?(?!{_HARMLESS}\)) ((?:[^()\n]++|\([^()\n]*+\)?)*+)  # Markdown
      | \(\s*+<((?:[a-z]{{1,24}}+:|//)[^>\n]*+)  # its target, after a token's bracket
      | \b(?:src|srcset|href|action|poster|background)\s?=\s?["'](?!{_HARMLESS}["'])
        ((?<=")[^"]*+|(?<=')[^']*+)
      | ( (?<![a-z0-9+.\-])[a-z][a-z0-9+.\-]*+:(?://|\\\\){_RUN}
        | \b(?:https?|data|javascript):[^\s"<>`]{_RUN}
        | \b(?:mailto|sms):[^\s?]{{0,320}}+\?{_RUN}
        | (?<![\w:/])//[\w\x01\[]{_RUN}
        | \bwww\.{_RUN}
        | {_HOST}(?:[a-z]{{2,24}}|\d{{1,3}})(?::\d++)?[/?]{_RUN}
        | (?<!\x01)\x01++[\w\-]{{0,63}}+\.(?:[\w\-]{{1,63}}+\.){{1,127}}+[a-z]{{2,24}}\b
        )""",
    re.VERBOSE | re.IGNORECASE,
)
# No link is without one of these, and looking for them is far quicker.
_SIGN_OF_A_LINK = re2.compile(
    rb"""(?i)\]\(|=\s?["']|//|:\\\\|(?:https?|data|script|mailto|sms):|www\."""
    rb"""|\.\w+(?::\d+)?[/?]|[}>\]\x01][^\s.]*\.[^\s.]+\.[a-z]"""
)
_REST_OF_WORD = re.compile(rf"""[^\s"<>`]{{0,{LONGEST_WORD}}}""")
# A particle may follow a link, but after a dot, Hangul is a part of its host.
_AFTERMATH = re.compile(r"[)\]*_']{0,9}+[가-힣]{0,20}+[.,;:!?)\]*_']{0,20}+$")
_NAME = re.compile(r"[\w\-]++(?:\.[\w\-]++)++(?::\d++)?", re.ASCII)
_LOGIN_AT_HOST = re.compile(r"[^\s:/@]*+:[^\s/]+@[\w.\-]++(?::\d++)?")
_BEFORE_HOST = re.compile(r"(?:[a-z][a-z0-9+.\-]*+://)?(?:[\w.\-]++@)?\[?", re.I)
_AFTER_HOST = re.compile(r"\]?(?::\d++)?(?:[/?#]|\Z)(?!.*host(?:addr)?=)")


def may_hold_link(text: str) -> bool:
    return _SIGN_OF_A_LINK.search(text.encode("utf-8", "replace")) is not None


def links_around(text: str, found: Sequence[tokens.Occurrence]) -> Iterator[str | None]:
    """For each token, the URL that it stands in, up to the end of its word."""
    blank = _blanked(text, found)
    spans = []
    if may_hold_link(blank):
        spans = [match.span(match.lastindex or 0) for match in _LINK.finditer(blank)]
    index = 0
    for start, end, _ in found:
        while index < len(spans) and spans[index][1] < end:
            index += 1
        if index == len(spans) or spans[index][0] > start:
            yield None
            continue
        link_start, link_end = spans[index]
        rest = _REST_OF_WORD.match(blank, end, link_end)
        ending = _AFTERMATH.sub("", text[end : rest.end() if rest else end], count=1)
        yield text[max(link_start, start - LONGEST_LINK) : end] + ending


def names_a_host(entry: Entry) -> bool:
    """An IP address, a host's name under a label of the user's, or a login with one."""
    if entry.label == "SECRET":
        return _LOGIN_AT_HOST.fullmatch(entry.value) is not None
    is_custom = entry.label not in HIDDEN_LABELS
    return entry.label == "IP" or (is_custom and bool(_NAME.fullmatch(entry.value)))


def is_host(link: str, token: str, entry: Entry) -> bool:
    """Is the value itself where the link leads? Then opening it tells nobody else."""
    before, found, after = link.partition(token)
    is_in_place = _BEFORE_HOST.fullmatch(before) and _AFTER_HOST.match(after)
    return bool(found and is_in_place) and names_a_host(entry)


def open_link_start(text: str) -> int | None:
    """Where the link starts that the text ends in the middle of."""
    if not may_hold_link(text):
        return None
    matches = list(_LINK.finditer(_blanked(text, ())))
    if matches and matches[-1].end() == len(text):
        return matches[-1].start()
    return None


def _blanked(text: str, found: Sequence[tokens.Occurrence]) -> str:
    edits = (Edit(start, end, _FILLER * (end - start)) for start, end, _ in found)
    return tokens.replace(applied(text, edits), lambda token: _FILLER * len(token))
