"""`coatcheck eval`."""

from collections.abc import Iterator
from pathlib import Path

from coatcheck.bulk import examples_in, labels_in, opened, scored, write_out
from coatcheck.detect import Score
from coatcheck.errors import BlockedError, InputError
from coatcheck.gate import Gate


def show_scores(
    path: Path | None, encoding: str | None, caller: str | None, *, check: bool
) -> None:
    """Scan labelled examples, then print the misses and the scores."""
    with opened(path, encoding) as source:
        examples = examples_in(source)
    score = scored(_gate_of(caller), examples)

    lines = [*_misses(score)]
    lines.append(f"{len(examples)} examples, {score.values.total()} values")
    lines += _figures(score)
    unscored = ", ".join(sorted(labels_in(examples) - set(score.labels) - {"OTHER"}))
    if unscored:
        lines.append(f"Not scored, since the policy does not hide them: {unscored}")
    write_out("\n".join(lines) + "\n")
    if check and score.misses:
        raise BlockedError("The check failed: the misses are listed above.")


def _gate_of(caller: str | None) -> Gate:
    gate = Gate()
    if caller is None:
        return gate
    if caller not in gate.settings.client_keys:
        raise InputError(f"--caller {caller} is not a name in client_keys.")
    return gate.for_caller(caller)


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
