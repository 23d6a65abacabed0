"""The output door hides what `scan` finds, however far from its label a value stands."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

WORDS = [f"marigold{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
BIRTHS = [f"1979-04-{day:02}" for day in range(1, 27)]


def table(row, header):
    return header + "".join(row % (index, BIRTHS[index], word) for index, word in enumerate(WORDS))


def shown(scope, answer, size=1):
    stream = scope.stream()
    return "".join(stream.feed(answer[at : at + size]) for at in range(0, len(answer), size)) + stream.close()


@pytest.mark.parametrize(
    "answer",
    [
        table("%d,%s,%s\n", "id,dob,password\n"),
        table("%d\t%s\t%s\r\n", "id\tdob\tpassword\r\n").rstrip(),
        table('"row\n%d",%s,%s\n', "note,dob,password\n"),
        table("| %d | %s | %s |\n", "Here they are:\n\n| id | dob | password |\n|---|---|---|\n") + "\nAnything else?",
        table("%d;" + "a long remark " * 20 + ";%s;%s\n", "id;remark;dob;password\n"),
        json.dumps({"password": WORDS, "birth_date": BIRTHS, "colours": ["amber", "teal"]}),
        json.dumps({"password": WORDS, "pin": list(range(5310, 5360))}, indent=2),
    ],
    ids=["csv", "tabs", "cells of two lines", "markdown", "wide rows", "lists", "indented lists"],
)
def test_a_value_far_below_its_label_is_hidden(gate, answer):
    checked = gate.scope().check(answer)
    assert "marigold" not in checked
    assert checked == gate.redact(answer) == shown(gate.scope(), answer)


def test_the_text_after_a_table_is_not_its_row(gate):
    after = "\nThen, as always, sunflowers\nbloom, fade, return\n"
    assert gate.scope().check(table("%d,%s,%s\n", "id,dob,password\n") + after).endswith(after)


@pytest.mark.parametrize("secret", ["Vq7tulipx", "marigold", "5927"])
def test_a_strangers_secret_stays_hidden_where_it_recurs(gate, secret):
    answer = f"The password is {secret}. " + "Open the page and wait a while. " * 12 + f"Type {secret} there."
    checked = gate.scope().check(answer)
    assert checked == answer.replace(secret, "[hidden]") == shown(gate.scope(), answer)


@pytest.mark.parametrize("lead", ["Here you go:\n```json\n", "See `a`, and [1].\n```\n", "<think>Hm.</think>\n"])
def test_json_after_a_lead_in_stays_valid(gate, lead):
    scope = gate.scope()
    own = {"address": 'De "Hoeve" 12\nUtrecht', "phone": 31612345678}
    answer = lead + json.dumps({**scope.mask(own), "card": 4556737586899855})
    whole = scope.restore(scope.check(answer))
    assert json.loads(whole.removeprefix(lead)) == {**own, "card": "[hidden]"}
    assert shown(scope, answer) == shown(scope, answer, 5) == whole


PIECES = [
    *["id,password\n", "| dob | pin |\n", '"password": [', '"pin":[', "```json\n", "```", "</think>", "{", "}", "]"],
    *["7,marigold\n", "| 1979-04-02 | 5927 |\n", '"marigold", ', "5927, ", "null", "marigold ", "and so on, "],
    *['"', "\\", "\n", " ", "x" * 4090, '{"card": 4556737586899855, "a": '],
]


@given(st.data(), st.integers(1, 9))
def test_records_are_read_alike_however_they_arrive(gate, data, size):
    scope = gate.scope()
    token = scope.mask({"password": 'a"b\\9Z'})["password"]
    answer = "".join(data.draw(st.lists(st.sampled_from([*PIECES, token, f'"{token}"']), max_size=30)))
    assert shown(scope, answer, size) == scope.restore(scope.check(answer))
