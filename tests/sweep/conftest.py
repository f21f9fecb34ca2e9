import pytest
from sweep.harness import DaskCluster, contents, copy_mirror
from sweep.quick import quick_runs

from ppiscale.sweep.run import run


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    """So that no test picks up a Swiss-Prot that the developer has fetched."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """The scheduler file of a cluster of two workers, which stay warm from test to test."""
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield str(cluster.file)


@pytest.fixture
def mirror(examples, tmp_path):
    return copy_mirror(examples, tmp_path / "mirror")


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def sweep(scheduler, store):
    """`run` on the shared cluster."""
    return lambda *sources, **options: run(*sources, **{"store": store, "scheduler": scheduler} | options)


@pytest.fixture
def measured():
    """Makes runs quick (see quick.py), and lists the files that they measure."""
    with quick_runs() as names:
        yield names


@pytest.fixture
def night(measured, store):
    """A quick run; `measured` then lists only its own files."""

    def quick_run(*sources, **options):
        measured.clear()
        return run(*sources, store=store, **options)

    return quick_run


@pytest.fixture
def from_scratch(sweep, tmp_path_factory):
    """The tables of an undisturbed first run."""

    def tables(*sources, **options):
        sweep(*sources, store=(store := tmp_path_factory.mktemp("scratch")), **options)
        return contents(store)

    return tables
