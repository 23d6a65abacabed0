"""The `[knowledge]` table."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, SecretStr, model_validator

from coatcheck.settings.section import Section

CodeMode = Literal["keep", "remove", "combine"]


class KnowledgeSettings(Section):
    """How documents are read, chunked and embedded."""

    chunk_size: int = Field(default=1200, ge=100, le=100_000)  # characters of `text`
    code: CodeMode = "combine"
    deduplicate: bool = True
    exclude: list[str] = Field(default=[], repr=False)
    encoding: str | None = None  # of text files that are not UTF-8 or UTF-16
    max_file_mb: PositiveFloat = 50

    # Run here by sentence-transformers, unless there is a URL.
    embedding_model: str | None = None
    embedding_url: str | None = Field(default=None, pattern=r"^https?://", repr=False)
    embedding_key: SecretStr | None = None
    embedding_batch: int = Field(default=64, ge=1)
    query_prefix: str = ""
    passage_prefix: str = ""
    vector_weight: float = Field(default=0.3, ge=0, le=1)

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.embedding_url and not self.embedding_model:
            raise ValueError("embedding_url needs an embedding_model")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError("encoding is unknown; try cp949 or cp1252") from None
        return self
