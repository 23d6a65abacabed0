"""A value never breaks or changes the command that it is restored into. Real bash and sqlite3 are the judges."""

import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from coatcheck.errors import BlockedError
from coatcheck.gate import Message, Segment, tokens
from coatcheck.vault import Entry

VALUES = [
    "O'Brien",
    "two  words",
    'say "hi"',
    "pa$$word$HOME${x}",
    "a`touch hacked`b$(touch hacked)",
    "back\\slash\\n\\",
    "x\\'; touch hacked; '",
    "x'); DROP TABLE t; --",
    "a''b\\\\c",
    "*?[a] ~ #x & | < > ! ; 100%s /",
    "line one\nline 'two'",
    "박서연",
]
PRINTING = [
    "printf %s @@",
    "printf %s '@@'",
    'printf %s "@@"',
    "printf %s $'@@'",
    "printf '@@'",
    "echo -ne @@",
    'x=@@; printf %s "$x"',
    "# it's @@\nprintf %s \"\"'@@'",
    "[ \"@@\" != x ] && printf %s '@@'",
    'printf %s "$(printf %s "@@")"',
    'printf %s "$(printf %s "$(printf %s \'@@\')")"',
    "x=`printf %s '@@'`; printf %s \"$x\"",
    "cat <(printf %s @@)",
    "cat <<EOF\n@@\nEOF",
    "cat <<'EOF'\n@@\nEOF",
    "cat <<-EOF\n\t$(printf %s '@@')\n\tEOF",
    "cat <<A >/dev/null; cat <<\\B\nit's\nA\n@@\nB",
    'cat <<< "@@"',
    "bash -c 'printf %s \"@@\"'",
    "bash -c \"printf %s '@@'\"",
    "env A=1 timeout 60 sh -c \"bash -c 'printf %s @@'\"",
    "bash <<EOF\nprintf %s '@@'\nEOF",
    "echo \"printf %s '@@'\" | bash",
    "eval \"printf %s '@@'\"",
    "trap -- \"printf %s '@@'\" EXIT",
    "shopt -s expand_aliases; alias show=\"printf %s '@@'\"\nshow",
    "flock lock -c \"printf %s '@@'\"",
    "cat > run.sh <<'EOF'\nprintf %s \"@@\"\nEOF\nbash run.sh",
    "echo x | sed 's/x/@@/'",
    'echo x | sed -E "s|x|@@|"',
    "sqlite3 :memory: \"SELECT '@@'\"",
    "sqlite3 :memory: 'SELECT '\\''@@'\\'",
    "sqlite3 -batch :memory: 'select @@'",
    "sqlite3 :memory: <<EOF\nSELECT '@@'; -- @@\nEOF",
    "sqlite3 :memory: <<'EOF'\n.mode list\n/* it's */ SELECT '@@';\nEOF",
    "cat <<EOF | sqlite3 :memory:\nSELECT '@@';\nEOF",
    "echo \"SELECT '@@';\" | sqlite3 :memory:",
    "printf \"SELECT '%s';\" '@@' | sqlite3 :memory:",
    'bash -c "sqlite3 :memory: \\"SELECT \'@@\'\\""',
    'q="SELECT \'@@\'"; sqlite3 :memory: "$q"',
]
PYTHON = f"{sys.executable} -SI -X utf8"


@pytest.fixture(autouse=True)
def programs():
    for program in ("bash", "sqlite3"):
        if not shutil.which(program):
            pytest.skip(f"needs {program} on PATH")


def with_value(gate, value):
    """A scope, and its token for a value of any shape."""
    scope = gate.scope()
    return scope, scope.mapping.change(lambda change: change.issue(Entry("open", "USERNAME", value), "USERNAME", b""))


def restored(gate, tool, arguments, value):
    scope, token = with_value(gate, value)
    return json.loads(scope.restore_arguments(tool, json.dumps(arguments).replace("@@", token)))


def output_of(words):
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (done.stderr, Path("hacked").exists()) == ("", False), words
    return done.stdout.removesuffix("\n")


@pytest.mark.parametrize("command", PRINTING)
def test_a_shell_command_prints_the_very_value(gate, command):
    for value in VALUES:
        script = restored(gate, "Bash", {"command": command}, value)["command"]
        assert output_of(["bash", "-c", script]) == value, script


@pytest.mark.parametrize(
    "words",
    [
        ["printf", "%s", "@@"],
        ["bash", "-c", "printf %s '@@'"],
        ["sqlite3", ":memory:", "SELECT '@@'"],
        ["bash", "-c", "sqlite3 :memory: \"SELECT '@@'\""],
        [*PYTHON.split(), "-c", "print(f'@@')"],
        ["sh", "-c", f'{PYTHON} - <<EOF\nprint("@@")\nEOF'],
    ],
    ids=lambda words: words[-1],
)
def test_a_list_of_arguments_gets_quotes_only_inside_a_script(gate, words):
    for value in VALUES:
        assert output_of(restored(gate, "shell", {"command": words}, value)["command"]) == value


@pytest.mark.parametrize(
    "command", ["grep -x '@@' file", 'grep -xE "@@" file', "grep -xF @@ file", "sed -n '/@@/p' file"]
)
def test_a_pattern_finds_the_value(gate, command):
    for value in (each for each in VALUES if "\n" not in each):
        Path("file").write_text(f"other\n{value}\n")
        assert output_of(["bash", "-c", restored(gate, "Bash", {"command": command}, value)["command"]]) == value


@pytest.mark.parametrize(
    ("tool", "key", "query"),
    [
        ("run_sql", "query", "SELECT name FROM t WHERE name = '@@'"),
        ("lookup", "sql", "select name from t where name = @@"),
        ("ask", "q", "-- who's @@\nSELECT name FROM t WHERE 'it''s' != '' AND name IN ('x', '@@')"),
        ("query_database", "statement", 'WITH "@@" AS (SELECT \'@@\') SELECT * FROM "@@"'),
    ],
)
def test_a_query_finds_the_row(gate, tool, key, query):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE t (name)")
    database.executemany("INSERT INTO t VALUES (?)", [[value] for value in VALUES])
    for value in VALUES:
        assert database.execute(restored(gate, tool, {key: query}, value)[key]).fetchall() == [(value,)]


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("mysql_query", {"sql": "SELECT '@@'"}, {"sql": "SELECT 'O''B\\\\'"}),
        ("run_sql", {"sql": "SELECT E'@@', $$@@$$"}, {"sql": "SELECT E'O''B\\\\', $$O'B\\$$"}),
        ("run_sql", {"sql": "SELECT ?", "params": ["@@"]}, {"sql": "SELECT ?", "params": ["O'B\\"]}),
        ("PowerShell", {"command": "echo '@@' @@"}, {"command": "echo 'O''B\\' 'O''B\\'"}),
        ("write_file", {"path": "a.sql", "content": "CALL f('@@')"}, {"path": "a.sql", "content": "CALL f('O''B\\')"}),
        ("write_file", {"path": "a.txt", "content": "'@@'"}, {"path": "a.txt", "content": "'O'B\\'"}),
        ("send_mail", {"body": "Select @@ from the list"}, {"body": "Select O'B\\ from the list"}),
        ("search", {"query": "'@@' reviews"}, {"query": "'O'B\\' reviews"}),
    ],
)
def test_each_language_has_its_own_escapes_and_prose_has_none(gate, tool, arguments, expected):
    assert restored(gate, tool, arguments, "O'B\\") == expected


def test_json_inside_a_command_stays_valid(gate):
    for value in VALUES:
        script = restored(gate, "Bash", {"command": 'echo \'{"name": "@@"}\''}, value)["command"]
        assert json.loads(output_of(["bash", "-c", script])) == {"name": value}


def test_each_line_of_a_value_in_a_patch_has_its_sign(gate):
    scope, token = with_value(gate, "one\ntwo")
    patch = "*** Begin Patch\n*** Add File: a.txt\n+to %s\n*** End Patch"
    assert scope.restore_arguments("apply_patch", patch % token) == patch % "one\n+two"


@pytest.mark.parametrize(
    ("command", "value"),
    [
        ("cat <<'EOF'\n@@\nEOF", "a\nEOF\ntouch hacked"),
        ("echo $((@@))", "a[$(touch hacked)]"),
        ('echo "${x:-@@}"', "a}b"),
        ('echo "$@@"', "HOME"),
        ("rm @@", "--recursive"),
        ("n='@@'; sqlite3 db \"SELECT '$n'\"", "O'Brien"),
        ("echo " + "$(echo " * 50 + "@@", "a"),
    ],
)
def test_a_call_is_stopped_where_no_quoting_is_safe(gate, command, value):
    with pytest.raises(BlockedError, match="cannot be quoted"):
        restored(gate, "Bash", {"command": command}, value)


def test_the_parts_of_a_name_make_one_string_in_sql(gate):
    scope = gate.scope()
    name = scope.mask({"full_name": "Siobhan O'Brien"})["full_name"]
    assert scope.restore_arguments("run_sql", {"sql": f"SELECT {name}"}) == {"sql": "SELECT 'Siobhan O''Brien'"}


def test_a_file_gets_back_the_escapes_that_it_had(gate):
    scope, script = gate.scope(), 'export DB_PASSWORD="Tulp\\$2026blauw"\n'
    scope.restore_arguments("read_file", {"path": "env.sh"})
    masked = scope.mask(script, door="tool_results")
    assert "Tulp" not in masked
    assert scope.restore_arguments("write_file", {"path": "env.sh", "content": masked})["content"] == script
    command = scope.restore_arguments("Bash", {"command": f"cat > env.sh <<EOF\n{masked}EOF"})["command"]
    assert output_of(["bash", "-c", f"{command}\ncat env.sh"]) == script.strip()


@pytest.mark.parametrize(
    "command", ["sqlite3 db \"SELECT '%s'\"", "grep '%s' file", "echo %s", 'bash -c "sqlite3 db \\"SELECT \'%s\'\\""']
)
@pytest.mark.parametrize(
    "record",
    [
        {"full_name": "Siobhan O'Brien"},
        {"full_name": "Noor van 't Hof"},
        {"email": "s.o'brien@postvak.ie"},
        {"password": "Tu'lp$20\\26`blauw"},
    ],
)
def test_an_escaped_value_that_comes_back_gets_its_own_token(gate, command, record):
    scope = gate.scope()
    (masked,) = scope.mask(record).values()
    arguments = scope.restore_arguments("Bash", json.dumps({"command": command % masked}), trusted=True)
    (again,) = scope.mask_messages([Message("assistant", [Segment(arguments, exact=False)])])
    assert tokens.find(again.text)[-1] == tokens.find(masked)[-1]
    assert [part for part in ("rien", "O'", "o'", "lp", "blauw", "Hof") if part in again.text] == []


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (
            "Run:\n```sql\nSELECT 1 WHERE n = '@@';\n```\nfor @@",
            "Run:\n```sql\nSELECT 1 WHERE n = 'O''B';\n```\nfor O'B",
        ),
        ("```bash\nls '@@' \"@@\" @@\n```", "```bash\nls 'O'\\''B' \"O'B\" O\\'B\n```"),
        ("SELECT * FROM t WHERE n = '@@';\nIt finds @@.", "SELECT * FROM t WHERE n = 'O''B';\nIt finds O'B."),
        ("Use `grep '@@' f` for '@@'.", "Use `grep 'O'\\''B' f` for 'O'B'."),
        ('{"why": "@@ asks", "sql": "SELECT \'@@\'"}', '{"why": "O\'B asks", "sql": "SELECT \'O\'\'B\'"}'),
        ("Select @@ from the list.\n```text\n'@@'\n```", "Select O'B from the list.\n```text\n'O'B'\n```"),
    ],
)
def test_a_command_in_an_answer_is_quoted_too(gate, answer, expected):
    scope, token = with_value(gate, "O'B")
    answer = answer.replace("@@", token)
    stream = scope.stream()
    assert "".join(map(stream.feed, answer)) + stream.close() == expected
    assert scope.stream().close(answer) == expected
