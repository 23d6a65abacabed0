"""Invented customer records, and the real programs that print them as tables."""

import csv
import io
import json
import random
import re
import sqlite3
import subprocess
from contextlib import closing
from datetime import date
from typing import NamedTuple

import pandas as pd
import yaml
from tabulate import tabulate

# Most of these are ordinary words too, so that only their label gives them away.
SURNAMES = ["Page", "Cook", "Hill", "Rose", "Bloom", "de Wit", "O'Hara", "Young", "Stone", "Visser", "김", "남궁"]
NAMES = ["Mark Page", "Rose Hill", "Will Cook", "Noor van der Linden", "하늘", "박서연", "April Stone", "Guy Long"]
WORDS = ["tulip", "garden", "marble", "otter", "lantern"]


def _day(draw, first, last):
    return date(draw.randint(first, last), draw.randint(1, 12), draw.randint(1, 28)).isoformat()


# Each kind of column: its names in English, as a program writes them, in Dutch and in Korean; and its values.
PERSONAL = [
    (("Last name", "last_name", "achternaam", "성명"), lambda draw: draw.choice(SURNAMES)),
    (("Full name", "fullName", "Klantnaam", "고객명"), lambda draw: draw.choice(NAMES)),
    (("Date of birth", "dob", "geboortedatum", "생년월일"), lambda draw: _day(draw, 1940, 2005)),
    (
        ("Password", "password", "wachtwoord", "비밀번호"),
        lambda draw: draw.choice(WORDS) + draw.choice(["", "7", "_x9", "22!"]) + draw.choice(WORDS),
    ),
    (("SSN", "ssn", "bsn", "여권번호"), lambda draw: str(draw.randint(10**8, 10**9 - 1))),
    (("Account number", "account_no", "rekeningnummer", "계좌번호"), lambda draw: str(draw.randint(10**7, 10**8 - 1))),
    (("Phone", "mobile", "telefoon", "연락처"), lambda draw: f"06{draw.randint(10**7, 10**8 - 1)}"),
    (
        ("Username", "user_name", "gebruikersnaam", "아이디"),
        lambda draw: f"{draw.choice(WORDS)}{draw.randint(10, 99)}q",
    ),
    (("Customer number", "member_no", "klantnummer", "고객번호"), lambda draw: f"KL-{draw.randint(10**4, 10**5 - 1)}"),
]
OTHER = [
    (("Order number", "order_id", "bestelnummer", "주문번호"), lambda draw: f"A{draw.randint(10**5, 10**6 - 1)}"),
    (("Order date", "created_at", "besteldatum", "주문일"), lambda draw: _day(draw, 2015, 2026)),
    (("Amount", "total", "bedrag", "금액"), lambda draw: f"{draw.randint(1, 999)}.{draw.randint(1, 9)}5"),
    (("Status", "status", "Status", "상태"), lambda draw: draw.choice(["paid", "Shipped", "on hold", "배송중"])),
    (
        ("Product", "product_name", "artikelnaam", "상품명"),
        lambda draw: draw.choice(["Wesley Armchair", "Desk lamp", "Billy", "무선 키보드"]),
    ),
]


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    personal: list[str]  # the cells that must be hidden

    @property
    def frame(self):
        return pd.DataFrame(self.rows, columns=self.header)

    @property
    def records(self):
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


def draw_table(seed, length=None):
    draw = random.Random(seed)
    language = draw.randrange(4)
    personal = draw.sample(PERSONAL, draw.randint(1, 4))
    columns = personal + draw.sample(OTHER, draw.randint(1, 3))
    draw.shuffle(columns)
    rows = [[value(draw) for _, value in columns] for _ in range(length or draw.randint(2, 12))]
    hidden = [cell for row in rows for cell, column in zip(row, columns, strict=True) if column in personal]
    return Table([names[language] for names, _ in columns], rows, hidden)


def output_of(*command, given="", cwd=None):
    done = subprocess.run(command, input=given.encode(), stdout=subprocess.PIPE, cwd=cwd, check=False, timeout=60)
    assert done.stdout, command
    return done.stdout.decode()


def as_sql(table):
    columns = ", ".join(f'"{name}" text' for name in table.header)
    quoted = [", ".join("'" + cell.replace("'", "''") + "'" for cell in row) for row in table.rows]
    return f"CREATE TABLE shop ({columns});\nINSERT INTO shop VALUES ({'), ('.join(quoted)});\n"


def as_csv(table, **dialect):
    written = io.StringIO()
    csv.writer(written, **dialect).writerows([table.header, *table.rows])
    return written.getvalue()


def _by_sqlite(command):
    return lambda table: output_of("sqlite3", given=f"{as_sql(table)}.headers on\n{command}\n")


def _by_tabulate(style):
    return lambda table: tabulate(table.rows, table.header, tablefmt=style, disable_numparse=True)


def _by_cursor(table):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(as_sql(table))
        cursor = connection.execute("SELECT * FROM shop")
        return f"columns: {[each[0] for each in cursor.description]}\nrows: {cursor.fetchall()}"


SQLITE_MODES = ["list", "csv", "tabs", "column", "box", "table", "markdown", "html", "insert", "json", "line", "quote"]
TABULATE_STYLES = [
    "plain",
    "jira",
    "mediawiki",
    "simple",
    "github",
    "grid",
    "fancy_grid",
    "psql",
    "presto",
    "pretty",
    "rst",
    "orgtbl",
    "html",
]
PRODUCERS = {
    "csv": as_csv,
    "csv, quoted": lambda table: as_csv(table, delimiter=";", quoting=csv.QUOTE_ALL),
    "tsv": lambda table: as_csv(table, delimiter="\t", lineterminator="\n"),
    **{f"sqlite3 {mode}": _by_sqlite(f".mode {mode}\nSELECT * FROM shop;") for mode in SQLITE_MODES},
    "sqlite3 dump": _by_sqlite(".dump"),
    "sqlite3 cursor": _by_cursor,
    **{f"tabulate {style}": _by_tabulate(style) for style in TABULATE_STYLES},
    "pandas": lambda table: table.frame.to_string(),
    "pandas without index": lambda table: table.frame.to_string(index=False),
    "pandas wrapped": lambda table: table.frame.to_string(line_width=50),
    "pandas transposed": lambda table: table.frame.head(len(table.rows)).T.to_string(),
    "pandas with a named index": lambda table: table.frame.set_index(table.header[1]).to_string(),
    "pandas csv": lambda table: table.frame.to_csv(),
    "pandas html": lambda table: table.frame.to_html(),
    "pandas markdown": lambda table: table.frame.to_markdown(disable_numparse=True),
    **{
        f"pandas json {orient}": lambda table, orient=orient: table.frame.to_json(orient=orient, force_ascii=False)
        for orient in ("split", "columns", "index", "table")
    },
    "pandas lists": lambda table: repr(table.frame.to_dict("list")),
    "repr": lambda table: repr(table.records),
    "sheet": lambda table: json.dumps({"values": [table.header, *table.rows]}, ensure_ascii=False, indent=1),
    "yaml": lambda table: yaml.safe_dump(table.records, allow_unicode=True, sort_keys=False),
}


def _diff(text, folder):
    """The table is new, but for its first line."""
    (folder / "old").write_text(text.partition("\n")[0] + "\n", "utf-8", newline="")
    (folder / "new").write_text(text, "utf-8", newline="")
    return output_of("git", "diff", "--no-index", "--no-color", "old", "new", cwd=folder)


def _blame(text, folder):
    (folder / "blamed").write_text(text, "utf-8", newline="")
    git = ["git", "-c", "user.name=x", "-c", "user.email=x"]
    for command in (["init", "-q"], ["add", "blamed"], ["commit", "-qm", "x"]):
        subprocess.run([*git, *command], cwd=folder, check=True)
    blamed = output_of(*git, "blame", "-s", "blamed", cwd=folder)
    return re.sub(r"(?m)^\S+", "^5e8637a", blamed)  # the hash differs in each run


def _grep(text, folder):
    (folder / "export.txt").write_text(text, "utf-8", newline="")
    return output_of("grep", "-Hn", "", "export.txt", cwd=folder)


WRAPPERS = {
    "alone": lambda text, _: text,
    "in prose": lambda text, _: f"Here is the export.\n\n{text}\n\nCan you check it, please?",
    "cat -n": lambda text, _: output_of("cat", "-n", given=text),
    "grep -n": lambda text, _: output_of("grep", "-n", "", given=text),
    "grep -Hn": _grep,
    "git diff": _diff,
    "git blame": _blame,
    "JSON string": lambda text, _: json.dumps({"stdout": text}, ensure_ascii=False),
    "JSON string in prose": lambda text, _: f"It gave {json.dumps({'stdout': text}, ensure_ascii=False)} just now.",
}
