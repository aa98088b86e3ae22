"""A home that has lost its warehouse or its state is refused, and nothing more is lost."""

import os

import pytest

from ethgraph.formats import LostStoreError
from ethgraph.pipeline.publishing import publish
from tests.chain import day, load, transaction
from tests.tables import rows

HARMS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: os.truncate(path, 0),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "overwritten": lambda path: path.write_text("not a database" * 1000),
}


@pytest.mark.parametrize("store", ["warehouse_file", "state_file"])
def test_a_lost_store_is_refused_until_it_is_put_back(home, store):
    load(home, day(0), [transaction("a", "b")])
    publish(home)
    path = getattr(home, store)
    whole = path.read_bytes()

    for harm in HARMS.values():
        harm(path)
        for work in (publish, lambda home: load(home, day(0), [transaction("a", "c")])):
            with pytest.raises(LostStoreError, match=f"{path.name} is .*restore a backup"):
                work(home)
        path.write_bytes(whole)

    assert rows(home, "SELECT transactions FROM loads") == [(1,)]
    load(home, day(0), [transaction("a", "c")])
