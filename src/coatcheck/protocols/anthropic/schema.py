"""Where Anthropic Messages keeps its text."""

from coatcheck.protocols.schema import (
    ARGUMENTS,
    CREDENTIAL,
    DATA,
    ID,
    JSON_SCHEMA,
    MEDIA,
    MODEL,
    OPAQUE,
    ROUTING,
    SETTINGS,
    SIGNATURE,
    STABLE,
    TEXT,
    Choice,
    Keep,
    Node,
    Object,
    by_type,
    each,
    signed,
    typed,
)
from coatcheck.protocols.wire import Json, type_of

_CITATION = typed(
    """document_index start_char_index end_char_index start_block_index end_block_index
    search_result_index start_page_number end_page_number file_id""",
    "cited_text document_title title url source",
    encrypted_index=OPAQUE,
)
_TEXT = typed(text="text", citations=_CITATION)
_TEXT_ONLY = by_type({"text": _TEXT})
_READABLE_DOCUMENT = typed(
    text="title context",
    source=typed("media_type", "data", content=_TEXT_ONLY),
    citations=SETTINGS,
)


def _document(block: Json) -> Node:
    source = block.get("source")
    is_binary = isinstance(source, dict) and type_of(source) not in ("text", "content")
    return MEDIA if is_binary else _READABLE_DOCUMENT


# What a user, or a tool that the client runs, may send.
_CONTENT: dict[str, Node] = {
    "text": _TEXT,
    "document": Choice(_document),
    "search_result": typed(
        text="source title", content=_TEXT_ONLY, citations=SETTINGS
    ).through("retrieved"),
    "tool_reference": typed("tool_name"),
    "container_upload": MEDIA,
}
_TOOL_RESULT = typed(
    "tool_use_id status toolset_name", content=by_type(_CONTENT)
).through("tool_results")

_TOOL = typed(
    "name allowed_callers mcp_server_name server_name",
    "description",
    model=MODEL,
    input_schema=JSON_SCHEMA,
    url_sources=SETTINGS,
    configs=SETTINGS,
    tools=typed("name", "description", input_schema=JSON_SCHEMA),
)
_TOOL_CHANGE = typed(tool=_TOOL.plus(definition=_TOOL))

_CALL = typed("id name server_name toolset_name", caller=SETTINGS)
_RESULT_OF_PROVIDER = typed(
    "file_id error_code stop_reason",
    "title url text stdout stderr",
    encrypted_content=OPAQUE,
    encrypted_stdout=OPAQUE,
    tool_references=typed("tool_name"),
    content=by_type({"document": Choice(_document)}, typed("file_id")),
)
_PROVIDERS_TOOL = typed("tool_use_id", caller=SETTINGS, content=_RESULT_OF_PROVIDER)
_SUMMARY = typed(text="content", encrypted_content=OPAQUE, tool_changes=_TOOL_CHANGE)
_SEALED_SUMMARY = _SUMMARY.plus(
    content=OPAQUE,
    signature=OPAQUE,
    tool_changes=Keep("the summary's signature covers them", is_nested=True),
)

_BLOCKS: dict[str, Node] = {
    **_CONTENT,
    "thinking": signed(typed(text="thinking"), "thinking"),
    "redacted_thinking": typed(data=SIGNATURE),
    "tool_use": _CALL.plus(input=ARGUMENTS),
    "tool_result": _TOOL_RESULT,
    "server_tool_use": _CALL,
    "mcp_tool_use": _CALL,
    "mcp_tool_result": _TOOL_RESULT,
    "web_search_tool_result": _PROVIDERS_TOOL.through("retrieved"),
    "web_fetch_tool_result": _PROVIDERS_TOOL.through("retrieved"),
    "tool_addition": _TOOL_CHANGE,
    "tool_removal": _TOOL_CHANGE,
    "mcp_tool_listing": _TOOL,
    "fallback": Object({}, other=SETTINGS),
    "compaction": Choice(
        lambda block: (
            _SEALED_SUMMARY
            if block.get("signature") or block.get("encrypted_content")
            else _SUMMARY
        )
    ),
}


def _block(types: dict[str, Node]) -> Choice:
    """The provider adds tools of its own, whose results all have one shape."""
    known = by_type(types)

    def choose(block: Json) -> Node:
        kind = type_of(block)
        is_result = kind not in types and kind.endswith("_tool_result")
        return _PROVIDERS_TOOL if is_result else known

    return Choice(choose)


_MESSAGE = Object({"role": ID, "content": _block(_BLOCKS), "output_config": SETTINGS})
# Only the model's own reasoning is signed.
_USERS_MESSAGE = _MESSAGE.plus(content=_block(_BLOCKS | {"thinking": DATA}))
MESSAGE = Choice(
    lambda message: _USERS_MESSAGE if message.get("role") == "user" else _MESSAGE
)

_FORMAT = typed(schema=JSON_SCHEMA)
_OUTPUT = Object({"format": _FORMAT}, other=SETTINGS)
_INSTRUCTIONS = Object({"instructions": TEXT}, other=SETTINGS)
_RESUMPTION = typed("mode", token=OPAQUE)

REQUEST = Object(
    {
        "model": MODEL,
        **each(ROUTING, "models provider route"),
        "system": _TEXT_ONLY,
        "messages": MESSAGE,
        "tools": _TOOL,
        "output_config": _OUTPUT,
        "output_format": _FORMAT,
        "stop_sequences": TEXT,
        "metadata": Object({"user_id": STABLE}),
        "compaction": _INSTRUCTIONS,
        "context_management": Object({"edits": _INSTRUCTIONS}),
        "fallbacks": Object({"model": MODEL, "output_config": _OUTPUT}, other=SETTINGS),
        "fallback_credit_token": Choice(lambda _: _RESUMPTION, string=OPAQUE),
        "resumption": _RESUMPTION,
        "mcp_servers": typed(
            "name",
            url=CREDENTIAL,
            authorization_token=CREDENTIAL,
            tool_configuration=SETTINGS,
        ),
        **each(
            ID,
            """max_tokens temperature top_p top_k service_tier inference_geo speed betas
            server_timeout_minutes user_profile_id workspace_id""",
        ),
        **each(
            SETTINGS, "tool_choice thinking thread container diagnostics billing_policy"
        ),
    }
)

BLOCK = _block(_BLOCKS)
_STOP: dict[str, Node] = {
    "stop_reason": ID,
    "stop_sequence": TEXT,
    "container": SETTINGS,
    "stop_details": typed(
        "category",
        "explanation",
        recommended_model=MODEL,
        fallback_credit_token=OPAQUE,
        resumption=_RESUMPTION,
    ),
}
_REPORTS = each(SETTINGS, "usage context_management diagnostics input_transformations")
REPLY = typed(
    "id role",
    model=MODEL,
    provider=ROUTING,
    content=BLOCK,
    incomplete_content=_CALL.plus(
        tool_use_id=ID, citations=_CITATION, **each(TEXT, "text thinking partial_json")
    ),
).plus(**_STOP, **_REPORTS)
DELTA = by_type(
    {
        "citations_delta": typed(citation=_CITATION),
        "thinking_delta": typed(thinking=OPAQUE),  # only signed text comes this way
        "signature_delta": typed(signature=SIGNATURE),
        "compaction_delta": _SEALED_SUMMARY,
    },
    typed(),
)
EVENT = typed("index", message=REPLY, delta=Object(_STOP)).plus(**_REPORTS)
