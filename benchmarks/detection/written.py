"""Our own texts, for what no public set covers. A model invented and labelled all of them.

None comes from the training generator. Those of written.txt were in view while the rules were written, so they flatter
Coatcheck.
"""

from pathlib import Path

from coatcheck.detect.dictionary import sections_of
from coatcheck.detect.evaluation import Example

_SECTIONS = {
    heading: list(filter(None, lines.splitlines()))
    for name in ("written.txt", "unseen.txt")
    for heading, lines in sections_of(Path(__file__).with_name(name).read_text("utf-8"))
}


def _marked(line: str, lang: str) -> Example:
    text = line.replace("¶", "\n")
    values = [part.partition("›")[0] for part in text.split("‹")[1:]]
    return Example(text=text.replace("‹", "").replace("›", ""), lang=lang, hide=values)


def marked_sets() -> dict[str, list[Example]]:
    """By a heading such as `namesakes: ko`, which ends in the language."""
    headings = [heading for heading in _SECTIONS if ": " in heading and not heading.startswith("names:")]
    return {heading: [_marked(line, heading.partition(": ")[2]) for line in _SECTIONS[heading]] for heading in headings}


def names_by_origin() -> dict[str, list[Example]]:
    """Every name in every English sentence. One without capitals gets the name in lower case."""
    sets = {}
    for heading, lines in _SECTIONS.items():
        if not heading.startswith("names: "):
            continue
        examples = []
        for name in ", ".join(lines).split(", "):
            for frame in _SECTIONS["sentences for names"]:
                written = name.lower() if frame.islower() else name
                examples.append(_marked(frame.format(f"‹{written}›"), "en"))
        sets[heading.removeprefix("names: ")] = examples
    return sets
