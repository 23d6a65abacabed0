import csv
import json
from pathlib import Path

import pytest

from tests.support.files import as_csv
from tests.support.helpers import ADDRESS, EMAIL, NAME, PHONE, assert_nothing_planted, bytes_under, run

ROWS = [
    ["id", "last_name", "bsn", "note", "total"],
    ["7", "Page", "111222333", f'Moved to {ADDRESS}.\nSaid "thanks"', "12.50"],
    ["8", "Bloom", "", "", "3"],
]
REDACTED = [
    ROWS[0],
    ["7", "[hidden]", "[hidden]", 'Moved to [hidden].\nSaid "thanks"', "12.50"],
    ["8", "[hidden]", "", "", "3"],
]


@pytest.mark.parametrize(
    ("above", "dialect"),
    [
        ("", {}),
        ("", {"delimiter": ";"}),
        ("", {"delimiter": "\t", "quoting": csv.QUOTE_ALL}),
        ("sep=;\r\n", {"delimiter": ";"}),
        ("Export,,,,\r\n\r\n", {}),
    ],
)
def test_a_csv_keeps_its_form_and_its_headers_are_context(above, dialect):
    Path("people.csv").write_bytes((above + as_csv(ROWS, **dialect)).encode())
    assert run("mask", "people.csv", "--redact") == above + as_csv(REDACTED, **dialect)


def test_a_csv_without_a_header_has_its_first_row_masked_too():
    assert (
        run("mask", "--redact", "--format", "csv", given=f"{NAME},{EMAIL}\n7,{PHONE}\n")
        == "[hidden],[hidden]\n7,[hidden]\n"
    )


def test_a_folder_comes_back_byte_for_byte(home):
    files = {
        "people.csv": as_csv(ROWS).encode("utf-8-sig"),
        "deep/events.jsonl": f'{{"phone": 31612345678, "n": 1.0}}\n\n{{"to": "{EMAIL}"}}\n'.encode(),
        f"deep/{NAME}.txt": f"Call {PHONE}\r\n".encode("utf-16"),
        "empty.txt": b"",
    }
    for name, content in files.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_bytes(content)
    run("mask", "in", "-o", "masked", "--scope", "export")
    assert_nothing_planted(bytes_under("masked") + bytes_under(home) + str(list(Path("masked").rglob("*"))).encode())
    assert json.loads(Path("masked/deep/events.jsonl").read_text().splitlines()[0])["n"] == 1.0
    run("restore", "masked", "-o", "back", "--scope", "export")
    assert {
        path.relative_to("back").as_posix(): path.read_bytes() for path in Path("back").rglob("*") if path.is_file()
    } == files


def test_unreadable_files_are_left_out_and_named(home):
    Path("in").mkdir()
    for name, content in {
        "a.txt": EMAIL.encode(),
        "b.png": b"\x89PNG\r\n\x1a\n\0",
        "c.jsonl": b'{"a": 1}\n{"a":\n',
        "d.txt": b"fine",
    }.items():
        Path("in", name).write_bytes(content)
    message = run("mask", "in", "-o", "out", "--redact", expect=2)
    assert ("b.png" in message, "Line 2 of in/c.jsonl" in message) == (True, True)
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {"a.txt": "[hidden]", "d.txt": "fine"}
    assert not home.exists()


def test_an_original_is_never_overwritten():
    Path("a.txt").write_text(EMAIL)
    assert "apart" in run("mask", "a.txt", "-o", "./a.txt", "--redact", expect=2)
    assert Path("a.txt").read_text() == EMAIL


def test_a_large_csv_gives_the_same_result_on_any_number_of_cores():
    rows = [
        ["bsn", "note"],
        *([str(100_000_000 + number), "The parcel is late again. " * 12] for number in range(2400)),
    ]
    Path("large.csv").write_bytes(as_csv(rows).encode())
    masked = [run("mask", "large.csv", "--scope", "export", "--jobs", jobs) for jobs in (2, 1)]
    assert masked[0] == masked[1]
    assert "10000" not in masked[0]
    assert run("restore", "--scope", "export", given=masked[0]) == as_csv(rows)


def test_scan_a_pipe_and_a_named_file_find_the_same():
    table = "Export\nid;last_name;note\n" + "1;;late again\n" * 8000 + '2;Page;"a;\nb"\n'
    Path("people.csv").write_text(table)
    assert run("mask", "--redact", given=table) == table.replace("Page", "[hidden]")
    listed = run("scan", "--show", "people.csv")
    assert listed == run("scan", "--show", given=table)
    assert (listed.split()[:2], listed.count("\n")) == (["8003:3", "PERSON"], 1)
