import gzip
import json
import os
import ssl
import subprocess
import sys
import time
import traceback
from email.utils import formatdate
from types import SimpleNamespace

import pytest
import trustme

from coatcheck import http_client
from coatcheck.http_client import HttpError, proxy_for, request
from tests.support.http import answer, hang_up, refusing, scripted, stay_silent, tunnel_to

SECRET = "hunter2"


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(http_client, "time", SimpleNamespace(sleep=slept.append, monotonic=time.monotonic))
    return slept


@pytest.fixture
def tls(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1", "model.invalid").configure_cert(context)
    return context


def failure(url, timeout=30, **options):
    with pytest.raises(HttpError) as caught:
        request("GET", f"{url}/{SECRET}?key={SECRET}", timeout=timeout, **options)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def test_json_forms_and_credentials_arrive():
    with scripted(answer(body=b'{"a": 1}')) as server:
        assert request("POST", server.url + "/x?y=1", json={"input": ["한"]}, timeout=30).json() == {"a": 1}
        request("POST", f"http://ann:p%40ss@{server.address}", form={"a": "b c"}, timeout=30)
    first, second = server.received
    assert (first.path, first.headers["content-type"]) == ("/x?y=1", "application/json")
    assert json.loads(first.body) == {"input": ["한"]}
    assert (second.body, second.headers["authorization"]) == (b"a=b+c", "Basic YW5uOnBAc3M=")


@pytest.mark.parametrize(("declared", "used"), [("euc-kr", "euc-kr"), ("unheard-of", "utf-8")])
def test_text_is_read_in_its_charset(declared, used):
    with scripted(answer(200, "한".encode(used), {"Content-Type": f"text/plain; charset={declared}"})) as server:
        assert request("GET", server.url, timeout=30).text() == "한"


def test_a_redirect_is_not_followed():
    with scripted(answer(307, headers={"location": "/elsewhere"})) as server:
        reply = request("POST", server.url, json={}, timeout=30, retry=True)
    assert (reply.status, reply.ok, len(server.received)) == (307, False, 1)


@pytest.mark.parametrize("fault", [answer(408), answer(429), answer(500), answer(529), hang_up])
def test_a_passing_fault_is_retried_with_back_off(fault, waits, caplog):
    with scripted(fault, fault, answer()) as server:
        assert request("POST", f"{server.url}/{SECRET}", json=[1], timeout=30, retry=True).ok
    assert [each.body for each in server.received] == [b"[1]"] * 3
    assert 0 < waits[0] < waits[1]
    assert SECRET not in caplog.text


@pytest.mark.parametrize(("status", "retry", "attempts"), [(503, True, 4), (503, False, 1), (400, True, 1)])
def test_retries_end_and_need_the_callers_word(status, retry, attempts, waits):
    with scripted(answer(status)) as server:
        assert request("GET", server.url, timeout=30, retry=retry).status == status
    assert len(server.received) == attempts


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Retry-After": "7"}, [7]),
        ({"Retry-After": "7", "retry-after-ms": "1500"}, [1.5]),
        ({"Retry-After": "45"}, []),  # past the deadline
        ({"Retry-After": formatdate(2**32, usegmt=True)}, []),
        ({"Retry-After": "soon", "retry-after-ms": "nan"}, [pytest.approx(0.4, abs=0.11)]),
    ],
)
def test_the_server_says_how_long_to_wait(headers, expected, waits):
    with scripted(answer(429, headers=headers), answer()) as server:
        assert request("GET", server.url, timeout=30, retry=True).ok == bool(expected)
    assert waits == expected


@pytest.mark.parametrize(("retry", "connections"), [(True, 1), (False, 2)])
def test_only_a_repeatable_request_reuses_a_connection(retry, connections):
    with scripted(answer()) as server:
        for _ in range(2):
            request("GET", server.url, timeout=30, retry=retry)
    assert len({each.client_port for each in server.received}) == connections


def test_the_size_limit_counts_decompressed_bytes():
    with scripted(answer(200, gzip.compress(bytes(200_000)), {"content-encoding": "gzip"})) as server:
        assert "over 199,999 bytes" in failure(server.url, max_bytes=199_999, retry=True)
        assert request("GET", server.url, timeout=30, max_bytes=200_000, retry=True).body == bytes(200_000)


def test_a_reply_that_is_cut_short_is_an_error():
    def cut_short(handler):
        answer(200, b"half", {"content-length": 8})(handler)
        hang_up(handler)

    with scripted(cut_short) as server:
        assert "IncompleteRead" in failure(server.url)


def drip(handler):
    answer(200, b"", {"content-length": 10**9})(handler)
    while True:
        handler.wfile.write(b".")
        time.sleep(0.01)


@pytest.mark.parametrize("slow", [stay_silent, drip])
def test_the_deadline_covers_the_whole_reply(slow):
    with scripted(slow) as server:
        assert "did not reply in 0.3 seconds" in failure(server.url, timeout=0.3, retry=True)


def test_errors_name_the_cause(waits):
    with refusing() as address:
        assert f"{address} failed (Connection refused)" in failure(f"http://ann:{SECRET}@{address}", retry=True)
        assert len(waits) == 3
        assert "not a valid" in failure(f"ftp://{address}")
        assert "not a valid" in failure(f"http://127.0.0.1:{SECRET}")
    with scripted(answer()) as server:
        assert "header" in failure(server.url, headers={"x-key": SECRET + "\n"})


def test_a_certificate_is_trusted_through_ssl_cert_file(tls, tmp_path, monkeypatch, waits):
    with scripted(answer(), tls=tls) as server:
        assert "certificate of 127.0.0.1" in failure(server.url, retry=True)
        assert waits == []
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
        assert "names no file" in failure(server.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert request("GET", server.url, timeout=30).ok


def test_https_is_tunnelled_through_the_proxy(tls, tmp_path, monkeypatch):
    with scripted(answer(), tls=tls) as server, scripted(tunnel_to(server.server_port)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"ann:p%40ss@{proxy.address}")
        assert "certificate of model.invalid" in failure("https://model.invalid")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert request("GET", "https://model.invalid/v1", timeout=30).ok
    assert proxy.received[-1].path == "model.invalid:443"
    assert proxy.received[-1].headers["proxy-authorization"] == "Basic YW5uOnBAc3M="
    assert "proxy-authorization" not in server.received[0].headers


def test_a_failing_proxy_is_named(monkeypatch):
    with refusing() as address:
        monkeypatch.setenv("ALL_PROXY", f"http://ann:{SECRET}@{address}")
        assert f"the proxy at {address} failed (Connection refused)" in failure("https://model.invalid")
    with scripted(answer(407)) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert f"the proxy at {proxy.address} (HTTP status 407)" in failure("https://model.invalid", retry=True)
        assert len(proxy.received) == 1
        monkeypatch.setenv("ALL_PROXY", f"socks5://ann:{SECRET}@{proxy.address}")
        assert "not an HTTP proxy" in failure("https://model.invalid")


def test_a_caller_can_refuse_the_proxy(monkeypatch):
    with scripted(answer(200)) as server, scripted(answer(202)) as proxy:
        monkeypatch.setattr(http_client, "proxy_for", lambda url: proxy.url)
        assert request("GET", server.url, timeout=30).status == 202
        assert request("GET", server.url, timeout=30, use_proxy=False).status == 200


@pytest.mark.parametrize(
    ("environment", "url", "expected"),
    [
        ({}, "https://a.invalid", None),
        ({"HTTPS_PROXY": "p:1", "ALL_PROXY": "q:2"}, "https://a.invalid", "http://p:1"),
        ({"HTTPS_PROXY": "p:1", "all_proxy": "https://q:2"}, "http://a.invalid", "https://q:2"),
        ({"HTTP_PROXY": "p:1"}, "https://a.invalid", None),
        ({"HTTP_PROXY": "p:1", "NO_PROXY": "x, .a.invalid"}, "http://b.a.invalid:81", None),
        ({"HTTP_PROXY": "p:1", "NO_PROXY": "a.invalid"}, "http://ba.invalid", "http://p:1"),
        ({"HTTP_PROXY": "p:1", "NO_PROXY": "a.invalid:81"}, "http://a.invalid:81", None),
        ({"ALL_PROXY": "p:1", "NO_PROXY": "*"}, "http://a.invalid", None),
        ({"ALL_PROXY": "p:1"}, "http://localhost.invalid", "http://p:1"),
        *[
            ({"ALL_PROXY": "p:1"}, f"http://{host}:81", None)
            for host in ("LOCALHOST", "a.localhost", "127.0.0.2", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0")
        ],
    ],
)
def test_which_proxy_is_chosen(environment, url, expected, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(url) == expected


def test_choosing_a_proxy_does_not_import_the_library():
    code = "import sys, coatcheck.http_client as h; h.proxy_for('https://a.invalid'); print('urllib3' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
