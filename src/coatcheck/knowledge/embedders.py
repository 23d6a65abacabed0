"""Embedding clients. They take only text that has passed the gate."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coatcheck.errors import SetupError, UpstreamError
from coatcheck.extras import needing
from coatcheck.gate import Masked
from coatcheck.settings import Settings

Vectors = NDArray[np.float32]


class Embedder(ABC):
    name: str

    def embed(self, texts: Sequence[Masked]) -> Vectors:
        """One row of length 1 for each text."""
        if not all(isinstance(text, Masked) for text in texts):
            raise TypeError(
                "Only text that has passed the gate can be embedded. Use scope.mask first."
            )
        rows = self._vectors(texts)
        try:
            vectors = np.asarray(rows, dtype=np.float32)
        except (TypeError, ValueError):
            vectors = np.empty(0, np.float32)
        if (
            vectors.ndim != 2
            or len(vectors) != len(texts)
            or not vectors.size
            or not np.isfinite(vectors).all()
        ):
            raise UpstreamError(
                "The embedder did not give one vector of numbers for each text. Check the model."
            )
        return np.asarray(
            vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12),
            np.float32,
        )

    @abstractmethod
    def _vectors(self, texts: Sequence[Masked]) -> Any: ...


class EndpointEmbedder(Embedder):
    """Any server that speaks OpenAI's `/embeddings`."""

    def __init__(
        self, url: str, model: str, key: str | None = None, timeout: float = 600
    ) -> None:
        with needing("knowledge"):
            import urllib3

        self.name, self._url = model, f"{url.rstrip('/')}/embeddings"
        retries = urllib3.Retry(
            3,
            allowed_methods=None,
            status_forcelist=(429, 500, 502, 503, 504),
            backoff_factor=0.5,
            raise_on_status=False,
        )
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._pool = urllib3.PoolManager(
            headers=headers,
            retries=retries,
            timeout=urllib3.Timeout(connect=10, read=timeout),
            maxsize=8,
        )

    def _vectors(self, texts: Sequence[Masked]) -> Any:
        from urllib3.exceptions import HTTPError

        try:
            reply = self._pool.request(
                "POST",
                self._url,
                json={"model": self.name, "input": texts},
                redirect=False,
            )
        except HTTPError:
            raise UpstreamError(
                "The embeddings server cannot be reached. Check knowledge.embedding_url."
            ) from None
        if reply.status != 200:
            raise UpstreamError(
                f"The embeddings server answered {reply.status}. "
                "Check embedding_url, embedding_model, embedding_key and embedding_batch under [knowledge]."
            )
        try:
            return [
                row["embedding"]
                for row in sorted(
                    reply.json()["data"], key=lambda row: row.get("index", 0)
                )
            ]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UpstreamError(
                "The server's answer holds no embeddings. Check knowledge.embedding_url."
            ) from None


class LocalEmbedder(Embedder):
    """A sentence-transformers model, by name or from a folder. It is loaded when first needed."""

    def __init__(self, model: str) -> None:
        self.name, self._lock = model, threading.Lock()
        self._model: Any = None

    def _vectors(self, texts: Sequence[Masked]) -> Any:
        with self._lock:
            if self._model is None:
                self._model = self._load()
            return self._model.encode(list(map(str, texts)), show_progress_bar=False)

    def _load(self) -> Any:
        with needing("local-embeddings"):
            from sentence_transformers import SentenceTransformer  # type: ignore[import-not-found,unused-ignore]
        try:
            return SentenceTransformer(self.name)
        except (OSError, ValueError):
            raise SetupError(
                f"Cannot load the model {self.name!r}. Check knowledge.embedding_model."
            ) from None


def configured_embedder(settings: Settings) -> Embedder | None:
    chosen = settings.knowledge
    if not chosen.embedding_model:
        return None
    if not chosen.embedding_url:
        return LocalEmbedder(chosen.embedding_model)
    key = chosen.embedding_key.get_secret_value() if chosen.embedding_key else None
    return EndpointEmbedder(
        chosen.embedding_url, chosen.embedding_model, key, settings.upstream_timeout
    )
