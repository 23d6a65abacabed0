"""Documents and questions as other people's text: lasting tokens that never open."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from coatcheck.detect import Finding, merged, outside, value_of
from coatcheck.formats import Block, Document
from coatcheck.gate import (
    LOCAL_CALLER,
    Gate,
    Masked,
    Segment,
    TokenMaker,
    redacted,
    substituted,
    tokens,
)
from coatcheck.knowledge import paths
from coatcheck.store import Key
from coatcheck.text import from_text, is_json, to_text
from coatcheck.vault import value_hash

_SEGMENT_CHARACTERS = 200_000  # bounds the detector's memory
_WORD = re.compile(r"[가-힣]{2,}|[^\W_가-힣]{2,}")


class _Scanned(NamedTuple):
    text: str
    findings: Sequence[Finding]


class DocumentScope:
    """A value found in a document is hidden in its headings, metadata and path too."""

    def __init__(self, gate: Gate, token_key: Key | None = None) -> None:
        self.values: set[str] = set()
        self._gate = gate
        # The scope only finds the values. Their tokens are made here, so that they last
        # even if the gate's own do not.
        self._scope = gate.scope(on_event=lambda _event: None)
        key = token_key or gate.database.keys.tokens
        self._maker = TokenMaker(key, LOCAL_CALLER, gate.settings.token_style)
        self._issued: dict[str, str] = {}  # the value of each token

    def tokens(self) -> list[str]:
        return list(self._issued)

    def mentions(self) -> dict[str, bytes]:
        """Each token given out, and the keyed hash by which erasure finds it."""
        database = self._gate.database
        issued = self._issued.items()
        return {token: value_hash(database, value) for token, value in issued}

    def text(self, text: str, *, stays_here: bool = False) -> Masked:
        (scanned,) = self._scan([_retrieved(text)._replace(stays_here=stays_here)])
        self._note_values(scanned)
        return Masked(self._masked(scanned))

    def name(self, source: str) -> str:
        """A path for a message. A value that the policy blocks is hidden too."""
        words = paths.as_words(source)
        found = self._gate.scan(words, all_private=True)
        among_words = paths.believed(words, found, set())
        return redacted(source, self._in_path(source, among_words))

    def spellings(self, value: str) -> set[str]:
        """How a metadata value or a path may stand in the index: masked in part, or as
        one token of any label."""
        whole = {
            self._maker.lasting(label, value) for label in self._gate.policy.actions
        }
        return {self.text(value), self.document(Document(value, [])).source, *whole}

    def document(self, document: Document) -> Document:
        groups = list(_groups(document.blocks))
        *texts, metadata, path = self._scan(
            [
                *map(_segment_of, groups),
                _retrieved(to_text(document.metadata)),
                _retrieved(paths.as_words(document.source)),
            ]
        )
        names: set[str] = set()
        for scanned in (*texts, metadata):
            self._note_values(scanned)
            names.update(paths.name_words(*scanned))
        blocks: list[Block] = []
        for group, scanned in zip(groups, texts, strict=True):
            blocks += self._blocks(group, scanned)
        in_path = self._in_path(document.source, paths.believed(*path, names))
        source = self._masked(_Scanned(document.source, in_path))
        masked_metadata = from_text(self._masked(metadata))
        return Document(source, blocks, masked_metadata, unread=document.unread)

    def original(self, text: str, length: int) -> str:
        """The start of the file as written, redacted.

        Markup can split a value, so each word of a known one goes too.
        """
        start = _retrieved(text[: length + _SEGMENT_CHARACTERS // 10])
        # Asking for a report must not change which files are blocked.
        (scanned,) = self._scan([start._replace(stays_here=True)])
        shown = redacted(*scanned)[:length]
        words = {
            word.casefold() for value in self.values for word in _WORD.findall(value)
        }
        korean = [word for word in words if not word.isascii() and word in shown]

        def hidden_if_known(match: re.Match[str]) -> str:
            word = match[0]
            has_particle = any(known in word for known in korean)
            return tokens.HIDDEN if has_particle or word.casefold() in words else word

        shown = _WORD.sub(hidden_if_known, shown)
        return shown.replace(f"[{tokens.HIDDEN}]", tokens.HIDDEN)

    def _scan(self, segments: Sequence[Segment]) -> list[_Scanned]:
        results = zip(segments, self._scope.mask_segments(segments), strict=True)
        return [_Scanned(segment.text, masked.findings) for segment, masked in results]

    def _note_values(self, scanned: _Scanned) -> None:
        self.values.update(value_of(each, scanned.text) for each in scanned.findings)

    def _in_path(self, source: str, among_words: list[Finding]) -> list[Finding]:
        """Reading a path as words breaks up keys and denied phrases, so it is scanned
        as written too."""
        as_written = self._gate.scan(paths.stem(source), all_private=True)
        not_names = [each for each in as_written if each.label != "PERSON"]
        taken = [(each.start, each.end) for each in among_words]
        return merged([*among_words, *outside(not_names, taken, source)])

    def _blocks(self, group: Sequence[Block], scanned: _Scanned) -> Sequence[Block]:
        if not scanned.findings:
            return group
        if group[0].kind != "table":
            texts = self._cut(scanned, [block.text for block in group], gap=2)
            pairs = zip(group, texts, strict=True)
            return [block._replace(text=text) for block, text in pairs]
        (table,) = group
        cells = iter(
            self._cut(scanned, [cell for row in table.rows for cell in row], gap=1)
        )
        rows = tuple(tuple(next(cells) for _ in row) for row in table.rows)
        return [table._replace(rows=rows)]

    def _cut(self, scanned: _Scanned, pieces: list[str], gap: int) -> list[str]:
        """The pieces of a joined text, masked. A finding may span several."""
        starts = [0, *accumulate(len(piece) + gap for piece in pieces)]
        findings = defaultdict(list)
        replacements = defaultdict(list)
        for finding in scanned.findings:
            token = self._token(finding, scanned.text)
            first = bisect_right(starts, finding.start) - 1
            for index in range(first, bisect_right(starts, finding.end - 1)):
                start = max(finding.start - starts[index], 0)
                end = min(finding.end - starts[index], len(pieces[index]))
                if start < end:
                    findings[index].append(finding.at(start, end))
                    replacements[index].append(token)
        for index in findings:
            pieces[index] = substituted(
                pieces[index], findings[index], replacements[index]
            )
        return pieces

    def _token(self, finding: Finding, text: str) -> str:
        if self._gate.policy.actions.get(finding.label) == "redact":
            return tokens.HIDDEN
        value = value_of(finding, text)
        token = self._maker.lasting(finding.label, value)
        self._issued.setdefault(token, value)
        return token

    def _masked(self, scanned: _Scanned) -> str:
        issued = [self._token(each, scanned.text) for each in scanned.findings]
        return substituted(scanned.text, scanned.findings, issued)


def for_reader(text: str, issued: Collection[str]) -> str:
    """Tokens that were given out become `[hidden]`. A look-alike in code stays."""
    return tokens.replace(
        text, lambda token: tokens.HIDDEN if token in issued else token
    )


def _retrieved(text: str, delimiter: str | None = None) -> Segment:
    return Segment(text, "retrieved", stable=True, delimiter=delimiter)


def _groups(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Prose is scanned in long runs. A table or JSON stands alone, so that its headers
    and keys are context."""
    for stands_alone, run in groupby(blocks, _stands_alone):
        group: list[Block] = []
        size = 0
        for block in run:
            if group and (stands_alone or size > _SEGMENT_CHARACTERS):
                yield group
                group = []
                size = 0
            group.append(block)
            size += len(block.text)
        yield group


def _stands_alone(block: Block) -> bool:
    return block.kind == "table" or (block.kind == "code" and is_json(block.text))


def _segment_of(group: Sequence[Block]) -> Segment:
    if group[0].kind == "table":
        return _retrieved("\n".join(map("\t".join, group[0].rows)), "\t")
    return _retrieved("\n\n".join(block.text for block in group))
