"""The `[deploy]` table."""

from pathlib import Path
from typing import Annotated, Self

import platformdirs
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from coatcheck.settings.section import Section, UserPath

# A program and its arguments. No shell reads them.
Command = Annotated[list[str], Field(min_length=1)]
Extra = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]*$")]
Port = Annotated[int, Field(ge=1, le=65_400)]

_BUILD_WHEEL = "{python} -m pip wheel --no-deps --wheel-dir {release} {source}"
_CREATE_VENV = "{python} -m venv {release}/venv"
_INSTALL_WHEEL = (
    "{release}/venv/bin/python -m pip install -c {source}/constraints.txt {package}"
)
_SERVE = "{release}/venv/bin/python -I -m coatcheck serve --port {port}"


class DeploySettings(Section):
    url: str = Field(
        default="http://127.0.0.1:8787",
        pattern=r"^https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?$",
    )
    source: UserPath = Path()
    # Not under `home`: Caddy looks into this folder, and must stay out of that one.
    folder: UserPath = Field(
        default_factory=lambda: platformdirs.user_state_path("coatcheck-deploy")
    )
    replicas: int = Field(default=2, ge=1, le=100)
    blue_port: Port = 8800
    green_port: Port = 8900
    extras: list[Extra] = []
    client: str | None = None
    sample: str = Field(
        default="release.check@coatcheck.invalid", min_length=1, repr=False
    )

    command_seconds: PositiveFloat = 1800
    start_seconds: PositiveFloat = 120
    watch_seconds: NonNegativeFloat = 30
    drain_seconds: NonNegativeFloat = 600

    build: list[Command] = [_BUILD_WHEEL.split()]
    push: list[Command] = []
    install: list[Command] = [_CREATE_VENV.split(), _INSTALL_WHEEL.split()]
    start: Command = _SERVE.split()
    stop: Command | None = None

    @model_validator(mode="after")
    def _colours_have_their_own_ports(self) -> Self:
        if abs(self.blue_port - self.green_port) < self.replicas:
            raise ValueError(
                "blue_port and green_port must be at least `replicas` apart"
            )
        return self
