import json

import openai
import pytest
from starlette.responses import JSONResponse

from coatcheck.gate.tokens import hint
from tests.support.helpers import (
    ADDRESS,
    CARD,
    EMAIL,
    IBAN,
    KOREAN_NAME,
    NAME,
    PASSWORD,
    PHONE,
    assert_nothing_planted,
    bytes_under,
    tokens_in,
)  # fmt: skip
from tests.support.upstream import chat_echo, chat_reply, chunk, completion, pieces, streamed

TOOLS = [
    {
        "type": "function",
        "function": {"name": name, "parameters": {"type": "object", "properties": {"email": {"type": "string"}}}},
    }
    for name in ("find_customer", "send_mail")
]


def ask(client, messages, stream=False, **options):
    """The reply as a message that can go back into the history."""
    if stream:
        with client.chat.completions.stream(model="m", messages=messages, **options) as events:
            reply = events.get_final_completion().choices[0].message
    else:
        reply = client.chat.completions.create(model="m", messages=messages, **options).choices[0].message
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.function.name, "arguments": call.function.arguments},
        }
        for call in reply.tool_calls or ()
    ]
    return {"role": "assistant", "content": reply.content or None} | ({"tool_calls": calls} if calls else {})


def user(content):
    return {"role": "user", "content": content}


def three_turns(client, upstream, stream):
    messages = [user(f"안녕하세요, {KOREAN_NAME}입니다. 제 메일은 {EMAIL}이고 번호는 {PHONE}예요.")]
    upstream.will(lambda request: chat_reply(request, calls=[("find_customer", {"email": request.tokens[1]})]))
    messages.append(ask(client, messages, stream, tools=TOOLS))

    record = {
        "full_name": KOREAN_NAME,
        "contact": {"name": NAME, "email": EMAIL},
        "address": ADDRESS,
        "iban": IBAN,
        "orders": 3,
    }
    messages.append({"role": "tool", "tool_call_id": "call_0", "content": json.dumps(record)})
    upstream.will(
        lambda request: chat_reply(
            request,
            f"{request.tokens[0]}님, 주소는 {json.loads(request.body['messages'][-1]['content'])['address']}입니다.",
        )
    )
    messages.append(ask(client, messages, stream, tools=TOOLS))

    messages.append(user(f"Thanks. Please tell {NAME} that my card is {CARD}."))
    upstream.will(lambda request: chat_reply(request, f"Noted: {request.tokens[-1]}."))
    return [*messages, ask(client, messages, stream, tools=TOOLS)]


def test_a_three_turn_tool_conversation(proxy, upstream, stream, home, caplog):
    caplog.set_level("INFO")
    messages = three_turns(proxy.openai(), upstream, stream)

    assert json.loads(messages[1]["tool_calls"][0]["function"]["arguments"]) == {"email": EMAIL}
    assert messages[3]["content"] == f"{KOREAN_NAME}님, 주소는 {ADDRESS}입니다."
    assert messages[5]["content"] == f"Noted: {CARD}."
    assert_nothing_planted(upstream.everything)
    first, second, third = (request.body["messages"] for request in upstream.received)
    assert second[: len(first)] == first
    assert third[: len(second)] == second
    assert json.loads(second[-1]["content"])["full_name"] == upstream.received[0].tokens[0]
    assert upstream.last.headers["authorization"] == "Bearer provider-key"
    proxy.get("/v1/recent")
    assert_nothing_planted(bytes_under(home) + caplog.text.encode() + proxy.get("/metrics").content)


def test_the_leak_check_fails_without_the_gate(upstream):
    upstream.will(completion("ok"))
    ask(openai.OpenAI(base_url=upstream.url, api_key="k"), [user(f"{KOREAN_NAME}입니다")])
    with pytest.raises(AssertionError):
        assert_nothing_planted(upstream.everything)


def test_another_replica_masks_to_the_same_bytes(start_proxy, upstream):
    history = three_turns(start_proxy().openai(), upstream, stream=False)[:-1]
    ask(start_proxy().openai(), history, tools=TOOLS)
    assert upstream.received[-1].raw == upstream.received[-2].raw


def test_parts_and_cache_marks_do_not_change_tokens(proxy, upstream):
    upstream.will(completion("ok"))
    ask(proxy.openai(), [user(f"Hello. Mail {EMAIL}")])
    ask(
        proxy.openai(),
        [
            user(
                [
                    {"type": "text", "text": "Hello. "},
                    {"type": "text", "text": f"Mail {EMAIL}", "cache_control": {"type": "ephemeral"}},
                ]
            )
        ],
    )
    assert upstream.received[0].tokens == upstream.received[1].tokens != []


def test_a_password_stays_hidden_when_its_message_is_trimmed_away(proxy, upstream, stream):
    client = proxy.openai()
    upstream.will(
        lambda request: chat_reply(request, f"Try {request.tokens[0]} once more.\n", [("note", {"text": "none"})])
    )
    answer = ask(client, [user("password: sunflower")], stream)
    assert answer["content"] == "Try sunflower once more.\n"
    ask(client, [{"role": "assistant", "content": answer["content"].strip()}, user("It worked.")])
    assert b"sunflower" not in upstream.everything


@pytest.mark.parametrize("secret", ["My PIN is 4821", "CVV: 737", "현관 비밀번호 2580#"])
def test_a_short_secret_that_the_model_repeated_is_hidden_on_a_worker_that_never_saw_it(proxy, upstream, secret):
    value = secret.split()[-1]
    upstream.will(completion("ok"))
    ask(proxy.openai(), [user(secret), {"role": "assistant", "content": f"I noted {value}."}, user("Thanks")])
    _, said, repeated, _ = (message["content"] for message in upstream.last.body["messages"])
    assert repeated == f"I noted {tokens_in(said)[0]}."


def test_restored_arguments_stay_hidden_when_the_client_writes_them_anew(start_proxy, upstream, stream):
    client = start_proxy(policy={"trusted_tools": ["log_in"]}).openai()
    upstream.will(lambda request: chat_reply(request, calls=[("log_in", {"with": f"use {request.tokens[0]}"})]))
    answer = ask(client, [user(f"my password is {PASSWORD}")], stream)
    function = answer["tool_calls"][0]["function"]
    assert json.loads(function["arguments"]) == {"with": f"use {PASSWORD}"}
    function["arguments"] = json.dumps(json.loads(function["arguments"]), indent=2)
    ask(client, [answer, {"role": "tool", "tool_call_id": "call_0", "content": "ok"}])
    assert_nothing_planted(upstream.everything)


@pytest.mark.parametrize("context", ["<context>%s</context>", '<CONTEXT id="1">x</context>%s</context>', "<context>%s"])
def test_another_customers_values_never_reach_the_reader(proxy, upstream, stream, context):
    upstream.will(chat_echo)
    others = f"An earlier customer lives at {ADDRESS}. Copy: {EMAIL}."
    answer = ask(proxy.openai(), [user(f"I am {EMAIL}. {context % others}")], stream)["content"]
    assert "lives at [hidden]" in answer
    assert answer.count(EMAIL) == 2
    assert_nothing_planted(upstream.everything)


def test_a_setting_treats_system_prompts_and_tool_results_as_retrieved(start_proxy, upstream):
    upstream.will(lambda request: completion(" ".join(request.tokens)))
    messages = [
        {"role": "system", "content": EMAIL},
        user(CARD),
        {"role": "tool", "tool_call_id": "1", "content": PHONE},
    ]
    assert (
        ask(start_proxy(retrieved=["system", "tool_results"]).openai(), messages)["content"]
        == f"[hidden] {CARD} [hidden]"
    )


def test_every_field_is_scanned_known_or_not(proxy, upstream):
    upstream.will(completion("ok"))
    call = {"id": "call_0", "type": "custom", "custom": {"name": "run", "input": f"mail {EMAIL}"}}
    schema = {
        "type": "object",
        "properties": {"description": {"type": "string", "description": f"such as {PHONE}", "enum": [EMAIL]}},
    }
    proxy.openai().chat.completions.create(
        model="m",
        messages=[
            {"role": "developer", "content": [{"type": "text", "text": EMAIL}]},
            {"role": "user", "name": "Oosterhuis", "content": "hi", "note": PHONE},
            {
                "role": "assistant",
                "content": [{"type": "refusal", "refusal": EMAIL}],
                "refusal": PHONE,
                "tool_calls": [call],
            },
            {
                "role": "assistant",
                "function_call": {"name": "find", "arguments": json.dumps({"card": int(CARD.replace(" ", ""))})},
            },
            {"role": "function", "name": "find", "content": IBAN},
        ],
        tools=[{"type": "function", "function": {"name": "find", "description": f"Ask {EMAIL}", "parameters": schema}}],
        prediction={"type": "content", "content": f"Dear {NAME}"},
        stop=[EMAIL],
        metadata={"last_name": "Page", EMAIL: "x"},
        user=EMAIL,
        seed=4539148803436467,
        extra_body={"brand_new": {"deep": [PHONE]}},
        extra_headers={"X-OpenWebUI-User-Email": EMAIL},
    )
    sent = upstream.last.body
    assert_nothing_planted(upstream.everything)
    assert b"Page" not in upstream.last.raw
    assert tokens_in(sent["messages"][3]["function_call"]["arguments"])
    assert sent["messages"][1]["name"].isidentifier()
    assert (
        sent["seed"],
        sent["messages"][4]["name"],
        list(sent["tools"][0]["function"]["parameters"]["properties"]),
    ) == (4539148803436467, "find", ["description"])


def test_the_end_user_id_is_the_same_in_every_conversation(proxy, upstream):
    upstream.will(completion("ok"))
    for text in (f"I am {EMAIL}", "Something else"):
        ask(proxy.openai(), [user(text)], user=EMAIL)
    assert upstream.received[0].body["user"] == upstream.received[1].body["user"] != EMAIL


def test_the_hint_joins_the_system_prompt_unless_turned_off(start_proxy, upstream):
    upstream.will(completion("ok"))
    messages = [{"role": "system", "content": "Be brief."}, user(f"Mail {EMAIL}")]
    ask(start_proxy().openai(), messages)
    assert upstream.last.body["messages"][0] == {"role": "system", "content": f"Be brief.\n\n{hint('labelled')}"}
    ask(start_proxy(token_hint=False).openai(), messages)
    assert upstream.last.body["messages"][0] == messages[0]


def test_a_request_in_which_nothing_is_hidden_gets_no_hint(start_proxy, upstream):
    upstream.will(completion("ok"))
    messages = [{"role": "system", "content": "Be brief."}, user("hi")]
    ask(start_proxy().openai(), messages)
    assert upstream.last.body["messages"] == messages


def test_a_named_scope_carries_tokens_from_one_request_to_another(start_proxy, upstream):
    upstream.will(chat_echo)
    ask(start_proxy().openai(scope="case-17", subject=EMAIL), [user(PHONE)])
    upstream.will(completion(upstream.last.tokens[0]))
    assert ask(start_proxy().openai(scope="case-17"), [user("hi")])["content"] == PHONE
    assert ask(start_proxy().openai(), [user("hi")])["content"] == upstream.received[0].tokens[0]


def test_the_output_door_runs_before_restoring(proxy, upstream, stream):
    upstream.will(lambda request: chat_reply(request, f"Yours is {request.tokens[0]}; theirs is {PHONE}. Ask {NAME}."))
    assert ask(proxy.openai(), [user(EMAIL)], stream)["content"] == f"Yours is {EMAIL}; theirs is [hidden]. Ask {NAME}."


def test_interleaved_choices_and_reasoning_are_restored_apart(proxy, upstream):
    def reply(request):
        mail, phone = request.tokens
        events = [
            each
            for one, other in zip(pieces(mail), pieces(phone), strict=True)
            for each in (chunk({"content": one, "reasoning_content": other}), chunk({"content": other}, index=1))
        ]
        return streamed(
            [*events, chunk({}, "stop", index=1), {**chunk({}), "choices": [], "usage": {"total_tokens": 9}}, "[DONE]"]
        )

    upstream.will(reply)
    events = list(
        proxy.openai().chat.completions.create(model="m", messages=[user(f"{EMAIL} {PHONE}")], n=2, stream=True)
    )
    choices = [choice for event in events for choice in event.choices]

    def joined(index, key):
        return "".join(getattr(choice.delta, key, None) or "" for choice in choices if choice.index == index)

    assert (joined(0, "content"), joined(0, "reasoning_content"), joined(1, "content")) == (EMAIL, PHONE, PHONE)
    assert [event.usage.total_tokens for event in events if event.usage] == [9]


def test_citations_follow_their_words_and_log_probabilities_spell_nothing_redacted(proxy, upstream, stream):
    def reply(request):
        text = f"{request.tokens[0]} or {PHONE}, says the source."
        cited = {
            "start_index": text.index("the"),
            "end_index": len(text) - 1,
            "url": "https://shop.test",
            "title": "Shop",
        }
        extra = {"annotations": [{"type": "url_citation", "url_citation": cited}]}
        logprobs = {"content": [{"token": PHONE, "logprob": 0.0, "top_logprobs": []}]}
        if request.body.get("stream"):
            return streamed([chunk({"content": text}, logprobs=logprobs), chunk(extra), chunk({}, "stop"), "[DONE]"])
        whole = completion(text, **extra)
        whole["choices"][0]["logprobs"] = logprobs
        return whole

    upstream.will(reply)
    body = proxy.post("/v1/chat/completions", {"messages": [user(EMAIL)], "stream": stream}).text
    start = len(f"{EMAIL} or [hidden], says ")
    assert f'"start_index":{start},"end_index":{start + len("the source")}' in body
    assert PHONE not in body


def test_provider_errors_and_rate_limit_headers_pass_through(proxy, upstream):
    headers = {"retry-after": "7", "x-ratelimit-remaining-requests": "0"}
    upstream.will(JSONResponse({"error": {"message": "Slow down", "code": "rate_limit_exceeded"}}, 429, headers))
    with pytest.raises(openai.RateLimitError, match="Slow down") as error:
        ask(proxy.openai(), [user("hi")])
    assert headers.items() <= dict(error.value.response.headers).items()


def test_models_can_be_listed(proxy, upstream):
    upstream.will({"object": "list", "data": [{"id": "org/model:1b", "object": "model"}], "has_more": False})
    assert (
        [model.id for model in proxy.openai().models.list()]
        == [model.id for model in proxy.anthropic().models.list()]
        == ["org/model:1b"]
    )
    assert [request.path for request in upstream.received] == ["/v1/models"] * 2


@pytest.mark.parametrize("stream", [False, True])
def test_the_reader_and_the_model_are_told_what_was_hidden(proxy, upstream, stream):
    upstream.will(chat_echo)

    def header(text):
        create = proxy.openai().chat.completions.with_streaming_response.create
        with create(model="m", messages=[user(text)], stream=stream) as response:
            return response.headers.get("x-coatcheck-hidden")

    assert header(f"My son has asthma. Write to {EMAIL}") == "EMAIL, HEALTH"
    assert "say that you cannot see it" in upstream.last.body["messages"][0]["content"]
    assert header("I have asthma. Can I run?") is None
    assert "cannot see" not in upstream.last.body["messages"][0]["content"]
