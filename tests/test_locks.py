from concurrent.futures import ThreadPoolExecutor

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.locks import Locks, claimed


def test_airflow_keeps_out_only_another_airflow(tmp_path):
    locks = Locks(tmp_path)
    with locks.airflow(), locks.imports(), locks.labels(), locks.reading_landing(), locks.writer():
        pass
    with locks.airflow(), pytest.raises(EthgraphError, match="already runs"), locks.airflow():
        pass
    with locks.airflow():
        pass


def test_writers_take_turns(tmp_path):
    order = []

    def second():
        with Locks(tmp_path).writer():
            order.append("second")

    with ThreadPoolExecutor() as pool, Locks(tmp_path).writer():
        waiting = pool.submit(second)
        with pytest.raises(TimeoutError):
            waiting.result(0.2)
        order.append("first")
    assert order == ["first", "second"]


def test_landing_is_swept_only_while_no_load_reads_it(tmp_path):
    locks = Locks(tmp_path)
    with locks.reading_landing(), locks.reading_landing(), locks.sweeping_landing() as alone:
        assert not alone
    with locks.sweeping_landing() as alone:
        assert alone


def test_a_folder_has_one_claimant(tmp_path):
    with claimed(tmp_path) as first, claimed(tmp_path) as second:
        assert (first, second) == (True, False)
