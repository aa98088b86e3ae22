import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ethgraph.errors import EthgraphError, PassingError
from ethgraph.pipeline import labels
from ethgraph.signatures.sourcify import cache_folder
from ethgraph.warehouse.writer import writer
from tests import chain
from tests.labels.support import home_with, query

LISTING = "/?prefix=v2/signatures/"
TRANSFER = "a9059cbb", "transfer(address,uint256)"
COLLISION = "a9059cbb", "many_msg_babbage(bytes1)"
FORGED = "a9059cbb", "harmless()"
APPROVE = "095ea7b3", "approve(address,uint256)"
DEPOSIT = "d0e30db0", "deposit()"


def parquet(*rows):
    table = pa.table(
        {"signature_hash_4": [bytes.fromhex(row[0]) for row in rows], "signature": [row[1] for row in rows]}
    )
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


def page(*files, more=""):
    entries = "".join(
        f"<Contents><Key>v2/signatures/{name}.parquet</Key><ETag>{tag}</ETag></Contents>"
        for name, tag in files
    )
    return (
        f'<ListBucketResult xmlns="http://doc.s3.amazonaws.com/2006-03-01">{more}{entries}</ListBucketResult>'
    )


def see(home, signature):
    with writer(home) as db:
        db.execute(
            "INSERT INTO selectors (period_start, id, internal, selector, users, calls, failed, eth)"
            " VALUES ('2024-01-01', 1, false, ?, 1, 1, 0, 0)",
            [int(signature[0], 16)],
        )


def stored(home):
    return set(query(home, "SELECT printf('%08x', selector), signature FROM signatures"))


@pytest.fixture
def home(tmp_path, web):
    home = home_with(tmp_path / "home", signatures_url=web.url + LISTING)
    web.pages |= {
        LISTING: page(("a", 1), more="<IsTruncated>true</IsTruncated><NextMarker>a</NextMarker>"),
        "/?prefix=v2%2Fsignatures%2F&marker=a": page(("b", 1)),
        "/v2/signatures/a.parquet": parquet(APPROVE, FORGED),
        "/v2/signatures/b.parquet": parquet(TRANSFER, COLLISION),
    }
    see(home, TRANSFER)
    assert labels.sync(home)
    return home


def test_only_true_signatures_of_seen_selectors_are_kept(home):
    assert stored(home) == {TRANSFER, COLLISION}
    assert not labels.sync(home)


def test_only_changed_files_are_downloaded_and_a_new_selector_is_found_in_an_old_one(home, web):
    web.pages |= {LISTING: page(("a", 1), ("b", 2)), "/v2/signatures/b.parquet": parquet(TRANSFER, DEPOSIT)}
    web.asked.clear()
    see(home, APPROVE)
    see(home, DEPOSIT)
    assert labels.sync(home)
    assert stored(home) == {TRANSFER, APPROVE, DEPOSIT}
    assert web.asked == [LISTING, "/v2/signatures/b.parquet"]
    assert len(list(cache_folder(home).iterdir())) == 2


@pytest.mark.parametrize(
    ("listing", "file", "cause"),
    [
        ("<html><body>Sign in</body></html>", "", "HTML page"),
        ("", "", "or nothing"),
        (page(("c", 1)), "<html>", "could not be read as Parquet"),
        (page(("c", 1)), parquet(DEPOSIT), "1 signatures, far fewer than the 4"),
    ],
    ids=range(4),
)
def test_a_broken_export_leaves_the_signatures(home, web, listing, file, cause):
    web.pages |= {LISTING: listing, "/v2/signatures/c.parquet": file}
    with pytest.raises(EthgraphError, match=cause):
        labels.sync(home)
    assert stored(home) == {TRANSFER, COLLISION}


def test_an_empty_listing_is_a_passing_fault_that_keeps_the_copy(home, web):
    web.pages[LISTING] = page()
    with pytest.raises(PassingError, match="no Parquet files"):
        labels.sync(home)
    assert (stored(home), len(list(cache_folder(home).iterdir()))) == ({TRANSFER, COLLISION}, 2)


def test_an_event_is_named_only_by_a_signature_that_gives_its_whole_topic(home, web):
    event = "Transfer(address,address,uint256)"
    near_miss = "0x" + COLLISION[0] + "0" * 56
    chain.load(
        home,
        chain.day(0),
        [chain.call("ana", "x"), chain.log("x", chain.TRANSFER), chain.log("x", near_miss)],
    )
    web.pages["/v2/signatures/c.parquet"] = parquet(("ddf252ad", event), ("ddf252ad", "Forged()"), COLLISION)
    web.pages[LISTING] = page(("a", 1), ("c", 1))
    assert (labels.sync(home), labels.sync(home)) == (True, False)
    named = "SELECT '0x' || lower(hex(topic0)), signature FROM event_signatures"
    assert query(home, named) == [(chain.TRANSFER, event)]
    labels.remove_feed(home, "sourcify")
    assert (query(home, named), stored(home), list(cache_folder(home).iterdir())) == ([], set(), [])
