"""A table's cells on the way out and back."""

import csv
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coatcheck.gate import tokens
from coatcheck.vault import Entry
from tests.support.files import as_csv, masked, redacted, restored, rows_in
from tests.support.helpers import CARD, EMAIL, assert_nothing_planted, tokens_in
from tests.support.marked import unmarked

ROWS = [
    ["id", "full_name", "address", "password", "amount"],
    ["1", "Oosterhuis, Marit", "Lindelaan 12, Utrecht", 'a""b;Tulp9', "12.50"],
    ["2", 'Tobias "Toby" Wren', "4 Mill Lane\nLeeds", '"back\\slash7', "7.25"],
]
FORMULA = '=HYPERLINK("x")'


@pytest.mark.parametrize(
    "dialect", [{}, {"quoting": csv.QUOTE_ALL}, {"delimiter": ";"}, {"delimiter": "\t", "lineterminator": "\n"}]
)
@pytest.mark.parametrize("name", ["in.csv", "nameless"])
def test_a_table_that_was_saved_again_restores_by_cell(gate, scope, dialect, name):
    hidden = masked(as_csv(ROWS), gate, scope)
    assert_nothing_planted(hidden)
    assert restored(as_csv(rows_in(hidden), **dialect), scope, name) == as_csv(ROWS, **dialect)


def test_a_token_gives_the_plain_value_wherever_it_stands(gate, scope):
    _, *cells = rows_in(masked(as_csv(ROWS), gate, scope))
    assert json.loads(restored(json.dumps(cells), scope, "in.json")) == ROWS[1:]
    letter = "Dear {1}, you live at {2}.\nKind regards, the shop\n"
    assert restored(letter.format(*cells[1]), scope, "in.txt") == letter.format(*ROWS[2])


def test_a_token_from_json_is_quoted_in_a_table(gate, scope):
    record = {"full_name": 'Zoë "Zo" Wren', "address": "4 Mill Lane,\nLeeds", "phone": 31612345678}
    hidden = json.loads(masked(json.dumps(record), gate, scope, "in.json"))
    table = restored(as_csv([hidden, hidden.values()]), scope)
    assert rows_in(table) == [list(record), list(map(str, record.values()))]


@pytest.mark.parametrize(
    "table",
    [
        'full_name\tnote\nTobias "Toby" Wren\t5" nails\n',
        'full_name,note\r"Toby" Wren,x\r',
        f'id,password\n1,-Tulp2026x\n2,@Tulp2026y\n3,"=""Tulp2026z"""\n4, "a, Tulp2026"\n5,{EMAIL}',
        as_csv([["id", "data"], ["1", json.dumps({"name": "Zoë Wren", "email": EMAIL, "password": 'a"b\\c9Z!'})]]),
        f"id,link,note\n1,https://shop.example/u?mail={EMAIL},{EMAIL}\n",
        f"Export for Wren, Tobias\n\nid,email\n1,{EMAIL}\n\n2\n",
    ],
)
def test_an_untouched_table_comes_back_byte_for_byte(gate, scope, table):
    hidden = masked(table, gate, scope)
    assert not any(value in hidden for value in ("Wren", "Tulp", EMAIL))
    assert restored(hidden, scope) == table


@settings(max_examples=40)
@given(
    st.lists(st.text('ab9 ,;"\\\n=é{[', min_size=1, max_size=6), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_cell_survives_a_spreadsheet(gate, values, delimiter, quoting):
    scope = gate.scope()
    rows = [["id", "password", "note"], *(["7", f"{value}Tulp{value}", value] for value in values)]
    hidden = masked(as_csv(rows), gate, scope)
    assert "Tulp" not in hidden
    assert restored(hidden, scope) == as_csv(rows)
    saved = as_csv(rows_in(hidden), delimiter=delimiter, quoting=quoting)
    assert rows_in(restored(saved, scope), delimiter=delimiter) == rows


def test_a_link_opens_after_its_columns_moved_and_a_composed_one_does_not(gate, scope):
    rows = [["link", "id"], [f"https://shop.example/u?mail={EMAIL}", "1"]]
    hidden = rows_in(masked(as_csv(rows), gate, scope))
    composed = ["2", f"https://other.example/?q={tokens_in(hidden[1][0])[0]}"]
    moved = [*(row[::-1] for row in hidden), composed]
    assert rows_in(restored(as_csv(moved), scope)) == [*(row[::-1] for row in rows), composed]


def test_no_formula_is_made(gate, scope):
    hidden = scope.mask({"password": FORMULA, "phone": "+31 6 12345678"})
    table = restored(as_csv([hidden, hidden.values()]), scope)
    assert rows_in(table)[1] == [f"'{FORMULA}", "+31 6 12345678"]
    assert redacted(f"id,note\n1,-{CARD}\n", gate) == "id,note\n1,[hidden]\n"


def test_values_that_the_first_release_stored_as_their_cells_spelled_them(scope):
    name, escaped, email = "{k3v9x2m7qa4d}", "{p8w2n5c1rb6e}", "{t4h7j3d9sc2f}"
    entries = {
        name: Entry("open", "PERSON", 'Tobias ""Toby"" Wren'),
        escaped: Entry("open", "PERSON", "Zo\\u00eb Wren"),
        email: Entry("open", "EMAIL", EMAIL),
    }
    scope.mapping.change(lambda change: change.adopt(entries.items()))
    scope.mapping.change(lambda change: change.allow_link(f"https://shop.example/{email},7"))
    table = 'name,data,link,id\n"{}","{{""by"": ""{}""}}",https://shop.example/{},7\n'
    original = table.format(*(entry.value for entry in entries.values()))
    assert restored(table.format(*entries), scope) == original
    assert restored(f"id,name\n1,{name}\n", scope) == 'id,name\n1,"Tobias ""Toby"" Wren"\n'


def test_a_closing_quote_that_the_first_release_masked(scope):
    token = "{k3v9x2m7qa4d}"
    scope.mapping.change(lambda change: change.adopt([(token, Entry("open", "PERSON", 'Wren"'))]))
    assert restored(f'id,note\n1,"From:\n{token}\n2,ok\n', scope) == 'id,note\n1,"From:\nWren"\n2,ok\n'


def test_no_token_gets_a_code_that_the_input_or_another_token_has(gate, scope, monkeypatch):
    """In a large table, short codes meet by chance."""
    codes = iter(["k3h9x2", "m4j8w3", "m4j8w3", "n5p7v4"])
    monkeypatch.setattr(tokens, "make", lambda _digest, _style, kind: f"[{kind}_{next(codes)}]")
    table = f"name,email,sku\nMarit,{EMAIL},K3H9X2\n"
    hidden = masked(table, gate, scope)
    assert sorted(token[-7:-1] for token in tokens_in(hidden)) == ["m4j8w3", "n5p7v4"]
    assert restored(hidden, scope) == table


@pytest.mark.parametrize("name", ["in.csv", "nameless"])
@pytest.mark.parametrize(
    "marked",
    [
        "7,‹Banks›,‹1980-01-02›,‹tulip77x›\n",
        "7,‹Gregory›,‹Thistlewood›,‹1980-01-02›,‹g@postvak.nl›,Gold\n",
        "7,‹Banks›,‹1980-01-02›,‹tulip77x›\n8,‹Wood›,‹1964-11-02›,‹marigold›\n9,‹Long›,‹1991-05-22›,‹Winter2026!›\n",
        "7,Widget,2024-01-02,batch22\n",
        "7,Drama,1979-05-25,117\n8,Comedy,1984-06-08,105\n",
    ],
)
def test_rows_without_a_header_are_judged_by_their_form(gate, marked, name):
    assert redacted(unmarked(marked), gate, name) == re.sub("‹.*?›", "[hidden]", marked)


def test_a_file_is_a_record_and_keeps_no_word_of_danger(gate, scope):
    text = "id,note\n1,he is having a heart attack\n"
    hidden = masked(text, gate, scope)
    assert hidden == text.replace("heart attack", *tokens_in(hidden))
    assert restored(hidden, scope) == text
