"""The files source: what `import` has cleaned into `landing/`, or else a location read in place.

A file goes through `recognition` (by `layouts`) and `cleaning` (by `fields` and `spelling`) into pieces,
on the threads of `cleaners`. `intake` admits those to `landing` and its `catalog`, where `placement` places
the rows that have no time. `merging` makes one period of them, and `facts` hands over what belongs to no
period.
"""

from ethgraph.home import Home
from ethgraph.sources.landing.source import Landing
from ethgraph.sources.source import Source


def open_source(home: Home) -> Source:
    if home.settings.source.location:
        from ethgraph.sources import parquet

        return parquet.open_source(home)
    return Landing(home)
