"""Finds the tables of Jira, MediaWiki, AsciiDoc and LaTeX, and gives them bars."""

import re
from collections.abc import Iterator

from coatcheck.cancellation import cancellable
from coatcheck.detect.structure.margins import Inner
from coatcheck.text import Rewritten

SIGNS = ("||", "|===")  # MediaWiki and LaTeX have a brace

_TABLE = re.compile(
    r"""^(?: (?P<jira> (?:\|\|[^|\n]++){2,}+ \|\|\r? (?:\n\|[^\n]*+)*+ )
           | \{\|[^\n]*+ (?P<mediawiki> (?:\n[|!][^\n]*+)++ )
           | \|={3,}+\r? (?P<asciidoc> (?:\n(?!\|=)[^\n|]{0,4}+\|[^\n]*+)++ )
           | \\begin\{(?:tabular|longtable)\}[^\n]*+
             (?P<latex> (?:\n(?!\\(?:end|begin))[^\n]++)++ ) )""",
    re.MULTILINE | re.VERBOSE,
)
# What is written as a `bar`, and what is dropped.
_SYNTAX = {
    "jira": re.compile(r"(?P<bar>\|\|)"),
    "mediawiki": re.compile(
        r'(?P<bar>\|\||!!|(?<=\n)!)|\b[a-z]{1,12}="[^"\n]{0,40}" ?\|(?!\|)'
    ),
    "asciidoc": re.compile(r"(?P<bar>[<^>]?l\|(?<!\wl\|))"),
    "latex": re.compile(
        r"(?P<bar>&)|\\\\|\\(?:hline|[a-z]{3,6}rule)|\\text[a-z]{2}\{|\}|\\(?=[_%#$])"
    ),
}


def tables_in(text: str) -> Iterator[Inner]:
    for table in cancellable(_TABLE.finditer(text)):
        notation = table.lastgroup or ""
        plain = Rewritten(table[notation], _SYNTAX[notation], _bar_or_nothing)
        yield Inner(*table.span(notation), [plain])


def _bar_or_nothing(syntax: re.Match[str]) -> str:
    return "|" if syntax["bar"] else ""
