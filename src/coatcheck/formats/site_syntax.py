"""Takes out what docs sites add to Markdown, and keeps the words inside.

Code is passed over. Each repeat in these patterns is bounded or never gives back, so
that they run in linear time.
"""

import re

from coatcheck.formats.document import Metadata
from coatcheck.formats.markdown_code import fenced_code, indented_code, is_inside

# Without one of these, `_SYNTAX` has nothing to take out.
_HINT = re.compile(
    r"\n[ \t>]*+(?::::|///|import |export |\[!|\[\[?(?:TOC|toc)|--8<--)"
    r"|\{[{%*!/:]|</?[A-Z]|=\{"
)
_INLINE_CODE = r"""
    (?P<code>
        (?<!`) (?P<ticks>`{1,2}+) (?!`) [^\n]{1,500}? (?<!`) (?P=ticks) (?!`)
      | \\[<{`]                                                       # an escape
    )
"""
_MARKED_LINE = r"""
    (?P<lead>\n[ \t>]*+)
    (?:
        (?: :{3,}+ | /{3,}+ ) [ \t]*+ (?P<box>[\w-]*+) (?P<title>[^\n]*+)  # :::tip
        (?P<options>(?: \n[ ]{4}\w++:[^\n]*+ )*+)
      | \[! (?P<alert>[A-Za-z]++) \] [+-]?                                 # [!NOTE]
      | (?: \[\[?(?:TOC|toc)\]\]? | --8<--[^\n]*+ ) (?=\n)
    )
"""
_MODULE = r"""
    \n(?P<module>
        import \s (?: [\w\s{},*$]{1,500}? \sfrom\s++ )?
        ["'] [^"'\n]++ ["'] ;? [ \t]*+ (?=\n)
      | export \s (?:const|let|function|default|async|\{)
        (?: [^\n] | \n(?!\n(?![ \t}])) )*+
    )
"""
_SHORTCODE = r"""
    \{\{[<%] -? \s*+ (?P<shortcode>/?[\w./-]++) (?P<arguments>[^{}]{0,2000}?) [>%]\}\}
"""
_LIQUID_TAG = r"\{% -? \s*+ \w++ (?P<settings>[^{}]{0,2000}?) %\}"
_WORDLESS = r"""
    \{/\* (?: [^*{] | \*(?!/\}) | \{(?!/\*) ){0,5000}+ \*/\}    # {/* a comment */}
  | \{\* \s [^\n{}]{1,500} \*\}                                 # {* included.py *}
  | \{! [^\n{}]{1,500} !\}                                      # {!included.md!}
  | \{: [ .\#] [^\n{}]{1,200} \}                                # {: .attributes}
"""
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,500}+\}){0,1000}+\}){0,2000}+\}"
_QUOTED = r""" "[^"]{0,2000}+" | '[^']{0,2000}+' """
_PROP = rf"[\w:-]++ (?: = (?: {_QUOTED} | {_BRACES} ) )? | {_BRACES}"
_COMPONENT = rf"""
    </? (?P<component> [A-Z][\w.]*+ | [a-z]\w*+ (?= \s[^<>{{]{{1,300}}+ (?<==) \{{ ) )
    (?P<props> (?: \s++ (?:{_PROP}) ){{0,40}}+ )
    \s*+ (?P<single>/?) >
"""
_SYNTAX = re.compile(
    f"{_INLINE_CODE} | {_MARKED_LINE} | {_MODULE} | {_SHORTCODE} | {_LIQUID_TAG}"
    f" | {_WORDLESS} | {_COMPONENT}",
    re.VERBOSE,
)
_INDENTED_BOX = re.compile(
    r"""
    \n (?P<indent>[ \t]*+)
    (?:
        (?: !!! | \?\?\?\+? ) [ ]++ (?P<kind>[\w-]++) [\w -]*+    # !!! note
      | ===\+?!? [ ]++ (?=")                                      # === "A tab"
    )
    (?: " (?P<title>[^\n]*) " )? [ \t]*+ (?=\n)
    (?P<body> (?: \n[ \t]*+(?=\n) | \n (?P=indent) (?:[ ]{4}|\t) [^\n]*+ )*+ )
    """,
    re.VERBOSE,
)
_HIGHLIGHT = re.compile(
    r"""
    \{(?:\{<|%) [ ]*+ highlight [ ]++ "? (?P<language>\w++) [^\n{}]*+ \}\}? \n
    (?P<code> (?: [^{] | \{ (?! (?:\{<|%) [ ]*+ (?:/|end)? highlight ) )*+ )
    \{ [^\n{}]*+ \{? [^\n{}]*+ \}\}?
    """,
    re.VERBOSE,
)
_WORDS = re.compile(
    r"\b(?:title|label|caption|alt|text|header|summary|description)="
    r"""(?:"([^"]*+)"|'([^']*+)')"""
)
_CLOSED = re.compile(r"</([A-Z][\w.]*+)>")
_COMPONENT_LINE = re.compile(r"\n</[A-Z][a-z][\w.]*+>")
# Such a space comes with pasted text, or is typed by accident on a Mac.
_WIDE_SPACE_AFTER_MARK = re.compile(r"(\n(?:#{1,6}|[-*+]|\d{1,3}\.))[\u00a0\u3000]")
_ONLY_A_FRAME = frozenset(
    {"tab", "tabs", "code-group", "sandpack", "raw", "v-pre", "html", "details"}
)
_DEEPEST_BOX = 3


def is_mdx(source: str, text: str) -> bool:
    """By its name or its components: Docusaurus and others read `.md` as MDX too."""
    return source.lower().endswith(".mdx") or _COMPONENT_LINE.search(text) is not None


def without_site_syntax(text: str, metadata: Metadata, *, mdx: bool) -> str:
    """The text as plain Markdown. `metadata` fills the shortcodes that refer to it."""
    text = f"\n{text}\n"
    if "!!! " in text or "???" in text or '=== "' in text:
        for _ in range(_DEEPEST_BOX):
            text = _unindented(text)
    if "highlight " in text:
        text = _fenced(text)
    has_syntax = _HINT.search(text) is not None
    code = list(fenced_code(text))
    if has_syntax and not mdx:
        code += indented_code(text)

    remover = _Remover(metadata, frozenset(_CLOSED.findall(text)), mdx)
    parts = []
    at = 0
    for start, end in [*sorted(code), (len(text), len(text))]:
        if start < at:
            continue
        prose = _WIDE_SPACE_AFTER_MARK.sub(r"\1 ", text[at:start])
        parts.append(remover.cleaned(prose) if has_syntax else prose)
        if _ends_in_a_tag(prose):  # which would swallow the fence on the next line
            parts.append("\n")
        parts.append(text[start:end])
        at = end
    return "".join(parts)


def _ends_in_a_tag(prose: str) -> bool:
    return prose.endswith(">") and prose.rpartition("\n")[2].lstrip().startswith("<")


def _unindented(text: str) -> str:
    """MkDocs indents what stands in a note or a tab, which would be read as code."""
    fences = list(fenced_code(text))

    def opened(box: re.Match[str]) -> str:
        if is_inside(fences, box.start()):
            return box[0]
        indent = box["indent"]
        label = _label(box["kind"] or "", box["title"] or "")
        body = re.sub(rf"\n{indent}(?:    |\t)", f"\n{indent}", box["body"])
        return f"\n\n{indent}{label}\n{body}"

    return _INDENTED_BOX.sub(opened, text)


def _fenced(text: str) -> str:
    """Puts the code between Hugo's or Jekyll's `highlight` tags in a fence."""
    fences = list(fenced_code(text))

    def fenced(block: re.Match[str]) -> str:
        if is_inside(fences, block.start()):
            return block[0]
        return f"````{block['language']}\n{block['code']}````"

    return _HIGHLIGHT.sub(fenced, text)


def _label(kind: str, title: str) -> str:
    """A box's title or kind. `Warning:` changes what the next sentence means."""
    title = title.strip(" \t|")
    if title.startswith("[") and title.endswith("]"):
        title = title[1:-1]
    if title.startswith("{"):
        title = _words(title)
    if not title and kind not in _ONLY_A_FRAME:
        title = kind.capitalize()
    return _introducing(title)


def _introducing(label: str) -> str:
    """With a colon, chunking keeps the label with what follows."""
    if label and label[-1] not in ".:?!":
        return f"{label}:"
    return label


def _words(attributes: str) -> str:
    """The values of the attributes that a reader would see."""
    return " ".join(double or single for double, single in _WORDS.findall(attributes))


class _Remover:
    """Swaps each match of `_SYNTAX` for the words that it shows."""

    def __init__(self, metadata: Metadata, closed: frozenset[str], mdx: bool) -> None:
        self._metadata = metadata
        self._closed = closed  # the components that have a closing tag
        self._mdx = mdx

    def cleaned(self, prose: str) -> str:
        return _SYNTAX.sub(self._replacement, prose + "\n")[:-1]

    def _replacement(self, match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        if match["alert"]:
            return f"{match['lead']}{match['alert'].capitalize()}:"
        if match["lead"]:
            return self._box(match)
        if match["module"]:
            is_prose = not self._mdx and match["module"].startswith("export")
            return match[0] if is_prose else "\n"
        if match["shortcode"]:
            return self._shortcode(match["shortcode"], match["arguments"])
        if match["component"]:
            return self._component(match)
        return _words(match["settings"] or "")

    def _box(self, match: re.Match[str]) -> str:
        lead = match["lead"]
        title = _SYNTAX.sub(self._replacement, match["title"] or "")
        label = _label(match["box"] or "", title)
        text = f"{lead}{lead}{label}{lead}"
        if match["options"] and ":::" in match[0]:  # only `///` takes options
            text += match["options"]
        return text

    def _shortcode(self, name: str, arguments: str) -> str:
        first = arguments.strip(' "/')
        if name == "param":
            value = self._metadata.get(first)
            return value if isinstance(value, str) else ""
        if name in ("ref", "relref") or (name == "tab" and "=" not in first):
            return first
        return _words(arguments)

    def _component(self, match: re.Match[str]) -> str:
        name = match["component"]
        if name[0].islower():  # HTML, but for its props
            return f"<{name}>{_words(match['props']) if match['single'] else ''}"
        if not (match["single"] or name in self._closed):
            return match[0]  # List<String>
        if name.isupper() and not self._mdx:
            return match[0]  # <TABLE>
        words = _words(match["props"])
        if not words:
            return ""
        before = _line_before(match)
        if before.strip():
            return f"{words} "
        if not match["single"]:
            words = _introducing(words)
        return f"\n{before}{words}\n\n{before}"


def _line_before(match: re.Match[str]) -> str:
    """What stands before the match on its line, up to 40 characters."""
    start = match.start()
    return match.string[max(start - 40, 0) : start].rpartition("\n")[2]
