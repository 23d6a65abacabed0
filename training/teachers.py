"""A large model labels the unlabelled text, so that the small tagger has more to learn from.

python -m training.teachers DATA WORDNET PACKAGES WORK
"""

import random
import re
import sys
from collections.abc import Iterator
from math import exp
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from coatcheck.detect.tagger import models
from training import manuals, unlabelled
from training.corpus import MARGINS, UNSURE, Document, Span, read_documents, write_documents
from training.precision import DEVICE, FLOAT, autocast
from training.second_opinion import ManualCheck
from training.sources import MANUALS

CLASSES = ("O", "PERSON", "LOCATION", "ORG")
MULTILINGUAL = "FacebookAI/xlm-roberta-base"
_PERSON = CLASSES.index("PERSON")
ALREADY_LEARNT = ("taught-en", "taught-ko", "taught-nl")  # the installed tagger has, from this teacher and another
SYLLABLES = "가-힣ぁ-ゖ一-鿿"
UNIT = re.compile(rf"[{SYLLABLES}]|[^\W{SYLLABLES}]+|\S")
SURE = 0.7
MAYBE_A_NAME = 0.1
PASSAGES = 12_000
IGNORED = -100
BATCH = 16


class Teacher(NamedTuple):
    tokenizer: Any
    model: Any


def batches_by_length(lengths: list[int], size: int) -> list[list[int]]:
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return [order[at : at + size] for at in range(0, len(order), size)]


def token_counts(tokenizer: Any, texts: list[str]) -> list[int]:
    return list(map(len, tokenizer(texts)["input_ids"]))


def encode(tokenizer: Any, texts: list[str]) -> tuple[Any, list[list[list[int]]]]:
    encoded = tokenizer(
        texts, padding=True, pad_to_multiple_of=2, truncation=True, max_length=256,
        return_offsets_mapping=True, return_tensors="pt",
    )  # fmt: skip
    offsets = encoded.pop("offset_mapping").tolist()
    return encoded.to(DEVICE), offsets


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


def names_somebody(document: Document) -> bool:
    return any(span.label == "PERSON" for span in document.spans)


def lessons(data: Path) -> list[Document]:
    """What the multilingual teacher learns from."""

    def read(name: str) -> list[Document]:
        return read_documents(data / f"train/{name}.jsonl")

    named = list(filter(names_somebody, read("wnut17") + read("btc")))
    asian = random.sample(read("stockmark-ja"), 500) + random.sample(read("uner-zh"), 500)
    return read("klue") + read("uner-pud") * 2 + random.sample(named, 1200) + asian


def fine_tune(documents: list[Document], folder: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(MULTILINGUAL)
    model = AutoModelForTokenClassification.from_pretrained(
        MULTILINGUAL, num_labels=len(CLASSES), attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
    ).to(DEVICE)
    # The lower half already knows the languages, and freezing it saves a third of the time.
    model.roberta.embeddings.requires_grad_(False).to(FLOAT)
    model.roberta.encoder.layer[:6].requires_grad_(False).to(FLOAT)
    batches = batches_by_length(token_counts(tokenizer, [document.text for document in documents]), BATCH)
    random.shuffle(batches)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1.2e-4, total_steps=len(batches), pct_start=0.1)
    model.train()
    for step, batch in enumerate(batches):
        encoded, offsets = encode(tokenizer, [documents[index].text for index in batch])
        labels = []
        for index, spans in zip(batch, offsets, strict=True):
            labels.append([class_of(documents[index], *span) for span in spans])
        with autocast():
            loss = model(**encoded, labels=torch.tensor(labels, device=DEVICE)).loss
        loss.backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 50 == 0:
            print(f"teacher step {step}/{len(batches)} loss {loss.item():.3f}", file=sys.stderr)
    model.to(FLOAT).save_pretrained(folder)
    tokenizer.save_pretrained(folder)


@torch.inference_mode()
def predict(teacher: Teacher, texts: list[str]) -> list[np.ndarray]:
    """For each text, the probability of each of CLASSES at each character."""
    results = [np.zeros((len(text), len(CLASSES)), np.float32) for text in texts]
    for batch in batches_by_length(token_counts(teacher.tokenizer, texts), 2 * BATCH):
        encoded, offsets = encode(teacher.tokenizer, [texts[index] for index in batch])
        rows = teacher.model(**encoded).logits.float().softmax(-1).cpu().numpy()
        for index, row, places in zip(batch, rows, offsets, strict=True):
            for probabilities, (start, end) in zip(row, places, strict=True):
                results[index][start:end] = probabilities
    return results


def predict_as_installed(text: str, lang: str) -> np.ndarray:
    """As `predict`, but only at the first character of each unit, and without the tagger's other classes."""
    scores = models.load(None, 1).score(text)
    without_margin = scores.probabilities * np.where(
        np.array(models.CLASSES) == "PERSON", exp(-MARGINS.get(lang, 0)), 1
    )
    probabilities = without_margin / without_margin.sum(1, keepdims=True)
    result = np.zeros((len(text), len(CLASSES)), np.float32)
    result[scores.starts] = probabilities[:, [models.CLASSES.index(name) for name in CLASSES]]
    return result


def spans_of(text: str, probabilities: np.ndarray) -> Iterator[Span]:
    """One span a unit; UNSURE where the model hesitates."""
    may_be_entity = ((probabilities[:, 0] < SURE) & probabilities.any(1)).tolist()
    for unit in UNIT.finditer(text):
        if may_be_entity[unit.start()]:
            first = probabilities[unit.start()]
            label = CLASSES[first.argmax()] if first.max() >= SURE else UNSURE
            yield Span(*unit.span(), label)


def joined(text: str, spans: Iterator[Span]) -> list[Span]:
    result: list[Span] = []
    for span in spans:
        if result and result[-1].label == span.label and not text[result[-1].end : span.start].strip():
            result[-1] = result[-1]._replace(end=span.end)
        else:
            result.append(span)
    return result


def labelled(name: str, texts: list[str], teacher: Teacher) -> list[Document]:
    """The teacher is slow, so it only checks the texts in which the installed tagger may see a person."""
    lang = name[-2:]
    predictions = {text: predict_as_installed(text, lang) for text in texts}
    doubtful = [text for text, prediction in predictions.items() if prediction[:, _PERSON].max() > MAYBE_A_NAME]
    print(f"{name}: {len(texts)} texts, {len(doubtful)} in doubt", file=sys.stderr)
    if doubtful and name not in ALREADY_LEARNT:
        predictions.update(zip(doubtful, predict(teacher, doubtful), strict=True))
    return [Document(text, joined(text, spans_of(text, predictions[text])), lang) for text in texts]


def labelled_manuals(texts: list[str], lang: str, data: Path) -> list[Document]:
    """Passages in which the installed tagger sees a person teach most, so they come twice. Others are sampled."""
    check = ManualCheck(data, texts)
    misleading = []
    others = []
    for text in texts:
        prediction = predict_as_installed(text, lang)
        document = check(Document(text, joined(text, spans_of(text, prediction)), lang))
        (misleading if prediction[:, _PERSON].max() > MAYBE_A_NAME else others).append(document)
    return misleading * 2 + random.sample(others, min(len(others), PASSAGES if lang == "en" else PASSAGES // 5))


def main(data: Path, wordnet: Path, packages: Path, work: Path) -> None:
    """What WORK already holds is not made again."""
    random.seed(0)
    torch.manual_seed(0)
    folder = work / "teacher"
    if not folder.exists():
        fine_tune(lessons(data), folder)
    model = AutoModelForTokenClassification.from_pretrained(folder).eval().to(DEVICE, FLOAT)
    teacher = Teacher(AutoTokenizer.from_pretrained(folder), model)
    for name, texts in unlabelled.sets(data, wordnet, packages).items():
        path = work / f"{name}.jsonl"
        if not path.exists():
            write_documents(path, labelled(name, texts, teacher))
    for lang in MANUALS:
        path = work / f"manual-{lang}.jsonl"
        if not path.exists():
            write_documents(path, labelled_manuals(list(manuals.passages(lang, data, packages)), lang, data))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
