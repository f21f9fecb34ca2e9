import shutil
from contextlib import closing

import pytest
from dashboard.stores import example_store

from ppiscale.dashboard.app import create_app
from ppiscale.dashboard.live import LiveStore
from ppiscale.dashboard.sandbox import Sandbox


@pytest.fixture(scope="session")
def built(examples, tmp_path_factory):
    return example_store(examples, tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def sandbox():
    with closing(Sandbox(seconds=60)) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def live(built):
    live = LiveStore(built / "store")
    live.refresh()
    assert live.problem is None
    return live


@pytest.fixture(scope="session")
def client(live, sandbox):
    """For tests that write nothing."""
    return create_app(live, sandbox).test_client()


@pytest.fixture
def own_store(built, tmp_path):
    return shutil.copytree(built / "store", tmp_path / "own [store]")


@pytest.fixture
def client_of(sandbox):
    def client(store, **options):
        live = LiveStore(store, **options)
        live.refresh()
        return create_app(live, sandbox).test_client()

    return client
