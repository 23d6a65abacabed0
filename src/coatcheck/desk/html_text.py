"""The text of an HTML mail."""

import re

from selectolax.lexbor import LexborHTMLParser

_BLOCKS = "p, div, br, tr, li, h1, h2, h3, h4, h5, h6, blockquote, pre, td"
# Control characters carry the structure through the parser's extraction of text.
_LINE_BREAK = "\x1e"
_QUOTE_START = "\x02"
_QUOTE_END = "\x03"
_MARKS = {
    "td": (" ", ""),
    "p": (_LINE_BREAK, _LINE_BREAK),
    "blockquote": (_LINE_BREAK + _QUOTE_START, _QUOTE_END + _LINE_BREAK),
}


def text_of_html(html: str) -> str:
    """A line for each block. Quoted lines start with ">", as in a plain mail."""
    lines = []
    quote_depth = 0
    for marked in _marked_text(html).split(_LINE_BREAK):
        quote_depth += marked.count(_QUOTE_START)
        unmarked = marked.replace(_QUOTE_START, "").replace(_QUOTE_END, "")
        line = " ".join(unmarked.split())
        if quote_depth > 0:
            line = f"> {line}"
        lines.append(line)
        quote_depth -= marked.count(_QUOTE_END)
    return re.sub(r"\n(?:(?:> )?\n){2,}", "\n\n", "\n".join(lines)).strip()


def _marked_text(html: str) -> str:
    page = LexborHTMLParser(html)
    page.strip_tags(["head", "style", "script"])
    for node in page.css(_BLOCKS):
        before, after = _MARKS.get(node.tag or "", (_LINE_BREAK, ""))
        node.insert_before(before)
        node.insert_after(after)
    if not page.body:
        return ""
    return page.body.text()
