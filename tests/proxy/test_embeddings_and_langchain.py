import json

import openai
import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI, OpenAIEmbeddings

from tests.support.helpers import EMAIL, NAME, PHONE, assert_nothing_planted, tokens_in
from tests.support.upstream import chat_reply


def vectors(request):
    texts = request.body["input"]
    count = 1 if isinstance(texts, str) else len(texts)
    return {
        "object": "list",
        "model": "m",
        "data": [{"object": "embedding", "index": index, "embedding": [0.5, 0.25]} for index in range(count)],
    }


def test_embedding_tokens_are_stable_for_a_caller(start_proxy, upstream):
    upstream.will(vectors)
    keys = {"ann": "ann-key", "bob": "bob-key"}
    indexed = (
        start_proxy(client_keys=keys)
        .openai(key="ann-key")
        .embeddings.create(model="m", input=["Hello", f"Refund for {EMAIL}"], user=EMAIL)
    )
    for key in keys.values():
        start_proxy(client_keys=keys).openai(key=key).embeddings.create(model="m", input=f"orders of {EMAIL.upper()}")
    index, own, other = (tokens_in(str(request.body["input"])) for request in upstream.received)
    assert index == own != other
    assert indexed.data[1].embedding == [0.5, 0.25]
    assert_nothing_planted(upstream.everything)


@pytest.mark.parametrize("ids", [[1, 2], [[1, 2]]])
def test_token_ids_are_refused_with_the_remedy(proxy, upstream, ids):
    with pytest.raises(openai.BadRequestError, match="check_embedding_ctx_length=False"):
        proxy.openai().embeddings.create(model="m", input=ids)
    assert upstream.received == []


def test_langchain_embeddings_with_the_one_setting(proxy, upstream):
    upstream.will(vectors)
    embeddings = OpenAIEmbeddings(base_url=f"{proxy.url}/v1", api_key="k", check_embedding_ctx_length=False)
    assert embeddings.embed_query(f"orders of {EMAIL}") == [0.5, 0.25]
    assert_nothing_planted(upstream.everything)


def test_a_langchain_agent(proxy, upstream, stream):
    looked_up = []

    def find_customer(email: str) -> dict:
        """Finds a customer by e-mail address."""
        looked_up.append(email)
        return {"full_name": NAME, "phone": PHONE}

    upstream.will(
        lambda request: chat_reply(request, calls=[("find_customer", {"email": request.tokens[0]})]),
        lambda request: chat_reply(
            request, "Call {full_name} on {phone}.".format(**json.loads(request.body["messages"][-1]["content"]))
        ),
    )
    agent = create_agent(
        ChatOpenAI(model="m", base_url=f"{proxy.url}/v1", api_key="k", streaming=stream), [find_customer]
    )
    result = agent.invoke({"messages": [{"role": "user", "content": f"Who is {EMAIL}?"}]})
    assert (looked_up, result["messages"][-1].content) == ([EMAIL], f"Call {NAME} on {PHONE}.")
    assert_nothing_planted(upstream.everything)
