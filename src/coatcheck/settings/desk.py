"""The `[desk]` table."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, SecretStr, model_validator

from coatcheck.settings.section import Section, UserPath

Priority = Literal["urgent", "high", "normal", "low"]


class OAuthSettings(Section):
    provider: Literal["google", "microsoft"] = "google"
    tenant: str = "organizations"
    token_url: str | None = None
    client_id: str
    client_secret: SecretStr | None = None
    refresh_token: SecretStr


class MailServer(Section):
    host: str
    port: int | None = None
    security: Literal["tls", "starttls", "none"] = "tls"


class MailboxSettings(Section):
    address: str = Field(pattern=r"^[^@\s]+@[^@\s]+$")
    name: str = ""
    user: str | None = None
    password: SecretStr | None = None
    oauth: OAuthSettings | None = None
    imap: MailServer | None = None
    smtp: MailServer | None = None
    ca_file: UserPath | None = None
    inbox: str = "INBOX"
    sent: str | None = None
    poll_seconds: PositiveFloat = 30
    timeout: PositiveFloat = 60


class ModelSettings(Section):
    name: str
    api: Literal["openai", "anthropic"] = "openai"
    url: str | None = None
    key: SecretStr | None = None
    prompt: UserPath | None = None
    timeout: PositiveFloat = 120


class SourceSettings(Section):
    name: str
    kind: Literal["http", "sql", "csv"]
    url: SecretStr | None = None
    headers: dict[str, SecretStr] = {}
    query: str | None = None
    path: UserPath | None = None
    column: str = "email"
    encoding: str = "utf-8-sig"
    timeout: PositiveFloat = 10

    @model_validator(mode="after")
    def _looks_up_the_customer(self) -> Self:
        url = self.url.get_secret_value() if self.url else ""
        if self.kind == "http":
            path_and_query = url.split("/", 3)[-1]
            is_complete = "{customer}" in path_and_query
        elif self.kind == "sql":
            is_complete = bool(url) and ":customer" in (self.query or "")
        else:
            is_complete = self.path is not None
        if not is_complete:
            raise ValueError(
                "an http source needs {customer} in its url, "
                "an sql one a url and :customer in its query, a csv one a path"
            )
        return self


class DeskSettings(Section):
    mailbox: MailboxSettings | None = None
    own_addresses: list[str] = []
    relays: list[str] = []
    auth_servers: list[str] = []
    model: ModelSettings | None = None
    sources: list[SourceSettings] = []
    topics: list[str] = ["billing", "delivery", "returns", "account", "technical"]
    due_hours: dict[Priority, PositiveFloat] = {}
    case_days: PositiveFloat = 730
    article_days: PositiveFloat = 1825
    quarantine_days: PositiveFloat = 90
