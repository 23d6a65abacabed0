"""Which parts of an HTML page only lead to other pages."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from coatcheck.formats.cleaning import clean

_MENU_ROLES = frozenset({"navigation", "contentinfo", "search"})
_MENU_NAMES = frozenset(
    "nav navbar navigation breadcrumb breadcrumbs "
    "footer site-footer page-footer".split()
)
_LINK = "\ufdd3"  # stands for a whole link in a paragraph's shape
_LINK_BAR = re.compile(
    rf"""
    (?: [^{_LINK}.]{{0,30}} : )?                   # a label
    \s? {_LINK} (?: \s? [|>»›·•] \s? {_LINK} )+
    (?: \s? [|>»›·•] [^.]{{0,40}} )?               # this page, which is no link
    """,
    re.VERBOSE,
)


class Link(NamedTuple):
    """The stretch of a paragraph's parts that one link covers."""

    start: int
    end: int
    is_within_page: bool


def is_menu(node: LexborNode, tag: str) -> bool:
    """Whether the element is marked as navigation, and does not hold the content."""
    if not _is_marked_as_menu(node, tag):
        return False
    if tag == "footer" and _is_in_article(node):  # then it holds the article's notes
        return False
    return node.css_first("main, article, h1") is None


def _is_marked_as_menu(node: LexborNode, tag: str) -> bool:
    attributes = node.attributes
    if tag in ("nav", "footer") or attributes.get("role") in _MENU_ROLES:
        return True
    names = f"{attributes.get('id')} {attributes.get('class')}".lower().split()
    return not _MENU_NAMES.isdisjoint(names)


def _is_in_article(node: LexborNode) -> bool:
    parent = node.parent
    while parent is not None:
        if parent.tag in ("article", "blockquote", "figure"):
            return True
        parent = parent.parent
    return False


def classify(parts: Sequence[str], links: Sequence[Link]) -> tuple[bool, bool]:
    """Whether a paragraph is nothing but links, and whether it is a menu.

    A menu is a bar of links, or an entry in the page's own table of contents.
    """
    marked = list(parts)
    for start, end, _ in links:
        marked[start:end] = [_LINK, *[""] * (end - start - 1)]
    shape = clean("".join(marked))
    only_links = not shape.strip(f"{_LINK} \n")
    in_contents = only_links and all(link.is_within_page for link in links)
    return only_links, in_contents or _LINK_BAR.fullmatch(shape) is not None
