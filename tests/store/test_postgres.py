import json
import shutil
from pathlib import Path

import openai
import pytest

from coatcheck import Gate, Settings, privacy
from coatcheck.desk.cases import worklist
from coatcheck.errors import SetupError
from coatcheck.proxy.app import create_app
from coatcheck.serving.running import in_background
from coatcheck.store import audit
from tests.support.desk import Bench
from tests.support.helpers import EMAIL, PHONE, assert_nothing_planted, free_port, run, sql, wait_for
from tests.support.mail import mail
from tests.support.upstream import chat_echo


def test_an_installation_moves_whole_and_the_old_file_takes_no_more(postgres_url, upstream, home, monkeypatch):
    upstream.will(lambda request: {"data": [{"index": 0, "embedding": [0.1, -0.7, 1e-9]}]})
    settings = {"knowledge": {"embedding_url": upstream.url, "embedding_model": "e"}}
    old = Bench(settings)
    case_id = old.take(mail("My zeppelin leaks. 배송이 늦어요", files=[("a.bin", bytes(range(256)))]))
    gone = old.take(mail("Forget me", "joris@elders.nl"))
    old.desk.index.put("kettles.md", "# Kettles\n\nDescale them monthly.")
    masked = old.gate.scope("chat").mask(PHONE)
    privacy.erase(old.gate, "joris@elders.nl")

    run("migrate-to", postgres_url)
    with pytest.raises(SetupError, match="has moved"):
        old.gate.scope("chat").mask(EMAIL)

    monkeypatch.setenv("COATCHECK_DATABASE_URL", postgres_url)
    new = Bench(settings)
    assert new.gate.scope("chat").restore(masked) == PHONE
    assert new.desk.attachments.content(new.desk.attachments.first().id) == bytes(range(256))
    assert [each.id for each in worklist.cases_for(new.desk, new.user(), worklist.Wanted(q="배송"))] == [case_id]
    assert [hit.source for hit in new.desk.index.search("descale")] == ["kettles.md"]
    assert new.take(mail("New", "ann@elders.nl")) > gone
    assert audit.verify(new.gate.database) > 0
    assert "old database" in run("erase", EMAIL, "--yes", expect=4)

    shutil.move(home / "coatcheck.db", "before.db")
    monkeypatch.delenv("COATCHECK_DATABASE_URL")
    monkeypatch.setenv("COATCHECK_MASTER_KEY", (home / "master.key").read_text())
    monkeypatch.setenv("COATCHECK_HOME", "back")
    run("restore-backup", "before.db")
    assert run("restore", "--scope", "chat", given=masked) == PHONE


def test_a_database_that_holds_data_is_never_moved_into(postgres_url):
    theirs = Gate(Settings(database_url=postgres_url)).scope("a").mask(EMAIL)
    ours = Gate().scope("a").mask(PHONE)
    assert "already holds data" in run("migrate-to", postgres_url, expect=2)
    assert Gate(Settings(database_url=postgres_url)).scope("a").restore(theirs) == EMAIL
    assert Gate().scope("a").restore(ours) == PHONE


def test_restoring_on_one_replica_repeats_an_erasure_made_on_another(postgres_url, home, monkeypatch):
    monkeypatch.setenv("COATCHECK_DATABASE_URL", postgres_url)
    masked = Gate().scope("a", subject=EMAIL).mask(PHONE)
    run("backup", "before.db")
    privacy.erase(Gate(Settings(home=Path("other"), master_key=(home / "master.key").read_text())), EMAIL)
    run("restore-backup", "before.db", "--yes")
    assert (sql("SELECT * FROM vault_entries"), Gate().scope("a").restore(masked)) == ([], masked)


def test_a_restart_gives_clear_errors_and_then_everything_back(postgres, postgres_url, upstream):
    upstream.will(chat_echo)
    gate = Gate(Settings(database_url=postgres_url, openai_url=upstream.url), lasting_tokens=True)
    with in_background(create_app(gate)) as url:
        client = openai.OpenAI(
            base_url=f"{url}/v1", api_key="k", max_retries=0, default_headers={"X-Coatcheck-Scope": "chat"}
        )

        def ask(text):
            answer = client.chat.completions.create(model="m", messages=[{"role": "user", "content": text}])
            return answer.choices[0].message.content

        assert EMAIL in ask(EMAIL)
        postgres.crash()
        try:
            with pytest.raises(openai.InternalServerError, match="cannot be used"):
                ask(PHONE)
        finally:
            postgres.start()
        assert len(upstream.received) == 1
        assert EMAIL in ask(EMAIL)
    first, second = (json.dumps(each.body) for each in upstream.received)
    assert first == second
    assert_nothing_planted(upstream.everything)


def test_a_duty_has_one_holder_and_passes_on(each_database):
    first, second = (Gate().database.backend.duty("mail") for _ in range(2))
    assert (first.is_ours(), second.is_ours(), first.is_ours()) == (True, False, True)
    first.give_up()
    assert wait_for(second.is_ours)
    assert not first.is_ours()


@pytest.mark.parametrize("url", ["postgresql://me:hunter2@127.0.0.1:PORT/x", "mysql://me:hunter2@x/y", "hunter2"])
def test_a_bad_url_is_named_without_its_password(url, monkeypatch):
    monkeypatch.setenv("COATCHECK_DATABASE_URL", url.replace("PORT", str(free_port())))
    message = run("purge", expect=4)
    assert ("database" in message, "hunter2" in message) == (True, False)
