import pytest
from dashboard.stores import example_store


@pytest.fixture(scope="session")
def built(examples, tmp_path_factory):
    return example_store(examples, tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def store(built):
    return built / "store"
