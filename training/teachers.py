"""Large models label the unlabelled text, so that the small tagger has more to learn from.

python -m training.teachers DATA WORK
"""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from training.corpus import UNSURE, Document, Span, read_documents, read_lines, write_documents

CLASSES = ("O", "PERSON", "LOCATION", "ORG")
MULTILINGUAL = "FacebookAI/xlm-roberta-base"
ENGLISH = "dslim/bert-base-NER"
ENGLISH_CLASSES = {"PER": "PERSON", "LOC": "LOCATION", "ORG": "ORG"}
UNIT = re.compile(r"[가-힣]|[^\W가-힣]+|\S")
SURE = 0.7
IGNORED = -100
BATCH = 16


def batches_by_length(texts: list[str], size: int) -> list[list[int]]:
    order = sorted(range(len(texts)), key=lambda index: len(texts[index].encode()))
    return [order[at : at + size] for at in range(0, len(order), size)]


def encode(tokenizer: Any, texts: list[str]) -> tuple[Any, list[list[list[int]]]]:
    encoded = tokenizer(
        texts, padding=True, pad_to_multiple_of=8, truncation=True, max_length=256,
        return_offsets_mapping=True, return_tensors="pt",
    )  # fmt: skip
    return encoded, encoded.pop("offset_mapping").tolist()


def class_of(document: Document, start: int, end: int) -> int:
    if start == end:
        return IGNORED
    for span in document.spans:
        if span.start < end and start < span.end:
            if span.label == UNSURE:
                return IGNORED
            if span.label in CLASSES:
                return CLASSES.index(span.label)
    return 0


def fine_tune(documents: list[Document]) -> tuple[Any, Any]:
    tokenizer = AutoTokenizer.from_pretrained(MULTILINGUAL)
    model = AutoModelForTokenClassification.from_pretrained(
        MULTILINGUAL, num_labels=len(CLASSES), attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
    )
    # The lower half already knows the languages, and freezing it saves a third of the time.
    model.roberta.embeddings.requires_grad_(False).bfloat16()
    model.roberta.encoder.layer[:6].requires_grad_(False).bfloat16()
    batches = batches_by_length([document.text for document in documents], BATCH)
    random.shuffle(batches)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1.2e-4, total_steps=len(batches), pct_start=0.1)
    model.train()
    for step, batch in enumerate(batches):
        encoded, offsets = encode(tokenizer, [documents[index].text for index in batch])
        labels = []
        for index, spans in zip(batch, offsets, strict=True):
            labels.append([class_of(documents[index], *span) for span in spans])
        with torch.autocast("cpu", dtype=torch.bfloat16):
            loss = model(**encoded, labels=torch.tensor(labels)).loss
        loss.backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 50 == 0:
            print(f"teacher step {step}/{len(batches)} loss {loss.item():.3f}", file=sys.stderr)
    return tokenizer, model.eval().bfloat16()


@torch.inference_mode()
def predict(tokenizer: Any, model: Any, classes: list[str], texts: list[str]) -> list[np.ndarray]:
    """For each text, the probability of each of CLASSES at each character."""
    merge = np.eye(len(CLASSES), dtype=np.float32)[[CLASSES.index(name) for name in classes]]
    results = [np.zeros((len(text), len(CLASSES)), np.float32) for text in texts]
    for batch in batches_by_length(texts, 4 * BATCH):
        encoded, offsets = encode(tokenizer, [texts[index] for index in batch])
        rows = model(**encoded).logits.float().softmax(-1).numpy() @ merge
        for index, row, places in zip(batch, rows, offsets, strict=True):
            for probabilities, (start, end) in zip(row, places, strict=True):
                results[index][start:end] = probabilities
    return results


def spans_of(text: str, probabilities: np.ndarray) -> Iterator[Span]:
    """One span a unit; UNSURE where the teachers hesitate or disagree."""
    for unit in UNIT.finditer(text):
        first = probabilities[unit.start()]
        label = CLASSES[first.argmax()] if first.max() >= SURE else UNSURE
        if label != "O":
            yield Span(*unit.span(), label)


def joined(text: str, spans: Iterator[Span]) -> list[Span]:
    result: list[Span] = []
    for span in spans:
        if result and result[-1].label == span.label and not text[result[-1].end : span.start].strip():
            result[-1] = result[-1]._replace(end=span.end)
        else:
            result.append(span)
    return result


def save(path: Path, lang: str, texts: list[str], predictions: list[np.ndarray]) -> None:
    documents = []
    for text, probabilities in zip(texts, predictions, strict=True):
        spans = joined(text, spans_of(text, probabilities))
        documents.append(Document(text, spans, lang))
    write_documents(path, documents)


def names_somebody(document: Document) -> bool:
    return any(span.label == "PERSON" for span in document.spans)


def main(data: Path, work: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    sets = {name: read_documents(data / f"train/{name}.jsonl") for name in ("klue", "uner-pud", "wnut17", "btc")}
    named = list(filter(names_somebody, sets["wnut17"] + sets["btc"]))
    tokenizer, model = fine_tune(sets["klue"] * 2 + sets["uner-pud"] * 2 + random.sample(named, 1500))
    for lang, name in (("ko", "ko.klue"), ("nl", "nl.ud")):
        texts = read_lines(data / f"unlabelled/{name}.txt")
        save(work / f"taught-{lang}.jsonl", lang, texts, predict(tokenizer, model, list(CLASSES), texts))

    texts = read_lines(data / "unlabelled/en.ewt.txt")
    first = predict(tokenizer, model, list(CLASSES), texts)
    model = AutoModelForTokenClassification.from_pretrained(ENGLISH).eval().bfloat16()
    classes = [ENGLISH_CLASSES.get(name[2:], "O") for _, name in sorted(model.config.id2label.items())]
    second = predict(AutoTokenizer.from_pretrained(ENGLISH), model, classes, texts)
    save(work / "taught-en.jsonl", "en", texts, [0.55 * a + 0.45 * b for a, b in zip(first, second, strict=True)])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
