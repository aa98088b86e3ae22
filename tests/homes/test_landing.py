from pathlib import Path

from ethgraph.home import Home
from ethgraph.pipeline import chain_files
from ethgraph.pipeline.backup import restore
from ethgraph.pipeline.ingest import ingest
from ethgraph.state import ledger
from tests.sources.landing.exports import imported, loaded, query, transaction, without


def test_the_first_releases_copies_load_beside_new_ones_and_can_be_removed(tmp_path):
    home = Home(tmp_path / "home")
    restore(home, Path(__file__).with_name("0.1.0.tar.xz"))
    assert ingest(home) == []
    before, first = loaded(home, "transactions"), min(ledger.loads(home))
    typed = transaction(1, block_timestamp=first.start, transaction_type=2)
    imported(home, without([typed], "block_number"))
    assert loaded(home, "transactions") == before | {str(first): before[str(first)] + 1}
    chain_files.remove(home, [item.id for item in chain_files.imported(home)])
    assert query(home, "FROM pairs") == list(home.landing.iterdir()) == []
