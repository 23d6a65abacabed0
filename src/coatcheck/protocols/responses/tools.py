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
    offered = [*objects_in(tools)]
    for item in objects_in(items):
        offered += _tools_in(item)
    if any(type_of(tool) == "shell" and _is_hosted(tool) for tool in offered):
        outbound.tools_of_provider.add("shell")
    if any(_is_a_look_up(item, outbound) for item in objects_in(items)):
        outbound.note_look_up()


def _is_a_look_up(item: Json, outbound: Outbound) -> bool:
    if not type_of(item).endswith("_call"):
        return False
    tool = type_of(item).removesuffix("_call")
    if tool == "shell":
        return tool in outbound.tools_of_provider
    return tool not in _LOOK_NOBODY_UP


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
