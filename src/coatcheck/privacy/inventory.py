"""What is stored, for how long, how it is erased, and who receives masked text."""

from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import func, select

from coatcheck.gate import Gate
from coatcheck.store import Store, stores


def _erasure_path(store: Store) -> str:
    if store.is_sealed or ("token" in store.table.c and "sealed" in store.table.c):
        return "own scope: key destroyed; others': edited, new key"
    if store.erase:
        return "rows found by keyed hash, deleted"
    return (
        f"with {store.parent.name}"
        if store.parent is not None
        else "holds no personal value"
    )


def take_inventory(gate: Gate) -> dict[str, list[dict[str, Any]]]:
    settings = gate.settings
    with gate.database.read() as connection:
        held = [
            {
                "store": store.table.name,
                "rows": connection.scalar(
                    select(func.count()).select_from(store.table)
                ),
                "holds": store.holds,
                "personal": store.personal,
                "retention": store.retention.format_map(dict(settings)),
                "erasure": _erasure_path(store),
            }
            for store in stores()
        ]
    model = settings.desk.model
    receivers = {
        "the proxy's OpenAI routes": settings.openai_url,
        "the proxy's Anthropic routes": settings.anthropic_url,
        "the desk's drafts": model and (model.url or f"https://api.{model.api}.com"),
        "the knowledge index's vectors": settings.knowledge.embedding_url,
    }
    return {
        "stores": held,
        "providers": [
            {"used for": use, "host": urlsplit(url).hostname}
            for use, url in receivers.items()
            if url
        ],
    }
