"""Documents and questions through the gate, as other people's text: lasting tokens that never open."""

import json
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, groupby

from coatcheck.detect import Finding, merged, outside, value_of
from coatcheck.formats import Block, Document
from coatcheck.gate import (
    LOCAL_CALLER,
    Gate,
    Ledger,
    Masked,
    Message,
    Passage,
    redacted,
    substituted,
)
from coatcheck.gate.tokens import HIDDEN, TOKEN
from coatcheck.knowledge import paths
from coatcheck.store import Key
from coatcheck.text import from_text, to_text
from coatcheck.vault import value_hash

_PASSAGE_CHARACTERS = 200_000  # bounds the detector's memory
_WORD = re.compile(r"[가-힣]{2,}|[^\W_가-힣]{2,}")


class DocumentScope:
    """One document's scope: a value found in one place is hidden in its headings, metadata and path too."""

    def __init__(self, gate: Gate, token_key: Key | None = None) -> None:
        self._gate, self._key = gate, token_key or gate.database.keys.tokens
        # The scope finds the values. This ledger names them, so tokens last even without `lasting_tokens`.
        self._ledger = Ledger(self._key, LOCAL_CALLER, gate.settings.token_style)
        self._scope = gate.scope(on_event=lambda _event: None)
        self.values: set[str] = set()

    def tokens(self) -> list[str]:
        return list(self._ledger.entries)

    def mentions(self) -> dict[str, bytes]:
        """Each token given out, and the keyed hash by which erasure finds it."""
        return {
            token: value_hash(self._gate.database, entry.value)
            for token, entry in self._ledger.entries.items()
        }

    def text(self, text: str, *, stays_here: bool = False) -> Masked:
        passage = _retrieved(text)
        passage.stays_here = stays_here
        self._scope.mask_turn([Message("user", [passage])])
        self.values.update(value_of(finding, text) for finding in passage.findings)
        return Masked(self._masked(text, passage))

    def name(self, source: str) -> str:
        """A path for a message. A value that the policy blocks is hidden like any other."""
        words = paths.as_words(source)
        return redacted(
            source,
            self._in_path(source, paths.believed(words, self._gate.scan(words), set())),
        )

    def spellings(self, value: str) -> set[str]:
        """How a metadata value or a path may stand in the index: masked in part, or as one token of any label."""
        ledger = Ledger(self._key, LOCAL_CALLER, self._gate.settings.token_style)
        whole = {
            ledger.closed_token_for(label, value) for label in self._gate.policy.actions
        }
        return {self.text(value), self.document(Document(value, [])).source, *whole}

    def document(self, document: Document) -> Document:
        groups = list(_groups(document.blocks))
        passages = [_passage(group) for group in groups]
        metadata, path = (
            _retrieved(to_text(document.metadata)),
            _retrieved(paths.as_words(document.source)),
        )
        self._scope.mask_turn([Message("user", [*passages, metadata, path])])
        self.values |= {
            value_of(finding, passage.text)
            for passage in (*passages, metadata)
            for finding in passage.findings
        }
        blocks = [
            block
            for pair in zip(groups, passages, strict=True)
            for block in self._blocks(*pair)
        ]
        names = {
            word
            for each in (*passages, metadata)
            for word in paths.name_words(each.text, each.findings)
        }
        path.findings = self._in_path(
            document.source, paths.believed(path.text, path.findings, names)
        )
        path.text = document.source
        source = self._masked(document.source, path)
        return Document(
            source,
            blocks,
            from_text(self._masked(metadata.text, metadata)),
            unread=document.unread,
        )

    def original(self, text: str, length: int) -> str:
        """The start of the file as written. Markup can split a value, so each word of a known one goes too."""
        passage = _retrieved(text[: length + _PASSAGE_CHARACTERS // 10])
        passage.stays_here = (
            True  # asking for a report must not change which files are blocked
        )
        self._scope.mask_turn([Message("user", [passage])])
        shown = redacted(passage.text, passage.findings)[:length]
        words = {
            word.casefold() for value in self.values for word in _WORD.findall(value)
        }
        korean = [
            word for word in words if not word.isascii() and word in shown
        ]  # particles attach to these
        return _WORD.sub(
            lambda word: (
                HIDDEN
                if word[0].casefold() in words
                or any(each in word[0] for each in korean)
                else word[0]
            ),
            shown,
        ).replace(f"[{HIDDEN}]", HIDDEN)

    def _in_path(self, source: str, among_words: list[Finding]) -> list[Finding]:
        """Reading a path as words breaks up keys and deny-list entries, so it is scanned as written too."""
        as_written = (
            each
            for each in self._gate.scan(paths.stem(source))
            if each.label != "PERSON"
        )
        taken = [(each.start, each.end) for each in among_words]
        return merged([*among_words, *outside(as_written, taken, source)])

    def _blocks(self, group: Sequence[Block], passage: Passage) -> Sequence[Block]:
        if not passage.findings:
            return group
        if group[0].kind != "table":
            texts = self._cut(passage, [block.text for block in group], 2)
            return [
                block._replace(text=text)
                for block, text in zip(group, texts, strict=True)
            ]
        cells = iter(
            self._cut(passage, [cell for row in group[0].rows for cell in row], 1)
        )
        return [
            group[0]._replace(
                rows=tuple(tuple(next(cells) for _ in row) for row in group[0].rows)
            )
        ]

    def _cut(self, passage: Passage, pieces: list[str], gap: int) -> list[str]:
        """The pieces that the passage was joined from, masked. A finding may run over several."""
        starts = [0, *accumulate(len(piece) + gap for piece in pieces)]
        found: dict[int, list[tuple[Finding, str]]] = {}
        for finding in passage.findings:
            token = self._token(finding, passage.text)
            for index in range(
                bisect_right(starts, finding.start) - 1,
                bisect_right(starts, finding.end - 1),
            ):
                start, end = (
                    max(finding.start - starts[index], 0),
                    min(finding.end - starts[index], len(pieces[index])),
                )
                if start < end:
                    found.setdefault(index, []).append((finding.at(start, end), token))
        for index, pairs in found.items():
            pieces[index] = substituted(
                pieces[index],
                [each for each, _ in pairs],
                [token for _, token in pairs],
            )
        return pieces

    def _token(self, finding: Finding, text: str) -> str:
        if self._gate.policy.actions.get(finding.label) == "redact":
            return HIDDEN
        return self._ledger.closed_token_for(finding.label, value_of(finding, text))

    def _masked(self, text: str, passage: Passage) -> str:
        return substituted(
            text,
            passage.findings,
            [self._token(each, passage.text) for each in passage.findings],
        )


def _retrieved(text: str, delimiter: str | None = None) -> Passage:
    return Passage(text, "retrieved", stable=True, delimiter=delimiter)


def _groups(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Prose is scanned in long runs. A table or JSON stands alone, so that its headers and keys are context."""
    for stands_alone, run in groupby(
        blocks, lambda block: block.kind == "table" or _is_json(block)
    ):
        group, size = list[Block](), 0
        for block in run:
            if group and (stands_alone or size > _PASSAGE_CHARACTERS):
                yield group
                group, size = [], 0
            group.append(block)
            size += len(block.text)
        yield group


def _is_json(block: Block) -> bool:
    if block.kind != "code" or not block.text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(block.text)
    except (ValueError, RecursionError):
        return False
    return True


def _passage(group: Sequence[Block]) -> Passage:
    if group[0].kind == "table":
        return _retrieved("\n".join(map("\t".join, group[0].rows)), "\t")
    return _retrieved("\n\n".join(block.text for block in group))


def for_reader(text: str, tokens: Collection[str]) -> str:
    """Only tokens that were really given out become `[hidden]`; a look-alike in a code sample stays."""
    return (
        TOKEN.sub(lambda token: HIDDEN if token[0] in tokens else token[0], text)
        if tokens
        else text
    )
