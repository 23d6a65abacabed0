import pytest

from coatcheck.bulk import chunks


@pytest.fixture
def scope(gate):
    return gate.scope()


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CHARACTERS", 300)
