"""An MCP server with one invented customer. It writes what its tools were given to the file in CRM_LOG.

With a port as its argument it serves streamable HTTP, and its streams can be resumed.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, Image, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.streamable_http import EventMessage, EventStore
from pydantic import BaseModel, Field

NAME, EMAIL, CARD = "Marit Oosterhuis", "marit.oosterhuis@postvak.nl", "4539 1488 0343 6467"
RETRY_MILLISECONDS = 70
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
async def audit(context: Context) -> str:
    """Hangs up twice before it answers."""
    note("audit")
    for step in (1, 2):
        await context.close_sse_stream()
        await context.report_progress(step, 2, f"Step {step} for {EMAIL}")
        await asyncio.sleep(0.2)
    return f"Audited {EMAIL}"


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


class Events(EventStore):
    """Numbers its events from zero, so a restarted server uses the same ids again."""

    def __init__(self):
        self.events = []

    async def store_event(self, stream_id, message):
        self.events.append((stream_id, message))
        return str(len(self.events) - 1)

    async def replay_events_after(self, last_event_id, send_callback):
        last = int(last_event_id)
        stream, _ = self.events[last]
        for number, (stream_id, message) in enumerate(self.events):
            if number > last and stream_id == stream and message:
                await send_callback(EventMessage(message, str(number)))
        return stream


if __name__ == "__main__":
    if len(sys.argv) > 1:
        server.run("streamable-http", port=int(sys.argv[1]), event_store=Events(), retry_interval=RETRY_MILLISECONDS)
    else:
        server.run()
