"""Takes out what docs sites add to Markdown, and keeps the words inside. Code is passed over."""

import re
from bisect import bisect_right
from collections.abc import Iterator

import pyromark

from coatcheck.formats.document import Metadata

_FENCE = re.compile(
    r"\n([ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?)(`{3,}+|~{3,}+)([^\n]*)"
)
_HINT = re.compile(
    r"\n[ \t>]*+(?::::|///|import |export |\[!|\[\[?(?:TOC|toc)|--8<--)|\{[{%*!/:]|</?[A-Z]|=\{"
)
_INDENTED_BOX = re.compile(
    r"""\n([ \t]*+)(?:(?:!!!|\?\?\?\+?) ++([\w-]++)[\w -]*+|===\+?!? ++(?="))(?:"([^\n]*)")?[ \t]*+(?=\n)"""
    r"""((?:\n[ \t]*+(?=\n)|\n\1(?:    |\t)[^\n]*+)*+)"""
)
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,500}+\}){0,1000}+\}){0,2000}+\}"
_SYNTAX = re.compile(
    rf"""(?P<code>(?<!`)(?P<ticks>`{{1,2}}+)(?!`)[^\n]{{1,500}}?(?<!`)(?P=ticks)(?!`)|\\[<{{`])
    | (?P<lead>\n[ \t>]*+)(?:
          (?::{{3,}}+|/{{3,}}+)[ \t]*+(?P<box>[\w-]*+)(?P<title>[^\n]*+)(?P<options>(?:\n[ ]{{4}}\w++:[^\n]*+)*+)
        | \[!(?P<alert>[A-Za-z]++)\][+-]?
        | (?:\[\[?(?:TOC|toc)\]\]?|--8<--[^\n]*+)(?=\n))
    | \n(?P<module>import\s(?:[\w\s{{}},*$]{{1,500}}?\sfrom\s++)?["'][^"'\n]++["'];?[ \t]*+(?=\n)
        | export\s(?:const|let|function|default|async|\{{)(?:[^\n]|\n(?!\n(?![ \t}}])))*+)
    | \{{\{{[<%]-?\s*+(?P<shortcode>/?[\w./-]++)(?P<arguments>[^{{}}]{{0,2000}}?)[>%]\}}\}}
    | \{{%-?\s*+(?P<liquid>\w++)(?P<settings>[^{{}}]{{0,2000}}?)%\}}
    | \{{/\*(?:[^*{{]|\*(?!/\}})|\{{(?!/\*)){{0,5000}}+\*/\}} | \{{\*\s[^\n{{}}]{{1,500}}\*\}}
    | \{{![^\n{{}}]{{1,500}}!\}} | \{{:[ .\#][^\n{{}}]{{1,200}}\}}
    | <(?P<closing>/?)(?P<component>[A-Z][\w.]*+|[a-z]\w*+(?=\s[^<>{{]{{1,300}}+(?<==)\{{))
        (?P<props>(?:\s++(?:[\w:-]++(?:=(?:"[^"]{{0,2000}}+"|'[^']{{0,2000}}+'|{_BRACES}))?|{_BRACES})){{0,40}}+)
        \s*+(?P<single>/?)>""",
    re.VERBOSE,
)
_WORDS = re.compile(
    r"""\b(?:title|label|caption|alt|text|header|summary|description)=(?:"([^"]*)"|'([^']*)')"""
)
_CLOSED = re.compile(r"</([A-Z][\w.]*)>")
_COMPONENT_LINE = re.compile(r"\n</[A-Z][a-z][\w.]*>")
_HIGHLIGHT = re.compile(
    r"\{(?:\{<|%) *highlight +\"?(\w+)[^\n{}]*\}\}?\n"
    r"((?:[^{]|\{(?!(?:\{<|%) *(?:/|end)?highlight))*+)\{[^\n{}]*\{?[^\n{}]*\}\}?"
)
_WIDE_SPACE_AFTER_MARK = re.compile(
    "(\n(?:#{1,6}|[-*+]|\\d{1,3}\\.))[\u00a0\u3000]"
)  # as pasted, or typed on a Mac
_ONLY_A_FRAME = frozenset(
    {"tab", "tabs", "code-group", "sandpack", "raw", "v-pre", "html", "details"}
)


def is_mdx(source: str, text: str) -> bool:
    """Docusaurus and others read `.md` as MDX too."""
    return source.lower().endswith(".mdx") or _COMPONENT_LINE.search(text) is not None


def without_site_syntax(text: str, metadata: Metadata, *, mdx: bool) -> str:
    text = f"\n{text}\n"
    if "!!! " in text or "???" in text or '=== "' in text:
        for _ in range(3):  # boxes inside boxes
            text = _unindented(text)
    if "highlight " in text:
        fences = list(_fences(text))
        text = _HIGHLIGHT.sub(
            lambda m: m[0] if _inside(fences, m.start()) else f"````{m[1]}\n{m[2]}````",
            text,
        )
    has_syntax = _HINT.search(text) is not None
    code = sorted(
        [*_fences(text), *(_indented_code(text) if has_syntax and not mdx else ())]
    )
    remover = _Remover(metadata, frozenset(_CLOSED.findall(text)), mdx)
    parts, at = [], 0
    for start, end in [*code, (len(text), len(text))]:
        if start >= at:
            prose = _WIDE_SPACE_AFTER_MARK.sub(r"\1 ", text[at:start])
            # An HTML tag on the line above would swallow the fence.
            gap = (
                "\n"
                if prose.endswith(">")
                and prose.rpartition("\n")[2].lstrip().startswith("<")
                else ""
            )
            parts += [
                _SYNTAX.sub(remover, prose + "\n")[:-1] if has_syntax else prose,
                gap,
                text[start:end],
            ]
            at = end
    return "".join(parts)


def _fences(text: str) -> Iterator[tuple[int, int]]:
    """Found without the parser, which does not see a fence inside a component."""
    opening = None
    for line in _FENCE.finditer(text):
        if opening is None:
            opening = line if line[2][0] == "~" or "`" not in line[3] else None
        elif (
            line[2].startswith(opening[2])
            and not line[3].strip()
            and len(line[1]) < len(opening[1]) + 4
        ):
            yield opening.start(), line.end()
            opening = None
    if opening:
        yield opening.start(), len(text)


def _indented_code(text: str) -> Iterator[tuple[int, int]]:
    if "\n\n    " not in text and "\n\n\t" not in text:
        return
    data, at_byte, at = text.encode(), 0, 0
    for event, span in pyromark.events_with_range(text):
        if event == {"Start": {"CodeBlock": "Indented"}}:
            at, at_byte = (
                at + len(data[at_byte : span["start"]].decode()),
                span["start"],
            )
            yield (
                text.rfind("\n", 0, at),
                at + len(data[at_byte : span["end"]].decode().rstrip("\n")),
            )


def _inside(spans: list[tuple[int, int]], at: int) -> bool:
    index = bisect_right(spans, at, key=lambda span: span[1])
    return index < len(spans) and spans[index][0] <= at


def _unindented(text: str) -> str:
    """MkDocs indents what stands in a note or a tab, which would otherwise be read as code."""
    fences = list(_fences(text))

    def opened(box: re.Match[str]) -> str:
        if _inside(fences, box.start()):
            return box[0]
        body = re.sub(rf"\n{box[1]}(?:    |\t)", f"\n{box[1]}", box[4])
        return f"\n\n{box[1]}{_label(box[2] or '', box[3] or '')}\n{body}"

    return _INDENTED_BOX.sub(opened, text)


def _label(kind: str, title: str) -> str:
    """`Warning:` changes what the next sentence means, so it stays."""
    title = title.strip(" \t|")
    title = title[1:-1] if title.startswith("[") and title.endswith("]") else title
    title = _words(title) if title.startswith("{") else title
    return _introducing(title or ("" if kind in _ONLY_A_FRAME else kind.capitalize()))


def _introducing(label: str) -> str:
    """With a colon, chunking keeps the label with what follows."""
    return f"{label}:" if label and label[-1] not in ".:?!" else label


def _words(attributes: str) -> str:
    return " ".join(double or single for double, single in _WORDS.findall(attributes))


class _Remover:
    def __init__(self, metadata: Metadata, closed: frozenset[str], mdx: bool) -> None:
        self._metadata, self._closed, self._mdx = metadata, closed, mdx

    def __call__(self, match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        if lead := match["lead"]:
            if match["alert"]:
                return f"{lead}{match['alert'].capitalize()}:"
            options = match["options"] if match["options"] and ":::" in match[0] else ""
            title = _SYNTAX.sub(self, match["title"] or "")
            return f"{lead}{lead}{_label(match['box'] or '', title)}{lead}{options}"
        if match["module"]:
            return (
                "\n" if self._mdx or match["module"].startswith("import") else match[0]
            )
        if match["shortcode"]:
            return self._shortcode(match["shortcode"], match["arguments"])
        if match["component"]:
            return self._component(match)
        return _words(match["settings"] or "")

    def _shortcode(self, name: str, arguments: str) -> str:
        first = arguments.strip(' "/')
        if name == "param":
            return value if isinstance(value := self._metadata.get(first), str) else ""
        if name in ("ref", "relref"):
            return first
        return _words(arguments) or (
            first if name == "tab" and "=" not in first else ""
        )

    def _component(self, match: re.Match[str]) -> str:
        if match["component"][0].islower():  # HTML, but for its props
            return f"<{match['component']}>{_words(match['props']) if match['single'] else ''}"
        if not (match["single"] or match["component"] in self._closed):
            return match[0]  # List<String>
        if match["component"].isupper() and not self._mdx:
            return match[0]  # <TABLE>
        words = _words(match["props"])
        before = match.string[max(match.start() - 40, 0) : match.start()].rpartition(
            "\n"
        )[2]
        if before.strip():
            return f"{words} " if words else ""
        return (
            f"\n{before}{words if match['single'] else _introducing(words)}\n\n{before}"
            if words
            else ""
        )
