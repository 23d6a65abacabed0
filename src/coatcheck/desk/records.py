"""The desk's records. A field that is not a column of its table is sealed."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

from coatcheck.settings.desk import Priority
from coatcheck.vault import Record

Status = Literal["new", "open", "waiting", "resolved"]
Channel = Literal["email", "chat", "voice"]
Kind = Literal["person", "automatic", "bounce"]
# A reply is `suggested` until somebody confirms its case, and `unknown` if the mail server may or may not have it.
MessageState = Literal[
    "received", "queued", "sending", "sent", "failed", "unknown", "suggested"
]
DraftState = Literal[
    "ready",
    "sample",
    "no model",
    "no consent",
    "model down",
    "malformed",
    "blocked",
    "withdrawn",
]
ACTIVE: tuple[Status, ...] = ("new", "open")


@dataclass(kw_only=True)
class User(Record):
    login: str
    login_hash: bytes
    password_hash: str = field(repr=False)
    role: Literal["operator", "admin"]
    language: str = "en"

    @property
    def actor(self) -> str:
        return f"user {self.id}"


@dataclass(kw_only=True)
class Case(Record):
    customer: str
    customer_hash: bytes | None
    name: str
    subject: str
    channel: Channel
    language: str
    topic: str
    priority: Priority
    created_at: float
    updated_at: float
    due_at: float
    status: Status = "new"
    alert: Literal["", "bounced", "send failed", "send unknown"] = ""
    assignee_id: int | None = None
    first_reply_at: float | None = None
    resolved_at: float | None = None
    draft_at: float | None = (
        None  # when a worker may take it up; a worker that does so moves this ahead, as its lease
    )
    revision: int = 0  # counts changes to the conversation, so a reply can prove what its author had seen
    reopened: int = 0
    hidden_by_hand: int = 0
    is_triaged: bool = False

    @property
    def is_overdue(self) -> bool:
        return self.status in ACTIVE and self.due_at < time.time()


@dataclass(kw_only=True)
class Content:
    sender: str = ""
    name: str = ""
    to: list[str] = field(default_factory=list)
    cc: list[str] = field(default_factory=list)
    reply_to: list[str] = field(default_factory=list)
    subject: str = ""
    text: str = ""
    html: str = ""
    mail_id: str = ""
    references: list[str] = field(default_factory=list)
    kind: Kind = "person"
    at: float = field(default_factory=time.time)


@dataclass(kw_only=True)
class Message(Record, Content):
    case_id: int
    thread_id: int
    direction: Literal["in", "out", "note"]
    state: MessageState = "received"
    author_id: int | None = None
    lease_until: float | None = None
    problem: str = ""
    linked_by: str = ""
    draft_id: int | None = None
    outcome: Literal["", "as is", "edited", "rewritten", "no draft"] = ""
    distance: float | None = None


@dataclass(kw_only=True)
class Attachment(Record):
    message_id: int
    filename: str
    media_type: str
    size: int


@dataclass(kw_only=True)
class Draft(Record):
    """All its text is masked."""

    case_id: int
    revision: int
    state: DraftState
    at: float = field(default_factory=time.time)
    model: str = ""
    prompt_version: str = ""
    instructions: str = ""
    prompt: str = ""
    evidence: list[dict[str, Any]] = field(default_factory=list)
    hypotheses: list[str] = field(default_factory=list)
    reply: str = ""
    problem: str = ""
    sources: list[dict[str, Any]] = field(
        default_factory=list
    )  # name, failed, cited: for the dashboard
    counts: list[dict[str, Any]] = field(default_factory=list)


@dataclass(kw_only=True)
class Composition(Record):
    case_id: int
    user_id: int
    text: str


@dataclass(kw_only=True)
class Quarantined(Record):
    at: float
    reason: str
    size: int


@dataclass(kw_only=True)
class Article(Record):
    case_id: int
    at: float
    topic: str
    title: str
    body: str
    state: Literal["proposed", "approved"] = "proposed"


@dataclass(kw_only=True)
class SavedReply(Record):
    title: str
    text: str


@dataclass(kw_only=True)
class Secret(Record):
    name_hash: bytes
    value: str = field(repr=False)
