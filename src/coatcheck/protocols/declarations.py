"""The tools and the format of the answer that a request declares, in any protocol."""

from collections.abc import Iterator
from typing import Any

from coatcheck.gate import Fields, Tool
from coatcheck.protocols.loosening import loosened
from coatcheck.protocols.wire import Json, objects_in, type_of

_SCHEMA_KEYS = ("parameters", "input_schema", "schema")
_WRAPPERS = ("function", "custom", "json_schema", "format", "definition", "tools")
_FORMAT_KEYS = ("response_format", "text", "output_config", "output_format")
_ADDING_TOOLS = ("additional_tools", "tool_search_output")
# Through these, Pydantic AI and Claude Code take an agent's structured output.
_OUTPUT_TOOLS = ("final_result", "StructuredOutput")


class Declarations:
    """Make it when the request is masked, so that its choices are the model's."""

    def __init__(self, body: Json) -> None:
        lists = [body.get("tools"), body.get("functions")]
        for item in objects_in(body.get("input")):
            if type_of(item) in _ADDING_TOOLS:
                lists.append(item.get("tools"))
        self._definitions = list(_definitions_in(lists))
        self._formats = list(_definitions_in([body.get(key) for key in _FORMAT_KEYS]))
        self._choice = body.get("tool_choice") or body.get("function_call")
        self._tools = {
            definition["name"]: self._tool(definition)
            for definition in self._definitions
            if isinstance(definition.get("name"), str)
        }
        self.answer = Fields(list(map(_schema_of, self._formats)))

    def tool(self, name: str) -> Tool:
        """One that was not declared has no schema."""
        return self._tools.get(name) or Tool(name, Fields())

    def loosen(self) -> None:
        """Changes the request. What was declared is remembered as it was."""
        for definition in [*self._definitions, *self._formats]:
            for key in definition.keys() & _SCHEMA_KEYS:
                definition[key] = loosened(definition[key])

    def _tool(self, definition: Json) -> Tool:
        name = definition["name"]
        return Tool(
            name,
            Fields(_schema_of(definition)),
            description=str(definition.get("description") or ""),
            is_forced=self._forces(name),
            is_strict=definition.get("strict") is True,
        )

    def _forces(self, name: str) -> bool:
        choice = self._choice
        if isinstance(choice, dict) and type_of(choice) != "allowed_tools":
            named = [each.get("name") for each in _definitions_in(choice)]
            if name in named:
                return True
            choice = type_of(choice)
        is_the_only_one = len(self._definitions) == 1 and choice in ("required", "any")
        return is_the_only_one or name.startswith(_OUTPUT_TOOLS)


def _definitions_in(value: Any) -> Iterator[Json]:
    """The innermost objects: those that have a tool's name, or a schema."""
    if isinstance(value, list):
        for item in value:
            yield from _definitions_in(item)
    elif isinstance(value, dict):
        inner = [value[key] for key in _WRAPPERS if value.get(key)]
        is_innermost = type_of(value) == "custom" and "name" in value
        if inner and not is_innermost:
            yield from _definitions_in(inner)
        else:
            yield value


def _schema_of(definition: Json) -> Any:
    return next((definition[key] for key in _SCHEMA_KEYS if key in definition), None)
