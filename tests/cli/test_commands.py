import json
from pathlib import Path

import pytest

from tests.support.helpers import EMAIL, KOREAN_NAME, NAME, PHONE, assert_nothing_planted, bytes_under, run, tokens_in

LETTER = f"안녕하세요, {KOREAN_NAME}입니다.\r\n메일은 {EMAIL}입니다.\r\n"


def test_demo_shows_all_three_views_and_leaves_nothing_behind(home):
    sent, seen, returned = run("demo").split("What ")[1:]
    assert "noor.vdl@example.nl" in sent
    assert tokens_in(seen)
    assert not any(value in seen for value in ("noor", "Linden", "김서윤", "2345", "Lindelaan", "ABNA"))
    assert sent.split("\n", 1)[1] in returned
    assert not home.exists()


def test_scan_gives_places_and_reasons_and_values_only_on_request():
    listed = run("scan", given=LETTER)
    assert [line.split()[:2] for line in listed.splitlines()] == [["1:8", "PERSON"], ["2:5", "EMAIL"]]
    assert_nothing_planted(listed)
    assert EMAIL in run("scan", "--show", given=LETTER)


def test_scan_reads_and_writes_json_lines():
    lines = "".join(json.dumps({"text": text}) + "\n" for text in (f"😀 {EMAIL}", ""))
    assert list(map(json.loads, run("scan", "--jsonl", given=lines).splitlines())) == [
        {"spans": [{"start": 2, "end": 29, "label": "EMAIL"}]},
        {"spans": []},
    ]
    assert "Line 3" in run("scan", "--jsonl", given=lines + f"{{{EMAIL}\n", expect=2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_mask_and_restore(home, encoding):
    Path("letter.txt").write_bytes(LETTER.encode(encoding))
    masked = run("mask", "letter.txt", "--scope", "case-17", "--subject", EMAIL)
    assert_nothing_planted(masked.encode() + bytes_under(home))
    assert run("restore", "--scope", "case-17", given=masked) == LETTER


def test_cp949_is_refused_by_name_and_read_on_request():
    Path("letter.txt").write_bytes(LETTER.encode("cp949"))
    message = run("mask", "letter.txt", "--redact", expect=2)
    assert ("letter.txt" in message, "--encoding cp949" in message) == (True, True)
    assert (
        run("mask", "letter.txt", "--redact", "--encoding", "cp949")
        == "안녕하세요, [hidden]입니다.\r\n메일은 [hidden]입니다.\r\n"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mask"], "--scope"),
        (["scan", "missing.txt"], "missing.txt"),
        (["restore", "--scope", "typo"], "no scope"),
        (["mcp"], "--url"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    assert cause in run(*arguments, given="{k3v9x2m7qa4d}", expect=2)


def test_a_missing_master_key_stops_commands_and_the_server(home):
    run("mask", "--scope", "a", given=EMAIL)
    (home / "master.key").unlink()
    for arguments in (["mask", "--scope", "a"], ["serve", "--port", "0"]):
        assert "master key is missing" in run(*arguments, given=EMAIL, expect=4)
    assert not (home / "master.key").exists()


def test_eval_scores_both_kinds_of_example_and_lists_misses():
    examples = [
        {"id": "a", "text": f"Call {PHONE} about locker 17", "hide": [PHONE, "locker 17"], "keep": ["Call"]},
        {"text": f"I am {NAME}", "spans": [{"start": 5, "end": 21, "label": "PERSON"}]},
    ]
    report = [line.split() for line in run("eval", given="\n".join(map(json.dumps, examples))).splitlines()]
    assert report[0] == ["a", "leaked", "-", "'locker", "17'"]
    assert report[-4:] == [
        ["hidden", "0.667"],
        ["kept", "1.000"],
        ["precision", "1.000"],
        ["hidden", "PERSON", "1.000"],
    ]
    assert "check failed" in run("eval", "--check", given='{"text": "a table", "hide": ["table"]}', expect=3)
    assert "kept" in run("eval", "--check", given='{"text": "a table", "keep": ["table"]}')
    assert "not in the text" in run("eval", given='{"text": "a", "hide": ["b"]}', expect=2)
