"""Text that people wrote and nobody labelled. The name of each set ends in its language."""

import re
from collections.abc import Iterator
from pathlib import Path

import chatterbot_corpus
import yaml

from training.corpus import read_documents, read_lines
from training.wordnet import nouns

TREEBANKS = {"en": "en.ewt", "ko": "ko.klue", "nl": "nl.ud", "de": "de.ud", "fr": "fr.ud", "es": "es.ud"}
DIALOGUES = {
    "en": "english", "nl": "dutch", "de": "german", "fr": "french", "es": "spanish", "ja": "japanese", "zh": "chinese",
}  # fmt: skip
SPEECHES = {"de": ("german", 1), "nl": ("dutch", 5), "fr": ("french", 5), "es": ("spanish", 5)}  # every nth line
_CORPORA = "lib/nltk_data/corpora"
# MASC's mail has one source with a dev set, and its newspapers have other owners.
_LEFT_OUT = ("email", "newspaper")
_LOOSE_SPACE = re.compile(r" (?=[.,;:!?)%]|n't\b|'(?:s|m|d|re|ve|ll)\b)|(?<=[($]) |(?<=\b[ldjnsLDJNS]') |(?<=qu') ")
_LOOSE_QUOTES = re.compile(r'" ([^"]*) "')
_QUOTED = re.compile(r'"([^"]{12,200})"')


def dialogue_lines(language: str) -> list[str]:
    lines = []
    for path in sorted((Path(chatterbot_corpus.__file__).parent / "data" / language).glob("*.yml")):
        for conversation in yaml.load(path.read_text("utf-8"), yaml.CBaseLoader)["conversations"]:
            lines += [turn.strip() for turn in conversation if isinstance(turn, str)]
    return [line for line in dict.fromkeys(lines) if 1 < len(line) < 300]


def wordnet_examples(wordnet: Path) -> Iterator[str]:
    for part in ("noun", "verb", "adj", "adv"):
        for line in read_lines(wordnet / f"data.{part}"):
            yield from _QUOTED.findall(line.partition(" | ")[2])


def wordnet_glosses(wordnet: Path) -> list[str]:
    """Definitions of named things and people, which mention many more."""
    return [synset.gloss.partition('; "')[0] for synset in nouns(wordnet) if not synset.lemmas[0].islower()]


def respaced(line: str) -> str:
    """A tokenised sentence, much as it was written."""
    return _LOOSE_QUOTES.sub(r'"\1"', _LOOSE_SPACE.sub("", line.strip()))


def speeches(packages: Path, language: str) -> list[str]:
    paths = sorted((packages / _CORPORA / "europarl_raw" / language).iterdir())
    return [respaced(line) for path in paths for line in read_lines(path) if len(line) < 300]


def genres(packages: Path) -> Iterator[str]:
    """The sentences of MASC: blogs, letters, fiction, guides, talk and more."""
    folder = packages / _CORPORA / "masc_tagged"
    for name, genre in map(str.split, read_lines(folder / "categories.txt")):
        if genre not in _LEFT_OUT and (folder / name).exists():
            lines = (respaced(re.sub(r"_[^_ ]*(?= |$)", "", line)) for line in read_lines(folder / name))
            yield from (line for line in lines if 0 < len(line) < 400)


def sets(data: Path, wordnet: Path, packages: Path) -> dict[str, list[str]]:
    def ordinary(name: str) -> list[str]:
        return [document.text.strip() for document in read_documents(data / f"ordinary/train/{name}.jsonl")]

    texts = {f"taught-{lang}": read_lines(data / f"unlabelled/{name}.txt") for lang, name in TREEBANKS.items()}
    texts |= {f"dialogue-{lang}": dialogue_lines(language) for lang, language in DIALOGUES.items()}
    texts["banking-en"] = ordinary("banking")
    texts["chat-ko"] = ordinary("chat-ko")
    texts["requests-ko"] = ordinary("requests-ko")
    texts["examples-en"] = list(wordnet_examples(wordnet))[::2]
    texts["glosses-en"] = wordnet_glosses(wordnet)[::2]
    texts["genres-en"] = list(genres(packages))
    texts |= {f"speeches-{lang}": speeches(packages, name)[::step] for lang, (name, step) in SPEECHES.items()}
    return texts
