import asyncio
import io
import json
import logging
import sqlite3
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, NamedTuple, NewType, TypedDict

import pytest
import structlog
from pydantic import BaseModel, Field, SecretStr
from uvicorn.logging import AccessFormatter

from coatcheck import RedactingFilter, RedactingProcessor
from coatcheck.errors import BlockedError, ToolError
from tests.support.helpers import CARD, EMAIL, NAME, PHONE, assert_nothing_planted, tokens_in


@dataclass
class Customer:
    full_name: str
    phone: str


class Letter(BaseModel):
    to: str


def test_a_tool_gets_real_arguments_and_gives_masked_results(gate):
    scope, seen = gate.scope(), []

    @scope.tool
    def find_customer(email: str, letter: Letter, *more, limit=3):
        """Looks one up."""
        seen.append((email, letter.to, more, limit))
        return Customer(NAME, PHONE)

    token = scope.mask(EMAIL)
    result = find_customer(token, Letter(to=token), token)
    assert seen == [(EMAIL, EMAIL, (EMAIL,), 3)]
    assert_nothing_planted(result)
    assert scope.restore(result) == {"full_name": NAME, "phone": PHONE}
    assert (find_customer.__name__, find_customer.__doc__) == ("find_customer", "Looks one up.")


@dataclass(frozen=True)
class Parcel:
    to: list[Letter]
    sent_on: date
    phone: str = ""


class Order(BaseModel):
    contact: str = Field(alias="contactEmail")
    key: SecretStr


def test_a_tool_gets_each_argument_in_its_own_type(gate):
    scope, seen = gate.scope(), []

    @scope.tool
    def ship(
        phone: Annotated[str, Field(description="To call"), {"unhashable": []}],
        number: Annotated[int | None, "The same, as a number"],
        done: Callable[[str], None],
        parcel: Parcel,
        order: Order,
        more: tuple[str, ...],
    ):
        seen.extend([phone, number, done, parcel, order.contact, order.key.get_secret_value(), more])

    mail, phone = scope.mask({"email": EMAIL, "phone": 31612345678}).values()
    given = Parcel([Letter(to=mail)], date(2026, 3, 14), phone)
    ship(phone, phone, print, given, Order(contactEmail=mail, key="k"), (phone,))
    parcel = Parcel([Letter(to=EMAIL)], date(2026, 3, 14), "31612345678")
    assert seen == ["31612345678", 31612345678, print, parcel, EMAIL, "k", ("31612345678",)]
    assert given.to[0].to == mail


def test_an_async_tool(gate):
    scope = gate.scope()

    @scope.tool
    async def greet(email):
        return f"Wrote to {email}, cc {PHONE}"

    result = asyncio.run(greet(email=scope.mask(EMAIL)))
    assert_nothing_planted(result)
    assert scope.restore(result) == f"Wrote to {EMAIL}, cc {PHONE}"


@pytest.mark.parametrize("is_async", [False, True])
def test_an_exception_is_masked_and_carries_no_chain(gate, is_async):
    def fail():
        try:
            raise KeyError(PHONE)
        except KeyError as error:
            raise LookupError(f"No account for {EMAIL}") from error

    async def fail_later():
        fail()

    scope = gate.scope()
    with pytest.raises(LookupError, match="No account for") as caught:
        asyncio.run(scope.tool(fail_later)()) if is_async else scope.tool(fail)()
    assert (caught.value.__context__, caught.value.__cause__) == (None, None)
    assert_nothing_planted("".join(traceback.format_exception(caught.value)))


def test_an_exception_that_cannot_be_made_again_becomes_a_tool_error(gate):
    with pytest.raises(ToolError, match="ValidationError") as caught:
        gate.scope().tool(lambda: Letter(to=[EMAIL]))()
    assert_nothing_planted(caught.value)


def test_a_card_reaches_only_a_tool_that_asks_for_one_or_is_trusted(gate):
    scope, seen = gate.scope(), []
    token = scope.mask(CARD)
    with pytest.raises(BlockedError):
        scope.tool(lambda text: seen.append(text))(token)
    scope.tool(lambda text: seen.append(text), trusted=True)(token)
    scope.tool(lambda card: seen.append(card))(token)
    assert seen == [CARD, CARD]


def fail_with_a_chain():
    try:
        raise KeyError(PHONE)
    except KeyError as error:
        raise LookupError(f"No account for {EMAIL}") from error


@pytest.fixture
def log(gate):
    handler, logger = logging.StreamHandler(io.StringIO()), logging.Logger("app")
    handler.setFormatter(logging.Formatter("%(message)s | %(last_name)s", defaults={"last_name": ""}))
    handler.addFilter(RedactingFilter(gate))
    logger.addHandler(handler)
    return logger, handler.stream


def test_the_logging_filter_redacts_arguments_extras_and_tracebacks(log):
    logger, written = log
    try:
        fail_with_a_chain()
    except LookupError:
        logger.exception("Order %d of %s failed, 100%% sure", 58213, EMAIL, extra={"last_name": "Page"})
    assert written.getvalue().startswith("Order 58213 of [hidden] failed, 100% sure | [hidden]\nTraceback")
    assert "LookupError: No account for [hidden]" in written.getvalue()
    assert_nothing_planted(written.getvalue())


def test_the_logging_filter_works_on_uvicorns_access_log(log):
    logger, written = log
    logger.handlers[0].setFormatter(
        AccessFormatter('%(client_addr)s "%(request_line)s" %(status_code)s', use_colors=False)
    )
    logger.info(
        '%s - "%s %s HTTP/%s" %d',
        "84.12.7.9:5123",
        "GET",
        f"/users?email={EMAIL.replace('@', '%40')}&n=%41",
        "1.1",
        200,
    )
    assert written.getvalue() == '[hidden]:5123 "GET /users?email=[hidden]&n=%41 HTTP/1.1" 200 OK\n'


def test_a_formatter_cannot_read_an_argument_that_only_its_message_gave_away(gate):
    record = logging.makeLogRecord({"msg": "Order %d: the PIN is %s", "args": (7, "4821")})
    RedactingFilter(gate).filter(record)
    assert (record.getMessage(), record.args) == ("Order 7: the PIN is [hidden]", (7, "[hidden]"))


def test_a_record_that_cannot_be_checked_is_replaced(log, capsys):
    logger, written = log
    logger.error("%d orders", EMAIL)
    assert "could not be checked" in written.getvalue()
    assert_nothing_planted(written.getvalue() + capsys.readouterr().err)


def test_the_structlog_processor(gate):
    written = io.StringIO()
    logger = structlog.wrap_logger(
        structlog.PrintLogger(written), [RedactingProcessor(gate), structlog.processors.JSONRenderer()]
    )
    try:
        fail_with_a_chain()
    except LookupError:
        logger.exception("lookup of %s failed", EMAIL, customer=Customer(NAME, PHONE), attempt=2)
    event = json.loads(written.getvalue())
    assert (event["event"], event["attempt"]) == ("lookup of [hidden] failed", 2)
    assert "LookupError" in event["exception"]
    assert_nothing_planted(written.getvalue())


@pytest.mark.parametrize("value", ["NL91 ABNA 0417 1643 00", "4111 1111 1111 1111", "06 2345 6789", "a+b@elders.nl"])
def test_a_value_that_a_form_put_into_a_url_is_hidden(gate, value):
    assert gate.redact(f"GET /find?q={value.replace(' ', '+')}&page=2") == "GET /find?q=[hidden]&page=2"


Digits = NewType("Digits", str)


class Contact(TypedDict):
    phone: str


class Login(NamedTuple):
    user: str
    password: str


def test_a_tool_gets_text_wherever_its_annotations_ask_for_it(gate):
    scope = gate.scope()
    token = scope.mask({"phone": 31612345678})["phone"]
    given = []

    def tool(a: Contact, b: Login, c: Digits, d: tuple[str, int], e: deque[str]):
        given.extend([a["phone"], b.user, c, *d, e[0]])

    scope.tool(tool)({"phone": token}, Login(token, ""), token, (token, token), deque([token]))
    assert given == [*["31612345678"] * 4, 31612345678, "31612345678"]


def test_rows_keep_the_names_that_give_their_values_away(gate):
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    rows = [database.execute("SELECT 7 AS id, 'marigold' AS password").fetchone(), Login("", "sunflower")]
    database.close()
    scope = gate.scope()
    masked = scope.tool(lambda: rows)()
    assert scope.restore(masked) == [{"id": 7, "password": "marigold"}, {"user": "", "password": "sunflower"}]
    assert all(tokens_in(row["password"]) for row in masked)


def test_every_kind_of_async_callable_is_run_and_masked(gate):
    class Finder:
        async def __call__(self):
            return [EMAIL]

    async def generate():
        yield EMAIL

    scope = gate.scope()
    for tool in (Finder(), lambda: Finder()(), generate):
        assert asyncio.run(scope.tool(tool)()) == [scope.mask(EMAIL)]
