"""Technical text that people wrote: manuals, and the messages of programming tools.

PACKAGES is a folder that the Debian, npm and PyPI packages in the model card are unpacked in.
"""

import gettext
import html
import json
import re
from collections.abc import Iterator
from pathlib import Path

PASSAGE = 300  # characters, after which no further line is added
_DOC = "usr/share/doc"
_HANDBOOK = {"en": "en-US", "de": "de-DE", "nl": "nl-NL", "fr": "fr-FR", "es": "es-ES", "ja": "ja-JP", "zh": "zh-CN"}
_HELP = {"en": "C", "zh": "zh_CN"}
_ENGLISH = (
    f"{_DOC}/python3.11/html/_sources/[fhlrt]*/*.txt",
    f"{_DOC}/python-django-doc/html/[hirt]*/**/*.html",
    f"{_DOC}/postgresql-doc-15/html/[!r]*.html",
    "types-node/*.d.ts",
)
# What shows that a line has been translated.
_OWN_WORDS = {
    "en": ".", "ko": "[가-힣]", "ja": "[ぁ-ヺ]", "zh": "[一-鿿]", "nl": r"\b(?:het|een|van|niet|voor|en)\b",
    "de": r"\b(?:der|die|das|und|nicht|ein\w*|von|für|mit)\b", "fr": r"\b(?:les?|la|des?|une?|et)\b",
    "es": r"\b(?:el|la|los|del?|una?|y)\b",
}  # fmt: skip
_NO_TEXT = re.compile(r"<(head|script|style|info)\b.*?</\1>", re.DOTALL)
_PARAGRAPH = re.compile(r"<p\b.*?</p>", re.DOTALL)
_BREAK = re.compile(r"</(?:p|h\d|li|tr|dt|dd|div|title|pre)>")
_TAG = re.compile(r"<[^<>]*>")
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')


def _lines_of_page(page: str) -> list[str]:
    page = _NO_TEXT.sub("", page)
    page = _PARAGRAPH.sub(lambda match: " ".join(match[0].split()), page)
    page = re.sub(r"</t[dh]>\s*", " | ", _BREAK.sub("\n", page))
    page = re.sub(r"</?code\b[^<>]*>", "`", page)
    return html.unescape(_TAG.sub("", page)).replace("¶", "").splitlines()


def _lines(path: Path) -> list[str]:
    if path.suffix == ".mo":
        with path.open("rb") as file:
            return [text for source, text in gettext.GNUTranslations(file)._catalog.items() if source]
    content = path.read_bytes()
    text = content.decode("euc-kr" if b"charset=EUC-KR" in content else "utf-8", "replace")
    if path.suffix in (".html", ".page"):
        return _lines_of_page(text)
    if path.suffix in (".json", ".js"):
        return list(map(json.loads, _STRING.findall(text)))
    return re.sub(r"\\([-.()_#+!*\[\]])|<a name=.*?</a>", r"\1", text).splitlines()


def _paths(lang: str, data: Path, packages: Path) -> Iterator[Path]:
    patterns = [
        f"usr/share/help/{_HELP.get(lang, lang)}/*/*.page",
        f"{_DOC}/debian-handbook/html/{_HANDBOOK.get(lang, 'ko-KR')}/sect.*.html",
        f"{_DOC}/apache2-doc/manual/{lang}/**/*.html",
        f"typescript/lib/{lang}*/*.json",
        f"monaco-editor/dev/vs/nls.messages.{lang}*.js",
        f"jupyterlab_language_pack_{lang}_*/**/*.mo",
    ]
    if lang == "en":
        patterns += _ENGLISH
        yield from sorted(data.parent.glob("documents/en-aws/docs/*/*.md"))
    for pattern in patterns:
        yield from sorted(packages.glob(pattern))


def passages(lang: str, data: Path, packages: Path) -> Iterator[str]:
    """Consecutive lines. A line that repeats, as a menu's does, is given once."""
    is_translated = re.compile(_OWN_WORDS[lang]).search
    seen = set()
    for path in _paths(lang, data, packages):
        passage = ""
        for line in map(str.rstrip, _lines(path)):
            if line.strip() and line not in seen and len(line) < 800 and is_translated(line):
                seen.add(line)
                passage += line + "\n"
            if len(passage) > PASSAGE:
                yield passage.strip()
                passage = ""
