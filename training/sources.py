"""The real text that the tagger is trained on, and how much of each source it reads."""

import random
import re
from collections import Counter
from itertools import chain
from pathlib import Path

from wordfreq import top_n_list

from training import second_opinion, source_code, wordlists
from training.corpus import UNSURE, Document, Span, read_documents
from training.interfaces import interface_strings

# Each source's weight, in units of text.
LABELLED = {
    "klue": 185, "btc": 50, "wnut17": 24, "uner-pud": 18, "tab": 14, "stackoverflow": 20, "europeana-nl": 30,
    "multidogo": 48, "restaurants8k": 10, "sgd": 6, "stockmark-ja": 78, "uner-zh": 88,
}  # fmt: skip
TAUGHT = {
    "taught-en": 120, "taught-ko": 45, "taught-nl": 60, "taught-de": 34, "taught-fr": 20, "taught-es": 20,
    "dialogue-en": 4, "dialogue-nl": 2, "dialogue-de": 1, "dialogue-fr": 1, "dialogue-es": 2, "dialogue-ja": 7,
    "dialogue-zh": 4, "banking-en": 8, "examples-en": 14, "chat-ko": 14, "requests-ko": 26,
    "speeches-de": 45, "speeches-nl": 8, "speeches-fr": 8, "speeches-es": 8, "genres-en": 70, "glosses-en": 24,
}  # fmt: skip
MANUALS = {"en": 110, "ko": 55, "de": 20, "nl": 4, "fr": 5, "es": 5, "ja": 8, "zh": 8}
TAUGHT |= {f"manual-{lang}": weight for lang, weight in MANUALS.items()}
INTERFACES = {"en": 2, "ko": 6, "nl": 3, "de": 6, "fr": 3, "es": 3, "ja": 5, "zh": 5}
WEIGHTS = LABELLED | TAUGHT | {f"interface-{lang}": weight for lang, weight in INTERFACES.items()} | {"code": 16}

IN_SENTENCES = ("taught-en", "taught-nl", "taught-de", "taught-fr", "taught-es", "genres-en", "speeches-de")
CHATS = ("multidogo", "restaurants8k", "sgd")
TITLES = re.compile(
    r"(?:(?:Mr|Mrs|Ms|Miss|Dr|Sir|Lord|Judge|Emperor|President|den heer|de heer|mej|mevr|mevrouw)\.? )+", re.IGNORECASE
)
_WORD = re.compile(r"[^\W\d_]{3,}")


def without_titles(document: Document) -> Document:
    def trimmed(span: Span) -> Span:
        title = TITLES.match(document.text, span.start, span.end)
        if title and span.label == "PERSON":
            return span._replace(start=title.end())
        return span

    return document._replace(spans=[trimmed(span) for span in document.spans])


def in_runs(sentences: list[Document]) -> list[Document]:
    """Consecutive sentences joined again, as they stood in their mails and reviews."""
    runs = []
    at = 0
    while at < len(sentences):
        text = ""
        spans = []
        count = random.randint(1, 6)
        for sentence in sentences[at : at + count]:
            spans += [Span(start + len(text), end + len(text), label) for start, end, label in sentence.spans]
            text += sentence.text + random.choice(["\n", "\n", " "])
        runs.append(Document(text.rstrip(), spans, sentences[at].lang))
        at += count
    return runs


def with_unlabelled_names(chats: list[Document], data: Path) -> list[Document]:
    """The chats label only the customer. Any other word that may be a name becomes UNSURE."""
    names = set(map(str.lower, wordlists.listed_names(data, "en.given.census1990")))
    names.difference_update(top_n_list("en", 2000))
    names.update(("sam", "alex", "chris"))
    openings = Counter(chat.text.partition("\n")[0] for chat in chats)
    names.difference_update(line for line, count in openings.items() if count > 20)  # "hai"
    documents = []
    for text, spans, lang in chats:
        unsure = [
            Span(*word.span(), UNSURE)
            for word in _WORD.finditer(text)
            if word[0].lower() in names and not any(span.start <= word.start() < span.end for span in spans)
        ]
        documents.append(Document(text, spans + unsure, lang))
    return documents


def read_sources(data: Path, work: Path) -> dict[str, list[Document]]:
    sources = {name: read_documents(data / f"train/{name}.jsonl") for name in LABELLED}
    sources |= {name: read_documents(work / f"{name}.jsonl") for name in TAUGHT}
    sources = {name: list(map(without_titles, documents)) for name, documents in sources.items()}
    for name in CHATS:
        sources[name] = with_unlabelled_names(sources[name], data)
    for name in second_opinion.SETS:
        sources[name] = list(map(second_opinion.checked, sources[name]))
    for lang in INTERFACES:
        sources[f"interface-{lang}"] = [Document(text, [], lang) for text in interface_strings(lang)]
    sources["code"] = source_code.passages()
    return sources


def regrouped(sentences: list[Document]) -> list[Document]:
    return list(chain.from_iterable(in_runs(sentences) for _ in range(4)))
