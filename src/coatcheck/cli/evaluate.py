"""`coatcheck eval`."""

from pathlib import Path

from pydantic import ValidationError

from coatcheck.bulk import Source, opened, write_out
from coatcheck.detect import Example, Score, Span
from coatcheck.errors import InputError
from coatcheck.gate import Gate


def _examples(source: Source) -> list[Example]:
    examples = []
    for number, record in source.records():
        try:
            example = Example.model_validate(record)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"Line {number} of {source.name}: {' '.join(map(str, fault['loc']))} {fault['msg']}."
            ) from None
        example.id = example.id or f"line {number}"
        examples.append(example)
    if not examples:
        raise InputError(f"{source.name} holds no examples.")
    return examples


def show_scores(path: Path | None, encoding: str | None) -> None:
    with opened(path, encoding) as source:
        examples = _examples(source)
    gate = Gate()
    labelled = {span.label for example in examples for span in example.spans or ()}
    score = Score(
        {
            label
            for label in labelled
            if gate.policy.actions.get(label, "allow") != "allow"
        }
    )
    for example in examples:
        score.add(
            example,
            [
                Span.model_validate(finding, from_attributes=True)
                for finding in gate.scan(example.text)
            ],
        )

    lines = [
        f"{miss.example.id}\t{miss.kind}\t{miss.label or '-'}\t{miss.value!r}"
        for miss in score.misses
    ] + [""] * bool(score.misses)
    figures = {
        "hidden": score.share_hidden(),
        "kept": score.share_kept,
        "precision": score.precision,
    }
    figures |= {
        f"hidden {label}": score.share_hidden(label) for label in sorted(score.labels)
    }
    lines += [f"{len(examples)} examples, {score.values.total()} values"]
    lines += [
        f"{name:<20}{share:.3f}" for name, share in figures.items() if share is not None
    ]
    if unscored := sorted(labelled - set(score.labels) - {"OTHER"}):
        lines.append(
            f"Not scored, since the policy does not hide them: {', '.join(unscored)}"
        )
    write_out("\n".join(lines) + "\n")
