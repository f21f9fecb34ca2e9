import shutil
from contextlib import closing

import pytest
from dashboard.stores import example_store, two_nights

from ppiscale.dashboard import sql
from ppiscale.dashboard.app import create_app
from ppiscale.dashboard.check import Checks
from ppiscale.dashboard.child import Child
from ppiscale.dashboard.live import LiveStore


@pytest.fixture(scope="session")
def built(examples, tmp_path_factory):
    return example_store(examples, tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def nights(examples, tmp_path_factory):
    return two_nights(examples, tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def client_of():
    """The dashboards share their child processes, which take a while to start."""
    with (
        closing(Child("Another query is running.")) as queries,
        closing(Checks()) as checks,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(sql, "LIMITS", sql.LIMITS._replace(seconds=60))  # for a busy machine

        def client(store, token=None, **options):
            live = LiveStore(store, **options)
            live.refresh()
            app = create_app(live, token)
            app.config.update(QUERIES=queries, CHECKS=checks)
            return app.test_client()

        yield client


@pytest.fixture(scope="session")
def client(built, client_of):
    """For tests that write nothing."""
    return client_of(built / "store")


@pytest.fixture(scope="session")
def live(client):
    live = client.application.config["STORE"]
    assert live.problem is None
    return live


@pytest.fixture
def own_store(built, tmp_path):
    return shutil.copytree(built / "store", tmp_path / "own [store]")


@pytest.fixture
def night_store(nights, tmp_path):
    """After a night with new, removed, failed and corrected entries."""
    return shutil.copytree(nights / "second", tmp_path / "night")
