import json

import pytest

from coatcheck.protocols import Relay
from tests.support.helpers import EMAIL, NAME, assert_nothing_planted, tokens_in

LINK = f"https://sign-in.test/start?login_hint={EMAIL}&token=a1B2c3D4e5F6g7H8"


@pytest.fixture
def relay(gate):
    return Relay(gate.scope(), gate.settings)


@pytest.mark.parametrize("key", ["id", "name", "type", "code", "cursor", "method"])
def test_no_key_of_the_callers_is_exempt_in_either_direction(relay, key):
    result = {"content": [{key: EMAIL}], "structuredContent": {key: EMAIL}, "_meta": {key: EMAIL}}
    masked = relay.to_client({"id": 1, "result": result}).onward
    assert_nothing_planted(masked)
    (token,) = set(tokens_in(json.dumps(masked)))

    answer = relay.to_server({"id": 2, "result": {"action": "accept", "content": {key: token}}}).onward
    call = {
        "name": "find",
        "arguments": {key: token},
        "inputResponses": {key: {"action": "accept", "content": {key: token}}},
    }
    params = relay.to_server({"id": 3, "method": "tools/call", "params": call}).onward["params"]
    assert (
        answer["result"]["content"] == params["arguments"] == params["inputResponses"][key]["content"] == {key: EMAIL}
    )


@pytest.mark.parametrize(
    "around",
    [
        lambda params: {"id": 1, "method": "elicitation/create", "params": params},
        lambda params: {
            "id": 1,
            "result": {"inputRequests": {"a": {"method": "elicitation/create", "params": params}}},
        },
        lambda params: {"id": 1, "error": {"code": -32042, "message": "Sign in", "data": {"elicitations": [params]}}},
    ],
    ids=["request", "result", "error"],
)
def test_the_person_can_use_the_link_of_an_elicitation(relay, around):
    masked = json.dumps(
        relay.to_client(around({"mode": "url", "url": LINK, "message": f"Dear {NAME}, sign in."})).onward
    )
    assert LINK in masked
    assert NAME not in masked


def test_a_tool_result_cannot_pose_as_an_elicitation(relay):
    result = {"content": [], "structuredContent": {"mode": "url", "url": LINK}, "mode": "url", "url": LINK}
    assert_nothing_planted(relay.to_client({"id": 1, "result": result}).onward)
