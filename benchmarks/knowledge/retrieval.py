"""MRR@10 by document. The peers have no search of their own, so their chunks go into plain FTS5 BM25."""

import json
import random
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.knowledge.peers import SPLITTERS, Texts, markdown_in
from benchmarks.report import table
from coatcheck import Gate, Settings
from coatcheck.knowledge.index import Index

Questions = list[dict[str, str]]
_HYBRID_DOCUMENTS = 200  # a local model embeds some 14 chunks a second on a core


def question_sets(data: Path) -> Iterator[tuple[str, Path, Questions]]:
    """Any folder with docs/ and questions.jsonl; and devdocs, with Korean questions that a model wrote for it."""
    files = {path.parent.name: path for path in sorted(data.glob("*/questions.jsonl"))}
    for name, path in ({"devdocs": Path(__file__).with_name("questions-ko.jsonl")} | files).items():
        yield name, data / name / "docs", [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def mrr(questions: Questions, sources_for: Callable[[str], list[str]]) -> str:
    total = 0.0
    for each in questions:
        ranked = list(dict.fromkeys(sources_for(each["question"])))[:10]
        if each["doc"] in ranked:
            total += 1 / (ranked.index(each["doc"]) + 1)
    return f"{total / len(questions):.3f}"


def _plain_terms(text: str) -> list[str]:
    """Hangul as pairs of syllables, without which the peers would have no chance in Korean."""
    runs = re.findall(r"[가-힣]+|[^\W가-힣]+", text)
    return [term for run in runs for term in (re.findall("(?=([가-힣]{2}))", run) or [run])]


def _plain_bm25(texts: Texts) -> Callable[[str], list[str]]:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE chunks USING fts5(source UNINDEXED, text, tokenize=porter)")
    rows = ((source, " ".join(_plain_terms(text))) for source, chunks in texts.items() for text in chunks)
    database.executemany("INSERT INTO chunks VALUES (?, ?)", rows)

    def search(question: str) -> list[str]:
        query = " OR ".join(f'"{term}"' for term in _plain_terms(question))
        return [row[0] for row in database.execute("SELECT source FROM chunks(?) ORDER BY rank LIMIT 50", [query])]

    return search


def _searching(settings: Settings) -> Callable[[str], list[str]]:
    index = Index(Gate(settings))
    return lambda question: [hit.source for hit in index.search(question, 50)]


def show(data: Path, scratch: Path) -> None:
    rows = []
    for name, folder, questions in question_sets(data):
        settings = Settings(home=scratch / name)
        Index(Gate(settings)).sync(folder, jobs=None)
        plain = [mrr(questions, _plain_bm25(split(folder))) for split in SPLITTERS.values()]
        rows.append([f"{name}, {len(questions)} questions", *plain, mrr(questions, _searching(settings))])
    table(["MRR@10", *(f"{name} chunks, BM25" for name in SPLITTERS), "`coatcheck search`, masked"], rows)


def show_hybrid(data: Path, scratch: Path, model: str) -> None:
    """On the documents that hold an answer and a seeded sample of the rest."""
    rows = []
    for name, folder, questions in question_sets(data):
        part = _sample(folder, {each["doc"] for each in questions}, scratch / f"{name}-part")
        home = scratch / f"{name}-hybrid"
        ways = [{}, {"embedding_model": model, "vector_weight": 1}, {"embedding_model": model}]
        Index(Gate(Settings(home=home, knowledge=ways[-1]))).sync(part)
        rows.append([name, *(mrr(questions, _searching(Settings(home=home, knowledge=way))) for way in ways)])
    table([f"MRR@10, {_HYBRID_DOCUMENTS} documents", "keywords", "vectors", "hybrid"], rows)


def _sample(folder: Path, answers: set[str], target: Path) -> Path:
    others = sorted(markdown_in(folder).keys() - answers)
    count = min(len(others), _HYBRID_DOCUMENTS - len(answers))
    for source in (*answers, *random.Random(0).sample(others, count)):
        (target / source).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / source, target / source)
    return target
