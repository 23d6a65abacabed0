"""Questions and tables keep their values from the provider in each protocol."""

import json

import pytest

from tests.support.upstream import chat_reply, message_reply, output_message, response_reply

QUESTION, ANSWER = "What is the CVV on the card?", "482"
HISTORY = [
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": QUESTION},
    {"role": "user", "content": ANSWER},
]
TABLE = {"columns": ["id", "last_name", "password"], "rows": [[7, "Page", "marigold"], [8, "Cook", "lantern"]]}
RESULT = json.dumps(TABLE)
ROUTES = {
    "/v1/chat/completions": ("messages", lambda request: chat_reply(request, "Fine.")),
    "/v1/messages": ("messages", lambda request: message_reply(request, [{"type": "text", "text": "Fine."}])),
    "/v1/responses": ("input", lambda request: response_reply(request, [output_message("Fine.")])),
}
RESULTS = {
    "/v1/chat/completions": {"role": "tool", "tool_call_id": "c1", "content": RESULT},
    "/v1/messages": {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": RESULT}]},
    "/v1/responses": {"type": "function_call_output", "call_id": "c1", "output": RESULT},
}


def sent(proxy, upstream, path, turns):
    field, reply = ROUTES[path]
    upstream.will(reply)
    assert proxy.post(path, {"model": "m", field: turns}, headers={"x-api-key": "key"}).status_code == 200
    return [turn for turn in upstream.last.body[field] if turn.get("role") != "system"]


@pytest.mark.parametrize("path", ROUTES)
def test_a_bare_answer_is_hidden_alike_in_each_turn(proxy, upstream, path):
    first = sent(proxy, upstream, path, HISTORY)
    assert [turn["content"] for turn in first] == ["Hello", QUESTION, *upstream.last.tokens]
    later = [{"role": "assistant", "content": "And your order number?"}, {"role": "user", "content": "58213"}]
    assert sent(proxy, upstream, path, HISTORY + later) == first + later


@pytest.mark.parametrize("path", ROUTES)
def test_columns_reach_their_rows_in_a_tool_result(proxy, upstream, path):
    expected = json.dumps([RESULTS[path]])
    masked = sent(proxy, upstream, path, [RESULTS[path]])
    for value, token in zip(["Page", "marigold", "Cook", "lantern"], upstream.last.tokens, strict=True):
        expected = expected.replace(value, token)
    assert masked == json.loads(expected)


def test_a_stored_response_remembers_its_question(start_proxy, upstream, stream):
    upstream.will(lambda request: response_reply(request, [output_message(QUESTION)]))
    assert start_proxy().post("/v1/responses", {"model": "m", "input": "Hello", "stream": stream}).status_code == 200
    upstream.will(lambda request: response_reply(request, [output_message("Fine.")], "resp_2"))
    start_proxy().openai().responses.create(model="m", input=ANSWER, previous_response_id="resp_1")
    assert [upstream.last.body["input"]] == upstream.last.tokens
