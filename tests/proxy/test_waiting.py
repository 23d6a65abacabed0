"""Nobody waits for work that is not theirs."""

import asyncio
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import openai
import pytest

from coatcheck import Gate
from coatcheck.cancellation import checkpoint
from coatcheck.detect import Detector
from coatcheck.errors import CancelledError
from coatcheck.gate.stored import StoredAnswers
from coatcheck.protocols import DatabaseUse
from coatcheck.protocols.files import reading
from coatcheck.proxy.threads import Threads
from coatcheck.store import Lock
from tests.proxy.serving import serving
from tests.support.helpers import EMAIL, PHONE, wait_for
from tests.support.locks import holding, wait_for_waiters, waiters
from tests.support.upstream import Silent, chat_echo, chunk, output_message, response_reply

CHAT = "/v1/chat/completions"
HELLO = {"messages": [{"role": "user", "content": f"Call {PHONE}"}]}
FILE = {"type": "input_file", "filename": "note.txt", "file_data": "data:text/plain;base64,SGVsbG8="}


@pytest.mark.parametrize(
    ("path", "body"), [(CHAT, HELLO), ("/v1/scan", {"text": EMAIL}), ("/v1/mask", {"text": EMAIL})]
)
def test_a_client_that_leaves_stops_its_scan(proxy, upstream, monkeypatch, path, body):
    stopped = threading.Event()

    def endless(*_arguments, **_options):
        try:
            wait_for(checkpoint)
        except CancelledError:
            stopped.set()
            raise

    monkeypatch.setattr(Detector, "find", endless)
    with pytest.raises(httpx.ReadTimeout):
        httpx.post(proxy.url + path, json=body, timeout=1)
    assert stopped.wait(20)
    assert upstream.received == []


@pytest.mark.usefixtures("each_database")
def test_requests_go_on_while_the_write_lock_is_held_and_every_writer_waits(proxy, upstream):
    upstream.will(chat_echo)
    history = {"messages": [{"role": "assistant", "content": "Hello"}, *HELLO["messages"]]}
    with ThreadPoolExecutor(90) as pool, httpx.Client(base_url=proxy.url, timeout=60) as client:
        with Gate().database.write(Lock.ALL):
            waiting = [
                pool.submit(client.post, CHAT, json=HELLO, headers={"X-Coatcheck-Scope": f"a{n}"}) for n in range(40)
            ]
            waiting += [pool.submit(client.post, "/v1/mask", json={"text": EMAIL, "scope": f"b{n}"}) for n in range(45)]
            for _ in range(10):
                for body in (HELLO, history):
                    assert PHONE in httpx.post(proxy.url + CHAT, json=body, timeout=20).text
                assert httpx.post(f"{proxy.url}/v1/scan", json={"text": EMAIL}, timeout=20).is_success
                assert proxy.get("/metrics").is_success
            assert not any(each.done() for each in waiting)
        assert {each.result().status_code for each in waiting} == {200}


@pytest.mark.parametrize(
    ("owner", "step", "slow_request"),
    [
        (reading, "text_for_model", {"input": [{"role": "user", "content": [FILE]}], "store": False}),
        (StoredAnswers, "continuing", {"input": "And then?", "previous_response_id": "resp_1"}),
    ],
    ids=["reading a file", "opening a stored turn"],
)
def test_a_slow_step_of_one_request_delays_no_other(proxy, upstream, monkeypatch, owner, step, slow_request):
    has_begun, may_go_on = threading.Event(), threading.Event()
    real_step = getattr(owner, step)

    def slow_step(*arguments):
        has_begun.set()
        may_go_on.wait(60)
        return real_step(*arguments)

    upstream.will(lambda request: response_reply(request, [output_message("Fine.")]))
    assert proxy.post("/v1/responses", {"input": "Hello"}).is_success
    monkeypatch.setattr(owner, step, slow_step)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(proxy.post, "/v1/responses", slow_request)
        try:
            assert has_begun.wait(20)
            assert httpx.post(f"{proxy.url}/v1/responses", json={"input": EMAIL, "store": False}, timeout=10).is_success
        finally:
            may_go_on.set()
        assert slow.result().is_success


@pytest.mark.parametrize("each_database", ["postgres"], indirect=True)
def test_those_who_wait_for_one_scope_leave_threads_for_the_others(each_database, proxy, upstream, monkeypatch):
    upstream.will(chat_echo)
    gate, run, arrived = Gate(), Threads.run, []
    monkeypatch.setattr(Threads, "run", lambda *given: arrived.append(given[-1]) or run(*given))
    held = {"X-Coatcheck-Scope": "held"}
    with ThreadPoolExecutor(70) as pool, httpx.Client(base_url=proxy.url, timeout=60) as client:
        with holding(gate.database, work=lambda: gate.scope("held").mask(EMAIL)):
            waiting = [pool.submit(client.post, CHAT, json=HELLO, headers=held) for _ in range(35)]
            waiting += [pool.submit(client.post, "/v1/mask", json={"text": PHONE, "scope": "held"}) for _ in range(35)]
            wait_for(lambda: arrived.count("held") == 70)
            wait_for_waiters(4)
            assert PHONE in client.post(CHAT, json=HELLO, headers={"X-Coatcheck-Scope": "other"}).text
            assert waiters() == 4
        assert {each.result().status_code for each in waiting} == {200}


def test_a_scope_whose_clients_have_left_gets_no_more_threads():
    async def leave_and_retry():
        threads, may_end, started = Threads(), threading.Event(), []

        def work():
            started.append(1)
            may_end.wait(60)

        for _ in range(40):
            request = asyncio.ensure_future(threads.run(DatabaseUse.WRITES, work, "app", "held"))
            await threads.run(DatabaseUse.WRITES, list, "app", "other")
            request.cancel()
        may_end.set()
        await threads.run(DatabaseUse.WRITES, list, "app", "held")
        threads.close()
        return len(started)

    assert asyncio.run(leave_and_retry()) <= 4


def test_old_threads_end_and_lose_no_work():
    async def work_on():
        threads = Threads()
        first = await threads.run(DatabaseUse.WRITES, threading.current_thread)
        for _ in range(30):
            jobs = [threads.run(DatabaseUse.WRITES, partial(int, number)) for number in range(50)]
            assert await asyncio.gather(*jobs) == list(range(50))
        first.join(10)
        has_ended = not first.is_alive()
        threads.close()
        return has_ended

    assert asyncio.run(work_on())


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_ends_the_proxy_whatever_is_still_open(upstream, monkeypatch, workers):
    upstream.will(lambda _: Silent([chunk({"content": "Your parcel is on its way. "})]))
    monkeypatch.setenv("COATCHECK_SHUTDOWN_SECONDS", "1")
    with (
        ThreadPoolExecutor() as pool,
        serving(upstream, workers) as served,
        served.proxy.openai().chat.completions.create(model="m", stream=True, **HELLO) as stream,
        Gate().database.write(),
    ):
        next(stream)
        pool.submit(served.proxy.post, "/v1/mask", {"text": EMAIL, "scope": "a"})
        served.proxy.get("/healthz")
        served.process.send_signal(signal.SIGTERM)
        served.process.wait(50)  # the lock's wait would last 60 seconds
        with pytest.raises(openai.APIError, match="The proxy stopped"):
            list(stream)
