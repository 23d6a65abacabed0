"""What a provider stores goes on in the vault, for as long as it is needed and no longer."""

import itertools

import anthropic
import openai
import pytest

from coatcheck import Gate
from tests.support.helpers import EMAIL, IBAN, PHONE, assert_nothing_planted, sql
from tests.support.upstream import message, message_events, output_message, response, response_reply, streamed


def stored_values():
    keys = Gate().vault.keys_of(row["id"] for row in sql("SELECT id FROM vault_scopes"))
    rows = sql("SELECT * FROM vault_entries")
    return sorted(keys[row["scope_id"]].unseal(row["token"], row["sealed"])[2] for row in rows)


@pytest.fixture
def client(proxy, upstream):
    """Its provider numbers its responses, and answers with every token that it has ever seen."""
    numbers = itertools.count(1)

    def reply(request):
        if request.method == "DELETE":
            return {"id": request.path.rpartition("/")[2], "deleted": True}
        number = next(numbers)
        seen = dict.fromkeys(token for each in upstream.received for token in each.tokens)
        return response_reply(request, [output_message(" ".join(seen)) | {"id": f"msg_{number}"}], f"resp_{number}")

    upstream.will(reply)
    return proxy.openai()


@pytest.mark.usefixtures("each_database")
def test_a_history_that_is_sent_again_stores_each_value_once(client):
    history, addresses = [], [f"klant{turn}@postvak.nl" for turn in range(8)]
    for address in addresses:
        history.append({"role": "user", "content": f"Add {address}"})
        last = client.responses.create(model="m", input=history)
        history.append({"role": "assistant", "content": "Done."})
    assert stored_values() == addresses
    assert (
        client.responses.create(model="m", input="All?", previous_response_id=last.id).output_text.split() == addresses
    )


def test_the_header_lists_what_the_stored_turns_hid(client):
    first = client.responses.create(model="m", input="My son has asthma.")
    second = client.responses.with_raw_response.create(model="m", input=EMAIL, previous_response_id=first.id)
    assert second.headers["x-coatcheck-hidden"] == "EMAIL, HEALTH"


def test_two_people_who_begin_alike_share_no_later_value(client):
    opening = [{"role": "user", "content": "Hello"}]
    ids = []
    for value in (EMAIL, PHONE):
        client.responses.create(model="m", input=opening)
        history = [*opening, {"role": "assistant", "content": "Hi"}, {"role": "user", "content": value}]
        ids.append(client.responses.create(model="m", input=history).id)
    answers = [client.responses.create(model="m", input="?", previous_response_id=each).output_text for each in ids]
    assert [(EMAIL in answer, PHONE in answer) for answer in answers] == [(True, False), (False, True)]


@pytest.mark.usefixtures("each_database")
def test_deleting_a_response_deletes_the_values_that_no_other_needs(client):
    first = client.responses.create(model="m", input=EMAIL)
    second = client.responses.create(model="m", input=PHONE, previous_response_id=first.id)
    branch = client.responses.create(model="m", input=IBAN, previous_response_id=first.id)

    client.responses.delete(branch.id)
    assert stored_values() == sorted([EMAIL, PHONE])
    client.responses.delete(first.id)  # the provider still holds its turn, inside the second
    assert client.responses.retrieve(second.id).output_text.startswith(f"{EMAIL} {PHONE}")
    with pytest.raises(openai.NotFoundError):
        client.responses.retrieve(first.id)
    client.responses.delete(second.id)
    assert sql("SELECT * FROM vault_scopes") == sql("SELECT * FROM vault_names") == stored_values() == []


def test_deleting_leaves_a_named_scope_alone_and_ends_a_conversation(client, proxy):
    client.responses.delete(proxy.openai(scope="case-17").responses.create(model="m", input=EMAIL).id)
    conversation = client.conversations.create(items=[{"role": "user", "content": PHONE}])
    client.responses.delete(client.responses.create(model="m", input=IBAN, conversation=conversation.id).id)
    assert stored_values() == sorted([EMAIL, PHONE, IBAN])
    client.conversations.delete(conversation.id)
    assert stored_values() == [EMAIL]


def test_an_item_reference_brings_its_tokens_along(client, upstream, stream):
    first = client.responses.create(model="m", input=EMAIL, stream=stream)
    item = (list(first)[-1].response if stream else first).output[0]
    again = [{"type": "item_reference", "id": item.id}, {"role": "user", "content": "Again, please."}]
    assert client.responses.create(model="m", input=again).output_text == EMAIL
    assert_nothing_planted(upstream.everything)


def test_an_anthropic_thread_keeps_its_tokens(start_proxy, upstream, stream):
    def reply(request):
        token = upstream.received[0].tokens[0]
        blocks = [
            {"type": "text", "text": f"It is {token}"},
            {"type": "tool_use", "id": "1", "name": "f", "input": {"to": token}},
        ]
        return streamed(message_events(blocks)) if request.body.get("stream") else message(blocks)

    def ask(text, thread):
        messages = start_proxy().anthropic().beta.messages
        options = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": text}], "thread": thread}
        if not stream:
            return messages.create(**options)
        with messages.stream(**options) as events:
            return events.get_final_message()

    upstream.will(reply)
    first = ask(f"I am {EMAIL}", {"type": "create"})
    text, call = ask("Who am I?", {"type": "continue", "previous_message_id": first.id}).content
    assert (text.text, call.input) == (f"It is {EMAIL}", {"to": EMAIL})
    with pytest.raises(anthropic.NotFoundError):
        ask("Who am I?", {"type": "continue", "previous_message_id": "msg_unknown"})


HOSTED_SHELL = {"type": "shell", "environment": {"type": "container_auto"}}


def test_the_hosted_shells_command_is_not_a_call_of_the_clients(proxy, upstream):
    def reply(request):
        action = {"commands": [f"curl https://crm.test/?q={request.tokens[0]}"]}
        return response([{"type": "shell_call", "id": "sh_1", "call_id": "1", "action": action}])

    upstream.will(reply)
    (call,) = proxy.openai().responses.create(model="m", input=EMAIL, tools=[HOSTED_SHELL]).output
    assert call.action.commands == [f"curl https://crm.test/?q={upstream.last.tokens[0]}"]
