import pytest

from coatcheck import Settings
from coatcheck.errors import SetupError


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("COATCHECK_POLICY_DENY", "COATCHECK_POLICY__DENY"),
        ("COATCHECK_POLICY__DENNY", "COATCHECK_POLICY__DENY"),
        ("coatcheck_vault_day", "COATCHECK_VAULT_DAYS"),
        ("COATCHECK_DESK__MAILBOX_PASSWORD", "COATCHECK_DESK__MAILBOX__PASSWORD"),
        ("COATCHECK_CLIENT_KEYS_SHOP", "COATCHECK_CLIENT_KEYS__NAME"),
        ("COATCHECK_DEPLOY_BLUE_PORT", "COATCHECK_DEPLOY__BLUE_PORT"),
    ],
)
def test_a_misspelt_variable_stops_with_the_nearest_name(monkeypatch, wrong, right):
    monkeypatch.setenv(wrong, '["Project Heron"]')
    with pytest.raises(SetupError, match=f"Did you mean {right}\\?") as error:
        Settings()
    assert "Heron" not in str(error.value)


def test_the_variables_of_a_kubernetes_service_are_ignored(monkeypatch):
    defaults = Settings()
    for service in ("COATCHECK", "COATCHECK_DESK", "COATCHECK_DB_REPLICA"):
        for ending in ("SERVICE_HOST", "SERVICE_PORT", "SERVICE_PORT_HTTP", "PORT_80_TCP_ADDR", "PORT_53_UDP_PROTO"):
            monkeypatch.setenv(f"{service}_{ending}", "80")
        for ending in ("PORT", "PORT_80_TCP"):
            monkeypatch.setenv(f"{service}_{ending}", "tcp://10.0.0.11:80")
    assert Settings() == defaults


def test_a_table_takes_keys_of_the_users_choice(monkeypatch):
    monkeypatch.setenv("COATCHECK_POLICY__LABELS__CARD", "block")
    assert Settings().policy.labels == {"card": "block"}
