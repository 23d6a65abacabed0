import json

import openai
import pytest

from tests.support.helpers import ADDRESS, EMAIL, IBAN, NAME, PHONE, assert_nothing_planted, bytes_under
from tests.support.upstream import function_call, output_message, response, response_reply

KEYS = {"ann": "ann-key", "bob": "bob-key"}


def ask(client, stream=False, **options):
    if not stream:
        return client.responses.create(model="m", **options)
    with client.responses.stream(model="m", **options) as events:
        return events.get_final_response()


def test_deltas_done_events_and_snapshots_agree(proxy, upstream):
    def reply(request):
        words = f"Dear {request.tokens[0]}, we will not call {PHONE}, as the help page says."
        cited = {
            "type": "url_citation",
            "url": "https://shop.test",
            "title": "Help",
            "start_index": words.index("the"),
            "end_index": len(words),
        }
        return response_reply(
            request, [output_message(words, [cited]), function_call("send_mail", {"to": request.tokens[0]})]
        )

    upstream.will(reply)
    options = {"instructions": "Be brief.", "metadata": {"who": EMAIL}, "user": EMAIL}
    events = list(proxy.openai().responses.create(model="m", input=f"I am {EMAIL}", stream=True, **options))

    def of(kind):
        return [event for event in events if event.type == f"response.{kind}"]

    words, arguments, final = (
        f"Dear {EMAIL}, we will not call [hidden], as the help page says.",
        json.dumps({"to": EMAIL}),
        events[-1].response,
    )
    message, call = (event.item for event in of("output_item.done"))
    texts = [
        "".join(each.delta for each in of("output_text.delta")),
        of("output_text.done")[0].text,
        of("content_part.done")[0].part.text,
    ]
    assert {*texts, message.content[0].text, final.output_text} == {words}
    calls = [
        "".join(each.delta for each in of("function_call_arguments.delta")),
        of("function_call_arguments.done")[0].arguments,
    ]
    assert {*calls, call.arguments, final.output[1].arguments} == {arguments}
    assert [event.sequence_number for event in events] == list(range(len(events)))
    cited = final.output[0].content[0].annotations[0]
    assert words[cited.start_index : cited.end_index] == "the help page says."
    assert of("output_text.annotation.added")[0].to_dict()["annotation"] == cited.to_dict()
    assert {key: getattr(final, key) for key in options} == options
    assert_nothing_planted(upstream.everything)


def test_all_item_kinds_are_masked_and_opaque_fields_kept(proxy, upstream):
    sealed = "010-2345-6789"
    items = [
        {"role": "user", "content": [{"type": "input_text", "text": EMAIL}]},
        {
            "type": "reasoning",
            "id": "rs_1",
            "summary": [{"type": "summary_text", "text": EMAIL}],
            "encrypted_content": sealed,
        },
        {"type": "function_call", "call_id": "1", "name": "find", "arguments": json.dumps({"email": EMAIL})},
        {"type": "function_call_output", "call_id": "1", "output": [{"type": "input_text", "text": IBAN}]},
        {"type": "custom_tool_call", "call_id": "2", "name": "run", "input": PHONE},
        {"type": "custom_tool_call_output", "call_id": "2", "output": PHONE},
        {
            "type": "file_search_call",
            "queries": [EMAIL],
            "results": [{"text": ADDRESS, "filename": f"{PHONE}.txt", "attributes": {"by": EMAIL}}],
        },
        {"type": "web_search_call", "action": {"type": "search", "query": f"who is {NAME}"}},
        {
            "type": "computer_call",
            "call_id": "3",
            "action": {"type": "type", "text": EMAIL},
            "pending_safety_checks": [{"message": PHONE}],
        },
        {"type": "code_interpreter_call", "code": f"mail('{EMAIL}')", "outputs": [{"type": "logs", "logs": PHONE}]},
        {
            "type": "local_shell_call",
            "call_id": "4",
            "action": {"type": "exec", "command": ["mail", EMAIL], "env": {"TO": EMAIL}},
        },
        {"type": "shell_call_output", "call_id": "4", "output": [{"stdout": EMAIL, "stderr": PHONE}]},
        {
            "type": "apply_patch_call",
            "call_id": "5",
            "operation": {"type": "create_file", "path": "a.txt", "diff": f"+{EMAIL}"},
        },
        {"type": "mcp_call", "name": "find", "arguments": json.dumps([EMAIL]), "output": IBAN, "error": PHONE},
        {"type": "mcp_approval_response", "approve": False, "reason": EMAIL},
        {"type": "program", "code": EMAIL, "fingerprint": sealed},
        {"type": "compaction", "encrypted_content": sealed},
        {"type": "not_invented_yet", "anything": {"nested": [EMAIL]}},
    ]
    tools = [{"type": "mcp", "server_label": "crm", "authorization": sealed, "headers": {"X-Key": sealed}}]
    upstream.will(lambda request: response([output_message(request.body["input"][6]["results"][0]["text"])]))
    answer = ask(proxy.openai(), input=items, tools=tools, prompt={"id": "p", "variables": {"who": EMAIL}})
    assert answer.output_text == "[hidden]"
    assert upstream.last.raw.count(sealed.encode()) == 5
    assert_nothing_planted(upstream.everything)


def test_a_stored_response_continues_for_its_caller_alone(start_proxy, upstream, stream, home):
    upstream.will(lambda request: response_reply(request, [output_message("Hello.")]))
    first = ask(start_proxy(client_keys=KEYS).openai(key="ann-key"), stream, input=f"I am {EMAIL}")
    token, restarted = upstream.last.tokens[0], start_proxy(client_keys=KEYS)

    upstream.will(
        lambda request: response_reply(request, [output_message(f"You are {token}.")], f"resp_{len(upstream.received)}")
    )
    second = ask(restarted.openai(key="ann-key"), stream, input=f"Again, {EMAIL}", previous_response_id=first.id)
    assert upstream.last.tokens == [token]
    third = ask(restarted.openai(key="ann-key"), stream, input="Who am I?", previous_response_id=second.id)
    assert second.output_text == third.output_text == f"You are {EMAIL}."

    upstream.will(response([output_message(f"You are {token}.")]))
    assert restarted.openai(key="ann-key").responses.retrieve(first.id).output_text == f"You are {EMAIL}."
    sent = len(upstream.received)
    with pytest.raises(openai.NotFoundError):
        ask(restarted.openai(key="bob-key"), input="Who am I?", previous_response_id=first.id)
    with pytest.raises(openai.NotFoundError):
        restarted.openai(key="bob-key").responses.retrieve(first.id)
    assert len(upstream.received) == sent
    assert_nothing_planted(upstream.everything + bytes_under(home))


def test_an_unstored_response_leaves_no_scope(proxy, upstream):
    upstream.will(response([]))
    first = ask(proxy.openai(), input=EMAIL, store=False)
    with pytest.raises(openai.NotFoundError, match="not stored"):
        ask(proxy.openai(), input="hi", previous_response_id=first.id)


def test_a_conversation_shares_one_scope(proxy, upstream):
    client = proxy.openai()
    upstream.will({"id": "conv_1", "object": "conversation"})
    conversation = client.conversations.create(items=[{"role": "user", "content": f"I am {EMAIL}"}])
    mail = upstream.last.tokens[0]

    upstream.will(lambda request: {"object": "list", "data": request.body["items"]})
    client.conversations.items.create(
        conversation.id, items=[{"type": "message", "role": "user", "content": [{"type": "input_text", "text": PHONE}]}]
    )
    item = output_message(f"{mail} {upstream.last.tokens[0]}")

    upstream.will(response([item]), {"object": "list", "data": [item], "has_more": False})
    assert ask(client, input="Who am I?", conversation=conversation.id).output_text == f"{EMAIL} {PHONE}"
    assert client.conversations.items.list(conversation.id).data[0].content[0].text == f"{EMAIL} {PHONE}"
    assert_nothing_planted(upstream.everything)


def test_input_tokens_and_compaction_are_masked(proxy, upstream):
    upstream.will(
        {"object": "response.input_tokens", "input_tokens": 7},
        lambda request: {"id": "cmp_1", "output": [output_message(request.tokens[0])]},
    )
    assert proxy.openai().responses.input_tokens.count(model="m", input=EMAIL).input_tokens == 7
    assert proxy.openai().responses.compact(model="m", input=EMAIL).output[0].content[0].text == EMAIL
    assert_nothing_planted(upstream.everything)
