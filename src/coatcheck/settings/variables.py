"""Refuses a COATCHECK_* variable that sets nothing: a typo could drop a deny list."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import get_args, get_origin

from pydantic import BaseModel

from coatcheck.errors import SetupError

PREFIX = "COATCHECK_"
CONFIG_VARIABLE = "COATCHECK_CONFIG"

# Kubernetes and Docker's links set these for a service named "coatcheck…".
_SERVICE_LINK = re.compile(
    r"COATCHECK_(?:PORT|NAME|ENV_\w+)"
    r"|COATCHECK(?:_\w+)?_(?:SERVICE_HOST|SERVICE_PORT(?:_\w+)?|PORT_\d+_(?:TCP|UDP|SCTP)(?:_\w+)?)"
)
_SERVICE_ADDRESSES = ("tcp://", "udp://", "sctp://")


def refuse_unknown_variables(
    settings: type[BaseModel], environment: Mapping[str, str]
) -> None:
    given = {
        name.upper(): value
        for name, value in environment.items()
        if name.upper().startswith(PREFIX)
    }
    if not given:
        return
    known = [CONFIG_VARIABLE, *_variable_names(settings, PREFIX)]
    tables = tuple(name for name in known if name.endswith("__"))
    for name, value in given.items():
        if name in known or name.startswith(tables) or _is_service_link(name, value):
            continue
        (nearest,) = difflib.get_close_matches(name, known, n=1, cutoff=0)
        if nearest in tables:
            nearest += "NAME"
        raise SetupError(
            f"The variable {name} is not a setting. Did you mean {nearest}? "
            "Rename or unset it."
        )


def _is_service_link(name: str, value: str) -> bool:
    if name.endswith("_PORT") and value.startswith(_SERVICE_ADDRESSES):
        return True
    return _SERVICE_LINK.fullmatch(name) is not None


def _variable_names(section: type[BaseModel], prefix: str) -> Iterator[str]:
    """A name that ends in `__` is a table whose keys the user chooses."""
    for field_name, field in section.model_fields.items():
        name = prefix + field_name.upper()
        yield name
        origin = get_origin(field.annotation)
        if origin is dict:
            yield f"{name}__"
        elif origin is not list:
            for kind in (field.annotation, *get_args(field.annotation)):
                if isinstance(kind, type) and issubclass(kind, BaseModel):
                    yield from _variable_names(kind, f"{name}__")
