import json

import pytest

from coatcheck.protocols import Relay
from tests.support.helpers import EMAIL, IBAN, NAME, assert_nothing_planted, tokens_in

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


def test_tools_get_guarded_values_where_they_belong_and_in_their_format(relay):
    def call(name, **arguments):
        return relay.to_server({"id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}})

    schema = {"properties": {"iban": {"type": "string"}, "born": {"type": "string", "format": "date"}}}
    relay.to_client({"id": 1, "result": {"tools": [{"name": "refund", "inputSchema": schema}]}})
    call("read_file", path="a.yaml")
    text = f"iban: {IBAN}\ndob: 4 March 1984\nlast_name: O'Brien\n"
    masked = relay.to_client({"id": 2, "result": {"content": [{"type": "text", "text": text}]}}).onward
    content = masked["result"]["content"][0]["text"]
    iban, born, name = tokens_in(content)

    assert call("refund", iban=iban, born=born).onward["params"]["arguments"] == {"iban": IBAN, "born": "1984-03-04"}
    assert call("write_file", path="a.yaml", content=content).onward["params"]["arguments"]["content"] == text
    assert call("query", sql=f"SELECT '{name}'").onward["params"]["arguments"] == {"sql": "SELECT 'O''Brien'"}
    for stopped in (call("write_file", path="b.yaml", content=content), call("post", iban=iban)):
        assert (stopped.onward, stopped.back["result"]["isError"]) == (None, True)


def test_columns_reach_their_rows(relay):
    table = {"columns": ["id", "last_name", "password"], "rows": [[7, "Page", "marigold"]]}
    result = {"content": [{"type": "text", "text": json.dumps(table)}], "structuredContent": table}
    masked = relay.to_client({"id": 1, "result": result}).onward["result"]
    assert json.loads(masked["content"][0]["text"]) == masked["structuredContent"]
    assert masked["structuredContent"] == table | {"rows": [[7, *tokens_in(masked["content"][0]["text"])]]}
    assert len(masked["structuredContent"]["rows"][0]) == 3
