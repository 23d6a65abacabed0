import asyncio
import threading

import pytest
from prometheus_client.parser import text_string_to_metric_families

from coatcheck import Gate
from coatcheck.proxy.observer import Observer
from coatcheck.store import Event, audit
from tests.support.helpers import (
    EMAIL,
    PHONE,
    assert_nothing_planted,
    run,
    wait_for,
)
from tests.support.upstream import completion


def samples(proxy):
    families = text_string_to_metric_families(proxy.get("/metrics").text)
    return {
        (sample.name, *sorted(sample.labels.values())): sample.value for family in families for sample in family.samples
    }


def test_scan_mask_and_restore(proxy):
    (finding,) = proxy.post("/v1/scan", {"text": f"😀 {EMAIL}"}).json()["findings"]
    assert (finding["start"], finding["end"], finding["label"]) == (2, 2 + len(EMAIL), "EMAIL")
    for content in ({"text": f"Mail {EMAIL}"}, {"value": {"phone": PHONE, "n": [1]}}):
        masked = proxy.post("/v1/mask", content | {"scope": "case-17"}).json()
        assert_nothing_planted(masked)
        assert proxy.post("/v1/restore", masked | {"scope": "case-17"}).json() == content
    assert proxy.post("/v1/restore", {"text": "other@elders.nl", "scope": "case-17", "check": True}).json() == {
        "text": "[hidden]"
    }


@pytest.mark.parametrize("body", [{"text": [EMAIL]}, {EMAIL: 1}, {"text": EMAIL, "value": 1}, [EMAIL]])
def test_a_bad_body_is_not_quoted_back(proxy, body):
    response = proxy.post("/v1/mask", body)
    assert response.status_code == 400
    assert_nothing_planted(response.text)


def test_client_keys_guard_the_api_and_keep_callers_apart(start_proxy):
    proxy = start_proxy(client_keys={"ann": "ann-key", "bob": "bob-key"})

    def post(path, body, key):
        return proxy.post(path, body | {"scope": "case-17"}, headers={"X-Coatcheck-Key": key})

    masked = post("/v1/mask", {"text": EMAIL}, "ann-key").json()
    assert [post("/v1/restore", masked, key).status_code for key in ("ann-key", "bob-key", "wrong", "")] == [
        200,
        404,
        401,
        401,
    ]
    assert [proxy.get(path).status_code for path in ("/metrics", "/v1/recent", "/v1/models", "/healthz", "/")] == [
        401,
        401,
        401,
        200,
        200,
    ]
    assert [event["route"] for event in proxy.get("/v1/recent", headers={"X-Coatcheck-Key": "bob-key"}).json()] == [
        "POST /v1/restore"
    ]


def test_a_flush_waits_for_the_events_that_another_is_writing(monkeypatch):
    may_write, written = threading.Event(), []
    monkeypatch.setattr(audit, "record", lambda _, events: may_write.wait(60) and written.extend(events))

    async def flush_twice():
        observer = Observer(Gate())
        observer.record(Event("ann", "POST"))
        flushes = [asyncio.create_task(observer.flush()) for _ in range(2)]
        await asyncio.sleep(0)
        ended_early = flushes[1].done()
        may_write.set()
        await asyncio.gather(*flushes)
        return ended_early

    assert (asyncio.run(flush_twice()), len(written)) == (False, 1)


def test_the_api_describes_itself(proxy):
    assert {"/v1/scan", "/v1/mask", "/v1/restore"} <= proxy.get("/openapi.json").json()["paths"].keys()
    assert "https://" not in proxy.get("/docs").text


def test_pages_of_other_sites_are_turned_away(start_proxy):
    proxy = start_proxy(allowed_hosts=["gate.internal"])
    attempts = [
        {"Host": "elders.test"},
        {"Origin": "https://elders.test"},
        {"Origin": "null"},
        {"Host": "gate.internal:8787"},
        {"Origin": proxy.url},
    ]
    assert [proxy.post("/v1/scan", {"text": "hi"}, headers=headers).status_code for headers in attempts] == [
        403,
        403,
        403,
        200,
        200,
    ]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("X-Coatcheck-Subjekt", "X-Coatcheck-Subject"),
        ("x_coatcheck_scope", "X-Coatcheck-Scope"),
        ("X-Coatchek-Scope", "X-Coatcheck-Scope"),
    ],
)
def test_a_misspelt_header_stops_the_request_and_names_the_right_one(proxy, upstream, wrong, right):
    response = proxy.post("/v1/chat/completions", {"messages": []}, headers={wrong: EMAIL})
    assert (response.status_code, upstream.received) == (400, [])
    assert f"Did you mean {right}?" in response.text
    assert_nothing_planted(response.text)


def test_another_address_is_refused_until_client_keys_exist():
    assert "client_keys" in run("serve", "--host", "0.0.0.0", expect=4)


def test_an_invented_token_counts_as_mangled(proxy, upstream):
    upstream.will(lambda request: completion(f"{request.tokens[0]} and [PHONE_p5rsdn]"))
    proxy.post("/v1/chat/completions", {"messages": [{"role": "user", "content": EMAIL}]})
    assert wait_for(lambda: samples(proxy).get(("coatcheck_mangled_tokens_total", "local"))) == 1


def test_metrics_count_values_and_mangled_tokens(proxy, upstream):
    upstream.will(lambda request: completion(f"{request.tokens[0]} and {request.tokens[0][:-2]}"))
    proxy.post("/v1/chat/completions", {"messages": [{"role": "user", "content": EMAIL}]})
    counted = wait_for(lambda: (found := samples(proxy)).get(("coatcheck_mangled_tokens_total", "local")) and found)
    assert counted["coatcheck_mangled_tokens_total", "local"] == 1
    assert (
        counted["coatcheck_values_total", "EMAIL", "input", "local", "token"]
        == counted["coatcheck_values_total", "EMAIL", "answer", "local", "restored"]
        == 1
    )


def test_text_that_the_tagger_cannot_read_is_reported(proxy):
    assert proxy.post("/v1/scan", {"text": "Привет, мир"}).json() == {"findings": [], "unread": 9}
    proxy.post("/v1/mask", {"text": "Привет, мир"})
    assert 'coatcheck_unread_characters_total{caller="local"} 9.0' in proxy.get("/metrics").text
