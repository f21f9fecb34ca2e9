from functools import cache

import pytest
from building import tables_of


@pytest.fixture(scope="session")
def case(shared):
    """A function from the id of one of the real cases to its tables."""

    @cache
    def tables(pdb_id):
        path = next((shared / "cases").glob(f"{pdb_id}.*"))
        return tables_of(path.read_bytes(), path.name)

    return tables
