"""Names are hidden once a tool of the provider's has run, and unsigned text passes the output door."""

import json

import pytest

from tests.support.helpers import EMAIL, NAME
from tests.support.upstream import (
    chunk,
    chunks,
    completion,
    message,
    message_events,
    message_reply,
    output_message,
    response,
    response_reply,
    streamed,
)

FOUND, HIDDEN = f"The owner is {NAME}.", "The owner is [hidden]."
WHO = [{"role": "user", "content": "Who?"}]
CITED = [{"type": "url_citation", "url_citation": {"url": "https://a.test", "title": "A", "start_index": 0}}]
SEARCH = {"type": "web_search"}
SEARCHED = {"type": "web_search_call", "id": "ws_1", "status": "completed", "name": "search", "arguments": ""}


def chat_text(proxy, stream, **options):
    reply = proxy.openai().chat.completions.create(**{"model": "m", "messages": WHO, "stream": stream} | options)
    if not stream:
        return reply.choices[0].message.content
    return "".join(each.choices[0].delta.content or "" for each in reply)


def will_chat(upstream, stream, **sources):
    *text, finish, done = chunks(FOUND)
    upstream.will(streamed([*text, chunk(sources), finish, done]) if stream else completion(FOUND, **sources))


@pytest.mark.parametrize("offer", [{"web_search_options": {}}, {"tools": [{"type": "browser_search"}]}])
def test_chat_hides_names_only_in_an_answer_that_cites_sources(proxy, upstream, stream, offer):
    will_chat(upstream, stream)
    assert chat_text(proxy, stream, **offer) == FOUND
    will_chat(upstream, stream, annotations=CITED)
    assert chat_text(proxy, stream, **offer) == HIDDEN


def test_chat_hides_names_after_an_earlier_search_and_for_a_model_that_always_searches(proxy, upstream, stream):
    history = [*WHO, {"role": "assistant", "content": "See this.", "annotations": CITED}, *WHO]
    for options in ({"messages": history}, {"model": "gpt-5-search-api"}):
        will_chat(upstream, stream)
        assert chat_text(proxy, stream, **options) == HIDDEN


def answered(client, stream, **options):
    reply = client.responses.create(**{"model": "m", "input": "Who?", "stream": stream} | options)
    return list(reply)[-1].response if stream else reply


def will_respond(upstream, *items, response_id="resp_1"):
    upstream.will(lambda request: response_reply(request, [*items, output_message(FOUND)], response_id))


@pytest.mark.parametrize(
    "options",
    [
        {"tools": [SEARCH, {"type": "shell", "environment": {"type": "container_auto"}}]},
        {"input": [{"type": "additional_tools", "role": "developer", "tools": [SEARCH]}]},
        {"input": [{"type": "shell_call", "call_id": "1", "action": {"commands": ["ls"]}}]},
    ],
)
def test_a_response_keeps_its_names_where_no_tool_of_the_providers_ran(proxy, upstream, stream, options):
    will_respond(upstream)
    assert answered(proxy.openai(), stream, **options).output_text == FOUND


@pytest.mark.parametrize("kind", ["web_search_call", "mcp_call", "not_invented_yet_call"])
def test_a_call_that_the_provider_ran_hides_names_in_this_response_and_the_next(proxy, upstream, stream, kind):
    client = proxy.openai()
    will_respond(upstream, SEARCHED | {"type": kind})
    first = answered(client, stream, tools=[SEARCH])
    will_respond(upstream, response_id="resp_2")
    later = [answered(client, stream, previous_response_id=first.id), answered(client, stream, input=[SEARCHED])]
    assert {each.output_text for each in (first, *later)} == {HIDDEN}


def test_a_search_in_the_background_is_remembered_once_it_is_fetched(proxy, upstream):
    client = proxy.openai()
    upstream.will(response([]) | {"status": "queued"})
    first = answered(client, False, background=True, tools=[SEARCH])
    upstream.will(response([SEARCHED, output_message(FOUND)]))
    assert client.responses.retrieve(first.id).output_text == HIDDEN
    will_respond(upstream, response_id="resp_2")
    assert answered(client, False, previous_response_id=first.id).output_text == HIDDEN


def test_a_conversation_remembers_a_search(proxy, upstream, stream):
    client = proxy.openai()
    upstream.will({"id": "conv_1", "object": "conversation", "created_at": 1})
    conversation = client.conversations.create().id
    texts = []
    for number, items in enumerate([(), [SEARCHED], ()]):
        will_respond(upstream, *items, response_id=f"resp_{number}")
        texts.append(answered(client, stream, conversation=conversation, tools=[SEARCH]).output_text)
    assert texts == [FOUND, HIDDEN, HIDDEN]


def blocks_of(proxy, stream, messages=WHO, **options):
    client, options = proxy.anthropic().beta.messages, {"model": "m", "max_tokens": 9, "messages": messages} | options
    if not stream:
        return client.create(**options).content
    with client.stream(**options) as events:
        return events.get_final_message().content


def will_say(upstream, *blocks):
    upstream.will(lambda request: message_reply(request, [*blocks, {"type": "text", "text": FOUND}]))


def test_anthropic_hides_names_from_a_search_on(proxy, upstream, stream):
    tools = [{"type": "web_search_20250305", "name": "web_search"}]
    search = {"type": "server_tool_use", "id": "s_1", "name": "web_search", "input": {"query": "owner"}}
    will_say(upstream)
    assert blocks_of(proxy, stream, tools=tools)[-1].text == FOUND
    assert blocks_of(proxy, stream, [*WHO, {"role": "assistant", "content": [search]}, *WHO])[-1].text == HIDDEN
    will_say(upstream, search)
    assert blocks_of(proxy, stream, tools=tools, extra_body={"thread": {"type": "create"}})[-1].text == HIDDEN
    will_say(upstream)
    thread = {"type": "continue", "previous_message_id": "msg_1"}
    assert blocks_of(proxy, stream, extra_body={"thread": thread})[-1].text == HIDDEN


@pytest.mark.parametrize("signature", ["", "c2ln"])
def test_thinking_passes_the_output_door_unless_it_is_signed(proxy, upstream, stream, signature):
    def thought(request):
        return f"For {request.tokens[0]}, ask pim@bakkerij.nl"

    def reply(request):
        return message_reply(request, [{"type": "thinking", "thinking": thought(request), "signature": signature}])

    upstream.will(reply)
    (block,) = blocks_of(proxy, stream, [{"role": "user", "content": EMAIL}])
    assert block.thinking == (thought(upstream.last) if signature else f"For {EMAIL}, ask [hidden]")


def test_claudes_thinking_does_not_wait_for_its_signature(proxy, upstream):
    start, *rest = message_events([{"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"}])
    start["message"]["model"] = "claude-sonnet-4-5"
    upstream.will(streamed([start, *rest]))
    assert proxy.post("/v1/messages", {"messages": WHO, "stream": True}).text.count("thinking_delta") == 4


@pytest.mark.parametrize("seal", [{}, {"encrypted_content": "c2Vj"}])
def test_a_summary_passes_the_output_door_unless_it_is_sealed(proxy, upstream, stream, seal):
    summary = {"content": "Ask pim@bakkerij.nl", **seal}
    start, block, *rest = message_events([{"type": "compaction", "content": None}])
    delta = {"type": "content_block_delta", "index": 0, "delta": {"type": "compaction_delta", **summary}}
    upstream.will(streamed([start, block, delta, *rest]) if stream else message([{"type": "compaction", **summary}]))
    assert blocks_of(proxy, stream)[0].content == (summary["content"] if seal else "Ask [hidden]")


def test_redacted_keys_of_an_object_in_a_reply_stay_apart(proxy, upstream):
    found = {"pim@bakkerij.nl": 1, "noor@elders.nl": 2}
    upstream.will(completion("ok", found=found))
    reply = json.loads(proxy.post("/v1/chat/completions", {"messages": WHO}).text)
    assert reply["choices"][0]["message"]["found"] == {"[hidden]": 1, "[hidden] 2": 2}
