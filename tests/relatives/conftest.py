import numpy as np
import pytest
from sweep.harness import DaskCluster


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="package")
def scheduler(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield str(cluster.file)


@pytest.fixture(scope="package")
def store(swept_mirror):
    return swept_mirror
