import pytest

from coatcheck import Gate
from coatcheck.knowledge.index import Index
from tests.knowledge.support import embeddings_server


@pytest.fixture
def index():
    return Index(Gate())


@pytest.fixture
def server():
    with embeddings_server() as running:
        yield running
