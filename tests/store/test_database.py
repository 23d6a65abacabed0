import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Column, Integer, MetaData, Table

from coatcheck import Gate, Settings
from coatcheck.errors import SetupError
from coatcheck.store.catalogue import Store, stores, undeclared_tables
from coatcheck.store.database import MIGRATIONS, SCHEMA_VERSION, Database
from coatcheck.store.keys import Key
from coatcheck.store.tables import metadata
from tests.support.helpers import EMAIL, sql


def test_every_table_is_in_the_catalogue(each_database):
    with Database(Settings()).write() as connection:
        assert undeclared_tables(connection) == set()
        connection.exec_driver_sql("CREATE TABLE forgotten (email TEXT)")
        assert undeclared_tables(connection) == {"forgotten"}


def test_a_personal_store_needs_a_retention_and_an_erasure_path():
    with pytest.raises(TypeError, match="erasure"):
        Store(Table("notes", MetaData(), Column("id", Integer)), "notes", personal=True, retention="for ever")
    for store in (store for store in stores() if store.parent is not None):
        assert (store.parent, "CASCADE") in [(key.column.table, key.ondelete) for key in store.table.foreign_keys]


def test_the_migrations_build_the_declared_tables(each_database):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == SCHEMA_VERSION
    with Database(Settings()).read() as connection:
        companions = {name for store in stores() for name in store.companions}
        options = {"include_name": lambda name, _kind, _parents: name not in companions}
        declared = MetaData()
        for table in metadata.sorted_tables:
            is_in_side_file = each_database == "sqlite" and table.name == "restored_values"
            table.to_metadata(declared, schema="side" if is_in_side_file else None)
        options["include_schemas"] = each_database == "sqlite"
        assert compare_metadata(MigrationContext.configure(connection, opts=options), declared) == []


def test_data_from_a_newer_release_is_refused(each_database):
    Database(Settings())
    sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer"):
        Database(Settings())


def test_a_damaged_database_is_named_and_left_alone(home):
    home.mkdir()
    (home / "coatcheck.db").write_text("not a database " * 20)
    with pytest.raises(SetupError, match=r"coatcheck\.db"):
        Database(Settings())
    assert (home / "coatcheck.db").read_text().startswith("not a database")


def test_files_are_for_their_owner_alone(home):
    Database(Settings())
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.iterdir()} == {0o600}


def test_a_missing_or_wrong_master_key_is_an_error_and_never_replaced(each_database, home, monkeypatch):
    masked, file = Gate().scope("a").mask(EMAIL), home / "master.key"
    key = file.read_text()
    file.unlink()
    with pytest.raises(SetupError, match="master key is missing"):
        Gate().scope("a")
    for wrong, cause in ((Key.generate().to_text(), "wrong one"), ("hunter2", "not 32 bytes"), ("", "not 32 bytes")):
        monkeypatch.setenv("COATCHECK_MASTER_KEY", wrong)
        with pytest.raises(SetupError, match=cause):
            Gate().scope("a")
    monkeypatch.setenv("COATCHECK_MASTER_KEY", key)
    assert Gate().scope("a").restore(masked) == EMAIL
    assert not file.exists()


def test_keys_do_not_print():
    key = Key.generate()
    assert key.to_text() not in f"{key!r} {key} {Settings(master_key=key.to_text())!r}"
