import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event

from coatcheck import Gate, privacy
from coatcheck.errors import SetupError
from coatcheck.store import audit
from coatcheck.vault import Mark, ScopeKey, StoredMarks
from tests.support.helpers import (
    CARD,
    EMAIL,
    KOREAN_NAME,
    NAME,
    PHONE,
    assert_nothing_planted,
    bytes_under,
    gate_with,
    sql,
    tokens_in,
)

pytestmark = pytest.mark.usefixtures("each_database")

TEXT = f"I am {NAME}, {EMAIL}, card {CARD}. {KOREAN_NAME} 님 https://crm.test/u/{PHONE}"


def rows(table):
    return len(sql(f"SELECT * FROM {table}"))


def test_a_vault_scope_outlives_its_gate_and_holds_nothing_readable(home):
    masked = Gate().scope(f"case {EMAIL}", subject=EMAIL).mask(TEXT)
    later = Gate()
    assert later.scope(f"case {EMAIL}").restore(masked) == TEXT
    assert later.scope(f"case {EMAIL}").mask(TEXT) == masked
    assert audit.recent(later.database, "local", 9)[0].action == "mask"
    assert_nothing_planted(bytes_under(home))


def test_a_scope_is_private_to_its_name_and_its_caller():
    gate = Gate()
    masked = gate.scope("a").mask(EMAIL)
    for other in (gate.scope("b"), gate.scope("a", caller="other")):
        assert other.restore(masked) == masked
        assert other.mask(EMAIL) != masked


def test_an_open_scope_learns_what_another_process_adds():
    one, other = Gate().scope("a"), Gate().scope("a")
    one.mask("hello")
    masked = other.mask("password: Zq81kkLm")
    assert one.restore(masked) == "password: Zq81kkLm"
    assert one.mask("try Zq81kkLm") == f"try {tokens_in(masked)[0]}"


def test_a_value_learnt_later_is_hidden_when_an_old_text_comes_again():
    gate, old = Gate(), f"{EMAIL} tried Zq81kkLm"
    assert "Zq81kkLm" in gate.scope("a").mask(old)
    (token,) = tokens_in(Gate().scope("a").mask("password: Zq81kkLm"))
    assert gate.scope("a").mask(old).endswith(f" tried {token}")


def test_a_history_with_nothing_new_does_not_wait_for_a_writer():
    gate = Gate()
    masked = gate.scope("a").mask(TEXT)
    with ThreadPoolExecutor() as pool, gate.database.write():
        again = pool.submit(gate.scope("a", on_event=lambda _: None).mask, TEXT)
        assert again.result(timeout=20) == masked


def test_a_scope_expires_after_its_last_use(home, monkeypatch):
    def after(days):
        monkeypatch.setattr(time, "time", lambda: started + days * 86_400)

    started, scope = time.time(), Gate().scope("a")
    masked, lasting = scope.mask(EMAIL), Gate().scope("b", days=400).mask(EMAIL)
    for days in (29, 58):
        after(days)
        assert scope.restore(masked) == EMAIL
    after(89)
    assert scope.restore(masked) == masked
    assert Gate().scope("b").restore(lasting) == EMAIL
    assert (rows("vault_scopes"), rows("vault_entries")) == (1, 1)
    assert scope.restore(scope.mask(EMAIL)) == EMAIL


def test_old_audit_events_are_purged(home, monkeypatch):
    Gate().scope("a").mask(EMAIL)
    later = time.time() + 2 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert rows("audit_events") == 1
    gate_with(audit_days=1, vault_days=9).scope("a")
    assert rows("audit_events") == 0


def test_a_value_moved_to_another_token_does_not_open(home):
    masked = Gate().scope("a").mask(f"{EMAIL} {PHONE}")
    sql("UPDATE vault_entries SET sealed = (SELECT sealed FROM vault_entries WHERE id = 1) WHERE id = 2")
    with pytest.raises(SetupError, match="integrity"):
        Gate().scope("a").restore(masked)


def test_twenty_processes_agree_on_every_token():
    """They are forked once the detector is loaded, and each opens the new database by itself."""
    program = """
import gc, multiprocessing, os, random
from coatcheck import Gate, store

def write(seed):
    scope, numbers = gate.scope("shared"), random.Random(seed).sample(range(25), 25)
    all_ready.wait(timeout=120)
    masked = {n: scope.mask(f"klant{n}@postvak.nl") for n in numbers}
    os.write(1, " ".join(masked[n] for n in range(25)).encode() + b"\\n")

gate = Gate()
gate.scope().mask("klant@postvak.nl")
store.stores(), store.Database
if "COATCHECK_DATABASE_URL" in os.environ:
    import pgvector.sqlalchemy, psycopg
gc.freeze()
forking = multiprocessing.get_context("fork")
all_ready = forking.Barrier(20)
for seed in range(20):
    forking.Process(target=write, args=[seed]).start()
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert printed == [printed[0]] * 20
    assert Gate().scope("shared").restore(printed[0]).split() == [f"klant{n}@postvak.nl" for n in range(25)]
    assert audit.verify(Gate().database) == 20 * 25 + 1


def test_a_killed_writer_loses_no_token_that_it_printed():
    program = """
import itertools, sys
from coatcheck import Gate
scope = Gate().scope("shared")
for n in itertools.count():
    print(value := f"klant{sys.argv[1]}x{n}@postvak.nl", scope.mask(value), flush=True)
"""
    printed = []
    for attempt in range(5):
        with subprocess.Popen(
            [sys.executable, "-c", program, str(attempt)], stdout=subprocess.PIPE, text=True
        ) as process:
            printed += [process.stdout.readline() for _ in range(20)]
            time.sleep(0.0013 * attempt)
            process.send_signal(signal.SIGKILL)
            printed += [line for line in process.stdout if line.endswith("\n")]
    scope = Gate().scope("shared")
    assert len(printed) >= 100
    assert [scope.restore(line.split()[1]) for line in printed] == [line.split()[0] for line in printed]


def test_a_warm_scope_decrypts_only_what_is_new(monkeypatch):
    gate, opened, unseal = Gate(), [], ScopeKey.unseal
    gate.scope("a").mask(" ".join(f"klant{n}@postvak.nl" for n in range(50)))
    masked = Gate().scope("a").mask(PHONE)
    monkeypatch.setattr(ScopeKey, "unseal", lambda *arguments: opened.append(1) or unseal(*arguments))
    assert (gate.scope("a").restore(masked), len(opened)) == (PHONE, 1)


@pytest.mark.parametrize(("others", "decrypted_again"), [(1, 0), (3, 30)])
def test_scopes_that_were_only_read_count_toward_the_memory_bound(monkeypatch, others, decrypted_again):
    monkeypatch.setattr("coatcheck.gate.vault_mapping._WARM_ENTRIES", 100)
    names = [f"case-{number}" for number in range(1 + others)]
    writer = Gate()
    for name in names:
        writer.scope(name).mask(" ".join(f"klant{n}@postvak.nl" for n in range(30)))
    gate, opened, unseal = Gate(), [], ScopeKey.unseal
    for name in names:
        gate.scope(name).restore("Hello")
    monkeypatch.setattr(ScopeKey, "unseal", lambda *arguments: opened.append(1) or unseal(*arguments))
    gate.scope(names[0]).restore("Hello")
    assert len(opened) == decrypted_again


def test_a_warm_scope_forgets_what_another_process_erased():
    gate = Gate()
    masked = gate.scope("a").mask(f"{EMAIL} {PHONE}")
    privacy.erase(Gate(), EMAIL)
    assert gate.scope("a").restore(masked) == f"{masked.split()[0]} {PHONE}"


def test_a_token_from_a_transaction_that_rolled_back_is_never_used_again():
    gate = Gate()
    gate.scope("a").mask(PHONE)
    with pytest.raises(KeyError), gate.database.write():
        gate.scope("a").mask(EMAIL)
        raise KeyError
    assert Gate().scope("a").restore(gate.scope("a").mask(EMAIL)) == EMAIL


@pytest.mark.parametrize("name", [None, "a"], ids=["request", "vault"])
def test_threads_share_a_scope_while_one_streams(name):
    scope, interval = Gate().scope(name, on_event=lambda _: None), sys.getswitchinterval()
    answer = f"Dear {scope.mask(EMAIL)}, see {{550e8400-e29b-41d4-a716-446655440000}} or call 010-2345-6789. " * 3

    def mask(number):
        text = " ".join(f"klant{number}x{each}@postvak.nl" for each in range(30))
        return scope.restore(scope.mask(text)) == text

    def stream(_number):
        stream = scope.stream()
        shown = "".join(map(stream.feed, answer)) + stream.close()
        return shown.count(EMAIL) == shown.count("[hidden]") == 3

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            results = [pool.submit(work, number) for number in range(25) for work in (mask, stream)]
    finally:
        sys.setswitchinterval(interval)
    assert all(each.result() for each in results)


def test_threads_that_restore_at_once_write_only_their_own_marks():
    database = Gate().database
    marks, together, written = StoredMarks(database), threading.Barrier(4), []

    @event.listens_for(database.backend.engine, "before_execute")
    def count(_connection, statement, rows, _row, _options):
        if "INSERT INTO restored_values" in str(statement):
            written.append(len(rows) or 1)
            together.wait(30)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda number: marks.add({Mark(number, number, 0, 4, "SECRET"): "4821"}), range(4)))
    assert written == [1, 1, 1, 1]
    assert len(marks.labels(range(4), required=True)) == 4
