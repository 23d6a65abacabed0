"""Tells which tools the provider runs. What those find never crosses the gate."""

from collections.abc import Iterator
from typing import Any

from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.wire import Json, objects_in, type_of

# Tools that the client runs, or that can look nobody up. Any other is taken to do so.
_LOOK_NOBODY_UP = frozenset(
    """function custom custom_tool namespace computer computer_use_preview local_shell
    apply_patch tool_search image_generation clock programmatic_tool_calling video_read
    video_metadata""".split()
)


def note_tools(outbound: Outbound, tools: Any, items: Any) -> None:
    """Takes a request's or a response's `tools`, and its input or output items."""
    named = [*objects_in(tools)]
    for item in objects_in(items):
        named += _tools_in(item)
    for tool in named:
        if type_of(tool) == "shell":
            if _is_hosted(tool):
                outbound.tools_of_provider.add("shell")
                outbound.hides_names = True
        elif type_of(tool) not in _LOOK_NOBODY_UP:
            outbound.hides_names = True


def _is_hosted(shell: Json) -> bool:
    environment = shell.get("environment")
    return isinstance(environment, dict) and type_of(environment) != "local"


def _tools_in(item: Json) -> Iterator[Json]:
    """The tool that an item calls, or those that it adds."""
    kind = type_of(item)
    if kind.endswith("_call"):
        yield item | {"type": kind.removesuffix("_call")}
    elif kind in ("additional_tools", "tool_search_output"):
        yield from objects_in(item.get("tools"))
    elif kind == "configuration_update" and isinstance(item.get("tools"), dict):
        changes = item["tools"]
        for entry in objects_in(changes.get("replace")) + objects_in(
            changes.get("add")
        ):
            yield from objects_in([entry.get("definition"), entry.get("reference")])
