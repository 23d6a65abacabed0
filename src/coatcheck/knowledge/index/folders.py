"""Brings the index in step with a folder. Each document changes whole or not at all."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from sqlalchemy import select

from coatcheck.errors import InputError
from coatcheck.formats import Document, check_file
from coatcheck.gate import Gate
from coatcheck.knowledge.index import storage
from coatcheck.knowledge.index.recipe import recipe
from coatcheck.knowledge.index.storage import Record
from coatcheck.knowledge.model import Problem, Progress
from coatcheck.knowledge.prepare import repeats
from coatcheck.knowledge.prepare.files import File, files_under
from coatcheck.knowledge.prepare.steps import Finished, Read, Steps, Workers
from coatcheck.knowledge.tables import documents

_DOCUMENTS_A_TRANSACTION = 32


@dataclass
class Changes:
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    embedded: int = 0  # chunks
    problems: list[Problem] = field(default_factory=list)


class Folder:
    def __init__(self, gate: Gate, path: Path) -> None:
        self._gate, self._path, self._database = gate, path, gate.database
        self._digest = gate.database.keys.lookup.digest
        self._key = self._digest("folder", os.fsencode(path.resolve()))
        self._changes = Changes()
        with self._database.read() as connection:
            rows = connection.execute(
                select(documents).where(documents.c.folder == self._key)
            )
            self._stored = {row.key: Record(*row) for row in rows}

    def forget(self) -> int:
        return self._remove(list(self._stored))

    def sync(self, jobs: int | None, progress: Progress | None) -> Changes:
        made_by, changes = recipe(self._gate), self._changes
        files = files_under(self._path, self._gate.settings.knowledge.exclude)
        records = {file: self._record(file, made_by) for file in files}
        changed = [
            file
            for file, record in records.items()
            if record is not self._stored.get(record.key)
        ]
        steps = Steps(self._gate.settings, self._gate)
        with Workers(
            steps, jobs, [file for file in changed if records[file].stamp], progress
        ) as workers:
            read = self._read(workers, changed, records)
            # A new or deleted page can turn a line of an unchanged one into a notice, or back.
            left_out = dict(
                zip(
                    records,
                    repeats.repeats([each.outline for each in records.values()]),
                    strict=True,
                )
            )
            affected = [
                file
                for file in records
                if file not in read and list(left_out[file]) != records[file].left_out
            ]
            read |= self._read(workers, affected, records)
            for file, document in read.items():
                repeats.mark(document, left_out[file])
                records[file] = records[file]._replace(left_out=list(left_out[file]))
            changes.unchanged = len(records) - len(read)
            finished = zip(
                read,
                workers.each("Indexing", Steps.finish, list(read.values())),
                strict=True,
            )
            self._write(finished, records)
        changes.removed = self._remove(
            list(self._stored.keys() - {record.key for record in records.values()})
        )
        return changes

    def _record(self, file: File, made_by: bytes) -> Record:
        """The stored one if nothing changed. Content counts, not dates, which copying and checkouts falsify."""
        key, stamp = self._digest("file", os.fsencode(file.path)), b""
        try:
            if not file.refusal:
                check_file(file.path, self._gate.settings.knowledge)
                stamp = self._digest(
                    "stamp",
                    made_by,
                    file.source,
                    hashlib.sha256(file.path.read_bytes()).digest(),
                )
        except (InputError, OSError):
            pass  # reading it will name the cause
        stored = self._stored.get(key)
        return (
            stored
            if stored and stamp and stored.stamp == stamp
            else Record(key, self._key, stamp)
        )

    def _read(
        self, workers: Workers, files: list[File], records: dict[File, Record]
    ) -> dict[File, Document]:
        """A file that can no longer be read leaves the index: its old text may be what someone meant to remove."""
        read = {}
        for file, result in zip(
            files, workers.each("Reading", Steps.read, files), strict=True
        ):
            if isinstance(result, Read):
                read[file], result.document.original = result.document, ""
                records[file] = records[file]._replace(outline=result.outline)
            else:
                self._changes.problems.append(result)
                del records[file]
        return read

    def _write(
        self,
        finished: Iterator[tuple[File, Finished | Problem]],
        records: dict[File, Record],
    ) -> None:
        changes = self._changes
        while batch := list(islice(finished, _DOCUMENTS_A_TRANSACTION)):
            with self._database.write() as connection:
                for file, result in batch:
                    if isinstance(result, Problem):
                        changes.problems.append(result)
                        del records[file]
                        continue
                    record = records[file]
                    if result.unread:  # no stamp, so that every run names it
                        changes.problems.append(Problem(result.source, result.unread))
                        record = record._replace(stamp=b"")
                    storage.store(connection, record, result)
                    changes.replaced += record.key in self._stored
                    changes.added += record.key not in self._stored

    def _remove(self, keys: Sequence[bytes]) -> int:
        with self._database.write() as connection:
            count = storage.delete(connection, keys)
            storage.forget_deleted_words(connection)
        return count
