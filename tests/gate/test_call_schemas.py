"""A value that opens in a tool call is written as the tool's schema asks."""

import json

import pytest

from coatcheck.errors import BlockedError
from coatcheck.gate import Fields, Tool
from tests.support.helpers import CARD, IBAN, PHONE, tokens_in
from tests.support.schemas import strings

DATE = {"type": "string", "format": "date"}


@pytest.mark.parametrize(
    ("key", "value", "schema", "expected"),
    [
        *(
            ("dob", written, DATE, "1984-03-04")
            for written in (
                "4 March 1984|March 4th, 1984|4 mrt. '84|04-03-1984|4.3.1984|03/04/1984|1984년 3월 4일|1984. 3. 4"
                "|840304|19840304|1984-03-04|4-Mar-84|1984-03-04T00:00:00Z"
            ).split("|")
        ),
        ("dob", "25/03/1984", DATE, "1984-03-25"),
        ("geboortedatum", "04/03/1984", {"anyOf": [DATE, {"type": "null"}]}, "1984-03-04"),
        ("dob", "4 March 1984", {"type": "string", "format": "date-time"}, "1984-03-04T00:00:00Z"),
        ("dob", "4 March 1984", {"type": "string", "pattern": r"^\d{4}-\d{2}-\d{2}$"}, "1984-03-04"),
        ("dob", "4 March 1984", {"type": "string", "description": "As DD/MM/YYYY"}, "04/03/1984"),
        ("dob", "4 March 1984", {"type": "string"}, "4 March 1984"),
        ("dob", "4 March", DATE, "4 March"),
        ("phone", PHONE, {"type": "string", "pattern": r"^\+[1-9]\d{6,14}$"}, "+821048217735"),
        ("phone", "+31 6 1234 5678", {"type": "string", "pattern": r"^0\d{9}$"}, "0612345678"),
        ("phone", "31612345678", {"type": "integer"}, 31612345678),
        ("phone", 31612345678, {"type": ["string", "null"]}, "31612345678"),
        ("card_number", CARD, {"type": "string", "maxLength": 16}, CARD.replace(" ", "")),
        ("ssn", "536904399", {"type": "string", "pattern": r"^\d{3}-\d{2}-\d{4}$"}, "536-90-4399"),
        ("postcode", "3511 lx", {"type": "string", "pattern": "^[0-9]{4}[A-Z]{2}$"}, "3511LX"),
        ("iban", IBAN, {"type": "string", "description": "Theirs\n\n{pattern: ^\\w{1,34}$}"}, IBAN.replace(" ", "")),
        ("card", CARD, {"type": "string", "description": "{minLength: 12, maxLength: 16}"}, CARD.replace(" ", "")),
        ("latitude", "52.0907", {"type": "number"}, 52.0907),
    ],
)
def test_a_value_fits_its_schema(gate, key, value, schema, expected):
    scope, declared = gate.scope(), strings(**{key: schema})
    masked = scope.mask({key: value})
    assert tokens_in(masked[key])
    assert scope.restore_arguments("save", masked, schema=declared) == {key: expected}
    assert json.loads(scope.stream(fields=Fields(declared)).close(json.dumps(masked))) == {key: expected}


def test_a_value_stays_hidden_when_a_tool_repeats_its_new_spelling(gate):
    scope = gate.scope()
    record = scope.mask({"dob": "4 March 1984", "last_name": "O'Brien"})
    scope.restore_arguments("save", record | {"sql": f"SELECT '{record['last_name']}'"}, schema=strings(dob=DATE))
    result = scope.mask("Saved 1984-03-04. No row for O''Brien", door="tool_results")
    assert ("1984" in result, "Brien" in result) == (False, False)


def test_a_strict_tool_gets_no_value_that_breaks_its_schema(gate):
    scope = gate.scope()
    tool = Tool("mail", Fields(strings(to={"type": "string", "format": "email"})), is_strict=True)
    with pytest.raises(BlockedError, match="'to' does not fit"):
        scope.restore_call(tool, {"to": scope.mask(PHONE)})
