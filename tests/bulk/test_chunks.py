"""A file gives the same findings however it is named, and wherever it is cut."""

import json

import pytest

from coatcheck.bulk.layout import layout_of
from tests.support.files import masked, redacted, restored
from tests.support.helpers import NAME, PHONE

pytestmark = pytest.mark.usefixtures("small_chunks")
DATES = [f"19{50 + number}-03-{10 + number % 19}" for number in range(40)]


def lines(pattern):
    return "".join(pattern.format(number=1000 + number, date=date) + "\n" for number, date in enumerate(DATES))


TABLES = {
    "a row that names a field": "ticket,birth_date,subject\n" + lines("{number},{date},Reset my password"),
    "many titles": "# exported\n" * 15 + "ticket;dob;total\n" + lines("{number};{date};12,50"),
    "padded titles": "Export,,\nBy phone,,\n,,\nticket,dob,total\n" + lines("{number},{date},3"),
    "blank rows": "ticket,birth_date,subject\n" + lines("{number},{date},Password\n"),
    "quoted delimiters": "ticket,birth_date,note\n" + lines('{number},{date},"a;b;c\nName, address, phone\nd;e;f"'),
    "spaces after commas": "ticket, dob\n" + lines("{number}, {date}"),
    "a second table": "id,total\n1,2\n\nPeople\nid,birth_date,total\n" + lines("{number},{date},3"),
    "joined files": "id,last_name,birth_date\nid,birth_date,last_name\n" + lines("{number},{date},"),
    "names to the left": "Field,Value\n" + lines("Ticket,{number}\nDate of birth,{date}"),
    "drawn": " ticket | dob\n--------+-----\n" + lines("   {number} | {date}"),
    "numbered lines": "1:ticket,dob\n" + lines("{number}:7,{date}"),
    "arrays": '["ticket", "dob"]\n' + lines('[{number}, "{date}"]'),
    "one column": "dob\n" + lines("{date}"),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_each_chunk_knows_its_header(gate, table):
    expected = table
    for date in DATES:
        expected = expected.replace(date, "[hidden]")
    assert redacted(table, gate, "nameless") == expected
    if layout_of(table, None).form == "csv":
        assert redacted(table, gate, "in.csv") == expected


@pytest.mark.parametrize(
    "text",
    [
        f"Hello, {NAME}\nThanks, Tobias\n",
        "It costs 1,000, or 2,000 with a case.\n",
        "Name, address, phone, email\nall changed\n",
        "if (a) {\n\tf(a,b);\n\treturn;\n}\n",
        "[\n[1,2],\n[3,4]\n]\n",
        " id | dob\n----+-----\n  1 | 1984-03-12\n",
        "|id|dob|\n|-|-|\n|1|1984-03-12|\n",
        "     1\tid,dob\n     2\t1,1984-03-12\n",
        "1:id,dob\n2:1,1984-03-12\n",
        "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n id,dob\n-1,1984-03-12\n+1,1984-03-13\n",
        "i want to change my address\n5060\nyes\n",
        "Please send me your name, address\nThanks, Tobias\n",
        "標高1,600-2,200メートルの山地にある。",
        "Password\n\nChoose a long one.\n",
    ],
)
def test_other_text_is_not_taken_for_a_delimited_file(text):
    assert layout_of(text, None).form == "text"


@pytest.mark.parametrize("name", ["in.jsonl", "nameless"])
def test_a_value_is_hidden_in_the_chunks_before_and_after_it(gate, scope, name):
    filler = [{"note": "The parcel is late again."}] * 20
    records = [{"tag": "zq-81-kx"}, *filler, {"password": "zq-81-kx"}, *filler, {"tag": "zq-81-kx"}]
    text = "".join(json.dumps(record) + "\n" for record in records)
    assert redacted(text, gate, name) == text.replace("zq-81-kx", "[hidden]")
    hidden = masked(text, gate, scope, name)
    assert ("zq-81-kx" in hidden, restored(hidden, scope, name)) == (False, text)


def test_an_answer_is_read_with_its_question_in_the_chunk_before(gate):
    question = json.dumps({"role": "assistant", "content": "Fine. " * 50 + "What is your date of birth?"})
    text = f'{question}\n{{"role": "user", "content": "14/03/1987"}}\n'
    assert redacted(text, gate, "chat.jsonl") == text.replace("14/03/1987", "[hidden]")


def test_a_log_that_starts_as_json_may_go_on_as_text(gate):
    text = '{"level": "info"}\n' * 30 + f"Call {PHONE}\n" + '{"dob": "1984-03-12"}\n'
    assert redacted(text, gate, "app.log") == text.replace(PHONE, "[hidden]").replace("1984-03-12", "[hidden]")
