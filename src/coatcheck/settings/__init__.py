"""Settings, from arguments, then COATCHECK_* variables, then coatcheck.toml."""

import os
from contextvars import ContextVar
from typing import Any, Literal

import platformdirs
from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PrivateAttr,
    SecretStr,
    ValidationError,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)
from pydantic_settings import SettingsError as UnreadableVariableError

from coatcheck.errors import SetupError
from coatcheck.settings.callers import (
    Action,
    CallerSettings,
    Mode,
    PolicySettings,
    TokenStyle,
    watch_warning,
)
from coatcheck.settings.deploy import DeploySettings
from coatcheck.settings.desk import (
    DeskSettings,
    MailboxSettings,
    MailServer,
    ModelSettings,
    OAuthSettings,
    Priority,
    SourceSettings,
)
from coatcheck.settings.file import Inputs, SettingsFile
from coatcheck.settings.knowledge import KnowledgeSettings
from coatcheck.settings.section import Section, UserPath
from coatcheck.settings.truncation import refuse_if_cut_short
from coatcheck.settings.upstreams import (
    DEFAULT_URLS,
    Api,
    HeaderName,
    UpstreamKind,
    UpstreamName,
    UpstreamSettings,
    all_upstreams,
)
from coatcheck.settings.variables import (
    PREFIX,
    refuse_unknown_variables,
)

__all__ = [
    "DEFAULT_URLS",
    "Action",
    "Api",
    "CallerSettings",
    "DeploySettings",
    "DeskSettings",
    "KnowledgeSettings",
    "MailServer",
    "MailboxSettings",
    "Mode",
    "ModelSettings",
    "OAuthSettings",
    "PolicySettings",
    "Priority",
    "RecognizerSettings",
    "Settings",
    "SettingsFile",
    "SourceSettings",
    "TokenStyle",
    "UpstreamKind",
    "UpstreamSettings",
    "refuse_if_cut_short",
    "watch_warning",
]

_NO_TABLE = CallerSettings()
_file: ContextVar[SettingsFile] = ContextVar("file")  # pydantic passes nothing on


class RecognizerSettings(Section):
    name: str
    label: str = Field(pattern=r"^[A-Z][A-Z_]{0,23}$")
    pattern: str
    context: list[str] = []
    checksum: str | None = None
    requires: Literal["all", "any"] = "all"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_nested_delimiter="__",
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
    )

    home: UserPath = Field(
        default_factory=lambda: platformdirs.user_data_path("coatcheck")
    )
    database_url: SecretStr | None = None
    master_key: SecretStr | None = None
    erasure_journal: UserPath | None = None
    vault_days: PositiveFloat = 30
    audit_days: PositiveFloat = 730
    record_days: PositiveFloat = 3650
    consent: Literal["opt-out", "opt-in"] = "opt-out"

    policy: PolicySettings = PolicySettings()
    recognizers: list[RecognizerSettings] = []
    tagger: UserPath | None = None
    tagger_threads: int = Field(1, ge=1, le=64)
    token_style: TokenStyle = "labelled"

    openai_url: str = DEFAULT_URLS["openai"]
    anthropic_url: str = DEFAULT_URLS["anthropic"]
    upstreams: dict[UpstreamName, UpstreamSettings] = {}
    forward_headers: list[HeaderName] = []
    upstream_timeout: PositiveFloat = 600
    shutdown_seconds: NonNegativeFloat = 20
    unreadable: Literal["read", "refuse", "drop", "pass"] = "read"
    pictures: Literal["text", "paint"] = "text"
    token_hint: bool = True
    retrieved: list[Literal["system", "tool_results"]] = []
    client_keys: dict[str, SecretStr] = {}
    callers: dict[str, CallerSettings] = {}
    admin_keys: list[str] = []
    allowed_hosts: list[str] = []

    deploy: DeploySettings = DeploySettings()
    desk: DeskSettings = DeskSettings()
    knowledge: KnowledgeSettings = KnowledgeSettings()

    _inputs: Inputs = PrivateAttr(default_factory=Inputs)

    def __init__(self, file: SettingsFile | None = None, /, **values: Any) -> None:
        refuse_unknown_variables(type(self), os.environ)
        file = file or SettingsFile.find()
        _file.set(file)
        try:
            super().__init__(**values)
        except ValidationError as error:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
                for fault in error.errors()
            )
            raise SetupError(
                f"Mend these settings in coatcheck.toml or COATCHECK_*: {faults}"
            ) from None
        except UnreadableVariableError as error:
            raise SetupError(
                f"{error}. Write a list or a table in a COATCHECK_* variable as JSON."
            ) from None
        if keyless := sorted(self.callers.keys() - self.client_keys.keys()):
            raise SetupError(
                f"[callers.{keyless[0]}] names a caller that is not in client_keys. "
                "Give it a key there, mend the name, or delete the table."
            )
        self._refuse_unknown_upstreams()
        self._inputs = Inputs(file, values)

    @property
    def file(self) -> SettingsFile | None:
        """The file that these settings were read from, even if there was none yet."""
        return self._inputs.file

    @property
    def watching(self) -> list[str]:
        """The callers in watch mode."""
        return [name for name, own in self.callers.items() if own.mode == "watch"]

    def read_from(self, file: SettingsFile) -> "Settings":
        """What the same arguments and variables give with this file."""
        return Settings(file, **self._inputs.arguments)

    @property
    def given_urls(self) -> dict[str, str]:
        """`openai_url` and `anthropic_url`, if they were set, by their upstream."""
        urls = {"openai": self.openai_url, "anthropic": self.anthropic_url}
        given = self.model_fields_set
        return {name: url for name, url in urls.items() if f"{name}_url" in given}

    @property
    def all_upstreams(self) -> dict[str, UpstreamSettings]:
        """The tables and the built-in upstreams, each with its kind and URL."""
        return all_upstreams(self.upstreams, self.given_urls)

    def of_caller(self, name: str) -> CallerSettings:
        """The caller's own table, or the defaults if it has none."""
        return self.callers.get(name, _NO_TABLE)

    def for_caller(self, name: str) -> "Settings":
        """These settings, with the policy and token style that hold for the caller."""
        own = self.of_caller(name)
        policy = own.policy.laid_over(self.policy)
        style = own.token_style or self.token_style
        return self.model_copy(update={"policy": policy, "token_style": style})

    def _refuse_unknown_upstreams(self) -> None:
        known = self.all_upstreams
        for name, caller in self.callers.items():
            if unknown := sorted(set(caller.upstreams or ()) - known.keys()):
                raise SetupError(
                    f"callers.{name}.upstreams names {unknown[0]}, which is not one "
                    f"of the upstreams: {', '.join(known)}."
                )

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (
            init_settings,
            env_settings,
            InitSettingsSource(settings_cls, _file.get().values()),
        )
