import pytest

from coatcheck import Gate
from coatcheck.errors import SetupError
from tests.support.helpers import EMAIL, PHONE, sql
from tests.support.mail import mail

pytestmark = pytest.mark.usefixtures("each_database")


def test_a_rewritten_scope_loses_only_the_dropped_values_and_its_old_key():
    gate = Gate()
    scope = gate.scope("chat")
    email, phone = scope.mask(EMAIL), scope.mask(PHONE)
    [scope_id] = gate.vault.scopes_holding(EMAIL)
    elsewhere = gate.scope("other").mask(EMAIL)
    old_key, bookmark = gate.vault.key_of(scope_id), gate.vault.bookmark()

    assert gate.vault.rewrite_scope(scope_id, lambda token, _: token != email) == {"vault_entries": 1}

    assert [(token, entry.value) for _, token, entry in gate.vault.entries_of([scope_id])] == [(phone, PHONE)]
    assert scope.restore(phone) == Gate().scope("chat").restore(phone) == PHONE
    assert EMAIL not in scope.restore(email)
    assert gate.scope("other").restore(elsewhere) == EMAIL
    assert gate.vault.begun_since(bookmark, [scope_id]) == set()
    [row] = sql(f"SELECT sealed FROM vault_entries WHERE scope_id = '{scope_id}'")
    with pytest.raises(SetupError, match="integrity"):
        old_key.unseal(phone, row["sealed"])


def test_records_and_files_are_sealed_under_the_new_key(bench):
    scope_id = bench.case(bench.take(mail("See the file", files=[("receipt.txt", b"a receipt")]))).scope_id
    vault = bench.gate.vault
    old_key, before = vault.key_of(scope_id), list(vault.records_of([scope_id]))
    assert b"a receipt" in [record.content for record in before]

    assert vault.rewrite_scope(scope_id, lambda *_: True) == {}

    assert vault.key_of(scope_id) != old_key
    assert list(vault.records_of([scope_id])) == before


def test_a_rewrite_that_fails_changes_nothing(bench):
    scope_id = bench.case(bench.take(mail(f"Call {PHONE}"))).scope_id
    vault = bench.gate.vault
    before = sql()
    with pytest.raises(ZeroDivisionError):
        vault.rewrite_scope(scope_id, lambda *_: False, lambda _: 1 / 0)
    assert sql() == before


def test_rewriting_a_scope_that_is_gone_does_nothing():
    assert Gate().vault.rewrite_scope("gone", lambda *_: False) == {}
