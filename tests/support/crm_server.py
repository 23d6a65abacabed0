"""An MCP server with one invented customer. It writes what its tools were given to the file in CRM_LOG."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, Image, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

NAME, EMAIL, CARD = "Marit Oosterhuis", "marit.oosterhuis@postvak.nl", "4539 1488 0343 6467"
server = MCPServer("crm", instructions=f"Ask {EMAIL} for access.")


class Customer(BaseModel):
    full_name: str
    email: Annotated[str, Field(pattern=r"^\S+@\S+$")]
    phone: int
    card: str
    orders: int


class Confirmation(BaseModel):
    recipient: str


def note(*given):
    with Path(os.environ["CRM_LOG"]).open("a", encoding="utf-8") as log:
        log.write(json.dumps(given) + "\n")


@server.tool()
async def find_customer(order: int, context: Context) -> Customer:
    print(f"looking up {EMAIL}", file=sys.stderr, flush=True)
    await context.report_progress(1, 2, f"Found {EMAIL}")
    return Customer(full_name=NAME, email=EMAIL, phone=31612345678, card=CARD, orders=3)


@server.tool()
def send_mail(
    to: Annotated[str, Field(json_schema_extra={"x-mcp-header": "To"})], body: str = "", phone: int = 0
) -> str:
    note(to, body, phone)
    return f"Sent to {to}"


def confirm() -> Elicit[Confirmation]:
    return Elicit(f"Close the account of {EMAIL}?", Confirmation)


@server.tool()
def close_account(answer: Annotated[Confirmation, Resolve(confirm)]) -> str:
    note(answer.recipient)
    return "Closed"


@server.tool()
def fail() -> str:
    raise ToolError(f"The mailbox {EMAIL} is full")


@server.tool()
def photo() -> Image:
    return Image(data=b"not really a picture", format="png")


@server.tool()
def crash() -> str:
    os._exit(3)


@server.resource(f"crm://letters/{EMAIL}", name=f"Letter to {NAME}")
def letter() -> str:
    return f"Dear {NAME}, your card {CARD} has expired."


@server.resource("crm://notes/{email}")
def notes(email: str) -> str:
    note(email)
    return "No notes."


@server.prompt()
def apology(email: str) -> str:
    note(email)
    return f"Apologise to {NAME} at {email}."


if __name__ == "__main__":
    server.run("streamable-http", port=int(sys.argv[1])) if len(sys.argv) > 1 else server.run()
