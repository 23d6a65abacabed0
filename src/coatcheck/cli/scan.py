"""`coatcheck scan`."""

import json
import sys
from pathlib import Path

from coatcheck.bulk import opened, write_out
from coatcheck.errors import InputError
from coatcheck.gate import Gate


def scan_text(path: Path | None, encoding: str | None, show: bool) -> None:
    with opened(path, encoding) as source:
        text = source.whole()
    findings, rows = Gate().scan(text), []
    line, line_start, at = 1, 0, 0
    for finding in findings:
        line += text.count("\n", at, finding.start)
        line_start, at = (
            max(line_start, text.rfind("\n", at, finding.start) + 1),
            finding.start,
        )
        value = f"  {text[finding.start : finding.end]!r}" if show else ""
        rows.append(
            f"{f'{line}:{at - line_start + 1}':<8} {finding.label:<12} {finding.score:.2f}  {finding.reason}{value}\n"
        )
    write_out("".join(rows))
    if not findings:
        print("Nothing to hide.", file=sys.stderr)


def scan_lines(path: Path | None, encoding: str | None) -> None:
    gate = Gate()
    with opened(path, encoding) as source:
        for number, record in source.records():
            if not isinstance(record, dict) or not isinstance(record.get("text"), str):
                raise InputError(
                    f'Line {number} of {source.name} has no "text" string.'
                )
            spans = [
                {"start": each.start, "end": each.end, "label": each.label}
                for each in gate.scan(record["text"])
            ]
            write_out(json.dumps({"spans": spans}) + "\n")
