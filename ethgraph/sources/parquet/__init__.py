"""Parquet that is read where it lies: `stage` serves `source.location` and the aws source alike."""

from ethgraph.home import Home
from ethgraph.sources.source import Source


def open_source(home: Home) -> Source:
    from ethgraph.sources.parquet.export import ExportSource

    return ExportSource(home)
