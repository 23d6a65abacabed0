"""What an erasure reports, before and after."""

from collections.abc import Sequence
from dataclasses import dataclass, field

BEYOND_REACH = (
    "the mail server, which still has the mail",
    "source files, and output written by `mask` or `prepare`",
    "the model provider, which received masked text",
    "old backups and PostgreSQL's own log, until `keys rotate` retires their "
    "master key",
    "pictures and compressed files attached to other people's cases, which cannot "
    "be searched",
)


@dataclass
class Preview:
    """What an erasure would remove, and what somebody must confirm first."""

    identifiers: list[str]
    linked: list[str]
    names: list[str]
    to_confirm: dict[str, str]
    stores: dict[str, int]  # rows to delete or edit


@dataclass
class Receipt:
    """What an erasure removed. It holds no personal value."""

    id: str
    at: float
    stores: dict[str, int]
    checked: int = 0  # stores searched afterwards
    awaiting_confirmation: int = 0
    seconds: dict[str, float] = field(default_factory=dict)
    beyond_reach: Sequence[str] = BEYOND_REACH
