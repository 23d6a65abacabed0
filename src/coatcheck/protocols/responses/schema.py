"""Where Responses and Conversations keep their text."""

from coatcheck.protocols import openai_schema
from coatcheck.protocols.schema import (
    ARGUMENTS,
    CREDENTIAL,
    DATA,
    ID,
    JSON_SCHEMA,
    LOG_PROBABILITIES,
    MEDIA,
    MODEL,
    OPAQUE,
    SETTINGS,
    SIGNATURE,
    TEXT,
    Choice,
    Node,
    Object,
    by_type,
    each,
    typed,
)
from coatcheck.protocols.wire import Json, type_of

ANNOTATION = typed(
    "file_id container_id index start_index end_index", "title url filename"
)
_TEXT = typed(text="text")
_CONTENT = by_type(
    {
        **each(_TEXT, "input_text text summary_text reasoning_text"),
        "output_text": _TEXT.plus(annotations=ANNOTATION, logprobs=LOG_PROBABILITIES),
        "refusal": typed(text="refusal"),
    }
)

_NETWORK = typed(domain_secrets=typed("name domain", value=CREDENTIAL))
_SKILL = typed("skill_id version name", "description", source=MEDIA)
_CONTAINER = typed(
    "container_id file_ids memory_limit", network_policy=_NETWORK, skills=_SKILL
)
_FUNCTION = typed(
    "name namespace allowed_callers",
    "description",
    format=typed("syntax", "definition"),
    annotations=DATA,
    **each(JSON_SCHEMA, "parameters input_schema output_schema"),
)
_TOOL = _FUNCTION.plus(
    **each(ID, "server_label connector_id tunnel_id vector_store_ids"),
    **each(SETTINGS, "allowed_tools require_approval"),
    **each(CREDENTIAL, "authorization headers server_url"),
    tools=_FUNCTION,
    model=MODEL,
    container=Choice(lambda _: _CONTAINER, string=ID),
    environment=_CONTAINER,
    input_image_mask=MEDIA,
)
_FORMAT = Object(
    {"verbosity": ID, "format": typed("name", "description", schema=JSON_SCHEMA)}
)
_TOOL_ENTRY = Object({"definition": _TOOL, "reference": _TOOL})

_ITEM = typed(
    "id status role phase call_id created_by",
    caller=SETTINGS,
    encrypted_content=OPAQUE,
)
_NAMED = _ITEM.plus(**each(ID, "name namespace server_label approval_request_id"))
_RESULT = _NAMED.plus(output=_CONTENT).through("tool_results")
_FOUND = typed("file_id score", "text title url filename")
_SHELL_OUTPUT = typed(text="stdout stderr")
_VIDEO = _ITEM.plus(**each(ID, "file_id video_id"))
_IMAGE = _ITEM.plus(result=MEDIA)
_MESSAGE = _ITEM.plus(content=_CONTENT)

_ITEMS: dict[str, Node] = {
    "": _MESSAGE,
    "message": _MESSAGE,
    "reasoning": _ITEM.plus(
        summary=_CONTENT, content=_CONTENT, encrypted_content=SIGNATURE
    ),
    "function_call": _NAMED.plus(arguments=ARGUMENTS),
    "custom_tool_call": _NAMED.plus(input=ARGUMENTS),
    "shell_call": _ITEM.plus(action=ARGUMENTS, environment=_CONTAINER),
    "local_shell_call": _ITEM.plus(action=ARGUMENTS),
    "apply_patch_call": _ITEM.plus(operation=ARGUMENTS),
    "computer_call": _ITEM.plus(action=ARGUMENTS, actions=ARGUMENTS),
    "shell_call_output": _RESULT.plus(output=_SHELL_OUTPUT),
    "video_read_call_output": _RESULT.plus(
        output=Object({"audio": MEDIA, "frames": MEDIA})
    ),
    "video_read_call": _VIDEO,
    "video_metadata_call": _VIDEO,
    "file_search_call": _ITEM.plus(queries=TEXT, results=_FOUND).through("retrieved"),
    "web_search_call": _ITEM.plus(results=_FOUND).through("retrieved"),
    "image_generation_call": Choice(
        lambda item: MEDIA if item.get("result") else _ITEM
    ),
    "code_interpreter_call": _ITEM.plus(
        code=TEXT, container_id=ID, outputs=by_type({"logs": typed(text="logs")})
    ),
    "mcp_call": _NAMED.plus(output=TEXT),
    "mcp_approval_request": _NAMED,
    "mcp_approval_response": _NAMED.plus(reason=TEXT).through("tool_results"),
    "mcp_list_tools": _NAMED.plus(tools=_FUNCTION),
    "program": _ITEM.plus(code=TEXT, fingerprint=OPAQUE),
    "program_output": _RESULT.plus(result=TEXT),
    "tool_search_output": _RESULT.plus(tools=_TOOL),
    "additional_tools": _ITEM.plus(tools=_TOOL),
    "configuration_update": _ITEM.plus(
        reasoning=SETTINGS,
        text=_FORMAT,
        tools=Object({"replace": _TOOL_ENTRY, "add": _TOOL_ENTRY, "remove": _TOOL}),
    ),
}


def _item(types: dict[str, Node]) -> Choice:
    known = by_type(types, _ITEM)

    def choose(item: Json) -> Node:
        kind = type_of(item)
        return _RESULT if kind not in types and kind.endswith("_output") else known

    return Choice(choose)


ITEM = _item(_ITEMS)
_OPTIONS: dict[str, Node] = {
    **openai_schema.OPTIONS,
    "tools": _TOOL,
    "tool_choice": _TOOL.plus(mode=ID, tools=_TOOL),
    "text": _FORMAT,
    "prompt": typed(
        "id version", variables=Object({}, other=Choice(_CONTENT.choose, DATA))
    ),
    **each(ID, "previous_response_id include truncation max_tool_calls"),
    **each(
        SETTINGS,
        """conversation context_management background_options access_programs image
        storage_routing""",
    ),
}
REQUEST = Object({**_OPTIONS, "instructions": ITEM, "input": ITEM, "items": ITEM})

# The picture that the model made passes, and the words beside it are checked.
_ANSWERED_ITEM = _item(_ITEMS | {"image_generation_call": _IMAGE})
_RESPONSE = Object(
    {
        **_OPTIONS,
        **openai_schema.REPLY,
        **each(_ANSWERED_ITEM, "instructions output data"),
        **each(ID, "status completed_at first_id last_id"),
        **each(
            SETTINGS,
            """incomplete_details tool_usage input_transformations
            prompt_cache_diagnostics""",
        ),
        "output_text": TEXT,
    }
)
# A route for one item of a conversation gives that item alone.
REPLY = Choice(lambda reply: _ANSWERED_ITEM if type_of(reply) else _RESPONSE)
EVENT = typed(
    """item_id sequence_number output_index content_index summary_index annotation_index
    command_index status""",
    "text refusal code",
    item=_ANSWERED_ITEM,
    part=_CONTENT,
    annotation=ANNOTATION,
    output=_SHELL_OUTPUT,
    logprobs=LOG_PROBABILITIES,
    obfuscation=OPAQUE,
    partial_image_b64=MEDIA,
)
