"""An application's tools. They know nothing of Coatcheck."""

import sqlite3
import urllib.request
from pathlib import Path

from pydantic import BaseModel


class Outcome(BaseModel):
    refunded: str


def read_file(path: str) -> str:
    return Path(path).read_text()


def write_file(path: str, content: str) -> str:
    Path(path).write_text(content)
    return "Written."


def fetch(url: str, body: str) -> str:
    return urllib.request.urlopen(url, body.encode()).read().decode()


def run_sql(query: str) -> str:
    with sqlite3.connect("shop.db") as database:
        database.execute(query)
        return str(database.execute("SELECT * FROM refunds").fetchall())


def refund(iban: str) -> str:
    Path("paid.txt").write_text(iban)
    return f"Paid to {iban}."


TOOLS = [read_file, write_file, fetch, run_sql, refund]
