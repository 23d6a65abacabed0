"""`coatcheck eval`."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from coatcheck.bulk import Source, opened, write_out
from coatcheck.detect import Example, Score, Span
from coatcheck.errors import InputError
from coatcheck.gate import Gate


def show_scores(path: Path | None, encoding: str | None) -> None:
    """Scan labelled examples, then print the misses and the scores."""
    with opened(path, encoding) as source:
        examples = _examples(source)
    labels = {span.label for example in examples for span in example.spans or ()}
    score = _scored(examples, labels)

    lines = [*_misses(score)]
    lines.append(f"{len(examples)} examples, {score.values.total()} values")
    lines += _figures(score)
    unscored = ", ".join(sorted(labels - set(score.labels) - {"OTHER"}))
    if unscored:
        lines.append(f"Not scored, since the policy does not hide them: {unscored}")
    write_out("\n".join(lines) + "\n")


def _examples(source: Source) -> list[Example]:
    examples = []
    for number, record in source.records():
        try:
            example = Example.model_validate(record)
        except ValidationError as error:
            fault = error.errors()[0]
            field = " ".join(map(str, fault["loc"]))
            raise InputError(
                f"Line {number} of {source.name}: {field} {fault['msg']}."
            ) from None
        example.id = example.id or f"line {number}"
        examples.append(example)
    if not examples:
        raise InputError(f"{source.name} holds no examples.")
    return examples


def _scored(examples: list[Example], labels: set[str]) -> Score:
    """Only the labels that the policy hides are scored."""
    gate = Gate()
    actions = gate.policy.actions
    score = Score({label for label in labels if actions.get(label, "allow") != "allow"})
    for example in examples:
        findings = gate.scan(example.text)
        spans = [Span.model_validate(each, from_attributes=True) for each in findings]
        score.add(example, spans)
    return score


def _misses(score: Score) -> Iterator[str]:
    for miss in score.misses:
        yield f"{miss.example.id}\t{miss.kind}\t{miss.label or '-'}\t{miss.value!r}"
    if score.misses:
        yield ""


def _figures(score: Score) -> Iterator[str]:
    shares = {
        "hidden": score.share_hidden(),
        "kept": score.share_kept,
        "precision": score.precision,
    }
    for label in sorted(score.labels):
        shares[f"hidden {label}"] = score.share_hidden(label)
    for name, share in shares.items():
        if share is not None:
            yield f"{name:<20}{share:.3f}"
