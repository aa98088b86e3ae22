"""`ethgraph show`, against a bare Python and DuckDB lookup in the same file."""

from statistics import median

from benchmarks.chain import Chain
from benchmarks.timing import ethgraph, python, report, work_folder
from ethgraph.pipeline.ingest import ingest
from ethgraph.pipeline.publishing import publish
from ethgraph.publish.reader import open_published

# The address is spliced in, since binding it would make DuckDB import pandas and flatter us.
BARE = """
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only=True)
print(db.execute(f"SELECT * FROM contract_categories WHERE address = '{sys.argv[2]}'").fetchall())
"""


def main() -> None:
    chain = Chain(1_000_000, newcomers=360_000, contracts=200_000)
    with work_folder() as folder:
        home = chain.home(folder)
        chain.write_day(folder / "export", 0)
        ingest(home)
        publish(home)
        with open_published(home) as db:
            contracts = db.sql(
                "SELECT address FROM contract_categories USING SAMPLE 21 (reservoir, 0)"
            ).fetchall()
        costs = [
            (python(BARE, home.published_file, address).seconds, ethgraph(home, "show", address).seconds)
            for (address,) in contracts
        ]
        bare, show = map(median, zip(*costs, strict=True))
    report(bare_seconds=bare, show_seconds=show, show_vs_bare=show / bare)


if __name__ == "__main__":
    main()
