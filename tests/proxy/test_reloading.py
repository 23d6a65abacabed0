"""A changed settings file, under a running proxy."""

import asyncio
import threading
from pathlib import Path

import pytest
from starlette.responses import StreamingResponse

from coatcheck.cli import doctor
from coatcheck.errors import SetupError
from coatcheck.proxy import reloading
from coatcheck.settings import SettingsFile, refuse_if_cut_short
from tests.support.helpers import EMAIL, NAME, PHONE, wait_for
from tests.support.upstream import chat_echo, chunks, frames

KEYS = 'client_keys = { ops = "ops-key", lab = "lab-key" }\nadmin_keys = ["ops"]\n'
DENYING = f'{KEYS}[policy]\ndeny = ["Project Heron"]\n# The last line.\n'
TEXT = f"{NAME} ({EMAIL}) of Project Heron has pass ZX-40417."


def write(content):
    """In one step: the proxy of these tests hardly waits for a file to settle."""
    Path("draft").write_bytes(content if isinstance(content, bytes) else content.encode())
    Path("draft").replace("coatcheck.toml")


def status(proxy, key="ops-key"):
    return proxy.get("/v1/policy", params={"key": key}).json()


def reload(proxy, content):
    before = status(proxy)
    write(content)
    wait_for(lambda: status(proxy) != before)


def sent(proxy, upstream, key="ops-key", history=()):
    upstream.will(chat_echo)
    messages = [*history, {"role": "user", "content": TEXT}]
    assert proxy.post("/v1/chat/completions", {"messages": messages}, params={"key": key}).status_code == 200
    return upstream.last.raw.decode()


@pytest.fixture
def proxy(start_proxy, monkeypatch):
    for name in ("_POLL_SECONDS", "_SETTLING_SECONDS"):
        monkeypatch.setattr(reloading, name, 0.02)
    write(DENYING)
    return start_proxy()


def test_policies_and_recognizers_change_and_no_cache_remembers_the_old_ones(proxy, upstream):
    def readable(key):
        request = sent(proxy, upstream, key)
        return [value for value in (NAME, EMAIL, "Heron", "40417") if value in request]

    assert readable("ops-key") == readable("lab-key") == ["40417"]
    reload(proxy, f'{KEYS}[policy]\nallow = ["{NAME}"]\n[callers.lab.policy]\nlabels = {{ EMAIL = "allow" }}')
    assert readable("ops-key") == [NAME, "Heron", "40417"]
    assert readable("lab-key") == [NAME, EMAIL, "Heron", "40417"]
    reload(proxy, f"{KEYS}[[recognizers]]\nname = 'pass'\nlabel = 'PASS'\npattern = 'ZX-\\d+'")
    assert readable("ops-key") == readable("lab-key") == ["Heron"]


def test_a_stream_under_way_keeps_its_policy(proxy, upstream):
    reloaded = threading.Event()

    async def answer():
        first, *rest = frames(chunks(f"Her mobile is {PHONE}."))
        yield first
        await asyncio.to_thread(reloaded.wait, 30)
        yield b"".join(rest)

    def ask():
        upstream.will(StreamingResponse(answer(), media_type="text/event-stream"))
        hello = [{"role": "user", "content": "Hello"}]
        return proxy.openai(key="ops-key").chat.completions.create(model="m", messages=hello, stream=True)

    under_way = ask()
    reload(proxy, f'{KEYS}[policy]\noutput = "allow"')
    reloaded.set()
    for stream, is_shown in ((under_way, False), (ask(), True)):
        assert (PHONE in "".join(each.choices[0].delta.content or "" for each in stream)) == is_shown


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (DENYING[: DENYING.index("Heron")], "Cannot read the settings"),
        (DENYING[:-8], "ends in the middle of a line"),
        (f'{KEYS}[policy]\nallow = ["regex:Heron("]', "Entry 1 of policy.allow"),
        (DENYING[: DENYING.index("deny")], "lost its end, and with it policy.deny"),
        ("", "is empty"),
        (None, "is gone"),
        (KEYS.encode("utf-16"), "not UTF-8"),
        (f'{KEYS}[callers.lab.policy]\nlabels = {{ EMIAL = "allow" }}', "[callers.lab]: Nothing finds the label"),
        (f'{KEYS}[callers.lba]\nmode = "watch"', "not in client_keys"),
        (f"{KEYS}[[recognizers]]\nname = 'pass'\nlabel = 'PASS'\npattern = '('", "pass"),
    ],
    ids=range(10),
)
def test_a_bad_file_leaves_the_old_policy_in_force_and_says_so(proxy, upstream, caplog, content, said):
    version = status(proxy)["version"]
    if content is None:
        Path("coatcheck.toml").unlink()
    else:
        write(content)
    fault = wait_for(lambda: status(proxy)["fault"])
    assert said in fault
    assert said not in status(proxy, "lab-key")["fault"]
    assert "Heron" not in sent(proxy, upstream) + fault
    assert f"The old policy stays in force. {fault}" in caplog.text
    assert "coatcheck_reload_failed 1.0" in proxy.get("/metrics?key=ops-key").text
    assert status(proxy)["version"] == version
    reload(proxy, DENYING)
    assert (status(proxy)["fault"], status(proxy)["version"]) == (None, version)
    assert "coatcheck_reload_failed 0.0" in proxy.get("/metrics?key=ops-key").text


def test_doctor_tells_what_a_running_proxy_has_not_applied(proxy, home, capsys):
    def notices():
        return "".join(path.read_text() for path in home.glob("*.notices"))

    reload(proxy, f"vault_days = 3\n{KEYS}[callers.lab]\nmode = 'watch'")
    assert (status(proxy)["needs_restart"], status(proxy, "lab-key")["mode"]) == (["vault_days"], "watch")
    wait_for(notices)
    with pytest.raises(SetupError, match="Mend settings"):
        doctor.examine()
    printed = capsys.readouterr().out
    assert "Restart the proxy to apply the change to vault_days" in printed
    assert "nothing is protected for lab" in printed
    write("[")
    with pytest.raises(SetupError, match="keeps its old policy"):
        doctor.examine()


def test_a_key_that_is_taken_out_is_refused_until_it_is_put_back(proxy, upstream):
    reload(proxy, f'{KEYS}[callers.lab.policy]\ndeny = ["Heron"]')
    reload(proxy, KEYS.replace(', lab = "lab-key"', "") + "# end")
    for method, path in ((proxy.post, "/v1/chat/completions"), (proxy.post, "/v1/restore"), (proxy.get, "/metrics")):
        refusal = method(path, params={"key": "lab-key"})
        assert (refusal.status_code, "taken out" in refusal.text) == (401, True)
    assert status(proxy)["needs_restart"] == []
    reload(proxy, f'{KEYS}[callers.lab.policy]\ndeny = ["Heron"]')
    assert "Heron" not in sent(proxy, upstream, "lab-key")


@pytest.mark.parametrize(
    "content",
    [
        KEYS.replace("lab-key", "new-key"),
        KEYS.replace(', lab = "lab-key"', "") + '[callers.lab]\ntoken_style = "uuid"\n',
    ],
    ids=["replaced", "its table is left"],
)
def test_an_old_key_dies_however_it_leaves_the_file(proxy, content):
    reload(proxy, f"{content}# end")
    assert proxy.get("/v1/policy", params={"key": "lab-key"}).status_code == 401


def test_a_new_key_and_a_replaced_one_work_without_a_restart(proxy, upstream):
    new, replaced = "invented-key-of-the-shop", "invented-next-key-of-the-lab"
    keys = KEYS.replace('lab = "lab-key"', f'lab = "{replaced}", shop = "{new}"')
    reload(proxy, f'{keys}[callers.shop.policy]\ndeny = ["Heron"]\n# end')
    assert "Heron" not in sent(proxy, upstream, new)
    assert "Heron" in sent(proxy, upstream, replaced)
    assert replaced not in str(upstream.last)
    assert status(proxy)["needs_restart"] == []
    assert proxy.get("/v1/policy", params={"key": "lab-key"}).status_code == 401
    assert "coatcheck_refused_keys_total 1.0" in proxy.get("/metrics", params={"key": new}).text


@pytest.mark.parametrize("key", ["short", "", "ops-key", "replace-with-a-first-key"])
def test_a_weak_new_key_is_a_fault(proxy, key):
    reload(proxy, DENYING.replace(" }", f', shop = "{key}" }}'))
    assert "key" in status(proxy)["fault"]
    assert proxy.get("/v1/console/traffic", params={"key": "ops-key"}).status_code == 200
    assert key == "ops-key" or proxy.get("/v1/policy", params={"key": key}).status_code == 401


def test_a_name_that_leaves_admin_keys_is_no_admin(proxy):
    reload(proxy, DENYING.replace('["ops"]', "[]"))
    assert proxy.get("/v1/console/traffic", params={"key": "ops-key"}).status_code == 403


def test_a_proxy_without_keys_gets_its_first_at_a_restart(start_proxy, monkeypatch):
    monkeypatch.setattr(reloading, "_SETTLING_SECONDS", 0.02)
    write("# end")
    proxy = start_proxy()
    reload(proxy, 'client_keys = { ops = "invented-key-of-the-operators" }\n# end')
    assert status(proxy)["needs_restart"] == ["client_keys"]


def test_a_file_without_keys_opens_the_proxy_to_nobody(proxy):
    write("# end")
    wait_for(lambda: proxy.get("/v1/policy", params={"key": "ops-key"}).status_code == 401)
    assert proxy.get("/v1/policy").status_code == 401


WHOLE = """\
[policy]
preset = "strict"
deny = [
  "Heron",
]
[callers.lab]
upstreams = ["openai"]
[callers.lab.policy.labels]
CARD = "block"
PHONE = "redact"
[[recognizers]]
name = "pass"
[callers.lab.policy]
allow = [
  "Claude",
]
[callers.pilot]
mode = "watch"
"""
PROTECTING = WHOLE[: WHOLE.index("[callers.lab.policy]")]


def is_held_back(old, new):
    try:
        refuse_if_cut_short(SettingsFile(Path(), old.encode()), SettingsFile(Path(), new.encode()))
    except SetupError:
        return True
    return False


@pytest.mark.parametrize("edited", [WHOLE, f"vault_days = 3\n{WHOLE}", WHOLE.replace('"Heron",', '"Heron",\n"Kite",')])
def test_a_file_that_is_cut_anywhere_never_protects_less(edited):
    start = edited.index("preset")
    for end in range(start, edited.index('"pass"') - len("[[recognizers]]\nname = ")):
        assert is_held_back(WHOLE, edited[:end]), edited[:end]


@pytest.mark.parametrize(
    "new",
    [
        WHOLE.replace('[callers.pilot]\nmode = "watch"\n', ""),
        PROTECTING,
        WHOLE.replace('preset = "strict"\n', ""),
        '[policy]\nallow = ["Claude"]',
        "[policy]\n# end\n",
        "# end",
    ],
    ids=range(6),
)
def test_a_change_that_was_meant_is_not_taken_for_a_cut(new):
    assert not is_held_back(WHOLE, new)


def test_a_file_that_ends_in_the_mark_cannot_lose_a_protection_without_it():
    rewritten = '[policy]\nallow = ["Claude"]\n'
    assert is_held_back(f"{WHOLE}# end\n", rewritten)
    assert not is_held_back(f"{WHOLE}# end\n", f"{rewritten}# end\n")
